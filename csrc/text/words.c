#include "words.h"

#include "base/memory.h"

_Static_assert(W2V_IS_POWER_OF_TWO(W2V_FEWEST_WORD_SLOTS), "a hash is reduced to a slot with a mask");
_Static_assert(W2V_WORD_LOAD_EIGHTHS < 8, "a search ends only at an empty slot");

void w2v_words_free(w2v_words *words)
{
    free(words->counts);
    free(words->ends);
    free(words->text);
    free(words->slots);
    *words = (w2v_words){0};
}

static void place(w2v_words *words, size_t id)
{
    size_t length;
    const char *word = w2v_words_get(words, id, &length);
    uint64_t head = w2v_word_head(word, length);
    *w2v_words_slot(words, word, length, head) = (w2v_word_slot){head, (uint32_t)length + 1, (uint32_t)id};
}

/* The words are placed again in order of first sight. Common words tend to be seen early, so they get the slots
 * that their hashes point to, and are found at the first try. */
static bool grow_slots(w2v_words *words, size_t count)
{
    w2v_word_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    w2v_ask_for_huge_pages(slots, count * sizeof *slots);
    free(words->slots);
    words->slots = slots;
    words->slot_mask = count - 1;
    for (size_t id = 0, length; id < words->size; id++) {
        const char *later = w2v_words_get(words, W2V_MIN(id + W2V_WORDS_AHEAD, words->size - 1), &length);
        w2v_words_prefetch(words, later, length);
        place(words, id);
    }
    return true;
}

/* Make room for one more word, after which the text has `text_length` bytes. */
static bool make_room(w2v_words *words, size_t text_length)
{
    void *grown;
    if (!(grown = w2v_reserve(words->text, &words->text_capacity, text_length, 1)))
        return false;
    words->text = grown;
    if (!(grown = w2v_reserve(words->ends, &words->ends_capacity, words->size + 1, sizeof *words->ends)))
        return false;
    words->ends = grown;
    if (!(grown = w2v_reserve(words->counts, &words->counts_capacity, words->size + 1, sizeof *words->counts)))
        return false;
    words->counts = grown;
    return true;
}

bool w2v_words_expect(w2v_words *words, size_t count)
{
    size_t slots = W2V_FEWEST_WORD_SLOTS;
    while (slots < count || W2V_WORD_LOAD_EIGHTHS * (slots - 1) <= 8 * words->size)
        slots *= 2;
    return words->slots || grow_slots(words, slots);
}

bool w2v_words_append(w2v_words *words, const char *word, size_t length, int64_t count)
{
    size_t id = words->size, start = id ? words->ends[id - 1] : 0;
    if (id >= W2V_UNKNOWN || length >= UINT32_MAX || !make_room(words, start + length))
        return false;
    memcpy(words->text + start, word, length);
    words->ends[id] = start + length;
    words->counts[words->size++] = count;
    return true;
}

uint32_t w2v_words_insert(w2v_words *words, const char *word, size_t length, int64_t count)
{
    const bool has_slot = 8 * words->size < W2V_WORD_LOAD_EIGHTHS * words->slot_mask ||
                          grow_slots(words, W2V_MAX(2 * (words->slot_mask + 1), W2V_FEWEST_WORD_SLOTS));
    if (!has_slot || !w2v_words_append(words, word, length, count))
        return W2V_NO_ROOM;
    place(words, words->size - 1);
    return (uint32_t)(words->size - 1);
}

/* Finding a long word reads its slot, then where its text ends, and then that text. Each read would wait for the cache
 * miss before it, so this prefetches one kind for `count` words of `part` before it goes on to the next kind. */
static void prefetch_searches(const w2v_words *words, const w2v_words *part, size_t first, size_t count)
{
    const w2v_word_slot *slots[W2V_WORDS_AT_ONCE];
    for (size_t i = 0, length; i < count; i++) {
        const char *word = w2v_words_get(part, first + i, &length);
        slots[i] = &words->slots[w2v_word_hash(word, length, w2v_word_head(word, length)) & words->slot_mask];
        W2V_PREFETCH(slots[i]);
    }
    size_t long_words = 0;
    for (size_t i = 0; i < count; i++) {
        const w2v_word_slot *slot = slots[long_words] = slots[i];
        W2V_PREFETCH_TO_WRITE(words->counts + slot->id);
        W2V_PREFETCH(words->ends + (slot->length > 9 ? slot->id : 0));
        long_words += slot->length > 9;
    }
    for (size_t i = 0; i < long_words; i++)
        W2V_PREFETCH(words->text + words->ends[slots[i]->id] - 1);
}

bool w2v_words_absorb(w2v_words *words, const w2v_words *part, const uint8_t *chosen, uint32_t *ids)
{
    for (size_t id = 0, length; id < part->size; id++) {
        if (id % W2V_WORDS_AT_ONCE == 0 && words->size)
            prefetch_searches(words, part, id, W2V_MIN(part->size - id, W2V_WORDS_AT_ONCE));
        const char *word = w2v_words_get(part, id, &length);
        ids[id] = !chosen || chosen[id] ? w2v_words_add(words, word, length, part->counts[id]) : W2V_UNKNOWN;
        if (ids[id] == W2V_NO_ROOM)
            return false;
    }
    return true;
}

ptrdiff_t w2v_words_count_until(w2v_words *words, const w2v_words *part, const w2v_token *tokens, size_t count,
                                size_t limit)
{
    size_t done = 0;
    for (; done < count && words->size <= limit; done++) {
        size_t length;
        if (w2v_id_of(tokens[done]) >= part->size)
            continue;
        const char *word = w2v_words_get(part, w2v_id_of(tokens[done]), &length);
        if (w2v_words_add(words, word, length, 1) == W2V_NO_ROOM)
            return -1;
    }
    return (ptrdiff_t)done;
}

W2V_INLINE uint32_t find(const w2v_words *words, const char *word, size_t length)
{
    const w2v_word_slot *slot = words->slots ? w2v_words_slot(words, word, length, w2v_word_head(word, length)) : NULL;
    return slot && slot->length ? slot->id : W2V_UNKNOWN;
}

void w2v_words_find(const w2v_words *words, const w2v_words *part, uint32_t *ids)
{
    for (size_t id = 0; id < part->size; id++) {
        size_t length;
        const char *word = w2v_words_get(part, id, &length);
        ids[id] = find(words, word, length);
    }
}

void w2v_words_find_spans(const w2v_words *words, const char *text, const int64_t *starts, const int64_t *ends,
                          size_t count, uint32_t *ids)
{
    for (size_t i = 0; i < count; i++) {
        const size_t later = W2V_MIN(i + W2V_WORDS_AHEAD, count - 1);
        w2v_words_prefetch(words, text + starts[later], (size_t)(ends[later] - starts[later]));
        ids[i] = find(words, text + starts[i], (size_t)(ends[i] - starts[i]));
    }
}

bool w2v_words_recount(w2v_words *words, const w2v_words *part, const w2v_words *more, w2v_token *tokens, size_t count)
{
    uint32_t *new_ids = calloc(part->size + more->size + 1, sizeof *new_ids); /* each id plus one, or 0 */
    size_t done = 0;
    for (; new_ids && done < count; done++) {
        size_t id = w2v_id_of(tokens[done]), length;
        if (!new_ids[id]) {
            const char *word =
                id < part->size ? w2v_words_get(part, id, &length) : w2v_words_get(more, id - part->size, &length);
            if (!(new_ids[id] = w2v_words_add(words, word, length, 0) + 1))
                break;
        }
        words->counts[new_ids[id] - 1]++;
        tokens[done] = w2v_token_of(new_ids[id] - 1) | (tokens[done] & W2V_ENDS_SENTENCE);
    }
    free(new_ids);
    return done == count;
}

size_t w2v_words_spell(const w2v_words *words, const w2v_token *tokens, size_t count, char *text)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length;
        const char *word = w2v_words_get(words, w2v_id_of(tokens[i]), &length);
        if (text) {
            memcpy(text + size, word, length);
            text[size + length] = tokens[i] & W2V_ENDS_SENTENCE ? '\n' : ' ';
        }
        size += length + 1;
    }
    return size;
}
