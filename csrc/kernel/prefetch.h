/* Fetching the rows of a window to come. A burst of misses would stall the processor, so they are
 * streamed: as an update passes along its own rows, it asks for as much of those. */
#ifndef W2V_PREFETCH_H
#define W2V_PREFETCH_H

#include "train/worker.h"

typedef struct {
    const float *input;    /* the one that the window may be the first to reach; NULL once all were asked for */
    float *const *outputs; /* as many as the update has */
} stream;

/* Enough windows to outlast a miss. More would crowd the cache. A pair looks twice as far. */
W2V_INLINE int windows_ahead(size_t size)
{
    return size <= 8 * LANES ? W2V_PLAN_LOOKAHEAD / 2 : size <= 32 * LANES ? 2 : 1;
}

W2V_INLINE const float *last_input(const w2v_worker *worker, const w2v_window *window)
{
    return worker->plan.inputs[W2V_MIN(window->center + worker->model.right, worker->plan.kept_count - 1)];
}

/* For the update of a window's outputs from `first` on. The two windows' outputs pair off from the
 * end, where a Huffman path has its rare nodes. */
W2V_INLINE stream stream_after(const w2v_worker *worker, const w2v_window *window, uint32_t first, size_t size)
{
    const w2v_plan *plan = &worker->plan;
    const w2v_window *later = window + windows_ahead(size);
    const uint32_t end = W2V_MAX(later->first_output + later->outputs, window->outputs); /* pairing reorders them */
    return (stream){last_input(worker, later), plan->outputs + (end - window->outputs + first)};
}

/* Where to prefetch for the band at `at`. Updates go down a row, and the processor's own prefetching
 * helps only a stream that goes up. */
W2V_INLINE size_t mirrored(size_t size, size_t at, int width)
{
    return (size + LANES - 1) / LANES * LANES - at - (size_t)width * LANES;
}

/* To write: if another core has the row, one message then does the work of two. */
W2V_INLINE void stream_in(const float *from, int registers)
{
    W2V_UNROLLED_FOR (int at = 0; at < registers * LANES; at += W2V_LINE_FLOATS)
        W2V_PREFETCH_TO_WRITE(from + at);
}

#endif
