/* Putting CBOW windows into pairs.
 *
 * A plan's windows are reordered so that those with the same set of negatives come together, which keeps the set in
 * the cache. They are then marked two by two, and kernel/cbow_pair.h trains each pair at once. */
#ifndef W2V_PAIRING_H
#define W2V_PAIRING_H

#include "noise.h"
#include "window.h"

/* The kernel rearranges the inputs of both windows of a pair at once, so they must not overlap. They lie as many
 * windows apart as the span has sets, which noise.c doubles for wide windows, and w2v_pairs_pay admits no context of
 * more than twice as many words as there are negatives. */
_Static_assert(2 * W2V_MOST_PAIRED_NEGATIVES < 2 * W2V_FEWEST_SETS, "the windows of a pair must never overlap");
_Static_assert(W2V_SPAN_WINDOWS / W2V_FEWEST_SETS <= 2 * W2V_PAIRS_A_SET,
               "a set's pairs must not prefetch past the next set");

/* Whether pairs are possible for this model, and faster than single windows, in plans of so many `windows`. */
bool w2v_pairs_pay(const w2v_model *model, uint32_t windows);

/* Reorder and mark `count` windows of one span. `planned` is the number of the block's windows before them. */
void w2v_pair_windows(w2v_window *windows, uint32_t count, const w2v_noise *noise, uint32_t planned,
                      const w2v_model *model);

#endif
