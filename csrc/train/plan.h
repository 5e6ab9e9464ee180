/* A plan lists some windows of a block, with the address of every row that they will use.
 *
 * Everything random is drawn here, before any arithmetic: which words survive subsampling, how far each window
 * reaches, and the negatives. So the kernel knows which rows to prefetch. */
#ifndef W2V_PLAN_H
#define W2V_PLAN_H

#include "batches.h"
#include "model.h"
#include "noise.h"
#include "replica.h"
#include "tags.h"
#include "text/tokens.h"
#include "window.h"

/* The kernel loads the labels of a tile, and stores its scores, as a vector of this many floats. */
#define W2V_TILE_LANES 8
_Static_assert(W2V_TILE <= W2V_TILE_LANES, "a tile's scores must fit in one vector");

/* A block is the part of the corpus that a worker trains on in one go. Its tokens outside [first, end) are margins,
 * which serve only as context. */
typedef struct {
    const w2v_token *tokens;
    uint32_t count, first, end;
    uint64_t seed;
    uint64_t position;   /* the position of tokens[0] in the epoch */
    double alpha, decay; /* at position p the learning rate is alpha - decay * min(p, last_position) */
    uint64_t last_position;
} w2v_block;

typedef struct {
    /* These describe the whole block. */
    w2v_block block;
    w2v_kept *kept;     /* the words that survived subsampling */
    float **inputs;     /* the input row of each kept word */
    float *input_rates; /* the rate of each of those rows */
    size_t kept_capacity, inputs_capacity, rates_capacity;
    uint32_t kept_count, next, last;       /* the kept words [next, last) have yet to be planned as centers */
    uint32_t sentence_first, sentence_end; /* the kept words of the latest center's sentence */
    uint32_t planned;                      /* how many of the block's windows have been planned */
    bool is_calmed;                        /* whether rates are held to 1 for the rest of the block */

    /* These describe the current windows, which all belong to one span. */
    w2v_window windows[W2V_SPAN_WINDOWS + W2V_PLAN_LOOKAHEAD]; /* the spare ones are only read for prefetching */
    uint32_t window_count, most_windows;
    float **outputs;     /* the rows that each window is scored against, one window after another */
    float *labels;       /* the right answer for each of those rows, which is 0 or 1 */
    float *output_rates; /* the rate of each of those rows */
    float alpha;         /* the learning rate of the last window */
    uint64_t work;       /* the arithmetic in these windows, counted in pairs of an input and an output */
    uint64_t scores;     /* the terms of their loss */

    w2v_tags tags; /* those of the block's documents, if the model has any */
    w2v_noise noise;
    w2v_batches batches;
    uint32_t uncounted; /* the predictions of windows that were joined to others (see tags.h) */
    bool in_pairs; /* whether windows are put into pairs (see pairing.h) */
} w2v_plan;

enum { W2V_TAG_MATRIX = 3, W2V_MATRICES };

/* A worker's view of the weight matrices, by name or by number. */
typedef union {
    struct {
        w2v_replica input, output, nodes, tags;
    };
    w2v_replica of[W2V_MATRICES];
} w2v_weights;

/* Prepare for plans of at most `windows`, or of as many as fit if that is 0. Returns false if memory ran out. */
bool w2v_plan_init(w2v_plan *plan, const w2v_model *model, uint32_t windows);
void w2v_plan_free(w2v_plan *plan);

/* Start on a block, and subsample it. Its tokens are not needed afterwards. Returns false if memory ran out. */
bool w2v_plan_load(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights, const w2v_block *block);

/* Look up the input rows of the kept words. This must be done again whenever other rows have become private. */
void w2v_plan_find_inputs(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights);

/* Add every row that the loaded block may use to the set `used` of that row's matrix. */
void w2v_plan_survey(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights);

/* Plan the block's next windows, up to the end of the span. Stop early once their work reaches `most_work`. */
void w2v_plan_windows(w2v_plan *plan, const w2v_model *model, w2v_weights *weights, uint64_t most_work);

/* Take note of the `loss` of the windows that were planned last. If it is worse than that of untrained rows, high rates
 * are throwing rows about, and each long row would lengthen the new ones that it meets. That happens where most tokens
 * are of words that are hardly ever seen. So for the rest of the block, no rate is above 1. */
void w2v_plan_judge(w2v_plan *plan, const w2v_model *model, double loss);

#endif
