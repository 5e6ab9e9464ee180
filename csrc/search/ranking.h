/* Keeping the rows with the best cosines for a query, while its dot products arrive a few rows at a time. */
#ifndef W2V_RANKING_H
#define W2V_RANKING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One query's best rows so far, as a heap with the worst of them on top. Its scores must start as -infinity. */
typedef struct {
    float *scores;
    int64_t *rows;
    size_t size;
} w2v_best;

/* Put row first_row + i in the heap if its score is good enough. The score is dots[i] / norms[i], or 0 if the norm is
 * zero. A score of NaN never enters. */
void w2v_rank(w2v_best best, const float *dots, const float *norms, size_t count, int64_t first_row);

/* Like w2v_rank, for an analogy, whose dot products are b[i] + c[i] - a[i]. */
void w2v_rank_analogy(w2v_best best, const float *a, const float *b, const float *c, const float *norms, size_t count,
                      int64_t first_row);

/* A search of `count` rows for many queries at once. `best` holds the queries' heaps, one after another. */
typedef struct {
    const float *vectors, *norms, *query_vectors;
    size_t count, queries, size;
    int64_t first_row;
    w2v_best best;
} w2v_scan;

/* kernel/scan.h defines a function of this type for each instruction set. It returns false if memory ran out. */
typedef bool w2v_scanner(const w2v_scan *scan);

static inline w2v_best w2v_scan_best(const w2v_scan *scan, size_t query)
{
    return (w2v_best){scan->best.scores + query * scan->best.size, scan->best.rows + query * scan->best.size,
                      scan->best.size};
}

#endif
