/* The sigmoid lookup table. It holds one parabola for each unit of |x| up to 8, so that it fits in
 * three registers, and it is within 0.001 of the true curve. Beyond 8 it gives exactly 0 or 1. */
#ifndef W2V_SIGMOID_H
#define W2V_SIGMOID_H

#include <math.h>

enum { W2V_SIGMOID_PIECES = 8 };
#define W2V_SIGMOID_LIMIT 7.9999995f /* the last float inside the table */

/* For an integer i and t in [0, 1), sigmoid(i + t) = 1/2 + constant[i] + t * (linear[i] + t * square[i]). */
typedef struct {
    float constant[W2V_SIGMOID_PIECES], linear[W2V_SIGMOID_PIECES], square[W2V_SIGMOID_PIECES];
} w2v_sigmoid_table;

void w2v_sigmoid_init(w2v_sigmoid_table *table);

static inline float w2v_sigmoid(const w2v_sigmoid_table *table, float x)
{
    float distance = fabsf(x) > W2V_SIGMOID_LIMIT ? W2V_SIGMOID_LIMIT : fabsf(x);
    int piece = distance >= 0 ? (int)distance : 0; /* NaN must not become an index; it reaches the result by t. */
    float t = distance - (float)piece;
    return 0.5f + copysignf(table->constant[piece] + t * (table->linear[piece] + t * table->square[piece]), x);
}

#endif
