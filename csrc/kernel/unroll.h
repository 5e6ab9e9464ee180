/* Turning a variable into a constant.
 *
 * A compiler keeps an array in registers only if it can unroll every loop over it, and for that it must know the
 * loop's length. These macros do what a C++ template would: they make one copy of an inlined call for each value. */
#ifndef W2V_UNROLL_H
#define W2V_UNROLL_H

#include "base/compiler.h"
#include "base/tuning.h"

/* Whether the kernel has unrolled loops for this size. With narrow registers they would be too long. */
#define IS_USUAL(size) (LANES >= 8 && (size) == W2V_USUAL_SIZE)

/* Make a call, in which the variable `size` is a constant if it has the usual value. The functions that use this are
 * not inlined themselves, because GCC runs out of registers when they become one large function. */
#define FOR_SIZE(call)             \
    do {                           \
        if (IS_USUAL(size)) {      \
            size = W2V_USUAL_SIZE; \
            call;                  \
        } else {                   \
            call;                  \
        }                          \
    } while (0)

/* Call function(..., n), where n is min(value, most) as a constant. `value` is at least 1, and `most` is a constant
 * up to LARGEST_CONSTANT. The cases above `most` produce no code. */
#define LARGEST_CONSTANT 14
#define WITH_CONSTANT(value, most, function, ...)      \
    switch ((value) < (most) ? (value) : 0) {          \
        CONSTANT_CASE(1, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(2, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(3, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(4, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(5, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(6, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(7, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(8, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(9, most, function, __VA_ARGS__)  \
        CONSTANT_CASE(10, most, function, __VA_ARGS__) \
        CONSTANT_CASE(11, most, function, __VA_ARGS__) \
        CONSTANT_CASE(12, most, function, __VA_ARGS__) \
        CONSTANT_CASE(13, most, function, __VA_ARGS__) \
    default: function(__VA_ARGS__, most);              \
    }
#define CONSTANT_CASE(n, most, function, ...)        \
    case n:                                          \
        if (n < (most))                              \
            function(__VA_ARGS__, W2V_MIN(n, most)); \
        break;

_Static_assert(W2V_TILE <= LARGEST_CONSTANT && W2V_SUM_REGISTERS <= LARGEST_CONSTANT,
               "WITH_CONSTANT needs a case for every height and width");

#endif
