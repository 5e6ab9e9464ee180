/* The scores of a batch, which are the dot products of its inputs with its outputs.
 *
 * They are computed a tile at a time. A tile is two inputs, or four if there are 32 registers, against up to six
 * outputs, and it has a register for each sum. It moves along the rows a column at a time, so that with two inputs
 * 8 loads feed 12 multiplications:
 *
 *                  y0    y1    y2    y3    y4    y5     <- a register of each output, loaded in turn
 *               +-----+-----+-----+-----+-----+-----+
 *           x0  | sum | sum | sum | sum | sum | sum |   sum += x * y, lane by lane
 *               +-----+-----+-----+-----+-----+-----+
 *           x1  | sum | sum | sum | sum | sum | sum |
 *               +-----+-----+-----+-----+-----+-----+
 *           ^ a register of each input
 *
 * At the end of the rows, the lanes of each sum are added up. That leaves each input's six scores side by side in an
 * oct, a vector of eight floats, whose last two lanes are spare and hold zero:
 *
 *           x0  [ x0.y0  x0.y1  x0.y2  x0.y3  x0.y4  x0.y5  0  0 ]
 *
 * `height` is the number of inputs in a tile, and here `width` is the number of outputs. Both are constants wherever
 * these functions are inlined. */
#include "rows.h"
#include "unroll.h"

enum { TILE_HEIGHT = W2V_TILE_HEIGHT(REGISTERS) };
_Static_assert(TILE_HEIGHT >= 2, "a pair of windows is scored in one tile");

/* Add one column to the tile's sums. If the constant `two_centers` is true, the inputs belong to two windows, and the
 * second input is scored against its own center, `outputs[width]`, in place of `outputs[0]`. */
W2V_INLINE void score_column(vec sums[][W2V_TILE], float *const *inputs, int height, float *const *outputs, int width,
                             bool two_centers, size_t at, size_t part)
{
    vec x[TILE_HEIGHT];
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

W2V_INLINE void score_rows(float *scores, size_t stride, float *const *inputs, float *const *outputs, int width,
                           bool two_centers, size_t size, int height)
{
    vec sums[TILE_HEIGHT][W2V_TILE];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        W2V_UNROLLED_FOR (int n = 0; n < W2V_TILE; n++)
            sums[m][n] = vec_set(0);
    EACH_COLUMN(size, score_column, sums, inputs, height, outputs, width, two_centers);
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        oct_store(scores + m * stride, oct_sums(sums[m]));
}

/* Set scores[m * stride + n] to inputs[m] . outputs[n], for `count` inputs and `width` outputs. */
W2V_INLINE void score_tile(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                           float *const *outputs, int width)
{
    for (uint32_t m = 0, height; m < count; m += height) {
        height = group_height(count - m, TILE_HEIGHT);
        WITH_CONSTANT(height, TILE_HEIGHT, score_rows, scores + m * stride, stride, inputs + m, outputs, width, false,
                      size);
    }
}

W2V_NOINLINE void score_any_size(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                                 float *const *outputs, uint32_t width)
{
    WITH_CONSTANT(width, W2V_TILE, score_tile, scores, stride, inputs, count, size, outputs);
}

/* This is a function of its own, because entering score_any_size takes too long for so short a call. */
W2V_NOINLINE void score_usual_size(float *scores, size_t stride, float *const *inputs, uint32_t count,
                                   float *const *outputs, uint32_t width)
{
    WITH_CONSTANT(width, W2V_TILE, score_tile, scores, stride, inputs, count, W2V_USUAL_SIZE, outputs);
}

/* Score `count` inputs against the first tile of the `width` outputs. */
W2V_INLINE void score(float *scores, size_t stride, float *const *inputs, uint32_t count, size_t size,
                      float *const *outputs, uint32_t width)
{
    if (IS_USUAL(size))
        score_usual_size(scores, stride, inputs, count, outputs, width);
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
    score_rows(scores, W2V_STEP_STRIDE, inputs, tile, width, true, size, 2);
}

W2V_INLINE void score_pair_any_width(float *scores, float *const *inputs, size_t size, float *const *outputs,
                                     float *second_center, uint32_t width)
{
    WITH_CONSTANT(width, W2V_TILE, score_pair_tile, scores, inputs, size, outputs, second_center);
}

/* Score the first tile of a pair of windows. They share all their outputs but the first, which is each one's center. */
W2V_NOINLINE void score_pair(float *scores, float *const *inputs, size_t size, float *const *outputs,
                             float *second_center, uint32_t width)
{
    FOR_SIZE(score_pair_any_width(scores, inputs, size, outputs, second_center, width));
}
