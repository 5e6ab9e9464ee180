/* The word table: a hash table that counts byte strings, and gives them ids in order of first sight.
 * A function that returns bool returns false if memory ran out. */
#ifndef W2V_WORDS_H
#define W2V_WORDS_H

#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"
#include "base/tuning.h"
#include "tokens.h"

typedef struct {
    uint64_t head;   /* the first 8 bytes, which settle most comparisons */
    uint32_t length; /* the word's length plus one, so that 0 marks an empty slot */
    uint32_t id;
} w2v_word_slot;

/* A struct of all zeros is a valid, empty table. */
typedef struct {
    size_t size;
    int64_t *counts;
    size_t *ends; /* word i is text[ends[i - 1] .. ends[i]) */
    char *text;
    w2v_word_slot *slots;
    size_t slot_mask, counts_capacity, ends_capacity, text_capacity;
} w2v_words;

#define W2V_NO_ROOM UINT32_MAX /* returned in place of an id when memory or ids have run out */

void w2v_words_free(w2v_words *words);

/* Give a table that has no slots at least `count` of them, so that it has to grow less often. */
bool w2v_words_expect(w2v_words *words, size_t count);

/* List a word without giving it a slot. That is the fastest way to fill a new table with distinct words. Before the
 * table is used in any other way, w2v_words_expect must be called, which gives them all their slots. */
bool w2v_words_append(w2v_words *words, const char *word, size_t length, int64_t count);

/* Add the words of `part` whose flag in `chosen` is set, with their counts. If `chosen` is NULL, add them all.
 * `ids` receives each word's id in `words`, or W2V_UNKNOWN if it was not chosen. */
bool w2v_words_absorb(w2v_words *words, const w2v_words *part, const uint8_t *chosen, uint32_t *ids);

/* Look up each word of `part` in `words`. `ids` receives its id there, or W2V_UNKNOWN. */
void w2v_words_find(const w2v_words *words, const w2v_words *part, uint32_t *ids);

/* The same for `count` words, of which number i is text[starts[i] .. ends[i]). */
void w2v_words_find_spans(const w2v_words *words, const char *text, const int64_t *starts, const int64_t *ends,
                          size_t count, uint32_t *ids);

/* Count tokens into `words`, and give them its ids. Beforehand, an id below part->size means a word of `part`, and
 * the ids from there on mean the words of `more`. */
bool w2v_words_recount(w2v_words *words, const w2v_words *part, const w2v_words *more, w2v_token *tokens, size_t count);

/* Spell tokens out, each followed by a space or, at the end of a sentence, a newline.
 * Returns the size in bytes. If `text` is NULL, nothing is written, so that the caller can learn the size first. */
size_t w2v_words_spell(const w2v_words *words, const w2v_token *tokens, size_t count, char *text);

/* Count tokens, whose ids are those of `part`, into `words` until it has more than `limit` words.
 * Returns how many tokens were counted, or -1 if memory ran out. */
ptrdiff_t w2v_words_count_until(w2v_words *words, const w2v_words *part, const w2v_token *tokens, size_t count,
                                size_t limit);

/* Add a word that the table does not have. Returns its id, or W2V_NO_ROOM. */
uint32_t w2v_words_insert(w2v_words *words, const char *word, size_t length, int64_t count);

/* The bytes of the word with this id. They do not end in NUL, and they may move when a word is added. */
static inline const char *w2v_words_get(const w2v_words *words, size_t id, size_t *length)
{
    size_t start = id ? words->ends[id - 1] : 0;
    *length = words->ends[id] - start;
    return words->text + start;
}

/* A word's head: its first 8 bytes as a little-endian number, padded with zeros. Nothing past the word is read. */
W2V_INLINE uint64_t w2v_word_head(const char *word, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)word;
    if (length >= 4) {
        size_t last = W2V_MIN(length, 8) - 4;
        uint32_t low, high;
        memcpy(&low, word, 4);
        memcpy(&high, word + last, 4);
        return low | (uint64_t)high << 8 * last;
    }
    if (length == 0)
        return 0;
    return bytes[0] | (uint64_t)bytes[length / 2] << 8 * (length / 2) | (uint64_t)bytes[length - 1] << 8 * (length - 1);
}

W2V_INLINE size_t w2v_word_hash(const char *word, size_t length, uint64_t head)
{
    const uint64_t odd = 0x9E3779B97F4A7C15u;
    uint64_t hash = head * odd + length;
    for (size_t at = 8; at < length; at += 8) {
        uint64_t next;
        memcpy(&next, word + W2V_MIN(at, length - 8), 8);
        hash = (hash ^ hash >> 32 ^ next) * odd;
    }
    return (size_t)((hash ^ hash >> 32) * odd >> 32);
}

/* Prefetch the slot where a search for the word will start. */
W2V_INLINE void w2v_words_prefetch(const w2v_words *words, const char *word, size_t length)
{
    if (words->slots)
        W2V_PREFETCH(&words->slots[w2v_word_hash(word, length, w2v_word_head(word, length)) & words->slot_mask]);
}

/* The slot that holds the word, or the empty one where it belongs. The table must have slots already. */
W2V_INLINE w2v_word_slot *w2v_words_slot(const w2v_words *words, const char *word, size_t length, uint64_t head)
{
    for (size_t at = w2v_word_hash(word, length, head);; at++) {
        w2v_word_slot *slot = &words->slots[at & words->slot_mask];
        if (slot->head == head && slot->length == length + 1 &&
            (length <= 8 || memcmp(words->text + words->ends[slot->id] - length, word, length) == 0))
            return slot;
        if (slot->length == 0)
            return slot;
    }
}

/* Like w2v_words_add, for a caller that has the word's head already. */
W2V_INLINE uint32_t w2v_words_add_headed(w2v_words *words, const char *word, size_t length, uint64_t head,
                                         int64_t count)
{
    const w2v_word_slot *slot = words->slots ? w2v_words_slot(words, word, length, head) : NULL;
    if (!slot || slot->length == 0)
        return w2v_words_insert(words, word, length, count);
    words->counts[slot->id] += count;
    return slot->id;
}

/* Add `count` to a word's count, inserting the word if it is new. Returns its id, or W2V_NO_ROOM. */
W2V_INLINE uint32_t w2v_words_add(w2v_words *words, const char *word, size_t length, int64_t count)
{
    return w2v_words_add_headed(words, word, length, w2v_word_head(word, length), count);
}

#endif
