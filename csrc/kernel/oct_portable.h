/* The oct, a vector of eight floats that holds one input's scores against a tile (see score.h), in plain C. */
#include "train/sigmoid.h"

_Static_assert(W2V_TILE_LANES == 8, "an oct has eight lanes");

typedef struct {
    float lane[8];
} oct;

#define OCT_OF(expression)           \
    oct result;                      \
    for (int i = 0; i < 8; i++)      \
        result.lane[i] = expression; \
    return result

W2V_INLINE oct oct_set(float x) { OCT_OF(x); }
W2V_INLINE oct oct_load(const float *from) { OCT_OF(from[i]); }
W2V_INLINE void oct_store(float *to, oct a) { memcpy(to, &a, sizeof a); }
W2V_INLINE oct oct_sub(oct a, oct b) { OCT_OF(a.lane[i] - b.lane[i]); }
W2V_INLINE oct oct_mul(oct a, oct b) { OCT_OF(a.lane[i] * b.lane[i]); }
W2V_INLINE oct oct_abs(oct a) { OCT_OF(fabsf(a.lane[i])); }
W2V_INLINE oct oct_max(oct a, oct b) { OCT_OF(W2V_MAX(a.lane[i], b.lane[i])); } /* NaN in `b` is passed on */
W2V_INLINE oct oct_sums(const vec *v) { OCT_OF(i < W2V_TILE ? vec_sum(v[i]) : 0); }
W2V_INLINE oct oct_sigmoid(const w2v_sigmoid_table *table, oct x, int width)
{
    OCT_OF(i < width ? w2v_sigmoid(table, x.lane[i]) : 0.5f);
}

W2V_INLINE bool oct_any_at_least(oct a, float least)
{
    bool found = false;
    for (int i = 0; i < 8; i++)
        found |= a.lane[i] >= least;
    return found;
}

/* Scale positive lanes into [1, 2), and give the sum of the powers of two that were taken out. */
W2V_INLINE oct oct_mantissas(oct a, int *exponents)
{
    uint32_t bits[8];
    memcpy(bits, &a, sizeof bits);
    *exponents = 0;
    for (int i = 0; i < 8; i++) {
        *exponents += (int)(bits[i] >> 23) - 127;
        bits[i] = (254 - (bits[i] >> 23)) << 23;
    }
    oct scale;
    memcpy(&scale, bits, sizeof bits);
    return oct_mul(a, scale);
}
