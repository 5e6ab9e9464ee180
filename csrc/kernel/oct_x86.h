/* The oct, a vector of eight floats that holds one input's scores against a tile (see score.h). Both x86 kernels keep
 * it in one AVX2 register. */
#include "train/sigmoid.h"

_Static_assert(W2V_TILE == 6 && W2V_TILE_LANES == 8, "sum_each adds up six registers, into eight lanes");
_Static_assert(W2V_SIGMOID_PIECES == 8, "each coefficient of the sigmoid table is looked up in one register");

typedef __m256 oct;

W2V_INLINE oct oct_set(float x) { return _mm256_set1_ps(x); }
W2V_INLINE oct oct_load(const float *from) { return _mm256_loadu_ps(from); }
W2V_INLINE void oct_store(float *to, oct a) { _mm256_storeu_ps(to, a); }
W2V_INLINE oct oct_sub(oct a, oct b) { return _mm256_sub_ps(a, b); }
W2V_INLINE oct oct_mul(oct a, oct b) { return _mm256_mul_ps(a, b); }
W2V_INLINE oct oct_abs(oct a) { return _mm256_andnot_ps(oct_set(-0.0f), a); }
W2V_INLINE oct oct_max(oct a, oct b) { return _mm256_max_ps(a, b); } /* NaN in `b` is passed on */

W2V_INLINE bool oct_any_at_least(oct a, float least)
{
    return _mm256_movemask_ps(_mm256_cmp_ps(a, oct_set(least), _CMP_GE_OQ));
}

/* Each half of the result is [a0 + a2, b0 + b2, a1 + a3, b1 + b3], from the same half of the arguments. */
W2V_INLINE oct fold_two(oct a, oct b) { return _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)); }

/* Each half of the result is [a0 + a2, a1 + a3, b0 + b2, b1 + b3]. */
W2V_INLINE oct fold_four(oct a, oct b)
{
    return _mm256_add_ps(_mm256_shuffle_ps(a, b, 0x44), _mm256_shuffle_ps(a, b, 0xEE));
}

/* Lane n of the result is the sum of all the lanes of the n-th argument. The last two lanes are 0. */
W2V_INLINE oct sum_each(oct a, oct b, oct c, oct d, oct e, oct f)
{
    oct first = fold_four(fold_two(a, b), fold_two(c, d)), rest = fold_four(fold_two(e, f), _mm256_setzero_ps());
    return _mm256_add_ps(_mm256_blend_ps(first, rest, 0xF0), _mm256_permute2f128_ps(first, rest, 0x21));
}

/* w2v_sigmoid for eight scores at once. All but the first `width` are 0, which saves time only in plain C. */
W2V_INLINE oct oct_sigmoid(const w2v_sigmoid_table *table, oct x, int width)
{
    (void)width;
    oct distance = _mm256_min_ps(oct_set(W2V_SIGMOID_LIMIT), oct_abs(x));
    __m256i piece = _mm256_cvttps_epi32(distance);
    oct t = oct_sub(distance, _mm256_cvtepi32_ps(piece));
    oct y = _mm256_permutevar8x32_ps(oct_load(table->square), piece);
    y = _mm256_fmadd_ps(y, t, _mm256_permutevar8x32_ps(oct_load(table->linear), piece));
    y = _mm256_fmadd_ps(y, t, _mm256_permutevar8x32_ps(oct_load(table->constant), piece));
    return _mm256_add_ps(oct_set(0.5f), _mm256_xor_ps(y, _mm256_and_ps(x, oct_set(-0.0f))));
}

/* Scale positive lanes into [1, 2), and give the sum of the powers of two that were taken out. */
W2V_INLINE oct oct_mantissas(oct a, int *exponents)
{
    __m256i biased = _mm256_srli_epi32(_mm256_castps_si256(a), 23);
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(biased), _mm256_extracti128_si256(biased, 1));
    sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4E));
    *exponents = _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xB1))) - 8 * 127;
    return oct_mul(a, _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_sub_epi32(_mm256_set1_epi32(254), biased), 23)));
}
