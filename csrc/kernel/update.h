/* Moving a batch's rows: outputs[n] += steps[m][n] * inputs[m], and input m's receivers += steps[m][n] * outputs[n].
 * Every store adds to a fresh load, so a row that comes up twice gets both of its updates.
 * `height` (inputs) and `width` (registers of a row) are constants wherever these are inlined. */
#ifndef W2V_UPDATE_H
#define W2V_UPDATE_H

#include "prefetch.h"
#include "rows.h"

/* Rows that are scored, and the rows that receive their updates, which may be the same. */
typedef struct {
    float *const *inputs, *const *receivers;
    uint32_t count;
    uint32_t fan; /* the receivers of each input; only a lone input has more than one */
    float share;  /* of its update, which each of them takes */
} batch;

/* A band of the inputs, and of their updates, stays in registers while the outputs go past. */
enum { BAND_REGISTERS = 7, BAND_HEIGHT = 3 };

W2V_INLINE void start_band(vec *x, vec *dx, const float *input, int width, size_t part)
{
    W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
        x[i] = load(input + i * LANES, lanes_of(i, width, part));
        dx[i] = vec_set(0);
    }
}

/* One output's band, with the step `g` of each input. */
W2V_INLINE void move_band(float *output, const vec *g, vec x[][BAND_REGISTERS], vec dx[][BAND_REGISTERS], int height,
                          int width, size_t part)
{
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

W2V_INLINE void add_band(float *const *rows, uint32_t count, const vec *dx, size_t at, int width, size_t part)
{
    for (uint32_t r = 0; r < count; r++) {
        float *row = rows[r] + at;
        W2V_OPAQUE(row);
        W2V_UNROLLED_FOR (int i = width - 1; i >= 0; i--) {
            const size_t lanes = lanes_of(i, width, part);
            store(row + i * LANES, vec_add(load(row + i * LANES, lanes), dx[i]), lanes);
        }
    }
}

W2V_INLINE void update_band(batch in, const float *steps, float *const *outputs, uint32_t count, stream next,
                            size_t size, int height, size_t at, int width, size_t part)
{
    const size_t ahead = mirrored(size, at, width);
    vec x[BAND_HEIGHT][BAND_REGISTERS], dx[BAND_HEIGHT][BAND_REGISTERS];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        start_band(x[m], dx[m], in.inputs[m] + at, width, part);
    if (next.input)
        stream_in(next.input + ahead, width);
    for (uint32_t n = 0; n < count; n++) {
        if (next.input)
            stream_in(next.outputs[n] + ahead, width);
        vec g[BAND_HEIGHT];
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            g[m] = vec_set(steps[m * W2V_STEP_STRIDE + n]);
        move_band(outputs[n] + at, g, x, dx, height, width, part);
    }
    if (height == 1 && in.share != 1)
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            dx[0][i] = vec_mul(dx[0][i], vec_set(in.share));
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        add_band(in.receivers + m, height == 1 ? in.fan : 1, dx[m], at, width, part);
}

/* From the end of the rows down, because scoring has just left their ends in the cache. */
W2V_INLINE void update_bands(batch in, const float *steps, float *const *outputs, uint32_t count, stream next,
                             size_t size, int height)
{
    const int width = BAND_REGISTERS / height;
    EACH_BAND_DOWN(size, width, update_band, in, steps, outputs, count, next, size, height);
}

W2V_NOINLINE void update_one(const batch *in, const float *steps, float *const *outputs, uint32_t count, stream next,
                             size_t size)
{
    FOR_SIZE(update_bands(*in, steps, outputs, count, next, size, 1));
}

W2V_NOINLINE void update_few(const batch *in, const float *steps, float *const *outputs, uint32_t count, stream next,
                             size_t size)
{
    if (in->count == 2)
        FOR_SIZE(update_bands(*in, steps, outputs, count, next, size, 2));
    else
        FOR_SIZE(update_bands(*in, steps, outputs, count, next, size, 3));
}

W2V_INLINE void update_column(const float *steps, float *const *inputs, int height, float *const *outputs, int count,
                              stream next, size_t at, size_t part)
{
    stream_in(next.input + at, 1);
    vec x[W2V_TILE], dx[W2V_TILE];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++) {
        x[m] = load(inputs[m] + at, part);
        dx[m] = vec_set(0);
    }
    for (int n = 0; n < count; n++) {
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
        store(inputs[m] + at, vec_add(load(inputs[m] + at, part), dx[m]), part);
}

W2V_INLINE void update_columns(const float *steps, float *const *inputs, float *const *outputs, int count, stream next,
                               size_t size, int height)
{
    float *in[W2V_TILE], *out[W2V_TILE]; /* copies that the stores cannot alias */
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        in[m] = inputs[m];
    W2V_UNROLLED_FOR (int n = 0; n < count; n++)
        out[n] = outputs[n];
    EACH_COLUMN(size, update_column, steps, in, height, out, count, next);
}

/* For five negatives or one, and inputs that receive their own updates. Then the addresses of all
 * the rows fit in registers, and it pays to take six inputs a column at a time. */
W2V_NOINLINE void update_tile(const float *steps, float *const *inputs, float *const *outputs, uint32_t count,
                              stream next, size_t size, uint32_t height)
{
    if (count == W2V_TILE)
        FOR_SIZE(WITH_CONSTANT(height, update_columns, steps, inputs, outputs, W2V_TILE, next, size));
    else
        FOR_SIZE(WITH_CONSTANT(height, update_columns, steps, inputs, outputs, 2, next, size));
}

/* Inputs go in groups, and a group sees how the groups before it moved the outputs. */
W2V_INLINE void update(const batch *in, const float *steps, float *const *outputs, uint32_t count, stream next,
                       size_t size)
{
    if (in->count == 1) {
        update_one(in, steps, outputs, count, next, size);
    } else if (in->inputs == in->receivers && (count == W2V_TILE || count == 2) && size % W2V_ALIASED_SIZE) {
        /* Two even halves keep more registers busy than a full tile and a thin one. */
        const uint32_t height = in->count > W2V_TILE ? (in->count + 1) / 2 : in->count;
        for (uint32_t m = 0; m < in->count; m += height)
            update_tile(steps + m * W2V_STEP_STRIDE, in->inputs + m, outputs, count, next, size,
                        W2V_MIN(in->count - m, height));
    } else {
        for (uint32_t m = 0, height; m < in->count; m += height, next.input = NULL) {
            height = in->count - m == 4 ? 2 : W2V_MIN(in->count - m, BAND_HEIGHT); /* never one left over */
            const batch few = {in->inputs + m, in->receivers + m, height, 1, 1};
            update_few(&few, steps + m * W2V_STEP_STRIDE, outputs, count, next, size);
        }
    }
}

#endif
