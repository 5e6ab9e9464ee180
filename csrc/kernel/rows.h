/* Arithmetic on whole rows. Rows have any length and alignment; scratch rows are padded. */
#include "../memory.h"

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

/* Run a statement with `size` as a constant if it is the default, which unrolls the loops over a row.
 * The functions that do so are not inlined, because in one large function their registers spill. */
#define FOR_SIZE(statement)              \
    do {                                 \
        if (LANES >= 8 && size == 100) { \
            size = 100;                  \
            statement;                   \
        } else {                         \
            statement;                   \
        }                                \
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

/* Call band(..., at, width, part) for up to BAND registers at a time. The last has `part` lanes. */
enum { BAND = 14 };
#define BAND_CASE(width, band, ...)           \
    case width:                               \
        band(__VA_ARGS__, at_, width, part_); \
        break;
#define EACH_BAND(size, band, ...)                               \
    do {                                                         \
        size_t at_ = 0, part_ = ((size)-1) % LANES + 1;          \
        for (; at_ + BAND * LANES < (size); at_ += BAND * LANES) \
            band(__VA_ARGS__, at_, BAND, LANES);                 \
        switch (((size)-at_ + LANES - 1) / LANES) {              \
            BAND_CASE(1, band, __VA_ARGS__)                      \
            BAND_CASE(2, band, __VA_ARGS__)                      \
            BAND_CASE(3, band, __VA_ARGS__)                      \
            BAND_CASE(4, band, __VA_ARGS__)                      \
            BAND_CASE(5, band, __VA_ARGS__)                      \
            BAND_CASE(6, band, __VA_ARGS__)                      \
            BAND_CASE(7, band, __VA_ARGS__)                      \
            BAND_CASE(8, band, __VA_ARGS__)                      \
            BAND_CASE(9, band, __VA_ARGS__)                      \
            BAND_CASE(10, band, __VA_ARGS__)                     \
            BAND_CASE(11, band, __VA_ARGS__)                     \
            BAND_CASE(12, band, __VA_ARGS__)                     \
            BAND_CASE(13, band, __VA_ARGS__)                     \
            BAND_CASE(14, band, __VA_ARGS__)                     \
        }                                                        \
    } while (0)

W2V_INLINE void row_clear(float *scratch, size_t size)
{
    for (size_t at = 0; at < size; at += LANES)
        vec_store(scratch + at, vec_set(0));
}

W2V_INLINE void sum_band(float *scratch, float *const *rows, uint32_t count, vec scale, size_t at, int width,
                         size_t part)
{
    vec sums[BAND];
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        sums[i] = vec_set(0);
    for (uint32_t r = 0; r < count; r++) {
        const float *row = rows[r] + at;
        W2V_OPAQUE(row);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            sums[i] = vec_add(sums[i], load(row + i * LANES, i == width - 1 ? part : LANES));
    }
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        vec_store(scratch + at + i * LANES, vec_mul(sums[i], scale));
}

/* scratch = scale * the sum of the rows */
W2V_NOINLINE void rows_sum(float *scratch, float *const *rows, uint32_t count, float scale, size_t size)
{
    FOR_SIZE(EACH_BAND(size, sum_band, scratch, rows, count, vec_set(scale)));
}

W2V_INLINE void add_band(float *const *rows, uint32_t count, const float *scratch, vec scale, size_t at, int width,
                         size_t part)
{
    vec terms[BAND];
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        terms[i] = vec_mul(load(scratch + at + i * LANES, i == width - 1 ? part : LANES), scale);
    for (uint32_t r = 0; r < count; r++) {
        float *row = rows[r] + at;
        W2V_OPAQUE(row);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
            size_t lanes = i == width - 1 ? part : LANES;
            store(row + i * LANES, vec_add(load(row + i * LANES, lanes), terms[i]), lanes);
        }
    }
}

/* each row += scale * scratch */
W2V_NOINLINE void rows_add(float *const *rows, uint32_t count, const float *scratch, float scale, size_t size)
{
    FOR_SIZE(EACH_BAND(size, add_band, rows, count, scratch, vec_set(scale)));
}

static void row_add(float *row, const float *scratch, float scale, size_t size)
{
    for (size_t i = 0; i < size; i++)
        row[i] += scale * scratch[i];
}
