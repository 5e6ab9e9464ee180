/* The weights, tables and settings that all the workers of one training run share. The caller owns the arrays. */
#ifndef W2V_MODEL_H
#define W2V_MODEL_H

#include <stddef.h>

#include "unigram.h"

typedef struct {
    uint32_t words, size;
    float *input; /* the word vectors, a matrix of words x size */

    /* Each row's rate, which is a factor on all of its steps. NULL stands for rates of 1. Only an input's may be 0. */
    const float *input_rates, *output_rates, *node_rates;

    bool skip_gram, cbow_mean, shrink_windows;
    uint32_t left, right; /* how many context words a window may have on each side of its center */
    const uint32_t *keep; /* each word's chance to survive subsampling, out of UINT32_MAX */

    /* Negative sampling and full softmax use these. Without either, `output` is NULL. */
    float *output; /* words x size */
    bool full_softmax;
    uint32_t negative;
    uint32_t sharing; /* the most windows that use the same negatives: 1, 2, 4 or 8 */
    const w2v_unigram_bucket *unigram;

    /* Hierarchical softmax uses these, which huffman.h describes. Without it, `nodes` is NULL. */
    float *nodes; /* a row for each inner node of the tree */
    const int64_t *path_starts;
    const uint8_t *codes;
    const uint32_t *points;
    uint32_t longest_path;

    /* Documents use these, which tags.h describes. Without them, `tags` is NULL. */
    float *tags; /* tag_count x size */
    const float *tag_rates;
    uint32_t tag_count;
} w2v_model;

static inline float w2v_rate(const float *rates, uint32_t row) { return rates ? rates[row] : 1; }

/* Whether any window has context words. In PV-DBOW alone none has, and the word vectors take no part. */
static inline bool w2v_has_context(const w2v_model *model) { return model->left || model->right; }

/* How far a window reaches on one side. Both sides use the same random `bits`, so a symmetric window stays so. */
static inline uint32_t w2v_reach(const w2v_model *model, uint32_t side, uint64_t bits)
{
    return side - (model->shrink_windows ? w2v_below(bits, side) : 0);
}

/* The most rows that one window is scored against. */
static inline size_t w2v_most_outputs(const w2v_model *model)
{
    if (model->full_softmax)
        return model->words;
    return (model->output ? (size_t)model->negative + 1 : 0) + (model->nodes ? model->longest_path : 0);
}

#endif
