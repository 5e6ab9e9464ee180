/* The arithmetic of merging two copies of a row. train/merge.h explains the method. */
#include "train/merge.h"
#include "prefetch.h"
#include "rows.h"
#include "unroll.h"

/* A merge needs two dot products: that of the others' change with mine, and that of the others' change with itself. */
enum { AGREEMENT, LENGTH };

W2V_INLINE vec change(const float *copy, vec base, size_t part) { return vec_fma(vec_set(-1), base, load(copy, part)); }

W2V_INLINE void compare_column(vec *sums, w2v_copies row, const w2v_copies *next, size_t at, size_t part)
{
    if (next) {
        stream_in(next->shared + at, 1);
        stream_in(next->mine + at, 1);
        stream_in(next->base + at, 1);
    }
    const vec base = load(row.base + at, part), theirs = change(row.shared + at, base, part);
    sums[AGREEMENT] = vec_fma(theirs, change(row.mine + at, base, part), sums[AGREEMENT]);
    sums[LENGTH] = vec_fma(theirs, theirs, sums[LENGTH]);
}

W2V_INLINE void merge_column(w2v_copies row, vec theirs_kept, bool to_all, size_t at, size_t part)
{
    const vec theirs = change(row.shared + at, load(row.base + at, part), part);
    const vec merged = vec_fma(theirs_kept, theirs, load(row.mine + at, part));
    store(row.shared + at, merged, part);
    if (to_all) {
        store(row.mine + at, merged, part);
        store(row.base + at, merged, part);
    }
}

W2V_INLINE void merge_row(w2v_copies row, const w2v_copies *next, size_t size, float slack)
{
    vec sums[W2V_TILE];
    W2V_UNROLLED_FOR (int i = 0; i < W2V_TILE; i++)
        sums[i] = vec_set(0);
    EACH_COLUMN(size, compare_column, sums, row, next);
    float totals[W2V_TILE_LANES];
    oct_store(totals, oct_sums(sums));
    float agreement = totals[AGREEMENT];
    if (agreement > 0 && agreement < slack)
        agreement *= agreement / slack;
    const float theirs_kept = agreement <= 0 ? 1 : agreement < totals[LENGTH] ? 1 - agreement / totals[LENGTH] : 0;
    EACH_COLUMN(size, merge_column, row, vec_set(theirs_kept), next != NULL);
}

void MERGE(const w2v_copies *row, const w2v_copies *next, size_t size, float slack)
{
    FOR_SIZE(merge_row(*row, next, size, slack));
}
