/* The loss, which is the sum of -log p over the probabilities p that were given to the right answers.
 *
 * A logarithm in the inner loop would be slow, so the probabilities are multiplied together, and the logarithm is
 * taken once for a whole plan. Before a product can underflow, its exponent is moved into an integer. */
#include <math.h>

#include "train/worker.h"

/* No probability counts as less than sigmoid(-8), where the sigmoid table ends. That is more than 2^-12, and a float
 * reaches down to 2^-126, which limits the number of factors that a product can take. */
#define LEAST_PROBABILITY 3.3535e-4f
#define MOST_FACTORS (126 / 12)
_Static_assert(W2V_SIGMOID_PIECES == 8, "LEAST_PROBABILITY must be the sigmoid at the end of the table");
_Static_assert(W2V_BATCH_INPUTS <= MOST_FACTORS, "each input of a batch adds a factor before the exponents are moved");

typedef struct {
    oct products;
    uint32_t factors; /* how many each product has taken since its exponent was last moved */
    int64_t exponents;
} likelihood;

W2V_INLINE likelihood likelihood_new(void) { return (likelihood){oct_set(1), 0, 0}; }

/* Make room for `count` more factors in each lane. A spare lane has the score 0, so it will multiply its product by
 * one half. Adding 1 to the exponents here cancels that. */
W2V_INLINE void likelihood_expect(likelihood *seen, uint32_t count, uint32_t spare_lanes)
{
    if (count > 1 || seen->factors >= MOST_FACTORS) {
        int exponents;
        seen->products = oct_mantissas(seen->products, &exponents);
        seen->exponents += exponents;
        seen->factors = 0;
    }
    seen->factors += count;
    seen->exponents += count * spare_lanes;
}

/* An error of e means that the label was given the probability 1 - |e|. */
W2V_INLINE void likelihood_add(likelihood *seen, oct errors)
{
    const oct probabilities = oct_sub(oct_set(1), oct_abs(errors));
    seen->products = oct_mul(seen->products, oct_max(oct_set(LEAST_PROBABILITY), probabilities));
}

W2V_INLINE double likelihood_loss(const likelihood *seen)
{
    float lanes[W2V_TILE_LANES];
    oct_store(lanes, seen->products);
    double bits = (double)seen->exponents;
    for (int lane = 0; lane < W2V_TILE_LANES; lane++)
        bits += log2(lanes[lane]);
    return -bits * log(2);
}
