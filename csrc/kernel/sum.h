/* CBOW's input: scale * the sum of the context's rows. A band of it stays in registers while they go past. */
#ifndef W2V_SUM_H
#define W2V_SUM_H

#include "rows.h"

enum { SUM_BAND = 14, SCORING_BAND = SUM_BAND - W2V_TILE };

/* When `scoring`, a constant, the band is also multiplied into the `dots` of a tile of `outputs`. */
W2V_INLINE void sum_band(float *hidden, float *const *rows, uint32_t count, vec scale, bool scoring,
                         const float *const *outputs, vec *dots, size_t at, int width, size_t part)
{
    vec sums[SUM_BAND];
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
    const int width = scoring ? SCORING_BAND : SUM_BAND;
    EACH_BAND_UP(size, width, sum_band, hidden, rows, count, scale, scoring, outputs, dots);
}

W2V_NOINLINE void sum(float *hidden, float *const *rows, uint32_t count, float scale, size_t size)
{
    FOR_SIZE(sum_bands(hidden, rows, count, vec_set(scale), false, NULL, NULL, size));
}

/* Scoring on the way pays, unless it cuts one band in two. */
W2V_INLINE bool scores_while_summing(uint32_t outputs, size_t size)
{
    return outputs >= W2V_TILE && (size <= SCORING_BAND * LANES || size > SUM_BAND * LANES);
}

W2V_NOINLINE void sum_and_score(float *hidden, float *const *rows, uint32_t count, float scale, float *const *outputs,
                                float *scores, size_t size)
{
    const float *tile[W2V_TILE]; /* a copy that the stores cannot alias */
    vec dots[W2V_TILE];
    W2V_UNROLLED_FOR (int n = 0; n < W2V_TILE; n++) {
        tile[n] = outputs[n];
        dots[n] = vec_set(0);
    }
    FOR_SIZE(sum_bands(hidden, rows, count, vec_set(scale), true, tile, dots, size));
    oct_store(scores, oct_sums(dots));
}

#endif
