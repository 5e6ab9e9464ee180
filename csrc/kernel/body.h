/* The training kernel. It is compiled once for each instruction set, after a shim that defines
 *   vec, LANES and the vec_ functions: a register's worth of a row;
 *   oct and the oct_ functions: the eight lanes that hold one tile's scores.
 *
 * The architectures here choose a window's inputs; plan.c has chosen its outputs. */
#include <limits.h>

#include "../dispatch.h"
#include "step.h"

/* The index of a window's i-th context word. */
W2V_INLINE uint32_t context(const w2v_window *window, uint32_t i)
{
    return window->first + i + (window->first + i >= window->center);
}

W2V_INLINE float lock_factor(const w2v_worker *worker, uint32_t kept)
{
    return worker->model.locks ? worker->model.locks[worker->plan.kept[kept].word] : 1;
}

/* Each context word predicts the center by itself. They share the window's outputs. */
W2V_INLINE void skip_gram(w2v_worker *worker, const w2v_window *window, size_t size, likelihood *seen,
                          prefetcher *ahead)
{
    const uint32_t contexts = window->end - window->first - 1;
    for (uint32_t done = 0; done < contexts; done += W2V_BATCH_INPUTS) {
        const uint32_t count = W2V_MIN(contexts - done, W2V_BATCH_INPUTS);
        float *inputs[W2V_BATCH_INPUTS], *gradients[W2V_BATCH_INPUTS];
        for (uint32_t i = 0; i < W2V_BATCH_INPUTS; i++)
            inputs[i] = worker->plan.inputs[context(window, W2V_MIN(done + i, contexts - 1))];
        if (worker->model.locks)
            for (uint32_t i = 0; i < count; i++)
                row_clear(gradients[i] = w2v_scratch_row(&worker->gradients, i), size);
        step(worker, window, inputs, worker->model.locks ? gradients : inputs, count, size, false, seen, ahead);
        if (worker->model.locks)
            for (uint32_t i = 0; i < count; i++)
                row_add(inputs[i], gradients[i], lock_factor(worker, context(window, done + i)), size);
    }
    worker->predictions += contexts;
}

/* The context's mean or sum predicts the center. As in word2vec.c, each word of a mean takes the
 * whole gradient; as in gensim, the words of a sum share it. */
W2V_INLINE void cbow(w2v_worker *worker, const w2v_window *window, size_t size, likelihood *seen, prefetcher *ahead)
{
    const uint32_t contexts = window->end - window->first - 1;
    const float fraction = 1 / (float)contexts;
    float **rows = worker->plan.inputs + window->first, *hidden = worker->hidden.data,
          *gradient = worker->gradients.data;

    /* The last word stands in for the center, so that the context is one run of rows. */
    float *center = worker->plan.inputs[window->center];
    worker->plan.inputs[window->center] = rows[contexts];
    rows_sum(hidden, rows, contexts, worker->model.cbow_mean ? fraction : 1, size);
    row_clear(gradient, size);
    prefetch_rows(ahead, 1);
    step(worker, window, &hidden, &gradient, 1, size, true, seen, ahead);
    const float share = worker->model.cbow_mean ? 1 : fraction;
    if (!worker->model.locks)
        rows_add(rows, contexts, gradient, share, size);
    worker->plan.inputs[window->center] = center;
    if (worker->model.locks)
        for (uint32_t i = 0; i < contexts; i++)
            row_add(worker->plan.inputs[context(window, i)], gradient, share * lock_factor(worker, context(window, i)),
                    size);
    worker->predictions++;
}

W2V_INLINE void train_windows(w2v_worker *worker, size_t size)
{
    likelihood seen = likelihood_new();
    for (uint32_t i = 0; i < worker->plan.window_count; i++) {
        const w2v_window *window = &worker->plan.windows[i];
        prefetcher ahead = prefetch_start(worker, window, size);
        if (worker->model.skip_gram)
            skip_gram(worker, window, size, &seen, &ahead);
        else
            cbow(worker, window, size, &seen, &ahead);
        prefetch_rows(&ahead, INT_MAX);
    }
    worker->loss += likelihood_loss(&seen);
}

void KERNEL(w2v_worker *worker)
{
    size_t size = worker->model.size;
    FOR_SIZE(train_windows(worker, size));
}
