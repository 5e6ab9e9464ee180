/* Keeping high rates away from words that come up again and again, as padding does.
 *
 * A rate above 1 suits a row whose steps go in many directions. In a burst they all go one way, so they would
 * overshoot, and the rows on both sides would lengthen each other until training diverged. */
#ifndef W2V_BURSTS_H
#define W2V_BURSTS_H

#include "window.h"

/* Fill in `bursts` for `count` kept words. A word that repeats one of the last few has its rate held to 1. */
void w2v_find_bursts(w2v_kept *kept, float *input_rates, uint32_t count);

static inline void w2v_hold_rates(float *rates, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        rates[i] = rates[i] > 1 ? 1 : rates[i];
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
