/* The kernels in plain C, for any processor. They work on four floats at a time, which compilers turn into whatever
 * vector instructions they may use. body.h says what this file must define. */
#include <string.h>

#include "dispatch.h"

enum { LANES = 4, REGISTERS = 16 };
typedef struct {
    float lane[LANES];
} vec;

#define VEC_OF(expression)             \
    vec result;                        \
    for (size_t i = 0; i < LANES; i++) \
        result.lane[i] = expression;   \
    return result

W2V_INLINE vec vec_set(float x) { VEC_OF(x); }
W2V_INLINE vec vec_load(const float *from) { VEC_OF(from[i]); }
W2V_INLINE vec vec_load_part(const float *from, size_t part) { VEC_OF(i < part ? from[i] : 0); }
W2V_INLINE vec vec_add(vec a, vec b) { VEC_OF(a.lane[i] + b.lane[i]); }
W2V_INLINE vec vec_mul(vec a, vec b) { VEC_OF(a.lane[i] * b.lane[i]); }
W2V_INLINE vec vec_fma(vec a, vec b, vec c) { VEC_OF(a.lane[i] * b.lane[i] + c.lane[i]); }
W2V_INLINE float vec_sum(vec a) { return (a.lane[0] + a.lane[2]) + (a.lane[1] + a.lane[3]); }

W2V_INLINE bool vec_all_below(vec a, vec b)
{
    return (a.lane[0] < b.lane[0]) & (a.lane[1] < b.lane[1]) & (a.lane[2] < b.lane[2]) & (a.lane[3] < b.lane[3]);
}

W2V_INLINE void vec_store_part(float *to, vec a, size_t part)
{
    for (size_t i = 0; i < LANES; i++)
        if (i < part)
            to[i] = a.lane[i];
}

W2V_INLINE void vec_store(float *to, vec a) { vec_store_part(to, a, LANES); }

#include "oct_portable.h"

#define IN_REGISTER(value) (void)0
#define KERNEL w2v_kernel_portable
#define MERGE w2v_merge_portable
#define SCAN w2v_scan_portable
#define TEACH w2v_teach_portable
#include "body.h"
#include "merge.h"
#include "scan.h"
#include "teach.h"
