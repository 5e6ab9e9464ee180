/* Adding to the rows of the model. Every kind of update is put together from the functions here.
 *
 * A band of the inputs, x, is loaded into registers, beside their updates, dx, which start at zero. Each output y then
 * goes past once. If g[m] is the step that input m takes against it, and h[m] the step that it takes against input m,
 *
 *     dx[m] += g[m] * y    for each input, and then    y += the sum of h[m] * x[m].
 *
 * At the end, dx is added to the input rows. Every store adds to a fresh load, so a row that comes up twice gets both
 * of its updates. `height` and `width` are constants wherever these functions are inlined. */
#ifndef W2V_MOVE_H
#define W2V_MOVE_H

#include "rows.h"

enum { BAND_REGISTERS = W2V_BAND_REGISTERS(REGISTERS), BAND_HEIGHT = W2V_BAND_HEIGHT(REGISTERS) };

/* One row's part of a band, in registers. */
typedef vec held_row[BAND_REGISTERS];

W2V_INLINE void hold_input(held_row x, held_row dx, const float *input, size_t part, int width)
{
    W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
        x[i] = load(input + i * LANES, lanes_of(i, width, part));
        dx[i] = vec_set(0);
    }
}

/* A wide band has few steps, so they stay in registers while the output goes past. */
W2V_INLINE void move_wide(float *output, const float *steps, held_row *x, held_row *dx, int height, size_t part,
                          int width)
{
    vec g[BAND_HEIGHT], h[BAND_HEIGHT];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++) {
        g[m] = vec_set(steps[m * W2V_STEP_STRIDE]);
        h[m] = vec_set(steps[m * W2V_STEP_STRIDE + W2V_OUTPUT_STEPS]);
    }
    W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--) {
        vec y = load(output + i * LANES, lanes_of(i, width, part));
        IN_REGISTER(y);
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            dx[m][i] = vec_fma(g[m], y, dx[m][i]);
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            y = vec_fma(h[m], x[m][i], y);
        store(output + i * LANES, y, lanes_of(i, width, part));
    }
}

/* A tall band has many steps, so the output stays in registers while they go past. */
W2V_INLINE void move_tall(float *output, const float *steps, held_row *x, held_row *dx, int height, size_t part,
                          int width)
{
    held_row y;
    W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--) {
        y[i] = load(output + i * LANES, lanes_of(i, width, part));
        IN_REGISTER(y[i]);
    }
    W2V_UNROLLED_FOR (int m = 0; m < height; m++) {
        const vec g = vec_set(steps[m * W2V_STEP_STRIDE]);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            dx[m][i] = vec_fma(g, y[i], dx[m][i]);
    }
    W2V_UNROLLED_FOR (int m = 0; m < height; m++) {
        const vec h = vec_set(steps[m * W2V_STEP_STRIDE + W2V_OUTPUT_STEPS]);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            y[i] = vec_fma(h, x[m][i], y[i]);
    }
    W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--)
        store(output + i * LANES, y[i], lanes_of(i, width, part));
}

/* Move a band of one output. Input m's steps start at steps[m * W2V_STEP_STRIDE] (see train/worker.h). */
W2V_INLINE void move_output(float *output, const float *steps, held_row *x, held_row *dx, int height, size_t part,
                            int width)
{
    W2V_OPAQUE(output);
    if (width > 2 * height)
        move_wide(output, steps, x, dx, height, part, width);
    else
        move_tall(output, steps, x, dx, height, part, width);
}

W2V_INLINE void move_input(float *input, const held_row dx, size_t part, int width)
{
    W2V_OPAQUE(input);
    W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--) {
        const size_t lanes = lanes_of(i, width, part);
        store(input + i * LANES, vec_add(load(input + i * LANES, lanes), dx[i]), lanes);
    }
}

/* Add the same update to several rows, each at its own rate, as CBOW does to all the words of a context. */
W2V_INLINE void move_inputs(row_list words, const held_row dx, size_t at, size_t part, int width)
{
    for (uint32_t r = 0; r < words.count; r++) {
        const vec rate = vec_set(words.rates[r]);
        float *row = words.rows[r] + at;
        W2V_OPAQUE(row);
        W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--) {
            const size_t lanes = lanes_of(i, width, part);
            store(row + i * LANES, vec_fma(rate, dx[i], load(row + i * LANES, lanes)), lanes);
        }
    }
}

#endif
