/* A window is a center word with the context words around it. It is the unit that the kernel trains on. */
#ifndef W2V_WINDOW_H
#define W2V_WINDOW_H

#include <stdbool.h>
#include <stdint.h>

#include "base/tuning.h"

/* A word that survived subsampling, with its place in the block and the number of its sentence there. */
typedef struct {
    uint32_t word, offset, sentence;
    float output_rate; /* the rate of its output row */
    uint32_t bursts;   /* how many of the block's words, up to this one, lie in a burst (see bursts.h) */
} w2v_kept;

/* The kept words [first, end), apart from the one at `center`, predict that one. */
typedef struct {
    uint32_t first, center, end;
    uint32_t first_output, outputs; /* where its outputs start in the plan's list, and how many it has */
    float alpha;
    /* The most inputs and outputs in one of its batches. batches.c lowers these, or `alpha`, where a row would
     * otherwise take too many steps at once. */
    uint8_t batch_inputs, batch_outputs;
    bool paired;         /* whether it trains together with the next window, which has the same negatives */
    uint16_t next_noise; /* the first of the span's negatives that this pair prefetches */
} w2v_window;

_Static_assert(W2V_BATCH_INPUTS <= UINT8_MAX && W2V_BATCH_OUTPUTS <= UINT8_MAX, "a batch's sizes are held in bytes");
_Static_assert(W2V_MOST_PAIRED_NEGATIVES <= UINT16_MAX / W2V_SPAN_WINDOWS, "next_noise must reach every negative");

#endif
