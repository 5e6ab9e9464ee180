/* A hash table from pairs of ids to numbers, for phrases and co-occurrence. The caller owns the
 * slots, and keeps them from filling up. */
#ifndef W2V_PAIRS_H
#define W2V_PAIRS_H

#include "compiler.h"
#include "tokens.h"

typedef struct {
    uint64_t key; /* 0 in an empty slot */
    int64_t value;
} w2v_pair_slot;

typedef struct {
    w2v_pair_slot *slots;
    int bits; /* there are 2^bits slots */
    size_t size;
} w2v_pairs;

static inline uint64_t w2v_pair_key(uint32_t left, uint32_t right) { return ((uint64_t)left << 32 | right) + 1; }

W2V_INLINE size_t w2v_pairs_home(const w2v_pairs *pairs, uint64_t key)
{
    key *= 0x9E3779B97F4A7C15u;
    return (size_t)((key ^ key >> 32) * 0xBF58476D1CE4E5B9u >> (64 - pairs->bits));
}

/* The slot that holds the key, or the empty one where it belongs. */
W2V_INLINE w2v_pair_slot *w2v_pairs_slot(const w2v_pairs *pairs, uint64_t key)
{
    for (size_t at = w2v_pairs_home(pairs, key);; at = (at + 1) & (((size_t)1 << pairs->bits) - 1))
        if (pairs->slots[at].key == key || pairs->slots[at].key == 0)
            return &pairs->slots[at];
}

/* Add amounts[i], or 1 if that is NULL, to each key's value. */
void w2v_pairs_add(w2v_pairs *pairs, const uint64_t *keys, const int64_t *amounts, size_t count);

void w2v_pairs_rehash(w2v_pairs *larger, const w2v_pairs *pairs);

/* The key of each two known words within `window` of each other, the smaller id first. `recent` holds the
 * last `*held` words of the sentence, before and after. `keys` has room for count * window. Returns how many. */
size_t w2v_window_pairs(const w2v_token *tokens, size_t count, uint32_t *recent, size_t *held, size_t window,
                        uint64_t *keys);

#endif
