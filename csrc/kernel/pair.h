/* Two windows with the same negatives, trained at once: each negative is loaded and stored once for
 * both, and the processor has one window to work on while it waits for the other's sigmoids. */
#ifndef W2V_PAIR_H
#define W2V_PAIR_H

#include "train/pairing.h"
#include "prefetch.h"
#include "rows.h"

/* Their rows, side by side, because an update's narrow bands would feel each pointer that they followed. */
typedef struct {
    context contexts[2];
    float *centers[2], *negatives[W2V_MOST_PAIRED_NEGATIVES];
    const float *next_inputs[2], *next_centers[2], *next_negatives[W2V_MOST_PAIRED_NEGATIVES / W2V_PAIRS_A_SET + 1];
} pair;

W2V_INLINE void find_pair(pair *two, const w2v_worker *worker, const w2v_window *windows, const context *contexts,
                          uint32_t negative, size_t size)
{
    const w2v_plan *plan = &worker->plan;
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        const w2v_window *later = windows + w + 2 * windows_ahead(size);
        two->contexts[w] = contexts[w];
        two->centers[w] = plan->outputs[windows[w].first_output];
        two->next_inputs[w] = last_input(worker, later);
        two->next_centers[w] = plan->outputs[later->first_output];
    }
    for (uint32_t n = 0; n < negative; n++)
        two->negatives[n] = plan->outputs[windows->first_output + 1 + n];
    for (uint32_t n = 0; n * W2V_PAIRS_A_SET < negative; n++)
        two->next_negatives[n] = plan->noise.rows[windows->next_noise + n];
}

#endif
