/* The loss, -sum(log p), without a logarithm in the inner loop: probabilities are multiplied
 * together, and the products' exponents are set aside before they can underflow. */
#include <math.h>

#include "train/worker.h"

/* sigmoid(-8), where the table ends, and how many of them a float can take. */
#define LEAST_PROBABILITY 3.3535e-4f
enum { MOST_FACTORS = 10 };

typedef struct {
    oct products;
    uint32_t factors; /* since the exponents were last set aside */
    int64_t exponents;
} likelihood;

W2V_INLINE likelihood likelihood_new(void) { return (likelihood){oct_set(1), 0, 0}; }

/* Make room for `count` more factors in each lane. A spare lane scores 0, so it will count as a
 * probability of one half, which is taken out again here. */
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
