#include "pairing.h"

#include <string.h>

_Static_assert(W2V_FEWEST_SETS % W2V_SETS_AT_ONCE == 0, "the sets must divide into whole groups");

/* In the order of pairs, the negatives stay in the cache from one window to the next, but the context does not. That
 * pays only if there are about as many negatives as context words. With short rows, a plan must also be a whole span,
 * or too few of its rows are prefetched. */
bool w2v_pairs_pay(const w2v_model *model, uint32_t windows)
{
    const bool has_kernel = !model->skip_gram && model->negative <= W2V_MOST_PAIRED_NEGATIVES && model->cbow_mean;
    if (!has_kernel || !model->unigram || model->sharing == 1 || model->nodes)
        return false;
    return model->left + model->right <= 2 * model->negative &&
           (windows == W2V_SPAN_WINDOWS || model->size >= W2V_PAIRED_LONG_ROW);
}

/* A window stays single if it has dropped a negative that was its own center, or if batches.c has limited it. */
static bool may_pair(const w2v_window *window, uint32_t negative)
{
    return (window->outputs > negative) & (window->batch_inputs > 1);
}

void w2v_pair_windows(w2v_window *windows, uint32_t count, const w2v_noise *noise, uint32_t planned,
                      const w2v_model *model)
{
    const uint32_t sets = noise->sets, negative = model->negative;
    w2v_window in_text[W2V_SPAN_WINDOWS];
    memcpy(in_text, windows, count * sizeof *windows);
    for (uint32_t first = 0; first < sets; first += W2V_SETS_AT_ONCE) {
        for (uint32_t start = first, k = 0; start < count; start += 2 * sets, k++) {
            for (uint32_t i = start; i < W2V_MIN(start + W2V_SETS_AT_ONCE, count); i++) {
                w2v_window *two = windows;
                *windows++ = in_text[i];
                if (i + sets >= count)
                    continue;
                *windows++ = in_text[i + sets];
                two->paired = may_pair(in_text + i, negative) && may_pair(in_text + i + sets, negative);
                two->alpha = two->paired ? (two->alpha + in_text[i + sets].alpha) / 2 : two->alpha;
                const size_t next_set = w2v_noise_set(noise, planned + i + W2V_SETS_AT_ONCE);
                two->next_noise = (uint16_t)(next_set * negative + k * negative / W2V_PAIRS_A_SET);
            }
        }
    }
}
