/* Finding and joining phrases, on word ids.
 *
 * A phrase is a word, any number of connector words, and another word, as in "bank of america". The connector words
 * have the ids below `connectors`.
 *
 * All of a phrase but its last word is its prefix, and every prefix has one id, so that a phrase is a pair of ids.
 * A prefix of one word has that word's id. A longer prefix is called a link: the table `links` maps a prefix and
 * the connector after it to a new id, from W2V_FIRST_LINK up. So "bank of america" is the pair
 * (links[bank, of], america). While text is read, the prefix that the next word would complete is called open. */
#ifndef W2V_PHRASES_H
#define W2V_PHRASES_H

#include "pairs.h"

#define W2V_FIRST_LINK 0x80000000u

/* Write the key of every candidate phrase in `tokens`, and return the number of keys. `links` needs room for `count`
 * more entries. `*prefix` carries the open prefix from one call to the next, and is W2V_UNKNOWN if there is none. */
size_t w2v_phrase_candidates(w2v_pairs *links, uint32_t connectors, const w2v_token *tokens, size_t count,
                             uint32_t *prefix, uint64_t *keys);

/* Join phrases from left to right, in place, and return the number of tokens that are left.
 *
 * The tokens number their words from 0 to `words` - 1, and ids[i] is the id that the tables use for word i. The table
 * `phrases` numbers the phrases from 1, and phrase n becomes a token with the id words + n - 1. The last `*undecided`
 * tokens are an open prefix, which may still join with the tokens of the next call. */
size_t w2v_phrases_join(const w2v_pairs *links, const w2v_pairs *phrases, uint32_t connectors, const uint32_t *ids,
                        uint32_t words, w2v_token *tokens, size_t count, size_t *undecided);

#endif
