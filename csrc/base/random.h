/* Counter-based random numbers (SplitMix64). A draw depends only on the seed and on where it is
 * made in the corpus, so it is the same however the corpus is cut into blocks. */
#ifndef W2V_RANDOM_H
#define W2V_RANDOM_H

#include <stdint.h>

#define W2V_GOLDEN_STEP 0x9E3779B97F4A7C15u /* 2^64 over the golden ratio */

static inline uint64_t w2v_random(uint64_t seed, uint64_t counter)
{
    uint64_t z = seed + (counter + 1) * W2V_GOLDEN_STEP;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

/* A uniform number in [0, bound), made from the high half of `bits`. */
static inline uint32_t w2v_below(uint64_t bits, uint32_t bound) { return (uint32_t)((bits >> 32) * bound >> 32); }

#endif
