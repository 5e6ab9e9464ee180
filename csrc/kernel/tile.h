/* The matrix products of a batch of input rows with one tile of up to six output rows, in registers.
 * `width` (outputs), `height` (inputs) and `single` are constants wherever these are inlined. */
#include "../worker.h"
#include "rows.h"

W2V_INLINE void score_column(vec sums[][W2V_TILE], float *const *inputs, int height, float *const *outputs, int width,
                             size_t at, size_t part)
{
    vec x[2];
    W2V_UNROLL for (int m = 0; m < height; m++)
        x[m] = load(inputs[m] + at, part);
    W2V_UNROLL for (int n = 0; n < width; n++) {
        vec y = load(outputs[n] + at, part);
        W2V_UNROLL for (int m = 0; m < height; m++)
            sums[m][n] = vec_fma(x[m], y, sums[m][n]);
    }
}

W2V_INLINE void score_rows(float *scores, float *const *inputs, int height, float *const *outputs, int width, size_t size)
{
    vec sums[2][W2V_TILE];
    W2V_UNROLL for (int i = 0; i < 2 * W2V_TILE; i++)
        sums[i / W2V_TILE][i % W2V_TILE] = vec_set(0);
    EACH_COLUMN(size, score_column, sums, inputs, height, outputs, width);
    W2V_UNROLL for (int m = 0; m < height; m++)
        oct_store(scores + m * W2V_TILE_LANES, oct_sums(sums[m]));
}

/* scores[m][n] = inputs[m] . outputs[n], and 0 in the spare lanes */
W2V_INLINE void score_tile(float *scores, float *const *inputs, uint32_t count, size_t size, float *const *outputs, int width)
{
    uint32_t m = 0;
    for (; m + 2 <= count; m += 2)
        score_rows(scores + m * W2V_TILE_LANES, inputs + m, 2, outputs, width, size);
    if (m < count)
        score_rows(scores + m * W2V_TILE_LANES, inputs + m, 1, outputs, width, size);
}

/* Every store adds to a fresh load, so a row that comes up twice gets both updates. */
W2V_INLINE void update_column(const float *steps, float *const *inputs, float *const *gradients, uint32_t count,
                              float *const *outputs, int width, size_t at, size_t part)
{
    vec y[W2V_TILE], dy[W2V_TILE];
    W2V_UNROLL for (int n = 0; n < width; n++) {
        y[n] = load(outputs[n] + at, part);
        dy[n] = vec_set(0);
    }
    for (uint32_t m = 0; m < count; m++) {
        vec x = load(inputs[m] + at, part), dx = load(gradients[m] + at, part);
        W2V_UNROLL for (int n = 0; n < width; n++) {
            vec g = vec_set(steps[m * W2V_TILE_LANES + n]);
            dx = vec_fma(g, y[n], dx);
            dy[n] = vec_fma(g, x, dy[n]);
        }
        store(gradients[m] + at, dx, part);
    }
    W2V_UNROLL for (int n = 0; n < width; n++)
        store(outputs[n] + at, vec_add(load(outputs[n] + at, part), dy[n]), part);
}

/* With one input, its steps stay in registers instead. */
W2V_INLINE void update_single_column(const vec *g, const float *input, float *gradient, float *const *outputs, int width,
                                     size_t at, size_t part)
{
    vec x = load(input + at, part), dx = load(gradient + at, part);
    W2V_UNROLL for (int n = 0; n < width; n++) {
        vec y = load(outputs[n] + at, part);
        dx = vec_fma(g[n], y, dx);
        store(outputs[n] + at, vec_fma(g[n], x, y), part);
    }
    store(gradient + at, dx, part);
}

/* gradients[m] += steps[m][n] * outputs[n], and outputs[n] += steps[m][n] * inputs[m] */
W2V_INLINE void update_tile(const float *steps, float *const *inputs, float *const *gradients, uint32_t count, bool single,
                            size_t size, float *const *outputs, int width)
{
    float *rows[W2V_TILE]; /* a copy that the stores cannot alias */
    W2V_UNROLL for (int n = 0; n < width; n++)
        rows[n] = outputs[n];
    if (single) {
        vec g[W2V_TILE];
        W2V_UNROLL for (int n = 0; n < width; n++)
            g[n] = vec_set(steps[n]);
        float *input = inputs[0], *gradient = gradients[0];
        EACH_COLUMN(size, update_single_column, g, input, gradient, rows, width);
    } else {
        EACH_COLUMN(size, update_column, steps, inputs, gradients, count, rows, width);
    }
}

/* Call tile(..., width) with the width of the tile that starts `left` outputs from the end, as a constant. */
#define WITH_WIDTH(left, tile, ...)                 \
    switch (left) {                                 \
    case 1: tile(__VA_ARGS__, 1); break;            \
    case 2: tile(__VA_ARGS__, 2); break;            \
    case 3: tile(__VA_ARGS__, 3); break;            \
    case 4: tile(__VA_ARGS__, 4); break;            \
    case 5: tile(__VA_ARGS__, 5); break;            \
    default: tile(__VA_ARGS__, W2V_TILE); break;    \
    }
