/* A worker is one thread's state in a training run. It takes a block, and then repeats three things until the block is
 * used up: it plans some windows, runs the kernel on them, and merges the private rows that are due. */
#ifndef W2V_WORKER_H
#define W2V_WORKER_H

#include "plan.h"
#include "sigmoid.h"

/* The kernel keeps a batch's scores, and then its steps, in a matrix with a row of W2V_STEP_STRIDE floats for each
 * input. It fills a row one tile of outputs at a time, and always writes W2V_TILE_LANES floats (see kernel/score.h).
 * An input and an output have different rates, so each step is held twice: the input's in place of the score, and the
 * output's W2V_OUTPUT_STEPS floats later. */
#define W2V_OUTPUT_STEPS 32
#define W2V_STEP_STRIDE (2 * W2V_OUTPUT_STEPS)
#define W2V_STEPS_FIT(outputs) (((outputs) - 1) / W2V_TILE * W2V_TILE + W2V_TILE_LANES <= W2V_OUTPUT_STEPS)
_Static_assert(W2V_STEPS_FIT(W2V_BATCH_OUTPUTS), "a batch's last tile must not reach the steps that follow it");

/* Which rows a worker keeps private copies of, and when it merges them (see replica.h). */
typedef struct {
    uint32_t rows;    /* how many of each matrix's most frequent rows are private */
    uint32_t windows; /* the most windows in a plan, and so between two merges */
    uint32_t uses;    /* how often a row must have been used before it is merged */
    float slack;      /* the slack that merge.h describes, in units of alpha */
} w2v_privacy;

typedef struct w2v_worker w2v_worker;
typedef void w2v_kernel(w2v_worker *worker); /* trains on the planned windows */

struct w2v_worker {
    /* These are totals over all the blocks so far. */
    uint64_t words, predictions;
    double loss;

    w2v_model model;
    w2v_kernel *kernel;
    w2v_merger *merge;
    w2v_sigmoid_table sigmoid;
    w2v_weights weights;
    w2v_privacy privacy;
    w2v_plan plan;
    w2v_scratch hidden;  /* CBOW's combined context, for each window of a pair */
    w2v_scratch steps;   /* alpha * rate * (label - prediction), by input and output of a batch */
    w2v_scratch softmax; /* the steps of full softmax, which has an output for every word */
};

/* Returns NULL if memory ran out. */
w2v_worker *w2v_worker_new(const w2v_model *model, w2v_kernel *kernel, w2v_merger *merge, w2v_privacy privacy);
void w2v_worker_free(w2v_worker *worker);

/* Start on a block. Its tokens are not needed afterwards. Returns false if memory ran out. */
bool w2v_worker_load(w2v_worker *worker, const w2v_block *block);

/* Train on the loaded block for about `flops` operations, and for at least one plan. Returns whether some is left. */
bool w2v_worker_run(w2v_worker *worker, uint64_t flops);

/* Merge all the private rows into the shared weights, however little they have been used. */
void w2v_worker_flush(w2v_worker *worker);

#endif
