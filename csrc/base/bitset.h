/* Sets of row numbers, with one bit for each row. A chunk is the 64 bits that one integer holds. */
#ifndef W2V_BITSET_H
#define W2V_BITSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

static inline size_t w2v_chunks(uint32_t rows) { return (size_t)rows / 64 + 1; }
static inline bool w2v_has(const uint64_t *set, uint32_t row) { return set[row / 64] >> row % 64 & 1; }
static inline void w2v_include(uint64_t *set, uint32_t row) { set[row / 64] |= (uint64_t)1 << row % 64; }

/* Remove the lowest row from `bits`, and return it. `bits` is the chunk with the number `chunk`, and is not empty. */
static inline uint32_t w2v_take_first(uint64_t *bits, size_t chunk)
{
    uint32_t row = (uint32_t)(64 * chunk) + w2v_trailing_zeros(*bits);
    *bits &= *bits - 1;
    return row;
}

#endif
