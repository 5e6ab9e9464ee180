/* A hash table from pairs of ids to numbers, for phrases and co-occurrence counts. The caller allocates the slots, and
 * must move to a larger table before they fill up. */
#ifndef W2V_PAIRS_H
#define W2V_PAIRS_H

#include "base/compiler.h"
#include "base/tuning.h"
#include "tokens.h"

_Static_assert(W2V_PAIR_LOAD_TENTHS < 10, "a search ends only at an empty slot");

typedef struct {
    uint64_t key; /* 0 in an empty slot */
    int64_t value;
} w2v_pair_slot;

typedef struct {
    w2v_pair_slot *slots;
    int bits;    /* there are 2^bits slots */
    size_t size; /* the slots in use */
} w2v_pairs;

/* Adding 1 keeps the pair (0, 0) apart from an empty slot. */
static inline uint64_t w2v_pair_key(uint32_t left, uint32_t right) { return ((uint64_t)left << 32 | right) + 1; }

/* The slot at which the search for a key starts. */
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

/* The value of a pair, or 0 if the pair is not in the table. */
W2V_INLINE int64_t w2v_pairs_get(const w2v_pairs *pairs, uint32_t left, uint32_t right)
{
    if (left == W2V_UNKNOWN || right == W2V_UNKNOWN)
        return 0;
    return w2v_pairs_slot(pairs, w2v_pair_key(left, right))->value;
}

/* Add amounts[i] to the value of keys[i], or add 1 if `amounts` is NULL. A new key starts from 0. */
void w2v_pairs_add(w2v_pairs *pairs, const uint64_t *keys, const int64_t *amounts, size_t count);

/* Copy every entry of `pairs` into the empty table `larger`. */
void w2v_pairs_rehash(w2v_pairs *larger, const w2v_pairs *pairs);

/* For every two known words that lie within `window` of each other, write the key of their pair, with the smaller
 * id first. Returns the number of keys; `keys` needs room for count * window. A sentence may go on from one call to
 * the next, so `recent` carries its last `*held` words, the latest first. */
size_t w2v_window_pairs(const w2v_token *tokens, size_t count, uint32_t *recent, size_t *held, size_t window,
                        uint64_t *keys);

#endif
