/* Inlining, prefetching and unrolling, which C11 leaves to each compiler. */
#ifndef W2V_COMPILER_H
#define W2V_COMPILER_H

#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)
#define W2V_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define W2V_ARM 1
#endif

#if defined(__GNUC__) || defined(__clang__)
#define W2V_INLINE static inline __attribute__((always_inline))
#define W2V_NOINLINE static __attribute__((noinline))
/* Hide where a pointer came from. The compiler then computes it once and adds constant offsets to it, where it would
 * otherwise keep a separate index for each access. */
#define W2V_OPAQUE(pointer) __asm__("" : "+r"(pointer))
/* GCC deletes a function that only prefetches, unless something in it is volatile. */
#define W2V_HINT(hint)        \
    do {                      \
        hint;                 \
        __asm__ volatile(""); \
    } while (0)
#define W2V_PREFETCH(address) W2V_HINT(__builtin_prefetch(address))
#ifdef W2V_X86 /* The built-in would need a compiler flag. A processor that lacks this instruction ignores it. */
#define W2V_PREFETCH_TO_WRITE(address) __asm__ volatile("prefetchw %0" : : "m"(*(const char *)(address)))
#else
#define W2V_PREFETCH_TO_WRITE(address) W2V_HINT(__builtin_prefetch(address, 1))
#endif
#ifdef __clang__ /* Clang unrolls these loops unasked. With the pragma, it would do so before it knows their length. \
                  */
#define W2V_UNROLLED_FOR for
#else
#define W2V_UNROLLED_FOR _Pragma("GCC unroll 16") for
#endif
W2V_INLINE uint32_t w2v_trailing_zeros(uint64_t bits) { return (uint32_t)__builtin_ctzll(bits); }
#else
#include <intrin.h>
#define W2V_INLINE static __forceinline
#define W2V_NOINLINE static __declspec(noinline)
#define W2V_OPAQUE(pointer) (void)0
#ifdef W2V_X86
#define W2V_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define W2V_PREFETCH_TO_WRITE(address) _m_prefetchw(address)
#else
#define W2V_PREFETCH(address) __prefetch(address)
#define W2V_PREFETCH_TO_WRITE(address) __prefetch(address)
#endif
#define W2V_UNROLLED_FOR for
W2V_INLINE uint32_t w2v_trailing_zeros(uint64_t bits)
{
    unsigned long index;
    _BitScanForward64(&index, bits);
    return index;
}
#endif

#define W2V_MIN(a, b) ((a) < (b) ? (a) : (b))
#define W2V_MAX(a, b) ((a) > (b) ? (a) : (b))
#define W2V_IS_POWER_OF_TWO(n) ((n) > 0 && ((n) & ((n) - 1)) == 0)

#endif
