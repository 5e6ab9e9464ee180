/* Moving the rows of a batch, once its steps are known. For each input m and output n,
 *
 *     outputs[n] += steps[m][n] * inputs[m],    and    the receivers of input m += steps[m][n] * outputs[n].
 *
 * move.h has the arithmetic. This file chooses the shape that is held in registers, and walks it along the rows:
 *
 *     one input      two or three inputs      up to six inputs
 *     x x x x x x x      x x x     x x              x
 *                        x x x     x x              :
 *                                  x x              x
 *     update_one           update_few          update_tile */
#ifndef W2V_UPDATE_H
#define W2V_UPDATE_H

#include "move.h"
#include "prefetch.h"
#include "unroll.h"

/* The inputs of a batch. `inputs` are the rows that are scored, and `receivers` are the rows that take their updates.
 * In skip-gram these are the same. In CBOW the one input is the mean of the context, whose words are its receivers. */
typedef struct {
    float *const *inputs, *const *receivers;
    uint32_t count;
    uint32_t fan; /* the number of receivers for each input, which is 1 unless there is just one input */
    float share;  /* the fraction of that one input's update that each receiver takes */
} batch;

W2V_INLINE void update_band(batch in, const float *steps, float *const *outputs, uint32_t count, stream next,
                            size_t size, int height, size_t at, size_t part, int width)
{
    const size_t ahead = mirrored(size, at, width);
    held_row x[W2V_BAND_HEIGHT], dx[W2V_BAND_HEIGHT];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        hold_input(x[m], dx[m], in.inputs[m] + at, part, width);
    if (next.input)
        stream_in(next.input + ahead, width);
    for (uint32_t n = 0; n < count; n++) {
        if (next.input)
            stream_in(next.outputs[n] + ahead, width);
        move_output(outputs[n] + at, steps + n, x, dx, height, part, width);
    }
    if (height == 1 && in.share != 1)
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            dx[0][i] = vec_mul(dx[0][i], vec_set(in.share));
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        move_inputs(in.receivers + m, height == 1 ? in.fan : 1, dx[m], at, part, width);
}

/* The bands go from the end of the rows to their start, because scoring has just left their ends in the cache. */
W2V_INLINE void update_bands(batch in, const float *steps, float *const *outputs, uint32_t count, stream next,
                             size_t size, int height)
{
    const size_t width = W2V_BAND_REGISTERS / height;
    const band last = last_band(size, width);
    WITH_CONSTANT(last.width, width, update_band, in, steps, outputs, count, next, size, height, last.at, last.part);
    for (size_t end = last.at; end > 0; end -= width * LANES)
        update_band(in, steps, outputs, count, next, size, height, end - width * LANES, LANES, width);
}

W2V_NOINLINE void update_one(const batch *in, const float *steps, float *const *outputs, uint32_t count, stream next,
                             size_t size)
{
    FOR_SIZE(update_bands(*in, steps, outputs, count, next, size, 1));
}

_Static_assert(W2V_BAND_HEIGHT == 3 && W2V_BAND_REGISTERS >= 3, "update_few has code for two inputs and for three");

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
    held_row x[W2V_TILE], dx[W2V_TILE];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        hold_input(x[m], dx[m], inputs[m] + at, part, 1);
    for (int n = 0; n < count; n++) {
        stream_in(next.outputs[n] + at, 1);
        move_output_column(outputs[n] + at, steps + n, x, dx, height, part);
    }
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        move_input(inputs[m] + at, dx[m], part, 1);
}

W2V_INLINE void update_columns(const float *steps, float *const *inputs, float *const *outputs, int count, stream next,
                               size_t size, int height)
{
    float *in[W2V_TILE], *out[W2V_TILE]; /* local copies, which the compiler knows that no store changes */
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        in[m] = inputs[m];
    W2V_UNROLLED_FOR (int n = 0; n < count; n++)
        out[n] = outputs[n];
    EACH_COLUMN(size, update_column, steps, in, height, out, count, next);
}

W2V_INLINE void update_any_height(const float *steps, float *const *inputs, float *const *outputs, int count,
                                  stream next, size_t size, uint32_t height)
{
    WITH_CONSTANT(height, W2V_TILE, update_columns, steps, inputs, outputs, count, next, size);
}

/* The update for five negatives or one, when the inputs are their own receivers. The addresses of all the rows then
 * fit in registers, and it is fastest to take up to six inputs, a column at a time. */
W2V_NOINLINE void update_tile(const float *steps, float *const *inputs, float *const *outputs, uint32_t count,
                              stream next, size_t size, uint32_t height)
{
    if (count == W2V_TILE)
        FOR_SIZE(update_any_height(steps, inputs, outputs, W2V_TILE, next, size, height));
    else
        FOR_SIZE(update_any_height(steps, inputs, outputs, 2, next, size, height));
}

_Static_assert(W2V_BATCH_INPUTS <= 2 * W2V_TILE, "update_tile must be able to take half of a batch");

/* Move a batch's inputs and its `count` outputs, and prefetch the rows of `next` on the way. The inputs go in groups,
 * and each group sees how the groups before it have moved the outputs. */
W2V_INLINE void update(const batch *in, const float *steps, float *const *outputs, uint32_t count, stream next,
                       size_t size)
{
    if (in->count == 1) {
        update_one(in, steps, outputs, count, next, size);
    } else if (in->inputs == in->receivers && (count == W2V_TILE || count == 2) && size % W2V_ALIASED_SIZE) {
        /* Two even halves keep more registers busy than a full group and a thin one. */
        const uint32_t height = in->count > W2V_TILE ? (in->count + 1) / 2 : in->count;
        for (uint32_t m = 0; m < in->count; m += height)
            update_tile(steps + m * W2V_STEP_STRIDE, in->inputs + m, outputs, count, next, size,
                        W2V_MIN(in->count - m, height));
    } else {
        for (uint32_t m = 0, height; m < in->count; m += height, next.input = NULL) {
            /* Four inputs go as two and two, so that one is never left over. */
            height = in->count - m == 4 ? 2 : W2V_MIN(in->count - m, W2V_BAND_HEIGHT);
            const batch few = {in->inputs + m, in->receivers + m, height, 1, 1};
            update_few(&few, steps + m * W2V_STEP_STRIDE, outputs, count, next, size);
        }
    }
}

#endif
