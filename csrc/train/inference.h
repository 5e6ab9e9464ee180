/* Inference finds the vector of a new document. It trains one tag on that document, and changes no other row. */
#ifndef W2V_INFERENCE_H
#define W2V_INFERENCE_H

#include "worker.h"

typedef struct {
    uint64_t seed;
    uint32_t epochs;
    double alpha, last_alpha; /* the learning rate falls from the one to the other */
} w2v_inference;

/* Fill in the row of `tag`, which must hold zeros, for a document of `count` words. They must all be known, and there
 * must be fewer than INT32_MAX. The worker's model must be `inferring`. The result depends only on the words and on
 * `how`, and not on the tag's number or on what the worker has done before. Returns false if memory ran out. */
bool w2v_infer(w2v_worker *worker, const w2v_inference *how, uint32_t tag, const uint32_t *words, uint32_t count);

#endif
