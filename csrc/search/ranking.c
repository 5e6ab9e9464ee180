#include "ranking.h"

#include "base/compiler.h"
#include "base/tuning.h"

/* Among equal scores the earlier row wins. */
static bool worse(w2v_best best, size_t i, size_t j)
{
    return best.scores[i] < best.scores[j] || (best.scores[i] == best.scores[j] && best.rows[i] > best.rows[j]);
}

static void replace_worst(w2v_best best, float score, int64_t row)
{
    size_t at = 0;
    for (size_t child = 1; child < best.size; at = child, child = 2 * at + 1) {
        child += child + 1 < best.size && worse(best, child + 1, child);
        if (best.scores[child] > score)
            break;
        best.scores[at] = best.scores[child];
        best.rows[at] = best.rows[child];
    }
    best.scores[at] = score;
    best.rows[at] = row;
}

/* Nearly all scores are too low. The first loop shows that for a whole run, without a division or a branch. */
W2V_INLINE void rank_run(w2v_best best, const float *dots, const float *norms, size_t count, int64_t first_row)
{
    const float bar = best.scores[0];
    unsigned losers = 0;
    for (size_t i = 0; i < count; i++)
        losers += dots[i] < bar * norms[i];
    for (size_t i = 0; losers < count && i < count; i++) {
        if (dots[i] < bar * norms[i])
            continue;
        float score = norms[i] == 0 ? 0 : dots[i] / norms[i];
        if (score > best.scores[0])
            replace_worst(best, score, first_row + (int64_t)i);
    }
}

void w2v_rank(w2v_best best, const float *dots, const float *norms, size_t count, int64_t first_row)
{
    size_t at = 0;
    for (; at + W2V_RANK_RUN <= count; at += W2V_RANK_RUN)
        rank_run(best, dots + at, norms + at, W2V_RANK_RUN, first_row + (int64_t)at);
    rank_run(best, dots + at, norms + at, count - at, first_row + (int64_t)at);
}

void w2v_rank_analogy(w2v_best best, const float *a, const float *b, const float *c, const float *norms, size_t count,
                      int64_t first_row)
{
    float dots[W2V_ANALOGY_RUN];
    for (size_t at = 0; at < count; at += W2V_ANALOGY_RUN) {
        size_t length = W2V_MIN(count - at, W2V_ANALOGY_RUN);
        for (size_t i = 0; i < length; i++)
            dots[i] = b[at + i] + c[at + i] - a[at + i];
        w2v_rank(best, dots, norms + at, length, first_row + (int64_t)at);
    }
}
