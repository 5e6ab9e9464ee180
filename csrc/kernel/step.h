/* One step of gradient descent for a batch of inputs against a window's outputs.
 *
 * With the score s = x . y and the prediction p = sigmoid(s), or softmax(s) over all the outputs,
 * the cross-entropy has the derivative p - label by s. So with g = alpha * (label - p), descent
 * adds g * y to the input x and g * x to the output y. Each row takes its step times its own rate. */
#ifndef W2V_STEP_H
#define W2V_STEP_H

#include "train/softmax.h"
#include "documents.h"
#include "likelihood.h"
#include "runaway.h"
#include "score.h"
#include "update.h"

/* Score a batch, a tile at a time, but for the first tile if that is `scored` already. The scores end up side by side,
 * so the sigmoid can use all eight lanes. It expects 0 in the spare lanes at the end, where no tile may reach. */
W2V_INLINE void score_batch(float *scores, row_list in, row_list outputs, bool scored, size_t size)
{
    const size_t last_oct = (outputs.count - 1) / W2V_TILE_LANES * W2V_TILE_LANES;
    for (uint32_t m = 0; last_oct > 0 && m < in.count; m++)
        oct_store(scores + m * W2V_STEP_STRIDE + last_oct, oct_set(0));
    for (uint32_t n = scored ? W2V_TILE : 0; n < outputs.count; n += W2V_TILE)
        score(scores + n, W2V_STEP_STRIDE, in.rows, in.count, size, outputs.rows + n, outputs.count - n);
}

/* Turn the scores of the inputs `in` against `width` outputs, at most eight, into steps, in place. `rates` are the
 * outputs'. Returns the largest error that each lane has had, counting the earlier ones in `worst`. */
W2V_INLINE oct sigmoid_steps(const w2v_worker *worker, float *scores, row_list in, const float *labels,
                             const float *rates, uint32_t width, float alpha, oct worst, likelihood *seen)
{
    const oct output_alphas = oct_mul(oct_load(rates), oct_set(alpha));
    likelihood_expect(seen, in.count, W2V_TILE_LANES - width);
    for (uint32_t m = 0; m < in.count; m++, scores += W2V_STEP_STRIDE) {
        oct errors = oct_sub(oct_load(labels), oct_sigmoid(&worker->sigmoid, oct_load(scores), (int)width));
        oct_store(scores, oct_mul(errors, oct_mul(oct_set(in.rates[m]), oct_set(alpha))));
        oct_store(scores + W2V_OUTPUT_STEPS, oct_mul(errors, output_alphas));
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

/* Copy the full softmax's steps for the `outputs`, which start at the word `first`, and apply the rates. */
W2V_INLINE void take_softmax_steps(const w2v_worker *worker, float *steps, row_list in, row_list outputs,
                                   uint32_t first)
{
    for (uint32_t m = 0; m < in.count; m++, steps += W2V_STEP_STRIDE) {
        const float *all = w2v_scratch_row(&worker->softmax, m) + first;
        for (uint32_t n = 0; n < outputs.count; n++) {
            steps[n] = all[n] * in.rates[m];
            steps[n + W2V_OUTPUT_STEPS] = all[n] * outputs.rates[n];
        }
    }
}

/* `count` of a window's outputs, from `first` on. */
W2V_INLINE row_list outputs_of(const w2v_worker *worker, const w2v_window *window, uint32_t first, uint32_t count)
{
    const row_list all = {worker->plan.outputs, worker->plan.output_rates, 0};
    return part_of(all, window->first_output + first, count);
}

/* Train the inputs `in` against all of a window's outputs, a batch of outputs at a time. `scored` says that
 * `worker->steps` already holds the scores of the first tile. */
W2V_INLINE void step(w2v_worker *worker, const w2v_window *window, const batch *in, bool scored, size_t size,
                     likelihood *seen)
{
    const row_list inputs = in->inputs;
    float *steps = worker->steps.data;
    if (worker->model.full_softmax)
        softmax_steps(worker, window, inputs.rows, inputs.count);
    for (uint32_t done = 0; done < window->outputs; done += window->batch_outputs) {
        const row_list outputs =
            outputs_of(worker, window, done, W2V_MIN(window->outputs - done, window->batch_outputs));
        const float *labels = worker->plan.labels + window->first_output + done;
        oct worst = oct_set(0);
        if (worker->model.full_softmax)
            take_softmax_steps(worker, steps, inputs, outputs, done);
        else {
            score_batch(steps, inputs, outputs, scored && done == 0, size);
            for (uint32_t n = 0; n < outputs.count; n += W2V_TILE_LANES)
                worst = sigmoid_steps(worker, steps + n, inputs, labels + n, outputs.rates + n,
                                      W2V_MIN(outputs.count - n, W2V_TILE_LANES), window->alpha, worst, seen);
        }
        if (oct_any_at_least(worst, 1))
            shorten_runaway_steps(steps, afresh(inputs), total_rate(in->receivers), afresh(outputs), window->alpha,
                                  size);
        const stream next = stream_after(worker, window, done, size);
        update(in, steps, outputs.rows, outputs.count, next, size);
    }
}

#endif
