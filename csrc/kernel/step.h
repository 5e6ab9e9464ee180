/* One step of gradient descent for a batch of inputs against a window's outputs.
 *
 * With the score s = x . y and the prediction p = sigmoid(s), or softmax(s) over all the outputs,
 * the cross-entropy has the derivative p - label by s. So with g = alpha * (label - p), descent
 * adds g * y to the input x and g * x to the output y. */
#ifndef W2V_STEP_H
#define W2V_STEP_H

#include <string.h>

#include "train/softmax.h"
#include "likelihood.h"
#include "runaway.h"
#include "score.h"
#include "update.h"

/* Turn the scores of `count` inputs against one tile of outputs into steps, in place. Returns the largest error that
 * each lane has had, counting the earlier ones in `worst`. */
W2V_INLINE oct sigmoid_steps(const w2v_worker *worker, float *scores, uint32_t count, const float *labels,
                             uint32_t width, float alpha, oct worst, likelihood *seen)
{
    likelihood_expect(seen, count, W2V_TILE_LANES - width);
    for (uint32_t m = 0; m < count; m++, scores += W2V_STEP_STRIDE) {
        oct errors = oct_sub(oct_load(labels), oct_sigmoid(&worker->sigmoid, oct_load(scores)));
        oct_store(scores, oct_mul(errors, oct_set(alpha)));
        likelihood_add(seen, errors);
        worst = oct_max(worst, oct_abs(errors));
    }
    return worst;
}

/* Full softmax needs every score before it can give any step, so it leaves all of them in `worker->softmax`. */
static void softmax_steps(w2v_worker *worker, const w2v_window *window, float *const *inputs, uint32_t count)
{
    const w2v_scratch *all = &worker->softmax;
    float *const *outputs = worker->plan.outputs + window->first_output;
    for (uint32_t n = 0; n < window->outputs; n += W2V_TILE)
        score(all->data + n, all->stride, inputs, count, worker->model.size, outputs + n, window->outputs - n);
    for (uint32_t m = 0; m < count; m++)
        worker->loss += w2v_softmax_steps(w2v_scratch_row(all, m), window->outputs,
                                          worker->plan.kept[window->center].word, window->alpha);
}

/* Fill `steps` for `width` of a window's outputs, from `first` on, each of which answers a yes-or-no question.
 * `scored` says that `steps` already holds the scores of the first tile. Returns whether some prediction is so wrong
 * that its step must be shortened (see runaway.h). */
W2V_INLINE bool binary_steps(w2v_worker *worker, const w2v_window *window, uint32_t first, uint32_t width,
                             float *const *inputs, uint32_t count, float *steps, bool scored, size_t size,
                             likelihood *seen)
{
    float *const *outputs = worker->plan.outputs + window->first_output + first;
    const float *labels = worker->plan.labels + window->first_output + first;
    oct worst = oct_set(0);
    for (uint32_t n = 0; n < width; n += W2V_TILE) {
        if (!scored || n > 0)
            score(steps + n, W2V_STEP_STRIDE, inputs, count, size, outputs + n, width - n);
        worst = sigmoid_steps(worker, steps + n, count, labels + n, W2V_MIN(width - n, W2V_TILE), window->alpha, worst,
                              seen);
    }
    return oct_any_at_least(worst, 1);
}

/* Train the inputs `in` against all of a window's outputs, a batch of outputs at a time. `scored` says that
 * `worker->steps` already holds the scores of the first tile. */
W2V_INLINE void step(w2v_worker *worker, const w2v_window *window, const batch *in, bool scored, size_t size,
                     likelihood *seen)
{
    float *const *inputs = in->inputs;
    const uint32_t count = in->count;
    float *steps = worker->steps.data;
    if (worker->model.full_softmax)
        softmax_steps(worker, window, inputs, count);
    for (uint32_t done = 0; done < window->outputs; done += window->batch_outputs) {
        const uint32_t width = W2V_MIN(window->outputs - done, window->batch_outputs);
        float *const *outputs = worker->plan.outputs + window->first_output + done;
        if (worker->model.full_softmax) {
            for (uint32_t m = 0; m < count; m++)
                memcpy(steps + m * W2V_STEP_STRIDE, w2v_scratch_row(&worker->softmax, m) + done, width * sizeof(float));
        } else if (binary_steps(worker, window, done, width, inputs, count, steps, scored && done == 0, size, seen)) {
            shorten_runaway_steps(steps, inputs, count, in->fan, outputs, width, window->alpha, size);
        }
        update(in, steps, outputs, width, stream_after(worker, window, done, size), size);
    }
}

#endif
