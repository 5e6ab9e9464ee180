/* An encoded corpus is an array of tokens. A token holds a word's id, shifted left by one bit.
 * The lowest bit is set in the last token of each sentence. */
#ifndef W2V_TOKENS_H
#define W2V_TOKENS_H

#include <stddef.h>
#include <stdint.h>

typedef uint32_t w2v_token;

#define W2V_ENDS_SENTENCE 1u
#define W2V_UNKNOWN 0x7FFFFFFFu /* the id of a word outside the vocabulary */

static inline w2v_token w2v_token_of(uint32_t id) { return id << 1; }
static inline uint32_t w2v_id_of(w2v_token token) { return token >> 1; }

/* Replace each token's id with new_ids[id]. `new_ids` has `known` entries, and an id past them becomes unknown. */
void w2v_tokens_translate(w2v_token *tokens, size_t count, const uint32_t *new_ids, size_t known);

/* Cut each sentence that has more than `longest` tokens into several. A sentence may go on in the next call, so
 * `open` carries the number of tokens that the unfinished sentence has so far. */
void w2v_tokens_split_long(w2v_token *tokens, size_t count, size_t longest, size_t *open);

/* The number of sentences that end among these tokens. */
size_t w2v_tokens_sentences(const w2v_token *tokens, size_t count);

#endif
