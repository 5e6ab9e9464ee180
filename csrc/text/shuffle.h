/* Putting stretches of whole sentences in a random order. */
#ifndef W2V_SHUFFLE_H
#define W2V_SHUFFLE_H

#include <stdbool.h>

#include "tokens.h"

/* The place after the first end of a sentence among the tokens from `from` on, or 0 if no sentence ends there. */
size_t w2v_next_sentence(const w2v_token *tokens, size_t count, size_t from);

typedef struct {
    uint32_t first, length;
} w2v_extent;

/* List stretches that cover `count` tokens, in an order that follows from `seed`, and return their number. A stretch is
 * the fewest sentences that make `least` tokens, which must be 1 or more. `stretches` needs count / least + 3 places.
 *
 * The tokens may be cut from a longer text. So an unfinished sentence stays at the end, and if the first sentence has
 * `begun` earlier, it stays at the start. */
uint32_t w2v_shuffle(const w2v_token *tokens, uint32_t count, bool begun, uint32_t least, uint64_t seed,
                     w2v_extent *stretches);

/* Think of the `stretches` of `tokens` as joined. Skip the first `skipped` tokens of that, and copy the next `wanted` to
 * `joined`. Returns how many were copied, which is fewer if the stretches run out or reach past the `count` tokens. */
size_t w2v_join_stretches(const w2v_token *tokens, size_t count, const w2v_extent *stretches, size_t stretch_count,
                          size_t skipped, w2v_token *joined, size_t wanted);

#endif
