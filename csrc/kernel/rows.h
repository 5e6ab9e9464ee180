/* Arithmetic on whole rows. Rows have any length and alignment; scratch rows are padded. */
#ifndef W2V_ROWS_H
#define W2V_ROWS_H

#include "train/worker.h"

/* A window's context words, as one run of rows. */
typedef struct {
    float *const *rows;
    uint32_t count;
} context;

/* `part` lanes are inside the row. Callers pass LANES as a constant, and the test folds away. */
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

#define IS_DEFAULT(size) (LANES >= 8 && size == 100)

/* Run a statement with `size` as a constant if it is the default, which unrolls the loops over a row.
 * The functions that do so are not inlined, because in one large function their registers spill. */
#define FOR_SIZE(statement)     \
    do {                        \
        if (IS_DEFAULT(size)) { \
            size = 100;         \
            statement;          \
        } else {                \
            statement;          \
        }                       \
    } while (0)

/* Call column(..., at, part) for each register's worth of a row. */
#define EACH_COLUMN(size, column, ...)                \
    do {                                              \
        size_t at_ = 0;                               \
        for (; at_ + LANES <= (size); at_ += LANES)   \
            column(__VA_ARGS__, at_, LANES);          \
        if ((size) % LANES)                           \
            column(__VA_ARGS__, at_, (size) % LANES); \
    } while (0)

/* Call band(..., at, width, part) on the end of a row, whose last register has `part` lanes.
 * `width` is a constant, and so is `most`, the registers in each band before. */
#define BEFORE_LAST_BAND(size, most) (((size)-1) / (most * LANES) * (most * LANES))
#define BAND_CASE(width, size, most, band, ...)                                                            \
    case width:                                                                                            \
        if (width <= most)                                                                                 \
            band(__VA_ARGS__, BEFORE_LAST_BAND(size, most), W2V_MIN(width, most), ((size)-1) % LANES + 1); \
        break;
#define LAST_BAND(size, most, band, ...)             \
    switch (((size)-1) / LANES % most + 1) {         \
        BAND_CASE(1, size, most, band, __VA_ARGS__)  \
        BAND_CASE(2, size, most, band, __VA_ARGS__)  \
        BAND_CASE(3, size, most, band, __VA_ARGS__)  \
        BAND_CASE(4, size, most, band, __VA_ARGS__)  \
        BAND_CASE(5, size, most, band, __VA_ARGS__)  \
        BAND_CASE(6, size, most, band, __VA_ARGS__)  \
        BAND_CASE(7, size, most, band, __VA_ARGS__)  \
        BAND_CASE(8, size, most, band, __VA_ARGS__)  \
        BAND_CASE(9, size, most, band, __VA_ARGS__)  \
        BAND_CASE(10, size, most, band, __VA_ARGS__) \
        BAND_CASE(11, size, most, band, __VA_ARGS__) \
        BAND_CASE(12, size, most, band, __VA_ARGS__) \
        BAND_CASE(13, size, most, band, __VA_ARGS__) \
        BAND_CASE(14, size, most, band, __VA_ARGS__) \
    }

/* Call band(..., at, width, part) on all of a row, from its start up or from its end down. */
#define EACH_BAND_UP(size, most, band, ...)                                    \
    do {                                                                       \
        for (size_t at_ = 0; at_ + most * LANES < (size); at_ += most * LANES) \
            band(__VA_ARGS__, at_, most, LANES);                               \
        LAST_BAND(size, most, band, __VA_ARGS__)                               \
    } while (0)
#define EACH_BAND_DOWN(size, most, band, ...)                                            \
    do {                                                                                 \
        LAST_BAND(size, most, band, __VA_ARGS__)                                         \
        for (size_t end_ = BEFORE_LAST_BAND(size, most); end_ > 0; end_ -= most * LANES) \
            band(__VA_ARGS__, end_ - most * LANES, most, LANES);                         \
    } while (0)

W2V_INLINE size_t lanes_of(int i, int width, size_t part) { return i == width - 1 ? part : LANES; }

/* Call function(..., n) with n = min(left, W2V_TILE) as a constant. */
#define WITH_CONSTANT(left, function, ...)           \
    switch (left) {                                  \
    case 1: function(__VA_ARGS__, 1); break;         \
    case 2: function(__VA_ARGS__, 2); break;         \
    case 3: function(__VA_ARGS__, 3); break;         \
    case 4: function(__VA_ARGS__, 4); break;         \
    case 5: function(__VA_ARGS__, 5); break;         \
    default: function(__VA_ARGS__, W2V_TILE); break; \
    }

W2V_INLINE void row_clear(float *scratch, size_t size)
{
    for (size_t at = 0; at < size; at += LANES)
        vec_store(scratch + at, vec_set(0));
}

static void row_add(float *row, const float *scratch, float scale, size_t size)
{
    for (size_t i = 0; i < size; i++)
        row[i] += scale * scratch[i];
}

#endif
