/* The kernels for AVX2 with FMA, whose registers hold 8 floats. body.h says what this file must define. */
#include "dispatch.h"

#ifdef W2V_X86
#include "target.h"
BEGIN_TARGET("avx2,fma")
#include "oct_x86.h"

typedef __m256 vec;
enum { LANES = 8, REGISTERS = 16 };

W2V_INLINE vec vec_set(float x) { return _mm256_set1_ps(x); }
W2V_INLINE vec vec_load(const float *from) { return _mm256_loadu_ps(from); }
W2V_INLINE void vec_store(float *to, vec a) { _mm256_storeu_ps(to, a); }
W2V_INLINE vec vec_add(vec a, vec b) { return _mm256_add_ps(a, b); }
W2V_INLINE vec vec_mul(vec a, vec b) { return _mm256_mul_ps(a, b); }
W2V_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
W2V_INLINE bool vec_all_below(vec a, vec b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ)) == 0xFF; }
W2V_INLINE oct oct_sums(const vec *v) { return sum_each(v[0], v[1], v[2], v[3], v[4], v[5]); }

W2V_INLINE __m256i first_lanes(size_t part)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)part), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* These two handle the end of a row, which fills only `part` lanes. Masked stores are very slow on AMD processors, so
 * it is stored 4, 2 and 1 floats at a time. The usual vector sizes leave 4 or 2 lanes, which also load without a mask.
 */
W2V_INLINE vec vec_load_part(const float *from, size_t part)
{
    if (part == 2)
        return _mm256_zextps128_ps256(_mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(const void *)from)));
    return part == 4 ? _mm256_zextps128_ps256(_mm_loadu_ps(from)) : _mm256_maskload_ps(from, first_lanes(part));
}

W2V_INLINE void vec_store_part(float *to, vec a, size_t part)
{
    __m128 rest = _mm256_castps256_ps128(a);
    if (part & 4) {
        _mm_storeu_ps(to, rest);
        rest = _mm256_extractf128_ps(a, 1);
    }
    if (part & 2) {
        _mm_storel_pi((__m64 *)(void *)(to + (part & 4)), rest);
        rest = _mm_movehl_ps(rest, rest);
    }
    if (part & 1)
        _mm_store_ss(to + (part & 6), rest);
}

#define KERNEL w2v_kernel_avx2
#define MERGE w2v_merge_avx2
#define SCAN w2v_scan_avx2
#define TEACH w2v_teach_avx2
#include "body.h"
#include "merge.h"
#include "scan.h"
#include "teach.h"
END_TARGET
#endif
