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

/* Rows that are scored, and the rows that receive their updates, which may be the same. */
typedef struct {
    float *const *inputs, *const *receivers;
    uint32_t count, receiver_count; /* equal, unless one input stands for all the receivers */
    float share;                    /* of that input's update, which each of them takes */
} batch;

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
