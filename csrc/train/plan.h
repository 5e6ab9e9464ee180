/* Everything random is drawn before any arithmetic: which words survive subsampling, how far each
 * window reaches, and the negatives. The kernel then knows which rows to prefetch. */
#ifndef W2V_PLAN_H
#define W2V_PLAN_H

#include "batches.h"
#include "model.h"
#include "noise.h"
#include "replica.h"
#include "text/tokens.h"
#include "window.h"

enum { W2V_PLAN_LOOKAHEAD = 6 }; /* the most windows that the kernel prefetches ahead */

/* A stretch of the corpus. Tokens outside [first, end) serve only as context. */
typedef struct {
    const w2v_token *tokens;
    uint32_t count, first, end;
    uint64_t seed;
    uint64_t position;   /* of tokens[0] in the epoch */
    double alpha, decay; /* at position p the learning rate is alpha - decay * min(p, last_position) */
    uint64_t last_position;
} w2v_block;

typedef struct {
    w2v_block block;
    w2v_kept *kept;
    float **inputs; /* the row of each kept word */
    size_t kept_capacity, inputs_capacity;
    uint32_t kept_count, next, last; /* the centers still to plan are [next, last) */
    uint32_t sentence_first, sentence_end;

    w2v_window windows[W2V_SPAN_WINDOWS + W2V_PLAN_LOOKAHEAD]; /* the spare ones are for prefetching only */
    uint32_t window_count, most_windows;
    float **outputs; /* the rows that each window is scored against */
    float *labels;   /* and the sigmoid that each should give */
    float alpha;     /* of the last window */
    uint64_t work;   /* input-output pairs in these windows */

    w2v_noise noise;
    w2v_batches batches;
    uint32_t planned; /* the block's windows so far. No plan runs past the end of a span */
    bool in_pairs;    /* see pairing.h */
} w2v_plan;

enum { W2V_MATRICES = 3 };

typedef union {
    struct {
        w2v_replica input, output, nodes;
    };
    w2v_replica of[W2V_MATRICES];
} w2v_weights;

/* A plan will hold at most `windows`; 0 is as many as fit. */
bool w2v_plan_init(w2v_plan *plan, const w2v_model *model, uint32_t windows);
void w2v_plan_free(w2v_plan *plan);

/* Subsample a block. Its tokens are not needed afterwards. */
bool w2v_plan_load(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights, const w2v_block *block);

/* Look up the input rows again, after the private ones have changed. */
void w2v_plan_find_inputs(w2v_plan *plan, const w2v_weights *weights);

/* Add every row that the loaded block may use to its matrix's `used`. */
void w2v_plan_survey(w2v_plan *plan, const w2v_model *model, const w2v_weights *weights);

/* Plan the block's next windows, stopping early once they hold `most_work`. */
void w2v_plan_windows(w2v_plan *plan, const w2v_model *model, w2v_weights *weights, uint64_t most_work);

#endif
