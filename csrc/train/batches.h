/* How many of a window's rows may be scored at once.
 *
 * The kernel scores a batch of inputs against a batch of outputs, and only then moves them. So a row takes the sum of
 * all its steps in the batch, where a plain loop would have seen each step shrink the error of the next. At a high
 * rate, or when a row comes up again and again (padding, a burst of one item, a tiny vocabulary), that sum overshoots,
 * and training diverges. The plan shows such windows before any arithmetic, and they get smaller batches. */
#ifndef W2V_BATCHES_H
#define W2V_BATCHES_H

#include "noise.h"
#include "window.h"

typedef struct {
    /* How often each word occurs among those being counted. Words that share a slot count as one, which is safe. */
    uint32_t tally[W2V_TALLY_SLOTS];
    uint8_t set_repeats[W2V_SPAN_WINDOWS]; /* for each set of negatives, the most times that a batch holds one word */
    uint8_t most_set_repeats;
} w2v_batches;

/* Count the repeats in newly drawn sets of negatives. */
void w2v_batches_note_noise(w2v_batches *batches, const w2v_noise *noise, uint32_t negative);

/* Limit the batches of `count` windows, which must be in the text's order. `planned` is the number of the block's
 * windows that came before them. */
void w2v_batches_limit(w2v_batches *batches, w2v_window *windows, uint32_t count, uint32_t planned,
                       const w2v_kept *kept, const w2v_noise *noise, const w2v_model *model);

#endif
