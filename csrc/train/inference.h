/* Inference finds the vectors of new documents. It trains a new tag on each, and only reads the model.
 *
 * Each window of a document must wait for the last one to move the tag. So a group of documents goes forward together,
 * one window of each at a time. The n-th window of every document has the same negatives, which the group therefore
 * fetches only once. A document's vector depends on its words alone, and not on the rest of its group. */
#ifndef W2V_INFERENCE_H
#define W2V_INFERENCE_H

#include "base/tuning.h"
#include "model.h"
#include "sigmoid.h"

/* One window of one document, as the kernel needs it. */
typedef struct {
    float *tag, *hidden;  /* scratch rows; in PV-DBOW they are the same one */
    float *const *inputs; /* PV-DM's context and tag, whose sum times `scale` is `hidden` */
    float **outputs;
    float *labels, *steps; /* one for each output, and then W2V_TILE_LANES spare ones */
    uint32_t input_count, output_count, word;
    float scale, alpha;
} w2v_lesson;

/* The next window of each document in a group. */
typedef struct {
    w2v_lesson *lessons[W2V_INFERRED_TOGETHER];
    const float **ahead; /* rows that the following windows will need, for the kernel to prefetch */
    size_t count, ahead_count;
} w2v_lessons;

/* Move the tag of each lesson. */
typedef void w2v_teacher(const w2v_model *model, const w2v_sigmoid_table *sigmoid, const w2v_lessons *all);

typedef struct {
    w2v_teacher *teach;
    uint64_t seed;
    uint32_t epochs;
    double alpha, last_alpha; /* the learning rate falls from the one to the other */
} w2v_inference;

/* Fill in the model's tags. Tag i's document is words[offsets[i]:offsets[i + 1]], and those must all be known words,
 * fewer than INT32_MAX. `order` lists the tags to fill in, which must have words. It is fastest if their documents
 * are sorted by length. Returns false if memory ran out. */
bool w2v_infer(const w2v_model *model, const w2v_inference *how, const uint32_t *words, const int64_t *offsets,
               const uint32_t *order, uint32_t count);

#endif
