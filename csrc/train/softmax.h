/* The exact softmax over a whole vocabulary. */
#ifndef W2V_SOFTMAX_H
#define W2V_SOFTMAX_H

#include <stdint.h>

/* Turn each word's score into alpha * (label - probability), in place. Returns the loss. */
double w2v_softmax_steps(float *scores, uint32_t words, uint32_t target, float alpha);

#endif
