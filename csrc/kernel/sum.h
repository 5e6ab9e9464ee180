/* CBOW's input, which is `scale` times the sum of the context's rows. It is written to the scratch row `hidden`.
 * A band of the sum stays in registers while the rows go past. */
#ifndef W2V_SUM_H
#define W2V_SUM_H

#include "rows.h"
#include "unroll.h"

/* Scoring on the way takes a register for each output of a tile, which leaves a narrower band for the sum. */
enum { SCORING_BAND = W2V_SUM_REGISTERS - W2V_TILE };
_Static_assert(SCORING_BAND > 0, "scoring must leave a register for the sum");

/* If the constant `scoring` is true, the band is also multiplied by a tile of `outputs`, and added to their `dots`. */
W2V_INLINE void sum_band(float *hidden, float *const *rows, uint32_t count, vec scale, bool scoring,
                         const float *const *outputs, vec *dots, size_t at, size_t part, int width)
{
    vec sums[W2V_SUM_REGISTERS];
    W2V_UNROLLED_FOR (int i = 0; i < width; i++)
        sums[i] = load(rows[0] + at + i * LANES, lanes_of(i, width, part));
    for (uint32_t r = 1; r < count; r++) {
        const float *row = rows[r] + at;
        W2V_OPAQUE(row);
        W2V_UNROLLED_FOR (int i = 0; i < width; i++)
            sums[i] = vec_add(sums[i], load(row + i * LANES, lanes_of(i, width, part)));
    }
    W2V_UNROLLED_FOR (int i = 0; i < width; i++) {
        const vec x = vec_mul(sums[i], scale);
        vec_store(hidden + at + i * LANES, x);
        if (scoring)
            W2V_UNROLLED_FOR (int n = 0; n < W2V_TILE; n++)
                dots[n] = vec_fma(x, load(outputs[n] + at + i * LANES, lanes_of(i, width, part)), dots[n]);
    }
}

W2V_INLINE void sum_bands(float *hidden, float *const *rows, uint32_t count, vec scale, bool scoring,
                          const float *const *outputs, vec *dots, size_t size)
{
    const size_t width = scoring ? SCORING_BAND : W2V_SUM_REGISTERS;
    for (size_t at = 0; at + width * LANES < size; at += width * LANES)
        sum_band(hidden, rows, count, scale, scoring, outputs, dots, at, LANES, width);
    const band last = last_band(size, width);
    WITH_CONSTANT(last.width, width, sum_band, hidden, rows, count, scale, scoring, outputs, dots, last.at, last.part);
}

W2V_NOINLINE void sum(float *hidden, float *const *rows, uint32_t count, float scale, size_t size)
{
    FOR_SIZE(sum_bands(hidden, rows, count, vec_set(scale), false, NULL, NULL, size));
}

/* Whether to score the first tile while summing. That is faster, unless it cuts a row of one band into two. */
W2V_INLINE bool scores_while_summing(uint32_t outputs, size_t size)
{
    return outputs >= W2V_TILE && (size <= SCORING_BAND * LANES || size > W2V_SUM_REGISTERS * LANES);
}

W2V_NOINLINE void sum_and_score(float *hidden, float *const *rows, uint32_t count, float scale, float *const *outputs,
                                float *scores, size_t size)
{
    const float *tile[W2V_TILE]; /* a local copy, which the compiler knows that no store changes */
    vec dots[W2V_TILE];
    W2V_UNROLLED_FOR (int n = 0; n < W2V_TILE; n++) {
        tile[n] = outputs[n];
        dots[n] = vec_set(0);
    }
    FOR_SIZE(sum_bands(hidden, rows, count, vec_set(scale), true, tile, dots, size));
    oct_store(scores, oct_sums(dots));
}

#endif
