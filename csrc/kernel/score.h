/* The dot products of a batch of input rows with its output rows, a register tile at a time.
 * `width` (outputs) and `height` (inputs) are constants wherever these are inlined. */
#include "rows.h"

/* With `two_centers`, a constant, the second input's first output is `outputs[width]`. */
W2V_INLINE void score_column(vec sums[][W2V_TILE], float *const *inputs, int height, float *const *outputs, int width,
                             bool two_centers, size_t at, size_t part)
{
    vec x[2];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        x[m] = load(inputs[m] + at, part);
    if (two_centers)
        W2V_UNROLLED_FOR (int m = 0; m < 2; m++)
            sums[m][0] = vec_fma(x[m], load(outputs[m * width] + at, part), sums[m][0]);
    W2V_UNROLLED_FOR (int n = two_centers; n < width; n++) {
        vec y = load(outputs[n] + at, part);
        if (height > 1)
            IN_REGISTER(y);
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            sums[m][n] = vec_fma(x[m], y, sums[m][n]);
    }
}

W2V_INLINE void score_rows(float *scores, size_t stride, float *const *inputs, int height, float *const *outputs,
                           int width, bool two_centers, size_t size)
{
    vec sums[2][W2V_TILE];
    W2V_UNROLLED_FOR (int i = 0; i < 2 * W2V_TILE; i++)
        sums[i / W2V_TILE][i % W2V_TILE] = vec_set(0);
    EACH_COLUMN(size, score_column, sums, inputs, height, outputs, width, two_centers);
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        oct_store(scores + m * stride, oct_sums(sums[m]));
}

/* scores[m * stride + n] = inputs[m] . outputs[n]. The rest of eight lanes are set to 0. */
W2V_INLINE void score_tile(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                           float *const *outputs, int width)
{
    uint32_t m = 0;
    for (; m + 2 <= count; m += 2)
        score_rows(scores + m * stride, stride, inputs + m, 2, outputs, width, false, size);
    if (m < count)
        score_rows(scores + m * stride, stride, inputs + m, 1, outputs, width, false, size);
}

W2V_NOINLINE void score_any_size(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                                 float *const *outputs, uint32_t width)
{
    WITH_CONSTANT(width, score_tile, scores, stride, inputs, count, size, outputs);
}

/* Apart from the other, whose entry costs too much for so short a call. */
W2V_NOINLINE void score_default_size(float *scores, size_t stride, float *const *inputs, uint32_t count,
                                     float *const *outputs, uint32_t width)
{
    WITH_CONSTANT(width, score_tile, scores, stride, inputs, count, 100, outputs);
}

W2V_INLINE void score(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                      float *const *outputs, uint32_t width)
{
    if (IS_DEFAULT(size))
        score_default_size(scores, stride, inputs, count, outputs, width);
    else
        score_any_size(scores, stride, inputs, count, size, outputs, width);
}

W2V_INLINE void score_pair_tile(float *scores, float *const *inputs, size_t size, float *const *outputs,
                                float *second_center, int width)
{
    float *tile[W2V_TILE + 1];
    W2V_UNROLLED_FOR (int n = 0; n < width; n++)
        tile[n] = outputs[n];
    tile[width] = second_center;
    score_rows(scores, W2V_STEP_STRIDE, inputs, 2, tile, width, true, size);
}

/* The first tile for two inputs, the second of which has a center of its own in place of the first output. */
W2V_NOINLINE void score_pair(float *scores, float *const *inputs, size_t size, float *const *outputs,
                             float *second_center, uint32_t width)
{
    FOR_SIZE(WITH_CONSTANT(width, score_pair_tile, scores, inputs, size, outputs, second_center));
}
