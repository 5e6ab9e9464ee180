#ifndef W2V_WINDOW_H
#define W2V_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

/* The most inputs and outputs that are scored before any of them moves. */
enum { W2V_BATCH_INPUTS = 10, W2V_BATCH_OUTPUTS = 24 };

/* A word that survived subsampling, with its place in the block and the number of its sentence there. */
typedef struct {
    uint32_t word, offset, sentence;
} w2v_kept;

/* The kept words [first, end), less the one at `center`, predict that one. */
typedef struct {
    uint32_t first, center, end;
    uint32_t first_output, outputs;
    float alpha;
    /* batches.c lowers these two, or alpha, where a row would otherwise take too many steps at once. */
    uint8_t batch_inputs, batch_outputs;
    bool paired;         /* with the next window, which has the same negatives */
    uint16_t next_noise; /* where the pair's share of the next set starts, for prefetching */
} w2v_window;

#endif
