/* The training kernel, which runs the windows of a plan.
 *
 * This file has the two architectures, which choose a window's inputs. train/plan.c has already chosen its outputs,
 * and step.h trains the one against the other.
 *
 * avx512.c, avx2.c, neon.c and portable.c each include this file, after they have defined the following:
 *   - `vec`, one of REGISTERS registers of LANES floats, and the vec_ functions on it, for arithmetic on rows;
 *   - `oct`, a vector of eight floats, and the oct_ functions on it, for one input's scores (see score.h);
 *   - IN_REGISTER (see target.h), and KERNEL, the name of the function that this file defines. */
#include "dispatch.h"
#include "cbow_pair.h"
#include "step.h"
#include "sum.h"

/* Each context word predicts the center by itself. They are all scored against the same outputs. */
W2V_INLINE void skip_gram(w2v_worker *worker, const w2v_window *window, row_list words, size_t size, likelihood *seen)
{
    for (uint32_t done = 0; done < words.count; done += window->batch_inputs) {
        const batch in = {part_of(words, done, W2V_MIN(words.count - done, window->batch_inputs)),
                          {words.rows + done, &WHOLE, 1}};
        step(worker, window, &in, false, size, seen);
    }
    worker->predictions += words.count;
}

/* The context's mean or sum predicts the center. As in word2vec.c, each word of a mean takes the
 * whole gradient; as in gensim, the words of a sum share it. */
W2V_INLINE void cbow(w2v_worker *worker, const w2v_window *window, row_list words, size_t size, likelihood *seen)
{
    const float fraction = 1 / (float)(uint32_t)words.count;
    const float scale = worker->model.cbow_mean ? fraction : 1, share = worker->model.cbow_mean ? 1 : fraction;
    float *hidden = worker->hidden.data;
    const bool scored = scores_while_summing(W2V_MIN(window->outputs, window->batch_outputs), size);
    if (scored)
        sum_and_score(hidden, words.rows, words.count, scale, worker->plan.outputs + window->first_output,
                      worker->steps.data, size);
    else
        sum(hidden, words.rows, words.count, scale, size);
    const batch in = {{&hidden, &share, 1}, words};
    step(worker, window, &in, scored, size, seen);
    worker->predictions++;
}

/* One place in the plan's list of inputs. */
typedef struct {
    float *row, rate;
} input;

W2V_INLINE input input_at(const w2v_plan *plan, uint32_t place)
{
    return (input){plan->inputs[place], plan->input_rates[place]};
}

W2V_INLINE void put_input(w2v_plan *plan, uint32_t place, input word)
{
    plan->inputs[place] = word.row;
    plan->input_rates[place] = word.rate;
}

/* The rows of a window's context. To leave no gap in their list, the last word takes the place of the center.
 * That is saved in `*center`, and the caller must put it back. */
W2V_INLINE row_list without_center(w2v_plan *plan, const w2v_window *window, input *center)
{
    *center = input_at(plan, window->center);
    put_input(plan, window->center, input_at(plan, window->end - 1));
    return part_of((row_list){plan->inputs, plan->input_rates, 0}, window->first, window->end - window->first - 1);
}

/* The same, with the tags of the window's document. `which` is 1 for the second window of a pair, and otherwise 0. */
W2V_INLINE row_list context_of(w2v_worker *worker, const w2v_window *window, input *center, size_t which)
{
    w2v_plan *plan = &worker->plan;
    if (!worker->model.tags)
        return without_center(plan, window, center);
    const row_list tags = tags_of(plan, window);
    if (tags.count != 1)
        return joined(&plan->tags, without_center(plan, window, center), tags, which);
    /* The usual single tag takes the place of the center, so that nothing is copied. */
    *center = input_at(plan, window->center);
    put_input(plan, window->center, (input){tags.rows[0], tags.rates[0]});
    return part_of((row_list){plan->inputs, plan->input_rates, 0}, window->first, window->end - window->first);
}

W2V_INLINE void train_windows(w2v_worker *worker, size_t size)
{
    w2v_plan *plan = &worker->plan;
    input center, second_center;
    likelihood seen = likelihood_new();
    for (uint32_t i = 0; i < plan->window_count; i++) {
        const w2v_window *window = &plan->windows[i];
        const row_list words = context_of(worker, window, &center, 0);
        if (window->paired) {
            cbow_pair(worker, window, words, context_of(worker, window + 1, &second_center, 1), size, &seen);
            put_input(plan, window[1].center, second_center);
            i++;
        } else if (worker->model.skip_gram) {
            skip_gram(worker, window, words, size, &seen);
        } else {
            cbow(worker, window, words, size, &seen);
        }
        put_input(plan, window->center, center);
    }
    worker->loss += likelihood_loss(&seen);
}

void KERNEL(w2v_worker *worker)
{
    size_t size = worker->model.size;
    FOR_SIZE(train_windows(worker, size));
}
