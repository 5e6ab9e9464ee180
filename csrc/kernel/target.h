/* What the two x86 kernels need from the compiler. The functions between BEGIN_TARGET and END_TARGET are compiled for
 * the named instruction sets, with no flag on the command line, so the rest of the library runs on any processor. */
#define W2V_PRAGMA(text) _Pragma(#text)

#if !(defined(__GNUC__) || defined(__clang__))
#define BEGIN_TARGET(features)
#define END_TARGET
#elif defined(__clang__)
#define BEGIN_TARGET(features) W2V_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET W2V_PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(features) W2V_PRAGMA(GCC push_options) W2V_PRAGMA(GCC target(features))
#define END_TARGET W2V_PRAGMA(GCC pop_options)
#endif

/* Keep a loaded value in a register. GCC would otherwise load it again for each instruction that uses it, and the
 * kernel's speed is limited by its loads. */
#if defined(__GNUC__) && !defined(__clang__)
#define IN_REGISTER(value) __asm__("" : "+v"(value))
#else
#define IN_REGISTER(value) (void)0
#endif

#include <immintrin.h>

/* These two widen a vector with zeros. GCC has them only from version 10. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 10
#define _mm256_zextps128_ps256(low) _mm256_insertf128_ps(_mm256_setzero_ps(), low, 0)
#define _mm512_zextps128_ps512(low) _mm512_insertf32x4(_mm512_setzero_ps(), low, 0)
#endif
