/* Steps for predictions that are so wrong that their scores lie beyond the sigmoid table.
 *
 * Such a score comes from long rows, and a whole step would carry it far past zero and leave them longer still,
 * until they overflow. gensim takes no step at all there, which leaves the rows long and wrong for good. Here the
 * step goes at most as far as a score of zero, and that shortens them. Ordinary training hardly ever gets here. */
#include <math.h>

#include "update.h"

static float dot(const float *a, const float *b, size_t size)
{
    float sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Whether a step has its full size, as it does when the sigmoid is exactly 0 or 1 and wrong. An input's rate may be 0,
 * so this looks at the output's step. */
static bool is_runaway(const float *step, float alpha, float output_rate)
{
    return fabsf(step[W2V_OUTPUT_STEPS]) >= alpha * output_rate;
}

/* Shorten the steps of full size, among those of the inputs `in` against the `outputs`.
 *
 * A step of g changes the score x . y by about g * (the output's rate * |x|^2 + the input's rate * |y|^2). If x is a
 * mean of rows, which may all be the same row, its rate may be the sum of theirs; `fan` is that sum. The wrong
 * predictions of a batch may all move the same row, so each goes only its share of the way to zero. */
W2V_NOINLINE void shorten_runaway_steps(float *steps, row_list in, float fan, row_list outputs, float alpha,
                                        size_t size)
{
    float wrong = 0;
    for (uint32_t m = 0; m < in.count; m++)
        for (uint32_t n = 0; n < outputs.count; n++)
            wrong += is_runaway(steps + m * W2V_STEP_STRIDE + n, alpha, outputs.rates[n]);
    for (uint32_t m = 0; m < in.count; m++) {
        for (uint32_t n = 0; n < outputs.count; n++) {
            float *step = steps + m * W2V_STEP_STRIDE + n;
            if (!is_runaway(step, alpha, outputs.rates[n]))
                continue;
            const float *x = in.rows[m], *y = outputs.rows[n];
            const float slope = outputs.rates[n] * dot(x, x, size) + fan * in.rates[m] * dot(y, y, size);
            const float kept = fminf(1, fabsf(dot(x, y, size)) / (slope * wrong * alpha));
            step[0] *= kept;
            step[W2V_OUTPUT_STEPS] *= kept;
        }
    }
}

W2V_INLINE float total_rate(row_list words)
{
    float total = 0;
    for (uint32_t i = 0; i < words.count; i++)
        total += words.rates[i];
    return total;
}
