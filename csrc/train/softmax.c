#include "softmax.h"

#include <math.h>

#include "base/compiler.h"
#include "base/tuning.h"

double w2v_softmax_steps(float *scores, uint32_t words, uint32_t target, float alpha)
{
    float highest = scores[0], target_score = scores[target];
    for (uint32_t i = 0; i < words; i++)
        highest = W2V_MAX(highest, scores[i]);
    double total = 0;
    for (uint32_t i = 0; i < words; i++)
        total += scores[i] = expf(W2V_MAX(-W2V_SOFTMAX_RANGE, scores[i] - highest));
    float scale = (float)(-alpha / total);
    for (uint32_t i = 0; i < words; i++)
        scores[i] *= scale;
    scores[target] += alpha;
    return log(total) + highest - target_score;
}
