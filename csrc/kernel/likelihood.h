/* The loss, -sum(log p), without a logarithm in the inner loop: probabilities are multiplied
 * together, and the products' exponents are set aside before they can underflow. */
#include <math.h>

#include "../worker.h"

/* sigmoid(-8), where the table ends. A batch of ten of them fits in a float. */
#define LEAST_PROBABILITY 3.3535e-4f

typedef struct {
    oct products;
    double exponents;
} likelihood;

W2V_INLINE likelihood likelihood_new(void)
{
    return (likelihood){oct_set(1), 0};
}

/* An error of e means that the label was given the probability 1 - |e|. */
W2V_INLINE oct times_probabilities(oct products, oct errors)
{
    return oct_mul(products, oct_at_least(oct_sub(oct_set(1), oct_abs(errors)), LEAST_PROBABILITY));
}

/* A spare lane scores 0, so it counts as a probability of one half, which is taken out again here. */
W2V_INLINE void likelihood_add(likelihood *seen, oct products, uint32_t spare_lanes)
{
    int exponents;
    seen->products = oct_mantissas(oct_mul(seen->products, products), &exponents);
    seen->exponents += exponents + (int)spare_lanes;
}

W2V_INLINE double likelihood_loss(const likelihood *seen)
{
    float lanes[W2V_TILE_LANES];
    oct_store(lanes, seen->products);
    double product = 1;
    for (int lane = 0; lane < W2V_TILE_LANES; lane++)
        product *= lanes[lane];
    return -log(product) - seen->exponents * log(2);
}
