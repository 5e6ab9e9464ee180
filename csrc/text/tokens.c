#include "tokens.h"

void w2v_tokens_translate(w2v_token *tokens, size_t count, const uint32_t *new_ids, size_t known)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t id = w2v_id_of(tokens[i]);
        tokens[i] = w2v_token_of(id < known ? new_ids[id] : W2V_UNKNOWN) | (tokens[i] & W2V_ENDS_SENTENCE);
    }
}

void w2v_tokens_split_long(w2v_token *tokens, size_t count, size_t longest, size_t *open)
{
    size_t length = *open;
    for (size_t i = 0; i < count; i++) {
        if (++length >= longest)
            tokens[i] |= W2V_ENDS_SENTENCE;
        if (tokens[i] & W2V_ENDS_SENTENCE)
            length = 0;
    }
    *open = length;
}

size_t w2v_tokens_sentences(const w2v_token *tokens, size_t count)
{
    size_t sentences = 0;
    for (size_t i = 0; i < count; i++)
        sentences += tokens[i] & W2V_ENDS_SENTENCE;
    return sentences;
}
