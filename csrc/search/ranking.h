/* The best cosines of each query, kept up to date over blocks of dot products. */
#ifndef W2V_RANKING_H
#define W2V_RANKING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A heap with the worst on top. It starts full of -infinity. */
typedef struct {
    float *scores;
    int64_t *rows;
    size_t size;
} w2v_best;

/* Offer dots[i] / norms[i], or 0 for a zero norm, as the score of row first_row + i. NaN never ranks. */
void w2v_rank(w2v_best best, const float *dots, const float *norms, size_t count, int64_t first_row);

/* The same for the dot products b + c - a of an analogy. */
void w2v_rank_analogy(w2v_best best, const float *a, const float *b, const float *c, const float *norms, size_t count,
                      int64_t first_row);

/* Rows of a matrix to rank for many queries, each of which has a heap in `best`. */
typedef struct {
    const float *vectors, *norms, *query_vectors;
    size_t count, queries, size;
    int64_t first_row;
    w2v_best best;
} w2v_scan;

typedef bool w2v_scanner(const w2v_scan *scan); /* false if memory ran out */

static inline w2v_best w2v_scan_best(const w2v_scan *scan, size_t query)
{
    return (w2v_best){scan->best.scores + query * scan->best.size, scan->best.rows + query * scan->best.size,
                      scan->best.size};
}

#endif
