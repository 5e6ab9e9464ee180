/* The unigram table that negatives are drawn from, in Walker's alias form: 8 bytes a word. */
#ifndef W2V_UNIGRAM_H
#define W2V_UNIGRAM_H

#include <stdbool.h>

#include "base/random.h"

/* A draw picks a bucket, and then the bucket's own word or its alias. */
typedef struct {
    uint32_t own_share; /* out of 2^32 */
    uint32_t alias;
} w2v_unigram_bucket;

/* Word i gets a share proportional to counts[i]^exponent. A word never counted gets none, unless
 * that is true of them all. False if memory ran out. */
bool w2v_unigram_build(const int64_t *counts, uint32_t words, double exponent, w2v_unigram_bucket *table);

/* The word at `place` / 2^64 of the way through the table. */
static inline uint32_t w2v_unigram_at(const w2v_unigram_bucket *table, uint32_t words, uint64_t place)
{
    const uint64_t scaled = (place >> 32) * words + ((place & UINT32_MAX) * words >> 32);
    uint32_t word = (uint32_t)(scaled >> 32);
    w2v_unigram_bucket bucket = table[word];
    /* A mask, because a branch here would be a coin toss that waits on a cache miss. */
    uint32_t use_alias = 0u - ((uint32_t)scaled >= bucket.own_share);
    return word ^ ((word ^ bucket.alias) & use_alias);
}

#endif
