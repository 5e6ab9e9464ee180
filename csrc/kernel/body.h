/* The training kernel, which runs the windows of a plan.
 *
 * This file has the two architectures, which choose a window's inputs. train/plan.c has already chosen its outputs,
 * and step.h trains the one against the other.
 *
 * avx512.c, avx2.c, neon.c and portable.c each include this file, after they have defined the following:
 *   - `vec`, a register of LANES floats, and the vec_ functions on it, for arithmetic on rows;
 *   - `oct`, a vector of eight floats, and the oct_ functions on it, for one input's scores (see score.h);
 *   - IN_REGISTER (see target.h), and KERNEL, the name of the function that this file defines. */
#include "dispatch.h"
#include "cbow_pair.h"
#include "step.h"
#include "sum.h"

/* With lock factors, the updates of the inputs are gathered in scratch rows, which start at zero. */
W2V_INLINE void row_clear(float *scratch, size_t size)
{
    for (size_t at = 0; at < size; at += LANES)
        vec_store(scratch + at, vec_set(0));
}

static void row_add(float *row, const float *scratch, float scale, size_t size)
{
    for (size_t i = 0; i < size; i++)
        row[i] += scale * scratch[i];
}

/* Add such an update to the row of the i-th context word, multiplied by that word's lock factor. */
static void add_locked(const w2v_worker *worker, const w2v_window *window, uint32_t i, const float *gradient)
{
    const uint32_t place = window->first + i;
    const uint32_t word = worker->plan.kept[place == window->center ? window->end - 1 : place].word;
    row_add(worker->plan.inputs[place], gradient, worker->model.locks[word], worker->model.size);
}

/* Each context word predicts the center by itself. They are all scored against the same outputs. */
W2V_INLINE void skip_gram(w2v_worker *worker, const w2v_window *window, context words, size_t size, likelihood *seen)
{
    for (uint32_t done = 0; done < words.count; done += window->batch_inputs) {
        const uint32_t count = W2V_MIN(words.count - done, window->batch_inputs);
        batch in = {words.rows + done, words.rows + done, count, 1, 1};
        float *gradients[W2V_BATCH_INPUTS];
        if (worker->model.locks) {
            for (uint32_t i = 0; i < count; i++)
                row_clear(gradients[i] = w2v_scratch_row(&worker->gradients, i), size);
            in.receivers = gradients;
        }
        step(worker, window, &in, false, size, seen);
        for (uint32_t i = 0; worker->model.locks && i < count; i++)
            add_locked(worker, window, done + i, gradients[i]);
    }
    worker->predictions += words.count;
}

/* The context's mean or sum predicts the center. As in word2vec.c, each word of a mean takes the
 * whole gradient; as in gensim, the words of a sum share it. */
W2V_INLINE void cbow(w2v_worker *worker, const w2v_window *window, context words, size_t size, likelihood *seen)
{
    const float fraction = 1 / (float)words.count;
    float *hidden = worker->hidden.data, *gradient = worker->gradients.data;
    const float scale = worker->model.cbow_mean ? fraction : 1;
    const bool scored = scores_while_summing(W2V_MIN(window->outputs, window->batch_outputs), size);
    if (scored)
        sum_and_score(hidden, words.rows, words.count, scale, worker->plan.outputs + window->first_output,
                      worker->steps.data, size);
    else
        sum(hidden, words.rows, words.count, scale, size);
    batch in = {&hidden, words.rows, 1, words.count, worker->model.cbow_mean ? 1 : fraction};
    if (worker->model.locks) {
        row_clear(gradient, size);
        in.receivers = &gradient;
        in.fan = 1;
    }
    step(worker, window, &in, scored, size, seen);
    for (uint32_t i = 0; worker->model.locks && i < words.count; i++)
        add_locked(worker, window, i, gradient);
    worker->predictions++;
}

/* The rows of a window's context. To leave no gap in their list, the last word's row takes the place of the center's.
 * That is saved in `*center`, and the caller must put it back. */
W2V_INLINE context without_center(float **inputs, const w2v_window *window, float **center)
{
    *center = inputs[window->center];
    inputs[window->center] = inputs[window->end - 1];
    return (context){inputs + window->first, window->end - window->first - 1};
}

W2V_INLINE void train_windows(w2v_worker *worker, size_t size)
{
    float **inputs = worker->plan.inputs, *center, *second_center;
    likelihood seen = likelihood_new();
    for (uint32_t i = 0; i < worker->plan.window_count; i++) {
        const w2v_window *window = &worker->plan.windows[i];
        const context words = without_center(inputs, window, &center);
        if (window->paired) {
            const context both[] = {words, without_center(inputs, window + 1, &second_center)};
            cbow_pair(worker, window, both, size, &seen);
            inputs[window[1].center] = second_center;
            i++;
        } else if (worker->model.skip_gram) {
            skip_gram(worker, window, words, size, &seen);
        } else {
            cbow(worker, window, words, size, &seen);
        }
        inputs[window->center] = center;
    }
    worker->loss += likelihood_loss(&seen);
}

void KERNEL(w2v_worker *worker)
{
    size_t size = worker->model.size;
    FOR_SIZE(train_windows(worker, size));
}
