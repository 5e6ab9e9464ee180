/* One thread's state in a training run. */
#ifndef W2V_WORKER_H
#define W2V_WORKER_H

#include "plan.h"
#include "sigmoid.h"

enum {
    W2V_TILE = 6,       /* outputs scored at once */
    W2V_TILE_LANES = 8, /* floats that their scores take up */
    W2V_STEP_STRIDE = 32,
};

typedef struct {
    uint32_t rows;    /* of each matrix that a worker keeps a private copy of */
    uint32_t windows; /* between merges, and so in a plan */
    uint32_t uses;    /* that a row waits for before it takes part in one */
    float slack;      /* of merge.h, in units of alpha */
} w2v_privacy;

typedef struct w2v_worker w2v_worker;
typedef void w2v_kernel(w2v_worker *worker); /* trains on the planned windows */

struct w2v_worker {
    uint64_t words, predictions;
    double loss;

    w2v_model model;
    w2v_kernel *kernel;
    w2v_merger *merge;
    w2v_sigmoid_table sigmoid;
    w2v_weights weights;
    w2v_privacy privacy;
    w2v_plan plan;
    w2v_scratch hidden;    /* CBOW's combined context, for each window of a pair */
    w2v_scratch gradients; /* updates on their way to input rows, one for each input of a batch */
    w2v_scratch steps;     /* alpha * (label - prediction), by input and output of a batch */
    w2v_scratch softmax;   /* the same for a whole vocabulary */
};

/* NULL if memory ran out. */
w2v_worker *w2v_worker_new(const w2v_model *model, w2v_kernel *kernel, w2v_merger *merge, w2v_privacy privacy);
void w2v_worker_free(w2v_worker *worker);

bool w2v_worker_load(w2v_worker *worker, const w2v_block *block);

/* Train on the loaded block for at least one plan and about `flops`. True if some of the block is left. */
bool w2v_worker_run(w2v_worker *worker, uint64_t flops);

/* Hand every private change to the shared weights. */
void w2v_worker_flush(w2v_worker *worker);

#endif
