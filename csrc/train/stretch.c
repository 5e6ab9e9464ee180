#include "stretch.h"

#include <string.h>

/* These change only the speed. A queue fits in the first cache, and its rows are prefetched far enough ahead to outlast
 * a cache miss. Parts are dealt out to threads in runs, so that few cache lines are written by two. */
enum { QUEUED_ADDITIONS = 256, ADDITIONS_AHEAD = 8, ADDITIONS_TOGETHER = 4, PARTS_TOGETHER = 16 };

/* It stands for `to += factor * from`. Composing words and spreading their changes are long lists of this. */
typedef struct {
    float *to;
    const float *from;
    float factor;
} addition;

/* One side of each addition is a row that the cache is unlikely to hold: `to` if `scattering` is set, and otherwise
 * `from`. So the additions wait in a queue, which shows the rows to prefetch. */
typedef struct {
    size_t size, count;
    bool scattering;
    addition list[QUEUED_ADDITIONS];
} queue;

/* Add the `count` rows of `list`, a constant number, to the one row that they all go to. */
W2V_INLINE void add_span(float *restrict to, const addition *restrict list, int count, size_t at, size_t width)
{
    float sums[W2V_LINE_FLOATS];
    W2V_UNROLLED_FOR (size_t i = 0; i < width; i++)
        sums[i] = to[at + i];
    W2V_UNROLLED_FOR (int row = 0; row < count; row++)
        W2V_UNROLLED_FOR (size_t i = 0; i < width; i++)
            sums[i] += list[row].factor * list[row].from[at + i];
    W2V_UNROLLED_FOR (size_t i = 0; i < width; i++)
        to[at + i] = sums[i];
}

W2V_INLINE void add_together(const addition *list, int count, size_t size)
{
    addition copy[ADDITIONS_TOGETHER]; /* the compiler knows that no store changes this */
    memcpy(copy, list, count * sizeof *list);
    size_t at = 0;
    for (; at + W2V_LINE_FLOATS <= size; at += W2V_LINE_FLOATS)
        add_span(copy->to, copy, count, at, W2V_LINE_FLOATS);
    for (; at + 4 <= size; at += 4)
        add_span(copy->to, copy, count, at, 4);
    for (; at < size; at++)
        add_span(copy->to, copy, count, at, 1);
}

W2V_INLINE void add_rows(const queue *waiting, size_t size)
{
    const addition *next = waiting->list, *fetched = next, *const end = next + waiting->count;
    while (next < end) {
        for (; fetched < end && fetched < next + ADDITIONS_AHEAD; fetched++) {
            if (waiting->scattering)
                w2v_prefetch_row(fetched->to, size, true);
            else
                w2v_prefetch_row(fetched->from, size, false);
        }
        /* A word's parts come one after another, so if the first and the last go to one row, all of them do. */
        if (!waiting->scattering && end - next >= ADDITIONS_TOGETHER && next[ADDITIONS_TOGETHER - 1].to == next->to) {
            add_together(next, ADDITIONS_TOGETHER, size);
            next += ADDITIONS_TOGETHER;
        } else {
            add_together(next++, 1, size);
        }
    }
}

static void flush(queue *waiting)
{
    if (waiting->size == W2V_USUAL_SIZE)
        add_rows(waiting, W2V_USUAL_SIZE);
    else
        add_rows(waiting, waiting->size);
    waiting->count = 0;
}

/* Queue an addition if it is `wanted`. That is decided without a branch, which the processor could not predict. */
W2V_INLINE void enqueue(queue *waiting, addition next, bool wanted)
{
    waiting->list[waiting->count] = next;
    waiting->count += wanted;
    if (waiting->count == QUEUED_ADDITIONS)
        flush(waiting);
}

void w2v_stretch_start(w2v_stretch *stretch, const w2v_token *tokens, size_t count, size_t first, size_t end)
{
    uint32_t *counts = stretch->counts, *present = stretch->present, distinct = 0;
    const uint32_t words = stretch->model->words;
    for (uint32_t i = 0; i < stretch->distinct; i++)
        counts[present[i]] = 0;
    while (first > 0 && !(tokens[first - 1] & W2V_ENDS_SENTENCE))
        first--;
    while (0 < end && end < count && !(tokens[end - 1] & W2V_ENDS_SENTENCE))
        end++;
    for (size_t i = first; i < end; i++) {
        const uint32_t word = w2v_id_of(tokens[i]);
        if (word >= words)
            continue;
        present[distinct] = word;
        distinct += counts[word]++ == 0;
    }
    stretch->distinct = distinct;
}

void w2v_stretch_compose(w2v_stretch *stretch, uint32_t first, uint32_t end)
{
    const w2v_stretch all = *stretch; /* a local copy, which the compiler knows that no store changes */
    const size_t size = all.model->size;
    queue waiting = {.size = size};
    for (uint32_t i = first; i < end; i++) {
        const uint32_t word = all.present[i];
        const int64_t start = all.starts[word], stop = all.starts[word + 1];
        const float part_weight = (1 - all.own_weights[word]) / (float)W2V_MAX(stop - start, 1);
        float *vector = memset(w2v_scratch_row(&all.before, i), 0, size * sizeof(float));
        enqueue(&waiting, (addition){vector, all.own + word * size, all.own_weights[word]}, true);
        for (int64_t at = start; at < stop; at++)
            if (all.rows[at] < all.parts)
                enqueue(&waiting, (addition){vector, all.shared + all.rows[at] * size, part_weight}, true);
    }
    flush(&waiting);
    for (uint32_t i = first; i < end; i++)
        memcpy(all.model->input + all.present[i] * size, w2v_scratch_row(&all.before, i), size * sizeof(float));
}

void w2v_stretch_weigh(w2v_stretch *stretch, float pull, float stiffness)
{
    const w2v_stretch all = *stretch;
    for (const uint32_t *word = all.present; word < all.present + all.distinct; word++)
        for (int64_t at = all.starts[*word]; at < all.starts[*word + 1]; at++)
            if (all.rows[at] < all.parts)
                all.loads[all.rows[at]] = 0;
    float total = 0;
    for (const uint32_t *word = all.present; word < all.present + all.distinct; word++) {
        const float kept = (float)all.counts[*word] * ((float)all.model->keep[*word] / (float)UINT32_MAX);
        const float load = W2V_MIN(kept * pull * w2v_rate(all.model->input_rates, *word), 1);
        total += load;
        for (int64_t at = all.starts[*word]; at < all.starts[*word + 1]; at++)
            if (all.rows[at] < all.parts)
                all.loads[all.rows[at]] += load;
    }
    stretch->crowding = total > 0 ? (stiffness - 1) / total : 0;
}

void w2v_stretch_measure(w2v_stretch *stretch, uint32_t first, uint32_t end)
{
    const size_t size = stretch->model->size;
    queue waiting = {.size = size, .scattering = true};
    for (uint32_t i = first; i < end; i++) {
        const uint32_t word = stretch->present[i];
        float *opposite = w2v_scratch_row(&stretch->before, i); /* the opposite of the word's change */
        enqueue(&waiting, (addition){opposite, stretch->model->input + word * size, -1}, true);
        enqueue(&waiting, (addition){stretch->own + word * size, opposite, -w2v_rate(stretch->own_locks, word)}, true);
    }
    flush(&waiting);
}

/* The member that writes to a part. Neighbouring rows can lie in one cache line, so they go to the same member. */
static uint32_t writer_of(uint32_t part, uint32_t members)
{
    const uint32_t scrambled = part / PARTS_TOGETHER * 0x9E3779B1u;
    return (uint32_t)((uint64_t)scrambled * members >> 32);
}

void w2v_stretch_spread(w2v_stretch *stretch, float most_load, uint32_t member, uint32_t members)
{
    const w2v_stretch all = *stretch;
    const size_t size = all.model->size;
    queue waiting = {.size = size, .scattering = true};
    for (uint32_t i = 0; i < all.distinct; i++) {
        const uint32_t word = all.present[i];
        const float *opposite = w2v_scratch_row(&all.before, i);
        w2v_prefetch_row(opposite, size, false);
        for (int64_t at = all.starts[word], stop = all.starts[word + 1]; at < stop; at++) {
            const uint32_t part = all.rows[at];
            if (part >= all.parts)
                continue;
            const float load = all.loads[part] * (1 + all.crowding * all.loads[part]);
            const float factor = most_load / W2V_MAX(load, most_load) * w2v_rate(all.part_locks, part);
            const addition next = {all.shared + part * size, opposite, -factor};
            enqueue(&waiting, next, writer_of(part, members) == member);
        }
    }
    flush(&waiting);
}
