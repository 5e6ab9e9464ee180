#include "merge.h"

#include "compiler.h"

enum { LANES = 8 }; /* separate sums, which a compiler may put in vectors */

void w2v_merge_row(float *restrict shared, const float *restrict mine, const float *restrict base, size_t size,
                   float slack)
{
    float agreements[LANES] = {0}, lengths[LANES] = {0}, agreement = 0, length = 0;
    size_t at = 0;
    for (; at + LANES <= size; at += LANES)
        W2V_ROLLED_FOR (size_t i = 0; i < LANES; i++) {
            float theirs = shared[at + i] - base[at + i];
            agreements[i] += theirs * (mine[at + i] - base[at + i]);
            lengths[i] += theirs * theirs;
        }
    for (; at < size; at++) {
        agreement += (shared[at] - base[at]) * (mine[at] - base[at]);
        length += (shared[at] - base[at]) * (shared[at] - base[at]);
    }
    for (size_t i = 0; i < LANES; i++) {
        agreement += agreements[i];
        length += lengths[i];
    }
    if (agreement > 0 && agreement < slack)
        agreement *= agreement / slack;
    float theirs_kept = agreement <= 0 ? 1 : agreement < length ? 1 - agreement / length : 0;
    for (size_t i = 0; i < size; i++)
        shared[i] = mine[i] + theirs_kept * (shared[i] - base[i]);
}
