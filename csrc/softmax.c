#include "softmax.h"

#include <math.h>

#include "worker.h"

static float *cell(float *scores, uint32_t output)
{
    return scores + (size_t)(output / W2V_TILE) * W2V_TILE_STRIDE + output % W2V_TILE;
}

double w2v_softmax_steps(float *scores, uint32_t inputs, const float *labels, uint32_t outputs, float alpha)
{
    double loss = 0;
    for (uint32_t m = 0; m < inputs; m++, scores += W2V_TILE_LANES) {
        float highest = scores[0];
        for (uint32_t n = 0; n < outputs; n++) {
            highest = W2V_MAX(highest, *cell(scores, n));
            loss -= labels[n] * *cell(scores, n);
        }
        double total = 0;
        for (uint32_t n = 0; n < outputs; n++) /* the floor keeps slow subnormal numbers out */
            total += *cell(scores, n) = expf(fmaxf(*cell(scores, n) - highest, -40));
        loss += highest + log(total);
        float scale = (float)(1 / total);
        for (uint32_t n = 0; n < outputs; n++)
            *cell(scores, n) = alpha * (labels[n] - *cell(scores, n) * scale);
    }
    return loss;
}
