#include "tokenize.h"

/* The length in bytes of the white space character at `at`, or 0. */
W2V_INLINE size_t space_length(const unsigned char *at, const unsigned char *end)
{
    if (*at <= ' ')
        return *at >= 0x1C || (*at >= '\t' && *at <= '\r');
    if (*at == 0xC2)
        return end - at >= 2 && (at[1] == 0x85 || at[1] == 0xA0) ? 2 : 0;
    if (*at < 0xE1 || *at > 0xE3 || end - at < 3)
        return 0;
    unsigned code = (at[0] & 0x0Fu) << 12 | (at[1] & 0x3Fu) << 6 | (at[2] & 0x3Fu);
    bool space = code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 || code == 0x2029 ||
                 code == 0x202F || code == 0x205F || code == 0x3000;
    return space ? 3 : 0;
}

#define EVERY_BYTE(value) (0x0101010101010101u * (value))

/* Compare 8 bytes with `bound` at once. In the result, the lowest set bit is the top bit of the first byte that is
 * below `bound`. Higher bits may be set falsely, by a borrow. */
W2V_INLINE uint64_t bytes_below(uint64_t bytes, unsigned bound)
{
    return (bytes - EVERY_BYTE(bound)) & ~bytes & EVERY_BYTE(0x80);
}

/* How many of these 8 bytes come before one that might start white space. In UTF-8, white space starts with a byte
 * up to ' ', with 0xC2, or with 0xE1 to 0xE3. The multiplication adds up a 1 for each byte before that one. */
W2V_INLINE size_t plain_bytes(uint64_t bytes)
{
    uint64_t suspects = bytes_below(bytes, ' ' + 1) | bytes_below(bytes ^ EVERY_BYTE(0xC2), 1) |
                        bytes_below(bytes ^ EVERY_BYTE(0xE0), 4);
    uint64_t before = ((suspects & (0 - suspects)) - 1) >> 7 & EVERY_BYTE(1);
    return (size_t)(before * EVERY_BYTE(1) >> 56);
}

/* The first white space from `at` on, or `end`. */
W2V_INLINE const unsigned char *word_end(const unsigned char *at, const unsigned char *end)
{
    while (at < end) {
        if (end - at > 8) {
            uint64_t bytes;
            memcpy(&bytes, at, 8);
            at += plain_bytes(bytes);
        }
        if (space_length(at, end))
            break;
        at++;
    }
    return at;
}

/* Split text at white space. With `lines_end_sentences`, CR and LF also mark the token before them. */
W2V_INLINE ptrdiff_t split(w2v_words *words, const char *text, size_t length, bool lines_end_sentences,
                           w2v_token *tokens)
{
    const unsigned char *at = (const unsigned char *)text, *end = at + length;
    ptrdiff_t count = 0;
    while (at < end) {
        size_t space = space_length(at, end);
        if (space) {
            if (lines_end_sentences && (*at == '\n' || *at == '\r') && count)
                tokens[count - 1] |= W2V_ENDS_SENTENCE;
            at += space;
            continue;
        }
        const char *word = (const char *)at;
        size_t left = (size_t)(end - at), size = (size_t)(word_end(at, end) - at);
        uint64_t head = w2v_word_head(word, left) & ~0ull >> (64 - 8 * W2V_MIN(size, 8));
        uint32_t id = w2v_words_add_headed(words, word, size, head, 1);
        if (id == W2V_NO_ROOM)
            return -1;
        tokens[count++] = w2v_token_of(id);
        at += size;
    }
    return count;
}

ptrdiff_t w2v_tokenize_text(w2v_words *words, const char *text, size_t length, w2v_token *tokens)
{
    return w2v_words_expect(words, length / W2V_TEXT_BYTES_A_SLOT) ? split(words, text, length, true, tokens) : -1;
}

ptrdiff_t w2v_tokenize_cells(w2v_words *words, const char *text, const int64_t *offsets, size_t cells,
                             w2v_token *tokens)
{
    ptrdiff_t count = 0;
    if (!w2v_words_expect(words, (size_t)(offsets[cells] - offsets[0]) / W2V_TEXT_BYTES_A_SLOT))
        return -1;
    for (size_t i = 0; i < cells; i++) {
        ptrdiff_t found = split(words, text + offsets[i], (size_t)(offsets[i + 1] - offsets[i]), false, tokens + count);
        if (found < 0)
            return -1;
        count += found;
        if (found)
            tokens[count - 1] |= W2V_ENDS_SENTENCE;
    }
    return count;
}

ptrdiff_t w2v_tokenize_integers(w2v_words *words, const int64_t *values, size_t count, w2v_token *tokens)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t id = w2v_words_add_integer(words, values[i], 1);
        if (id == W2V_NO_ROOM)
            return -1;
        tokens[i] = w2v_token_of(id);
    }
    return (ptrdiff_t)count;
}

ptrdiff_t w2v_tokenize_strings(w2v_words *words, const char *text, const int64_t *offsets, size_t count,
                               w2v_token *tokens)
{
    for (size_t i = 0; i < count; i++) {
        const int64_t *later = offsets + W2V_MIN(i + W2V_WORDS_AHEAD, count - 1);
        if (words->size >= W2V_CACHED_WORDS)
            w2v_words_prefetch(words, text + later[0], (size_t)(later[1] - later[0]));
        uint32_t id = w2v_words_add(words, text + offsets[i], (size_t)(offsets[i + 1] - offsets[i]), 1);
        if (id == W2V_NO_ROOM)
            return -1;
        tokens[i] = w2v_token_of(id);
    }
    return (ptrdiff_t)count;
}
