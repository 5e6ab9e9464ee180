/* The exact softmax over a whole vocabulary. */
#ifndef W2V_SOFTMAX_H
#define W2V_SOFTMAX_H

#include <stdint.h>

/* Turn the tiled scores of `inputs` x `outputs` into alpha * (label - probability). Returns the loss. */
double w2v_softmax_steps(float *scores, uint32_t inputs, const float *labels, uint32_t outputs, float alpha);

#endif
