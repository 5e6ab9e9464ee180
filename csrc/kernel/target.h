/* Compile the functions between these two for an instruction set, with no flag on the command line. */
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

/* GCC would load a value again for each instruction that uses it, and loads are what runs short. */
#if defined(__GNUC__) && !defined(__clang__)
#define IN_REGISTER(value) __asm__("" : "+v"(value))
#else
#define IN_REGISTER(value) (void)0
#endif

#include <immintrin.h>
