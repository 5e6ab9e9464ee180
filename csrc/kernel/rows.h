/* Loading and storing rows, and the two ways in which the kernel walks along them.
 *
 * A register holds LANES floats. A column is one register's worth of each of several rows, and a band is several
 * columns side by side. The number of rows is called the height, and the number of registers the width.
 *
 *              a column      a band of width 3     the last band
 *               <---->     <------------------>   <---------->
 *     row 0    [ LANES ]  [ LANES | LANES | LANES ][ LANES | part ]
 *     row 1    [ LANES ]  [ LANES | LANES | LANES ][ LANES | part ]
 *
 * A row of the model may have any length and alignment, so only `part` lanes of its last register belong to it.
 * Scratch rows are padded, so whole registers may be stored in them. */
#ifndef W2V_ROWS_H
#define W2V_ROWS_H

#include "train/worker.h"

_Static_assert(W2V_LINE_FLOATS % LANES == 0, "a scratch row must be padded to whole registers");

/* Some rows of the model, such as those of a window's context words, each with its rate. */
typedef struct {
    float *const *rows;
    const float *rates;
    size_t count; /* as wide as a pointer, since a copy that reads padding stalls the processor */
} row_list;

W2V_INLINE row_list part_of(row_list list, size_t first, size_t count)
{
    return (row_list){list.rows + first, list.rates + first, count};
}

/* A list that goes to a function which is not inlined must be in memory. This puts a new one there, so that the
 * original can stay in registers. Copying it from memory would wait for every store of the last update. */
W2V_INLINE row_list afresh(row_list list) { return part_of(list, 0, list.count); }

/* Load or store the first `part` lanes of a register. Where `part` is the constant LANES, the test costs nothing. */
W2V_INLINE vec load(const float *from, size_t part)
{
    return part == LANES ? vec_load(from) : vec_load_part(from, part);
}

W2V_INLINE void store(float *to, vec value, size_t part)
{
    if (part == LANES)
        vec_store(to, value);
    else
        vec_store_part(to, value, part);
}

/* A band starts `at` floats into the rows, and its last register has `part` lanes. */
typedef struct {
    size_t at, part, width;
} band;

/* The band that is left at the end of a row, after as many bands of `width` registers as come before it. */
W2V_INLINE band last_band(size_t size, size_t width)
{
    const size_t last = size - 1;
    return (band){last / (width * LANES) * (width * LANES), last % LANES + 1, last / LANES % width + 1};
}

/* How many of the `left` rows to take in the next group of at most `most`. The last two groups are made even, which
 * keeps more registers busy than a full group and a thin one. */
W2V_INLINE uint32_t group_height(uint32_t left, uint32_t most)
{
    return left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
}

/* The lanes in use in register i of a band. */
W2V_INLINE size_t lanes_of(int i, int width, size_t part) { return i == width - 1 ? part : LANES; }

/* Call column(..., at, part) for each column of rows that have `size` floats. */
#define EACH_COLUMN(size, column, ...)                \
    do {                                              \
        size_t at_ = 0;                               \
        for (; at_ + LANES <= (size); at_ += LANES)   \
            column(__VA_ARGS__, at_, LANES);          \
        if ((size) % LANES)                           \
            column(__VA_ARGS__, at_, (size) % LANES); \
    } while (0)

#endif
