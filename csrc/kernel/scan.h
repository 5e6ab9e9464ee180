/* Exact search for many queries at once. It is a matrix product whose results are ranked straight from the registers.
 *
 * The queries are packed into panels. A panel holds two registers' worth of queries, with the first components of all
 * of them, then the second components, and so on. After those come their bars: a query's bar is the lowest score among
 * its best so far, which a row has to beat. */
#include "dispatch.h"

enum { PANEL = 2 * LANES };
_Static_assert(W2V_SCAN_ROWS <= 32, "`hopeful` has one bit for each row");

/* Rank `count` rows, from `first` on, for the panel whose first query has the number `query`. */
W2V_INLINE void scan_tile(const w2v_scan *scan, const float *panel, float *bars, size_t query, size_t first,
                          size_t count)
{
    const float *rows[W2V_SCAN_ROWS];
    vec dots[W2V_SCAN_ROWS][2];
    W2V_UNROLLED_FOR (size_t r = 0; r < W2V_SCAN_ROWS; r++) {
        rows[r] = scan->vectors + (first + W2V_MIN(r, count - 1)) * scan->size;
        dots[r][0] = dots[r][1] = vec_set(0);
    }
    for (size_t at = 0, size = scan->size; at < size; at++, panel += PANEL) {
        vec low = vec_load(panel), high = vec_load(panel + LANES);
        W2V_UNROLLED_FOR (int r = 0; r < W2V_SCAN_ROWS; r++) {
            vec component = vec_set(rows[r][at]);
            dots[r][0] = vec_fma(component, low, dots[r][0]);
            dots[r][1] = vec_fma(component, high, dots[r][1]);
        }
    }
    float found[W2V_SCAN_ROWS][PANEL];
    unsigned hopeful = 0; /* a bit for each row that may beat some query's bar */
    W2V_UNROLLED_FOR (size_t r = 0; r < W2V_SCAN_ROWS; r++) {
        vec norm = vec_set(scan->norms[first + W2V_MIN(r, count - 1)]);
        vec_store(found[r], dots[r][0]);
        vec_store(found[r] + LANES, dots[r][1]);
        bool beaten = vec_all_below(dots[r][0], vec_mul(vec_load(bars), norm)) &&
                      vec_all_below(dots[r][1], vec_mul(vec_load(bars + LANES), norm));
        hopeful |= (unsigned)!beaten << r;
    }
    for (size_t r = 0; hopeful && r < count; r++, hopeful >>= 1)
        for (size_t q = 0; hopeful & 1 && q < W2V_MIN(PANEL, scan->queries - query); q++) {
            if (found[r][q] < bars[q] * scan->norms[first + r])
                continue;
            w2v_best best = w2v_scan_best(scan, query + q);
            w2v_rank(best, &found[r][q], scan->norms + first + r, 1, scan->first_row + (int64_t)(first + r));
            bars[q] = best.scores[0];
        }
}

bool SCAN(const w2v_scan *scan)
{
    const size_t size = scan->size, panels = (scan->queries + PANEL - 1) / PANEL;
    w2v_scratch packed; /* each row holds a panel and its bars */
    if (!w2v_scratch_init(&packed, panels, (size + 1) * PANEL))
        return false;
    for (size_t q = 0; q < panels * PANEL; q++) {
        float *lane = w2v_scratch_row(&packed, q / PANEL) + q % PANEL;
        for (size_t at = 0; at < size && q < scan->queries; at++)
            lane[at * PANEL] = scan->query_vectors[q * size + at];
        lane[size * PANEL] = q < scan->queries ? w2v_scan_best(scan, q).scores[0] : INFINITY;
    }
    /* So many rows stay in the second cache while each panel, which is in the first, passes over them. */
    const size_t block = (W2V_SCAN_BYTES / sizeof(float) / size / W2V_SCAN_ROWS + 1) * W2V_SCAN_ROWS;
    for (size_t start = 0; start < scan->count; start += block)
        for (size_t p = 0; p < panels; p++) {
            float *panel = w2v_scratch_row(&packed, p);
            for (size_t row = start; row < W2V_MIN(start + block, scan->count); row += W2V_SCAN_ROWS)
                scan_tile(scan, panel, panel + size * PANEL, p * PANEL, row, W2V_MIN(scan->count - row, W2V_SCAN_ROWS));
        }
    free(packed.allocation);
    return true;
}
