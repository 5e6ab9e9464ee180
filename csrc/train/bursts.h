/* Keeping high rates away from words that come up again and again, as padding does.
 *
 * A rate above 1 suits a row whose steps go in many directions. In a burst they all go one way, so they would
 * overshoot, and the rows on both sides would lengthen each other until training diverged. */
#ifndef W2V_BURSTS_H
#define W2V_BURSTS_H

#include <float.h>

#include "base/compiler.h"
#include "window.h"

_Static_assert(W2V_BATCH_INPUTS < 32, "the history of repeats is held in the bits of one word");

/* What is remembered of a block's kept words, as they go past. It starts as zeros. */
typedef struct {
    uint32_t seen, bursts;
    uint32_t history, repeats; /* a bit for each word that was a repeat, and how many of the last few were */
    /* The last place of each slot's words. Words that share a slot, and places that wrap round, only add repeats. */
    uint16_t latest[W2V_TALLY_SLOTS];
} w2v_recent;

/* Note the next kept word, and fill in its `bursts`. Returns its `rate`, held to 1 if it repeats one of the last few.
 */
W2V_INLINE float w2v_calm_input(w2v_recent *recent, w2v_kept *kept, float rate)
{
    static const float most[] = {FLT_MAX, 1}; /* a table, because a branch would often be mispredicted */
    const uint16_t place = (uint16_t)(++recent->seen + W2V_BATCH_INPUTS);
    const bool repeated = (uint16_t)(place - recent->latest[kept->word % W2V_TALLY_SLOTS]) <= W2V_BATCH_INPUTS;
    recent->latest[kept->word % W2V_TALLY_SLOTS] = place;
    recent->history = recent->history << 1 | repeated;
    recent->repeats += repeated - (recent->history >> W2V_BATCH_INPUTS & 1);
    kept->bursts = recent->bursts += recent->repeats >= W2V_BURST_REPEATS;
    return W2V_MIN(rate, most[repeated]);
}

/* If the window reaches into a burst, hold its outputs' `rates` to 1. A row that had a higher rate may be long, so
 * against that one the inputs go one at a time, and each sees how far the last step has taken it. */
static inline void w2v_calm_burst(w2v_window *window, const w2v_kept *kept, float *rates)
{
    if (kept[window->first].bursts == kept[window->end - 1].bursts)
        return;
    for (uint32_t i = 0; i < window->outputs; i++) {
        if (rates[i] > 1) {
            rates[i] = 1;
            window->batch_inputs = 1;
        }
    }
}

#endif
