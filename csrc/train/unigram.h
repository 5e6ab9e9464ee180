/* The unigram table, from which negatives are drawn. It is in the form of Walker's alias method, which takes only
 * 8 bytes for each word: every word has a bucket of the same size, and gives what it does not need to one other word,
 * its alias. */
#ifndef W2V_UNIGRAM_H
#define W2V_UNIGRAM_H

#include <stdbool.h>

#include "base/random.h"

/* A draw picks a bucket, and then the bucket's own word or its alias. */
typedef struct {
    uint32_t own_share; /* out of 2^32 */
    uint32_t alias;
} w2v_unigram_bucket;

/* Word i gets a share proportional to counts[i]^exponent. A word with no count gets none, unless
 * that is true of them all. Returns false if memory ran out. */
bool w2v_unigram_build(const int64_t *counts, uint32_t words, double exponent, w2v_unigram_bucket *table);

/* The word at `place` / 2^64 of the way through the table. */
static inline uint32_t w2v_unigram_at(const w2v_unigram_bucket *table, uint32_t words, uint64_t place)
{
    const uint64_t scaled = (place >> 32) * words + ((place & UINT32_MAX) * words >> 32);
    uint32_t word = (uint32_t)(scaled >> 32);
    w2v_unigram_bucket bucket = table[word];
    /* A mask makes the choice, because a branch would be unpredictable and would have to wait for a cache miss. */
    uint32_t use_alias = 0u - ((uint32_t)scaled >= bucket.own_share);
    return word ^ ((word ^ bucket.alias) & use_alias);
}

#endif
