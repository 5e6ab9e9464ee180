/* Putting stretches of whole sentences in a random order. */
#ifndef W2V_SHUFFLE_H
#define W2V_SHUFFLE_H

#include <stdbool.h>

#include "tokens.h"

/* The place after the first end of a sentence among the tokens from `from` on, or 0 if no sentence ends there. */
size_t w2v_next_sentence(const w2v_token *tokens, size_t count, size_t from);

/* Copy `count` tokens to `shuffled`, in stretches whose order follows from `seed`. A stretch is the fewest sentences
 * that make `stretch` tokens, which must be at least 1.
 *
 * The tokens may be cut from a longer text. So an unfinished sentence stays at the end, and if the first sentence has
 * `begun` earlier, it stays at the start. Returns false if memory ran out. */
bool w2v_shuffle(const w2v_token *tokens, uint32_t count, bool begun, uint32_t stretch, uint64_t seed,
                 w2v_token *shuffled);

#endif
