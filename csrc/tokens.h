/* An encoded corpus is a run of tokens: a word's id above one bit that marks the end of a sentence. */
#ifndef W2V_TOKENS_H
#define W2V_TOKENS_H

#include <stddef.h>
#include <stdint.h>

typedef uint32_t w2v_token;

#define W2V_ENDS_SENTENCE 1u
#define W2V_UNKNOWN 0x7FFFFFFFu /* the id of a word outside the vocabulary */

static inline w2v_token w2v_token_of(uint32_t id) { return id << 1; }
static inline uint32_t w2v_id_of(w2v_token token) { return token >> 1; }

/* Replace each id with new_ids[id]; an id past the `known` ones becomes unknown. */
void w2v_tokens_translate(w2v_token *tokens, size_t count, const uint32_t *new_ids, size_t known);

/* End every sentence after `longest` tokens. `open` is the length of the sentence under way, before and after. */
void w2v_tokens_split_long(w2v_token *tokens, size_t count, size_t longest, size_t *open);

size_t w2v_tokens_sentences(const w2v_token *tokens, size_t count);

#endif
