/* Exact search for many queries: a matrix product whose results are ranked straight from the registers. */
#include "dispatch.h"

enum { SCAN_ROWS = 6, PANEL = 2 * LANES, SCAN_BYTES = 1 << 17 };

/* `panel` holds PANEL queries, component by component. `bars` are the scores that they have to beat. */
W2V_INLINE void scan_tile(const w2v_scan *scan, const float *panel, float *bars, size_t query, size_t first,
                          size_t count)
{
    const float *rows[SCAN_ROWS];
    vec dots[SCAN_ROWS][2];
    W2V_UNROLLED_FOR (size_t r = 0; r < SCAN_ROWS; r++) {
        rows[r] = scan->vectors + (first + W2V_MIN(r, count - 1)) * scan->size;
        dots[r][0] = dots[r][1] = vec_set(0);
    }
    for (size_t at = 0, size = scan->size; at < size; at++, panel += PANEL) {
        vec low = vec_load(panel), high = vec_load(panel + LANES);
        W2V_UNROLLED_FOR (int r = 0; r < SCAN_ROWS; r++) {
            vec component = vec_set(rows[r][at]);
            dots[r][0] = vec_fma(component, low, dots[r][0]);
            dots[r][1] = vec_fma(component, high, dots[r][1]);
        }
    }
    float found[SCAN_ROWS][PANEL];
    unsigned hopeful = 0;
    W2V_UNROLLED_FOR (size_t r = 0; r < SCAN_ROWS; r++) {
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
    w2v_scratch packed; /* a row is a panel, and then its bars */
    if (!w2v_scratch_init(&packed, panels, (size + 1) * PANEL))
        return false;
    for (size_t q = 0; q < panels * PANEL; q++) {
        float *lane = w2v_scratch_row(&packed, q / PANEL) + q % PANEL;
        for (size_t at = 0; at < size && q < scan->queries; at++)
            lane[at * PANEL] = scan->query_vectors[q * size + at];
        lane[size * PANEL] = q < scan->queries ? w2v_scan_best(scan, q).scores[0] : INFINITY;
    }
    /* A block of rows stays in the second cache while each panel, in the first, passes over it. */
    const size_t block = (SCAN_BYTES / sizeof(float) / size / SCAN_ROWS + 1) * SCAN_ROWS;
    for (size_t start = 0; start < scan->count; start += block)
        for (size_t p = 0; p < panels; p++) {
            float *panel = w2v_scratch_row(&packed, p);
            for (size_t row = start; row < W2V_MIN(start + block, scan->count); row += SCAN_ROWS)
                scan_tile(scan, panel, panel + size * PANEL, p * PANEL, row, W2V_MIN(scan->count - row, SCAN_ROWS));
        }
    free(packed.allocation);
    return true;
}
