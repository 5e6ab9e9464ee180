/* Turning text and columns into tokens, and counting each word in a word table on the way.
 * Each w2v_tokenize function returns the number of tokens that it wrote, or -1 if memory ran out. */
#ifndef W2V_TOKENIZE_H
#define W2V_TOKENIZE_H

#include "words.h"

/* The table stores an integer as its 8 bytes followed by this mark. UTF-8 never holds the mark, so no text is
 * mistaken for an integer. */
#define W2V_INTEGER_MARK '\xFF'
enum { W2V_INTEGER_BYTES = 9 };

/* Like w2v_words_add, for an integer key. */
W2V_INLINE uint32_t w2v_words_add_integer(w2v_words *words, int64_t value, int64_t count)
{
    char key[W2V_INTEGER_BYTES] = {[8] = W2V_INTEGER_MARK};
    memcpy(key, &value, 8);
    return w2v_words_add(words, key, sizeof key, count);
}

/* Split UTF-8 text where Python's str.split() does. CR and LF also end a sentence.
 * `tokens` must have room for (length + 1) / 2 tokens. */
ptrdiff_t w2v_tokenize_text(w2v_words *words, const char *text, size_t length, w2v_token *tokens);

/* Split each cell of a table's column in the same way, as one sentence whatever its lines. As in Arrow, cell i is
 * text[offsets[i] .. offsets[i + 1]). `tokens` must have room for (length of the text + cells) / 2 tokens. */
ptrdiff_t w2v_tokenize_cells(w2v_words *words, const char *text, const int64_t *offsets, size_t cells,
                             w2v_token *tokens);

/* Make a token of each value. The caller marks the ends of sentences. */
ptrdiff_t w2v_tokenize_integers(w2v_words *words, const int64_t *values, size_t count, w2v_token *tokens);

/* Make a token of each string. `offsets` is as for w2v_tokenize_cells. */
ptrdiff_t w2v_tokenize_strings(w2v_words *words, const char *text, const int64_t *offsets, size_t count,
                               w2v_token *tokens);

#endif
