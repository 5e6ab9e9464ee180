/* One step of gradient descent for a batch of inputs against a window's outputs.
 *
 * With the score s = x . y and the prediction p = sigmoid(s), or softmax(s) over all the outputs,
 * the cross-entropy has the derivative p - label by s. So with g = alpha * (label - p), descent
 * adds g * y to the input x and g * x to the output y. */
#include "../softmax.h"
#include "likelihood.h"
#include "tile.h"

/* Turn one tile's scores into steps. */
W2V_INLINE void sigmoid_steps(const w2v_worker *worker, float *scores, uint32_t count, const float *labels, uint32_t width,
                              float alpha, likelihood *seen)
{
    oct products = oct_set(1);
    for (uint32_t m = 0; m < count; m++, scores += W2V_TILE_LANES) {
        oct errors = oct_sub(oct_load(labels), oct_sigmoid(&worker->sigmoid, oct_load(scores)));
        oct_store(scores, oct_mul(errors, oct_set(alpha)));
        products = times_probabilities(products, errors);
    }
    likelihood_add(seen, products, count * (W2V_TILE_LANES - width));
}

/* `gradients` receive the inputs' updates, and may be the inputs themselves. */
W2V_INLINE void step(w2v_worker *worker, const w2v_window *window, float *const *inputs, float *const *gradients,
                     uint32_t count, bool single, likelihood *seen)
{
    const size_t size = worker->model.size;
    const bool softmax = worker->model.full_softmax;
    const uint32_t batch = softmax ? window->outputs : W2V_BATCH_TILES * W2V_TILE;
    for (uint32_t done = 0; done < window->outputs; done += batch) {
        float *const *outputs = worker->plan.outputs + window->first_output + done;
        const float *labels = worker->plan.labels + window->first_output + done;
        const uint32_t width = W2V_MIN(window->outputs - done, batch);
        float *steps = worker->steps.data;
        for (uint32_t n = 0; n < width; n += W2V_TILE, steps += W2V_TILE_STRIDE) {
            WITH_WIDTH(width - n, score_tile, steps, inputs, count, size, outputs + n)
            if (!softmax)
                sigmoid_steps(worker, steps, count, labels + n, W2V_MIN(width - n, W2V_TILE), window->alpha, seen);
        }
        if (softmax)
            worker->loss += w2v_softmax_steps(worker->steps.data, count, labels, width, window->alpha);
        steps = worker->steps.data;
        for (uint32_t n = 0; n < width; n += W2V_TILE, steps += W2V_TILE_STRIDE)
            WITH_WIDTH(width - n, update_tile, steps, inputs, gradients, count, single, size, outputs + n)
    }
}
