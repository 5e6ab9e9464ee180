#include "ngrams.h"

#include "tokens.h"

#define EMPTY_HASH 2166136261u

static uint32_t with_byte(uint32_t hash, uint8_t byte)
{
    uint32_t widened = byte < 0x80 ? byte : byte | 0xFFFFFF00u;
    return (hash ^ widened) * 16777619u;
}

static bool continues_character(uint8_t byte) { return (byte & 0xC0) == 0x80; }

uint32_t w2v_ngram_hash(const uint8_t *text, size_t length)
{
    uint32_t hash = EMPTY_HASH;
    for (size_t i = 0; i < length; i++)
        hash = with_byte(hash, text[i]);
    return hash;
}

size_t w2v_cut_ngrams(const uint8_t *text, size_t length, size_t min_n, size_t max_n, uint32_t *hashes, int64_t *spans)
{
    size_t count = 0;
    for (size_t start = 0; start < length; start++) {
        if (continues_character(text[start]))
            continue;
        /* Each n-gram extends the one before it by a character, so its hash continues that one's. */
        uint32_t hash = EMPTY_HASH;
        for (size_t end = start, characters = 1; end < length && characters <= max_n; characters++) {
            do
                hash = with_byte(hash, text[end++]);
            while (end < length && continues_character(text[end]));
            bool is_bracket = characters == 1 && (start == 0 || end == length);
            if (characters < min_n || is_bracket)
                continue;
            if (hashes)
                hashes[count] = hash;
            if (spans) {
                spans[2 * count] = (int64_t)start;
                spans[2 * count + 1] = (int64_t)end;
            }
            count++;
        }
    }
    return count;
}

void w2v_find_bucket_rows(w2v_bucket_table *table, uint32_t *values, size_t count, bool add)
{
    size_t mask = table->slot_count - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t bucket = values[i];
        size_t slot = (size_t)(bucket * UINT64_C(0x9E3779B97F4A7C15) >> 32) & mask;
        while (table->slots[slot] && table->buckets[table->slots[slot] - 1] != bucket)
            slot = (slot + 1) & mask;
        if (add && !table->slots[slot]) {
            table->buckets[table->rows++] = bucket;
            table->slots[slot] = (uint32_t)table->rows;
        }
        values[i] = table->slots[slot] ? table->slots[slot] - 1 : W2V_UNKNOWN;
    }
}
