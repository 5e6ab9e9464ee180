/* The kernels for AVX-512, whose registers hold 16 floats. body.h says what this file must define. */
#include "dispatch.h"

#ifdef W2V_X86
#include "target.h"
BEGIN_TARGET("avx512f,avx2,fma")
#include "oct_x86.h"

typedef __m512 vec;
enum { LANES = 16, REGISTERS = 32 };

W2V_INLINE vec vec_set(float x) { return _mm512_set1_ps(x); }
W2V_INLINE vec vec_load(const float *from) { return _mm512_loadu_ps(from); }
W2V_INLINE void vec_store(float *to, vec a) { _mm512_storeu_ps(to, a); }
W2V_INLINE vec vec_add(vec a, vec b) { return _mm512_add_ps(a, b); }
W2V_INLINE vec vec_mul(vec a, vec b) { return _mm512_mul_ps(a, b); }
W2V_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
W2V_INLINE bool vec_all_below(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ) == 0xFFFF; }

W2V_INLINE oct halve(vec a)
{
    return _mm256_add_ps(_mm512_castps512_ps256(a), _mm256_castpd_ps(_mm512_extractf64x4_pd(_mm512_castps_pd(a), 1)));
}

W2V_INLINE oct oct_sums(const vec *v)
{
    return sum_each(halve(v[0]), halve(v[1]), halve(v[2]), halve(v[3]), halve(v[4]), halve(v[5]));
}

/* These two handle the end of a row, which fills only `part` lanes. A masked access still touches the next cache line
 * if the whole register would, so the 4 lanes that the usual size leaves are moved without a mask. */
W2V_INLINE vec vec_load_part(const float *from, size_t part)
{
    return part == 4 ? _mm512_zextps128_ps512(_mm_loadu_ps(from))
                     : _mm512_maskz_loadu_ps((__mmask16)((1u << part) - 1), from);
}

W2V_INLINE void vec_store_part(float *to, vec a, size_t part)
{
    if (part == 4)
        _mm_storeu_ps(to, _mm512_castps512_ps128(a));
    else
        _mm512_mask_storeu_ps(to, (__mmask16)((1u << part) - 1), a);
}

#define KERNEL w2v_kernel_avx512
#define MERGE w2v_merge_avx512
#define SCAN w2v_scan_avx512
#define TEACH w2v_teach_avx512
#include "body.h"
#include "merge.h"
#include "scan.h"
#include "teach.h"
END_TARGET
#endif
