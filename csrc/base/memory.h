/* Scratch rows that start on cache lines, and arrays that grow. */
#ifndef W2V_MEMORY_H
#define W2V_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "compiler.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { W2V_LINE_BYTES = 64, W2V_LINE_FLOATS = 16 };

/* Rows of a multiple of this size all start in one or two cache sets, so few can be worked on side by side. */
enum { W2V_ALIASED_SIZE = 512 };

typedef struct {
    float *data; /* zeroed at first */
    size_t stride;
    void *allocation;
} w2v_scratch;

static inline bool w2v_scratch_init(w2v_scratch *scratch, size_t rows, size_t size)
{
    /* An odd number of lines, so that the rows start in different cache sets. */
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

/* Asking `to_write` at once saves a second message if another core has the row. */
W2V_INLINE void w2v_prefetch_row(const float *row, size_t size, bool to_write)
{
    size = W2V_MIN(size, 8 * W2V_LINE_FLOATS); /* a longer burst stalls, and the processor goes on by itself */
    for (size_t at = 0; at < size + W2V_LINE_FLOATS - 1; at += W2V_LINE_FLOATS) {
        if (to_write)
            W2V_PREFETCH_TO_WRITE(row + W2V_MIN(at, size - 1));
        else
            W2V_PREFETCH(row + W2V_MIN(at, size - 1));
    }
}

/* Finding a rare row's pages stalls even a prefetch. Asked for in one run, many are found at once. */
W2V_INLINE void w2v_touch_pages(const float *row, size_t size)
{
    W2V_PREFETCH_TO_WRITE(row);
    W2V_PREFETCH_TO_WRITE(row + size - 1);
}

/* glibc keeps what threads have freed, until it is asked for it. */
static inline void w2v_return_free_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/* `array` with room for `needed` items, or NULL if memory ran out; `array` is then still valid. */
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
