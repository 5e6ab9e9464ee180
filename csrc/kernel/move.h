/* Adding to the rows of the model. Every kind of update is put together from the functions here.
 *
 * A band of the inputs, x, is loaded into registers, beside their updates, dx, which start at zero. Each output y then
 * goes past once, and with the step g[m] that input m takes against it,
 *
 *     dx[m] += g[m] * y    for each input, and then    y += the sum of g[m] * x[m].
 *
 * At the end, dx is added to the input rows. Every store adds to a fresh load, so a row that comes up twice gets both
 * of its updates. `height` and `width` are constants wherever these functions are inlined. */
#ifndef W2V_MOVE_H
#define W2V_MOVE_H

#include "rows.h"

/* One row's part of a band, in registers. */
typedef vec held_row[W2V_BAND_REGISTERS];

W2V_INLINE void hold_input(held_row x, held_row dx, const float *input, size_t part, int width)
{
    W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
        x[i] = load(input + i * LANES, lanes_of(i, width, part));
        dx[i] = vec_set(0);
    }
}

/* Move a band of one output. Input m's step is steps[m * W2V_STEP_STRIDE]. */
W2V_INLINE void move_output(float *output, const float *steps, held_row *x, held_row *dx, int height, size_t part,
                            int width)
{
    vec g[W2V_BAND_HEIGHT];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        g[m] = vec_set(steps[m * W2V_STEP_STRIDE]);
    W2V_OPAQUE(output);
    W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--) {
        vec y = load(output + i * LANES, lanes_of(i, width, part));
        IN_REGISTER(y);
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            dx[m][i] = vec_fma(g[m], y, dx[m][i]);
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            y = vec_fma(g[m], x[m][i], y);
        store(output + i * LANES, y, lanes_of(i, width, part));
    }
}

/* The same for a column of up to W2V_TILE inputs. They leave no registers to hold all the steps, so each step is used
 * up before the next is loaded. */
W2V_INLINE void move_output_column(float *output, const float *steps, held_row *x, held_row *dx, int height,
                                   size_t part)
{
    vec y = load(output, part), moved = y;
    W2V_UNROLLED_FOR (int m = 0; m < height; m++) {
        const vec g = vec_set(steps[m * W2V_STEP_STRIDE]);
        dx[m][0] = vec_fma(g, y, dx[m][0]);
        moved = vec_fma(g, x[m][0], moved);
    }
    store(output, moved, part);
}

W2V_INLINE void move_input(float *input, const held_row dx, size_t part, int width)
{
    W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--) {
        const size_t lanes = lanes_of(i, width, part);
        store(input + i * LANES, vec_add(load(input + i * LANES, lanes), dx[i]), lanes);
    }
}

/* Add the same update to `count` rows, as CBOW does to all the words of a context. */
W2V_INLINE void move_inputs(float *const *rows, uint32_t count, const held_row dx, size_t at, size_t part, int width)
{
    for (uint32_t r = 0; r < count; r++) {
        float *row = rows[r] + at;
        W2V_OPAQUE(row);
        move_input(row, dx, part, width);
    }
}

#endif
