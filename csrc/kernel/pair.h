/* Two CBOW windows with the same negatives, trained at once: each negative is loaded and stored once
 * for both, and the processor has one window to work on while it waits for the other's sigmoids. */
#include "../pairing.h"
#include "step.h"
#include "sum.h"

/* What the update reads, side by side, because its narrow bands would feel each pointer that they followed. */
typedef struct {
    float *hidden[2], *centers[2];
    context contexts[2];
    float steps[2][W2V_STEP_STRIDE]; /* the center's, then the negatives' */
    float *negatives[W2V_MOST_PAIRED_NEGATIVES];
    const float *next_inputs[2], *next_centers[2], *next_negatives[W2V_MOST_PAIRED_NEGATIVES];
} pair;

W2V_INLINE void pair_band(const pair *two, uint32_t negative, size_t size, size_t at, int width, size_t part)
{
    const size_t ahead = mirrored(size, at, width);
    vec x[2][BAND_REGISTERS], dx[2][BAND_REGISTERS];
    W2V_UNROLLED_FOR (int m = 0; m < 2; m++) {
        stream_in(two->next_inputs[m] + ahead, width);
        stream_in(two->next_centers[m] + ahead, width);
        start_band(x[m], dx[m], two->hidden[m] + at, width, part);
        const vec g = vec_set(two->steps[m][0]);
        move_band(two->centers[m] + at, &g, x + m, dx + m, 1, width, part);
    }
    for (uint32_t n = 0; n < negative; n++) {
        if (n % W2V_PAIRS_A_SET == 0)
            stream_in(two->next_negatives[n] + ahead, width);
        const vec g[] = {vec_set(two->steps[0][1 + n]), vec_set(two->steps[1][1 + n])};
        move_band(two->negatives[n] + at, g, x, dx, 2, width, part);
    }
    W2V_UNROLLED_FOR (int m = 0; m < 2; m++)
        add_band(two->contexts[m].rows, two->contexts[m].count, dx[m], at, width, part);
}

W2V_INLINE void pair_bands(const pair *two, uint32_t negative, size_t size)
{
    const int width = BAND_REGISTERS / 2;
    EACH_BAND_DOWN(size, width, pair_band, two, negative, size);
}

W2V_NOINLINE void update_pair(const pair *two, uint32_t negative, size_t size)
{
    if (negative == W2V_TILE - 1)
        FOR_SIZE(pair_bands(two, W2V_TILE - 1, size));
    else
        FOR_SIZE(pair_bands(two, negative, size));
}

W2V_INLINE void cbow_pair(w2v_worker *worker, const w2v_window *windows, const context *contexts, size_t size,
                          likelihood *seen)
{
    const w2v_plan *plan = &worker->plan;
    const uint32_t negative = worker->model.negative;
    float *const *outputs = plan->outputs + windows->first_output;
    pair two;
    W2V_UNROLLED_FOR (int m = 0; m < 2; m++) {
        const w2v_window *later = windows + m + 2 * windows_ahead(size);
        two.hidden[m] = w2v_scratch_row(&worker->hidden, m);
        two.centers[m] = plan->outputs[windows[m].first_output];
        two.contexts[m] = contexts[m];
        two.next_inputs[m] = last_input(worker, later);
        two.next_centers[m] = plan->outputs[later->first_output];
        sum(two.hidden[m], contexts[m].rows, contexts[m].count, 1 / (float)contexts[m].count, size);
    }
    for (uint32_t n = 0; n < negative; n++)
        two.negatives[n] = outputs[1 + n];
    for (uint32_t n = 0; n < negative; n += W2V_PAIRS_A_SET)
        two.next_negatives[n] = plan->noise.rows[windows->next_noise + n / W2V_PAIRS_A_SET];
    score_pair(two.steps[0], two.hidden, size, outputs, two.centers[1], negative + 1);
    binary_steps(worker, windows, 0, negative + 1, two.hidden, 2, two.steps[0], true, size, seen);
    update_pair(&two, negative, size);
    worker->predictions += 2;
}
