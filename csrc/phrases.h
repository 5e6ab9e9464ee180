/* Finding and joining phrases, on ids.
 *
 * A phrase is a word, any connector words, and another word. Ids below `connectors` are the
 * connector words. A prefix is the first word's id, or a link: the id that `links` gives to a
 * shorter prefix and one more connector. A phrase is then a pair of a prefix and a word. */
#ifndef W2V_PHRASES_H
#define W2V_PHRASES_H

#include "pairs.h"

#define W2V_FIRST_LINK 0x80000000u

/* Write the key of every candidate phrase, and return how many. `links` has room for `count` more.
 * `prefix` is the one left open, before and after, or W2V_UNKNOWN. */
size_t w2v_phrase_candidates(w2v_pairs *links, uint32_t connectors, const w2v_token *tokens, size_t count,
                             uint32_t *prefix, uint64_t *keys);

/* Join phrases from left to right, in place. ids[i] is the id here of the tokens' word i, for i below `words`.
 * `phrases` numbers the phrases from 1, and phrase n becomes the id words + n - 1.
 * Returns the tokens left. The last `*undecided` of them may yet join with tokens to come. */
size_t w2v_phrases_join(const w2v_pairs *links, const w2v_pairs *phrases, uint32_t connectors, const uint32_t *ids,
                        uint32_t words, w2v_token *tokens, size_t count, size_t *undecided);

#endif
