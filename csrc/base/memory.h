/* Scratch rows that start on cache lines, prefetching of rows, and arrays that grow. */
#ifndef W2V_MEMORY_H
#define W2V_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "compiler.h"
#include "tuning.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { W2V_LINE_BYTES = 64, W2V_LINE_FLOATS = 16 };

/* A matrix of working space, whose rows are padded to `stride` floats. */
typedef struct {
    float *data; /* the first row; all the rows start as zeros */
    size_t stride;
    void *allocation; /* what to pass to free() */
} w2v_scratch;

/* Allocate `rows` rows of at least `size` floats. Returns false if memory ran out. */
static inline bool w2v_scratch_init(w2v_scratch *scratch, size_t rows, size_t size)
{
    /* A row takes an odd number of cache lines, so that the rows start in different cache sets. */
    scratch->stride = ((size + W2V_LINE_FLOATS - 1) / W2V_LINE_FLOATS | 1) * W2V_LINE_FLOATS;
    scratch->allocation = calloc(rows * scratch->stride + W2V_LINE_FLOATS, sizeof(float));
    if (!scratch->allocation)
        return false;
    scratch->data =
        (float *)scratch->allocation + (0 - (uintptr_t)scratch->allocation) % W2V_LINE_BYTES / sizeof(float);
    return true;
}

static inline float *w2v_scratch_row(const w2v_scratch *scratch, size_t row)
{
    return scratch->data + row * scratch->stride;
}

/* Prefetch the start of a row. If it will be written, saying so with `to_write` saves asking another core twice. */
W2V_INLINE void w2v_prefetch_row(const float *row, size_t size, bool to_write)
{
    size = W2V_MIN(size, W2V_PREFETCH_LINES * W2V_LINE_FLOATS);
    for (size_t at = 0; at < size + W2V_LINE_FLOATS - 1; at += W2V_LINE_FLOATS) {
        if (to_write)
            W2V_PREFETCH_TO_WRITE(row + W2V_MIN(at, size - 1));
        else
            W2V_PREFETCH(row + W2V_MIN(at, size - 1));
    }
}

/* Prepare for so many `reads` at random places of a table, which may be NULL. Training has pushed it out of the cache.
 * If most of its lines will be read, fetching them all in order is several times faster than missing each one. */
static inline void w2v_prefetch_table(const void *table, size_t bytes, size_t reads)
{
    for (size_t at = 0; table && reads >= bytes / W2V_LINE_BYTES && at < bytes; at += W2V_LINE_BYTES)
        W2V_PREFETCH((const char *)table + at);
}

/* Make the processor look up the memory pages of a row. For a rare row, that stalls even a prefetch, but when many
 * rows are touched one after another, their look-ups overlap. */
W2V_INLINE void w2v_touch_pages(const float *row, size_t size)
{
    W2V_PREFETCH_TO_WRITE(row);
    W2V_PREFETCH_TO_WRITE(row + size - 1);
}

/* Ask the system to back a large array with huge pages. Reads at random places then wait less for addresses. */
void w2v_ask_for_huge_pages(void *array, size_t bytes);

/* Give freed memory back to the system. glibc keeps what threads have freed until it is told to do this. */
static inline void w2v_return_free_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/* Return `array`, moved if need be, with room for `needed` items. If memory ran out, return NULL and leave it valid. */
static inline void *w2v_reserve(void *array, size_t *capacity, size_t needed, size_t item_size)
{
    if (array && needed <= *capacity)
        return array;
    size_t grown = needed + needed / 2 + 16;
    void *moved = realloc(array, grown * item_size);
    if (moved)
        *capacity = grown;
    return moved;
}

#endif
