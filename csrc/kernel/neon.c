/* The kernels for 64-bit Arm, whose NEON registers hold 4 floats. body.h says what this file must define. */
#include "dispatch.h"

#ifdef W2V_ARM
#include <arm_neon.h>
#include <string.h>

typedef float32x4_t vec;
enum { LANES = 4, REGISTERS = 16 };

W2V_INLINE vec vec_set(float x) { return vdupq_n_f32(x); }
W2V_INLINE vec vec_load(const float *from) { return vld1q_f32(from); }
W2V_INLINE void vec_store(float *to, vec a) { vst1q_f32(to, a); }
W2V_INLINE vec vec_add(vec a, vec b) { return vaddq_f32(a, b); }
W2V_INLINE vec vec_mul(vec a, vec b) { return vmulq_f32(a, b); }
W2V_INLINE vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
W2V_INLINE float vec_sum(vec a) { return vaddvq_f32(a); }
W2V_INLINE bool vec_all_below(vec a, vec b) { return vminvq_u32(vcltq_f32(a, b)) != 0; }

W2V_INLINE vec vec_load_part(const float *from, size_t part)
{
    vec a = vld1q_lane_f32(from, vec_set(0), 0);
    a = part > 1 ? vld1q_lane_f32(from + 1, a, 1) : a;
    return part > 2 ? vld1q_lane_f32(from + 2, a, 2) : a;
}

W2V_INLINE void vec_store_part(float *to, vec a, size_t part)
{
    vst1q_lane_f32(to, a, 0);
    if (part > 1)
        vst1q_lane_f32(to + 1, a, 1);
    if (part > 2)
        vst1q_lane_f32(to + 2, a, 2);
}

#include "oct_portable.h"

#define IN_REGISTER(value) (void)0
#define KERNEL w2v_kernel_neon
#define MERGE w2v_merge_neon
#define SCAN w2v_scan_neon
#define TEACH w2v_teach_neon
#include "body.h"
#include "merge.h"
#include "scan.h"
#include "teach.h"
#endif
