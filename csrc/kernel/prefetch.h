/* Fetching the rows of a window to come. They are asked for a few at a time between the stages of
 * arithmetic, because a burst of misses would stall the processor. */
#include "../worker.h"

enum {
    WINDOWS_AHEAD = 3,
    HOT_DEPTH = 8, /* so much of a Huffman path is always in cache */
    MOST_ROWS = 32,
    MOST_FLOATS = 256, /* the processor streams the rest of a row by itself */
};

typedef struct {
    float *const *next, *const *end;
    size_t size;
} prefetcher;

/* To write: if another core has the row, one message then does the work of two. */
W2V_INLINE void prefetch_row(const float *row, size_t size)
{
    const float *last = row + W2V_MIN(size, MOST_FLOATS) - 1;
    for (; row + W2V_LINE_FLOATS <= last; row += 2 * W2V_LINE_FLOATS) {
        W2V_PREFETCH_TO_WRITE(row);
        W2V_PREFETCH_TO_WRITE(row + W2V_LINE_FLOATS);
    }
    if (row <= last)
        W2V_PREFETCH_TO_WRITE(row);
    W2V_PREFETCH_TO_WRITE(last);
}

W2V_INLINE prefetcher prefetch_start(const w2v_worker *worker, const w2v_window *window, size_t size)
{
    const w2v_plan *plan = &worker->plan;
    window += WINDOWS_AHEAD;
    prefetch_row(plan->inputs[W2V_MIN(window->center + worker->model.right, plan->kept_count - 1)], size);
    uint32_t hot = worker->model.nodes ? W2V_MIN(window->outputs, HOT_DEPTH) : 0;
    uint32_t cold = W2V_MIN(window->outputs - hot, MOST_ROWS);
    float *const *end = plan->outputs + window->first_output + window->outputs;
    return (prefetcher){end - cold, end, size};
}

W2V_INLINE void prefetch_rows(prefetcher *ahead, int count)
{
    for (; count > 0 && ahead->next < ahead->end; count--)
        prefetch_row(*ahead->next++, ahead->size);
}
