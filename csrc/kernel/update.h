/* Moving the rows of a batch, once its steps are known. For each input m and output n,
 *
 *     outputs[n] += output's step[m][n] * inputs[m],    and    inputs[m] += input's step[m][n] * outputs[n].
 *
 * move.h has the arithmetic. This file chooses the band that is held in registers, and walks it along the rows. The
 * more inputs it has, the narrower it is. With 16 registers, these are its shapes:
 *
 *     one input          two inputs      three inputs
 *     x x x x x x x        x x x            x x
 *                          x x x            x x
 *                                           x x */
#ifndef W2V_UPDATE_H
#define W2V_UPDATE_H

#include "move.h"
#include "prefetch.h"
#include "unroll.h"

_Static_assert(BAND_REGISTERS <= LARGEST_CONSTANT, "WITH_CONSTANT needs a case for every width of a band");

/* The inputs of a batch. Several inputs take their own updates. A lone one passes its update on to the `receivers`,
 * because in CBOW it is the mean of the context, and not a row of the model. */
typedef struct {
    row_list inputs, receivers;
} batch;

static const float WHOLE = 1; /* the rate of a row that takes a step or an update as it is */

W2V_INLINE void update_band(float *const *inputs, row_list receivers, const float *steps, float *const *outputs,
                            uint32_t count, stream next, size_t size, int height, size_t at, size_t part, int width)
{
    const size_t ahead = mirrored(size, at, width);
    held_row x[BAND_HEIGHT], dx[BAND_HEIGHT];
    W2V_UNROLLED_FOR (int m = 0; m < height; m++)
        hold_input(x[m], dx[m], inputs[m] + at, part, width);
    if (next.input)
        stream_in(next.input + ahead, width);
    for (uint32_t n = 0; n < count; n++) {
        if (next.input)
            stream_in(next.outputs[n] + ahead, width);
        move_output(outputs[n] + at, steps + n, x, dx, height, part, width);
    }
    if (height == 1)
        move_inputs(receivers, dx[0], at, part, width);
    else
        W2V_UNROLLED_FOR (int m = 0; m < height; m++)
            move_input(inputs[m] + at, dx[m], part, width);
}

/* The bands go from the end of the rows to their start, because scoring has just left their ends in the cache. */
W2V_INLINE void update_bands(float *const *inputs, row_list receivers, const float *steps, float *const *outputs,
                             uint32_t count, stream next, size_t size, int height)
{
    const size_t width = BAND_REGISTERS / height;
    const band last = last_band(size, width);
    WITH_CONSTANT(last.width, width, update_band, inputs, receivers, steps, outputs, count, next, size, height, last.at,
                  last.part);
    for (size_t end = last.at; end > 0; end -= width * LANES)
        update_band(inputs, receivers, steps, outputs, count, next, size, height, end - width * LANES, LANES, width);
}

W2V_NOINLINE void update_one(float *input, row_list receivers, const float *steps, float *const *outputs,
                             uint32_t count, stream next, size_t size)
{
    FOR_SIZE(update_bands(&input, receivers, steps, outputs, count, next, size, 1));
}

/* `more` is the number of inputs beyond the first. */
W2V_INLINE void update_group(float *const *inputs, const float *steps, float *const *outputs, uint32_t count,
                             stream next, size_t size, int more)
{
    update_bands(inputs, (row_list){0}, steps, outputs, count, next, size, 1 + more);
}

W2V_NOINLINE void update_any_size(float *const *inputs, uint32_t height, const float *steps, float *const *outputs,
                                  uint32_t count, stream next, size_t size)
{
    WITH_CONSTANT(height - 1, BAND_HEIGHT - 1, update_group, inputs, steps, outputs, count, next, size);
}

W2V_NOINLINE void update_usual_size(float *const *inputs, uint32_t height, const float *steps, float *const *outputs,
                                    uint32_t count, stream next)
{
    WITH_CONSTANT(height - 1, BAND_HEIGHT - 1, update_group, inputs, steps, outputs, count, next, W2V_USUAL_SIZE);
}

/* With the usual number of outputs too, their addresses stay in registers. */
W2V_NOINLINE void update_usual_batch(float *const *inputs, uint32_t height, const float *steps, float *const *outputs,
                                     stream next)
{
    enum { COUNT = 1 + W2V_USUAL_NEGATIVES };
    float *rows[COUNT]; /* a local copy, which the compiler knows that no store changes */
    W2V_UNROLLED_FOR (int n = 0; n < COUNT; n++)
        rows[n] = outputs[n];
    if (next.input) {
        WITH_CONSTANT(height - 1, BAND_HEIGHT - 1, update_group, inputs, steps, rows, COUNT, next, W2V_USUAL_SIZE);
    } else {
        WITH_CONSTANT(height - 1, BAND_HEIGHT - 1, update_group, inputs, steps, rows, COUNT, (stream){0},
                      W2V_USUAL_SIZE);
    }
}

_Static_assert(W2V_ALIASED_HEIGHT >= 3 && BAND_HEIGHT >= W2V_ALIASED_HEIGHT, "a group must never be left one input");

/* Move a batch's inputs and its `count` outputs, and prefetch the rows of `next` on the way. The inputs go in groups,
 * and each group sees how the groups before it have moved the outputs. */
W2V_INLINE void update(const batch *in, const float *steps, float *const *outputs, uint32_t count, stream next,
                       size_t size)
{
    if (in->inputs.count == 1) {
        update_one(*in->inputs.rows, afresh(in->receivers), steps, outputs, count, next, size);
        return;
    }
    const uint32_t most = size % W2V_ALIASED_SIZE ? BAND_HEIGHT : W2V_ALIASED_HEIGHT;
    for (uint32_t m = 0, height; m < in->inputs.count; m += height, next.input = NULL) {
        height = group_height(in->inputs.count - m, most);
        if (IS_USUAL(size) && count == 1 + W2V_USUAL_NEGATIVES)
            update_usual_batch(in->inputs.rows + m, height, steps + m * W2V_STEP_STRIDE, outputs, next);
        else if (IS_USUAL(size))
            update_usual_size(in->inputs.rows + m, height, steps + m * W2V_STEP_STRIDE, outputs, count, next);
        else
            update_any_size(in->inputs.rows + m, height, steps + m * W2V_STEP_STRIDE, outputs, count, next, size);
    }
}

#endif
