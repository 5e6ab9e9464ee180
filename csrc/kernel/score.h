/* The dot products of a batch of input rows with its output rows, a register tile at a time.
 * `width` (outputs) and `height` (inputs) are constants wherever these are inlined. */
#include "rows.h"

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
