#include "sigmoid.h"

static double above_half(double x) { return x >= W2V_SIGMOID_PIECES ? 0.5 : 0.5 * tanh(x / 2); }

/* Each parabola meets the curve at the start, the middle and the end of its unit. */
void w2v_sigmoid_init(w2v_sigmoid_table *table)
{
    for (int piece = 0; piece < W2V_SIGMOID_PIECES; piece++) {
        double start = above_half(piece), middle = above_half(piece + 0.5), end = above_half(piece + 1);
        table->constant[piece] = (float)start;
        table->linear[piece] = (float)(4 * middle - 3 * start - end);
        table->square[piece] = (float)(2 * (start + end) - 4 * middle);
    }
}
