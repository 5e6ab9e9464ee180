/* Text and columns into tokens, counting each word on the way. Each returns the number of tokens
 * written, or -1 if memory ran out. */
#ifndef W2V_TOKENIZE_H
#define W2V_TOKENIZE_H

#include "words.h"

/* An integer key is stored as this byte, which UTF-8 never holds, after its own 8. */
#define W2V_INTEGER_MARK '\xFF'
enum { W2V_INTEGER_BYTES = 9 };

W2V_INLINE uint32_t w2v_words_add_integer(w2v_words *words, int64_t value, int64_t count)
{
    char key[W2V_INTEGER_BYTES] = {[8] = W2V_INTEGER_MARK};
    memcpy(key, &value, 8);
    return w2v_words_add(words, key, sizeof key, count);
}

/* Split UTF-8 where Python's str.split() does; CR and LF end a sentence. `tokens` has room for (length + 1) / 2. */
ptrdiff_t w2v_tokenize_text(w2v_words *words, const char *text, size_t length, w2v_token *tokens);

ptrdiff_t w2v_tokenize_integers(w2v_words *words, const int64_t *values, size_t count, w2v_token *tokens);

/* String i is text[offsets[i] .. offsets[i + 1]), as in Arrow. */
ptrdiff_t w2v_tokenize_strings(w2v_words *words, const char *text, const int64_t *offsets, size_t count,
                               w2v_token *tokens);

#endif
