/* Fetching the rows of a later window into the cache. Asking for them all at once would stall the processor, so they
 * are streamed in: each time that an update moves a band of its own rows, it asks for a band of the later ones. */
#ifndef W2V_PREFETCH_H
#define W2V_PREFETCH_H

#include "train/worker.h"

/* The rows that one update prefetches. */
typedef struct {
    const float *input;    /* the input that is new in the later window, or NULL if there is nothing to prefetch */
    float *const *outputs; /* the later window's outputs, as many as the update has itself */
} stream;

_Static_assert(W2V_PLAN_LOOKAHEAD >= 2 * 2, "a plan must end in as many spare windows as a pair looks ahead");

/* How many windows ahead to prefetch. A pair of windows looks twice as far. */
W2V_INLINE int windows_ahead(size_t size)
{
    return size <= W2V_SHORT_ROW_REGISTERS * LANES    ? W2V_PLAN_LOOKAHEAD / 2
           : size <= W2V_MEDIUM_ROW_REGISTERS * LANES ? 2
                                                      : 1;
}

/* The rightmost input that a window can reach. The windows before it have already used the others. */
W2V_INLINE const float *last_input(const w2v_worker *worker, const w2v_window *window)
{
    return worker->plan.inputs[W2V_MIN(window->center + worker->model.right, worker->plan.kept_count - 1)];
}

/* What to prefetch during the update of a window's outputs from `first` on. The two windows may have different numbers
 * of outputs. Their lists are lined up at the end, because that is where a Huffman path has its rare nodes. */
W2V_INLINE stream stream_after(const w2v_worker *worker, const w2v_window *window, uint32_t first, size_t size)
{
    const w2v_plan *plan = &worker->plan;
    const w2v_window *later = window + windows_ahead(size);
    /* Pairing reorders the windows, so the later one's outputs may lie near the start of the plan's list. */
    const uint32_t end = W2V_MAX(later->first_output + later->outputs, window->outputs);
    return (stream){last_input(worker, later), plan->outputs + (end - window->outputs + first)};
}

/* Where in a later row to prefetch while the band at `at` is moved. An update goes from the end of a row to its start,
 * but the processor's own prefetching helps only when addresses rise, so the place is mirrored. */
W2V_INLINE size_t mirrored(size_t size, size_t at, int width)
{
    return (size + LANES - 1) / LANES * LANES - at - (size_t)width * LANES;
}

/* Prefetch so many registers' worth of a row. It is fetched for writing, because another core often has it, and a read
 * followed by a write would have to ask that core twice. */
W2V_INLINE void stream_in(const float *from, int registers)
{
    W2V_UNROLLED_FOR (int at = 0; at < registers * LANES; at += W2V_LINE_FLOATS)
        W2V_PREFETCH_TO_WRITE(from + at);
}

#endif
