/* The matrix products of a batch of input rows with its output rows, a register tile at a time.
 * `width` (outputs) and `height` (inputs) are constants wherever these are inlined. */
#include "../worker.h"
#include "prefetch.h"
#include "rows.h"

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

W2V_INLINE void score_column(vec sums[][W2V_TILE], float *const *inputs, int height, float *const *outputs, int width,
                             size_t at, size_t part)
{
    vec x[2];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        x[m] = load(inputs[m] + at, part);
    W2V_UNROLLED_FOR (int n = 0; n < width; n++) {
        vec y = load(outputs[n] + at, part);
        if (height > 1)
            IN_REGISTER(y);
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            sums[m][n] = vec_fma(x[m], y, sums[m][n]);
    }
}

W2V_INLINE void score_rows(float *scores, size_t stride, float *const *inputs, int height, float *const *outputs,
                           int width, size_t size)
{
    vec sums[2][W2V_TILE];
    W2V_UNROLLED_FOR (int i = 0; i < 2 * W2V_TILE; i++)
        sums[i / W2V_TILE][i % W2V_TILE] = vec_set(0);
    EACH_COLUMN(size, score_column, sums, inputs, height, outputs, width);
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        oct_store(scores + m * stride, oct_sums(sums[m]));
}

/* scores[m * stride + n] = inputs[m] . outputs[n]. The rest of eight lanes are set to 0. */
W2V_INLINE void score_tile(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                           float *const *outputs, int width)
{
    uint32_t m = 0;
    for (; m + 2 <= count; m += 2)
        score_rows(scores + m * stride, stride, inputs + m, 2, outputs, width, size);
    if (m < count)
        score_rows(scores + m * stride, stride, inputs + m, 1, outputs, width, size);
}

W2V_NOINLINE void score(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                        float *const *outputs, uint32_t width)
{
    FOR_SIZE(WITH_CONSTANT(width, score_tile, scores, stride, inputs, count, size, outputs));
}

/* The update is receivers[m] += steps[m][n] * outputs[n] and outputs[n] += steps[m][n] * inputs[m].
 * Every store adds to a fresh load, so a row that comes up twice gets both of its updates. */

W2V_INLINE void update_column(const float *steps, float *const *inputs, float *const *receivers, int height,
                              float *const *outputs, uint32_t count, stream next, size_t at, size_t part)
{
    stream_in(next.input + at, 1);
    vec x[W2V_TILE], dx[W2V_TILE];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++) {
        x[m] = load(inputs[m] + at, part);
        dx[m] = vec_set(0);
    }
    for (uint32_t n = 0; n < count; n++) {
        stream_in(next.outputs[n] + at, 1);
        vec y = load(outputs[n] + at, part), moved = y;
        W2V_UNROLLED_FOR (int m = 0; m < height; m++) {
            vec g = vec_set(steps[m * W2V_STEP_STRIDE + n]);
            dx[m] = vec_fma(g, y, dx[m]);
            moved = vec_fma(g, x[m], moved);
        }
        store(outputs[n] + at, moved, part);
    }
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        store(receivers[m] + at, vec_add(load(receivers[m] + at, part), dx[m]), part);
}

/* With a constant number of outputs, the rows' addresses fit in registers too. */
W2V_INLINE void update_in_place(const float *steps, float *const *inputs, float *const *outputs, int width, stream next,
                                size_t size, int height)
{
    float *in[W2V_TILE], *out[W2V_TILE];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        in[m] = inputs[m];
    W2V_UNROLLED_FOR (int n = 0; n < width; n++)
        out[n] = outputs[n];
    EACH_COLUMN(size, update_column, steps, in, in, height, out, (uint32_t)width, next);
}

/* Up to six inputs stay in registers while the outputs stream past. */
W2V_INLINE void update_inputs(const float *steps, float *const *inputs, float *const *receivers, float *const *outputs,
                              uint32_t count, stream next, size_t size, int height)
{
    if (count == W2V_TILE && inputs == receivers) /* five negatives */
        update_in_place(steps, inputs, outputs, W2V_TILE, next, size, height);
    else if (count == 2 && inputs == receivers) /* one */
        update_in_place(steps, inputs, outputs, 2, next, size, height);
    else
        EACH_COLUMN(size, update_column, steps, inputs, receivers, height, outputs, count, next);
}

W2V_NOINLINE void update_batch(const float *steps, float *const *inputs, float *const *receivers, float *const *outputs,
                               uint32_t count, stream next, size_t size, uint32_t height)
{
    FOR_SIZE(WITH_CONSTANT(height, update_inputs, steps, inputs, receivers, outputs, count, next, size));
}
