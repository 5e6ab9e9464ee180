/* Training two CBOW windows that have the same negatives at once; train/pairing.h chooses them.
 *
 * Each negative is loaded and stored once for both windows, and the processor has one window to work on while it waits
 * for the other's sigmoids. The two means and their updates stay in registers while the outputs go past. */
#include "step.h"
#include "sum.h"

_Static_assert(W2V_STEPS_FIT(1 + W2V_MOST_PAIRED_NEGATIVES), "a pair scores all of its outputs in one batch");

/* The addresses of a pair's rows are gathered here, because the update reads them again for every band, and following
 * pointers through the plan each time would be slow. Those named `next_` are only prefetched. */
typedef struct {
    row_list contexts[2];
    float *centers[2], *negatives[W2V_MOST_PAIRED_NEGATIVES];
    const float *next_inputs[2], *next_centers[2], *next_negatives[W2V_MOST_PAIRED_NEGATIVES / W2V_PAIRS_A_SET + 1];
    float *hidden[2];                 /* the mean of each context */
    float steps[2 * W2V_STEP_STRIDE]; /* each window's step against its center, and then against the negatives */
} pair;

W2V_INLINE void find_pair(pair *two, const w2v_worker *worker, const w2v_window *windows, uint32_t negative,
                          size_t size)
{
    const w2v_plan *plan = &worker->plan;
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        const w2v_window *later = windows + w + 2 * windows_ahead(size);
        two->centers[w] = plan->outputs[windows[w].first_output];
        two->next_inputs[w] = last_input(worker, later);
        two->next_centers[w] = plan->outputs[later->first_output];
    }
    for (uint32_t n = 0; n < negative; n++)
        two->negatives[n] = plan->outputs[windows->first_output + 1 + n];
    for (uint32_t n = 0; n * W2V_PAIRS_A_SET < negative; n++)
        two->next_negatives[n] = plan->noise.rows[windows->next_noise + n];
}

W2V_INLINE void update_pair_band(const pair *two, uint32_t negative, size_t size, size_t at, size_t part, int width)
{
    const size_t ahead = mirrored(size, at, width);
    held_row x[2], dx[2];
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        stream_in(two->next_inputs[w] + ahead, width);
        stream_in(two->next_centers[w] + ahead, width);
        hold_input(x[w], dx[w], two->hidden[w] + at, part, width);
        move_output(two->centers[w] + at, two->steps + w * W2V_STEP_STRIDE, x + w, dx + w, 1, part, width);
    }
    for (uint32_t n = 0; n < negative; n++) {
        if (n % W2V_PAIRS_A_SET == 0)
            stream_in(two->next_negatives[n / W2V_PAIRS_A_SET] + ahead, width);
        move_output(two->negatives[n] + at, two->steps + 1 + n, x, dx, 2, part, width);
    }
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++)
        move_inputs(two->contexts[w], dx[w], at, part, width);
}

/* Like update_bands, this goes from the end of the rows to their start. */
W2V_INLINE void update_pair_bands(const pair *two, uint32_t negative, size_t size)
{
    const size_t width = BAND_REGISTERS / 2;
    const band last = last_band(size, width);
    WITH_CONSTANT(last.width, width, update_pair_band, two, negative, size, last.at, last.part);
    for (size_t end = last.at; end > 0; end -= width * LANES)
        update_pair_band(two, negative, size, end - width * LANES, LANES, width);
}

W2V_NOINLINE void update_pair(const pair *two, uint32_t negative, size_t size)
{
    if (negative == W2V_USUAL_NEGATIVES)
        FOR_SIZE(update_pair_bands(two, W2V_USUAL_NEGATIVES, size));
    else
        FOR_SIZE(update_pair_bands(two, negative, size));
}

/* Fill in the steps of a pair, whose means are known. */
W2V_INLINE void pair_steps(w2v_worker *worker, const w2v_window *windows, pair *two, size_t size, likelihood *seen)
{
    const uint32_t count = worker->model.negative + 1;
    const row_list outputs[] = {outputs_of(worker, windows, 0, count), outputs_of(worker, windows + 1, 0, count)};
    const row_list means[] = {{two->hidden, &WHOLE, 1}, {two->hidden + 1, &WHOLE, 1}};
    const float *labels = worker->plan.labels + windows->first_output;
    oct worst = oct_set(0);
    score_pair(two->steps, two->hidden, size, outputs[0].rows, two->centers[1], count);
    for (uint32_t n = 0; n < count; n += W2V_TILE) {
        if (n > 0)
            score(two->steps + n, W2V_STEP_STRIDE, two->hidden, 2, size, outputs[0].rows + n, count - n);
        W2V_UNROLLED_FOR (int w = 0; w < 2; w++)
            worst = sigmoid_steps(worker, two->steps + w * W2V_STEP_STRIDE + n, means[w], labels + n,
                                  outputs[w].rates + n, W2V_MIN(count - n, W2V_TILE), windows->alpha, worst, seen);
    }
    if (oct_any_at_least(worst, 1))
        W2V_UNROLLED_FOR (int w = 0; w < 2; w++)
            shorten_runaway_steps(two->steps + w * W2V_STEP_STRIDE, afresh(means[w]),
                                  total_rate(two->contexts[0]) + total_rate(two->contexts[1]), afresh(outputs[w]),
                                  windows->alpha, size);
}

/* Train on windows[0] and windows[1], whose context words are `first` and `second`. */
W2V_INLINE void cbow_pair(w2v_worker *worker, const w2v_window *windows, row_list first, row_list second, size_t size,
                          likelihood *seen)
{
    const uint32_t negative = worker->model.negative;
    pair two;
    two.contexts[0] = first;
    two.contexts[1] = second;
    find_pair(&two, worker, windows, negative, size);
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        two.hidden[w] = w2v_scratch_row(&worker->hidden, w);
        const uint32_t count = (uint32_t)two.contexts[w].count;
        sum(two.hidden[w], two.contexts[w].rows, count, 1 / (float)count, size);
    }
    pair_steps(worker, windows, &two, size, seen);
    update_pair(&two, negative, size);
    worker->predictions += 2;
}
