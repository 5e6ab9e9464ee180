/* The few things that C11 leaves to the compiler. */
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
/* The compiler must take the pointer as it is, and cannot fold its sum into the offsets that follow. */
#define W2V_OPAQUE(pointer) __asm__("" : "+r"(pointer))
/* GCC deletes a function that only prefetches, unless something in it is volatile. */
#define W2V_HINT(hint)        \
    do {                      \
        hint;                 \
        __asm__ volatile(""); \
    } while (0)
#define W2V_PREFETCH(address) W2V_HINT(__builtin_prefetch(address))
#ifdef W2V_X86 /* the built-in needs a flag; processors without this instruction pass over it */
#define W2V_PREFETCH_TO_WRITE(address) __asm__ volatile("prefetchw %0" : : "m"(*(const char *)(address)))
#else
#define W2V_PREFETCH_TO_WRITE(address) W2V_HINT(__builtin_prefetch(address, 1))
#endif
#ifdef __clang__ /* given a number, it would unroll before it knows the constant */
#define W2V_UNROLLED_FOR for
#else
#define W2V_UNROLLED_FOR _Pragma("GCC unroll 16") for
#endif
#define W2V_ROLLED_FOR _Pragma("GCC unroll 1") for /* so that it is vectorised, not unrolled first */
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
#define W2V_ROLLED_FOR for
W2V_INLINE uint32_t w2v_trailing_zeros(uint64_t bits)
{
    unsigned long index;
    _BitScanForward64(&index, bits);
    return index;
}
#endif

#define W2V_MIN(a, b) ((a) < (b) ? (a) : (b))
#define W2V_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
