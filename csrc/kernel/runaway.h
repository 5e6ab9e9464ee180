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

/* Shorten the steps that have the full size `alpha`, among those of `count` inputs against `width` outputs.
 *
 * A step of g changes the score x . y by about g * (|x|^2 + |y|^2). If x is the mean of `fan` rows, which may all be
 * the same row, the second term may be `fan` times as large. The wrong predictions of a batch may all move the same
 * row, so each goes only its share of the way to zero. */
W2V_NOINLINE void shorten_runaway_steps(float *steps, float *const *inputs, uint32_t count, uint32_t fan,
                                        float *const *outputs, uint32_t width, float alpha, size_t size)
{
    float wrong = 0;
    for (uint32_t m = 0; m < count; m++)
        for (uint32_t n = 0; n < width; n++)
            wrong += fabsf(steps[m * W2V_STEP_STRIDE + n]) >= alpha;
    for (uint32_t m = 0; m < count; m++) {
        for (uint32_t n = 0; n < width; n++) {
            float *step = steps + m * W2V_STEP_STRIDE + n;
            if (fabsf(*step) < alpha)
                continue;
            const float *x = inputs[m], *y = outputs[n];
            const float to_zero = fabsf(dot(x, y, size)) / (dot(x, x, size) + (float)fan * dot(y, y, size));
            *step = copysignf(fminf(alpha, to_zero / wrong), *step);
        }
    }
}
