/* A pair of CBOW windows. The two means and their updates stay in registers while the outputs go past. */
#include "pair.h"
#include "step.h"
#include "sum.h"

typedef struct {
    pair rows;
    float *hidden[2];
    float steps[2][W2V_STEP_STRIDE]; /* the center's, then the negatives' */
} mean_pair;

W2V_INLINE void mean_pair_band(const mean_pair *two, uint32_t negative, size_t size, size_t at, int width, size_t part)
{
    const pair *rows = &two->rows;
    const size_t ahead = mirrored(size, at, width);
    vec x[2][BAND_REGISTERS], dx[2][BAND_REGISTERS];
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        stream_in(rows->next_inputs[w] + ahead, width);
        stream_in(rows->next_centers[w] + ahead, width);
        start_band(x[w], dx[w], two->hidden[w] + at, width, part);
        const vec g = vec_set(two->steps[w][0]);
        move_band(rows->centers[w] + at, &g, x + w, dx + w, 1, width, part);
    }
    for (uint32_t n = 0; n < negative; n++) {
        if (n % W2V_PAIRS_A_SET == 0)
            stream_in(rows->next_negatives[n / W2V_PAIRS_A_SET] + ahead, width);
        const vec g[] = {vec_set(two->steps[0][1 + n]), vec_set(two->steps[1][1 + n])};
        move_band(rows->negatives[n] + at, g, x, dx, 2, width, part);
    }
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++)
        add_band(rows->contexts[w].rows, rows->contexts[w].count, dx[w], at, width, part);
}

W2V_NOINLINE void update_mean_pair(const mean_pair *two, uint32_t negative, size_t size)
{
    const int width = BAND_REGISTERS / 2;
    if (negative == W2V_USUAL_NEGATIVES)
        FOR_SIZE(EACH_BAND_DOWN(size, width, mean_pair_band, two, W2V_USUAL_NEGATIVES, size));
    else
        FOR_SIZE(EACH_BAND_DOWN(size, width, mean_pair_band, two, negative, size));
}

W2V_INLINE void cbow_pair(w2v_worker *worker, const w2v_window *windows, const context *contexts, size_t size,
                          likelihood *seen)
{
    const uint32_t negative = worker->model.negative;
    mean_pair two;
    find_pair(&two.rows, worker, windows, contexts, negative, size);
    W2V_UNROLLED_FOR (int w = 0; w < 2; w++) {
        two.hidden[w] = w2v_scratch_row(&worker->hidden, w);
        sum(two.hidden[w], contexts[w].rows, contexts[w].count, 1 / (float)contexts[w].count, size);
    }
    score_pair(two.steps[0], two.hidden, size, worker->plan.outputs + windows->first_output, two.rows.centers[1],
               negative + 1);
    if (binary_steps(worker, windows, 0, negative + 1, two.hidden, 2, two.steps[0], true, size, seen))
        for (int w = 0; w < 2; w++)
            shorten_runaway_steps(two.steps[w], two.hidden + w, 1, contexts[0].count + contexts[1].count,
                                  worker->plan.outputs + windows[w].first_output, negative + 1, windows->alpha, size);
    update_mean_pair(&two, negative, size);
    worker->predictions += 2;
}
