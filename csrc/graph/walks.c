#include "walks.h"

#include <string.h>

#include "../base/compiler.h"
#include "../base/random.h"

/* A step waits for memory, and the next depends on it. So this many walks go through each stage of a step together,
 * and each asks for the memory that its next stage needs. */
enum { SIDE_BY_SIDE = 32 };

typedef struct {
    uint64_t seed, drawn;
} dice;

W2V_INLINE uint64_t roll(dice *d) { return w2v_random(d->seed, d->drawn++); }
W2V_INLINE double fraction(dice *d) { return (double)(int64_t)(roll(d) >> 11) * 0x1p-53; }

W2V_INLINE int64_t degree(const w2v_graph *graph, uint32_t node)
{
    return graph->starts[node + 1] - graph->starts[node];
}

/* The edge from one node to another, or -1. Some edge must leave `from`. */
W2V_INLINE int64_t find_edge(const w2v_graph *graph, uint32_t from, uint32_t to)
{
    int64_t edge = graph->starts[from];
    for (int64_t left = degree(graph, from); left > 1; left -= left / 2)
        edge += graph->targets[edge + left / 2] <= to ? left / 2 : 0;
    return graph->targets[edge] == to ? edge : -1;
}

/* Where the search for `to` starts, within the slots of `from`. */
W2V_INLINE uint32_t first_slot(const w2v_graph *graph, uint32_t from, uint32_t to)
{
    return w2v_below(to * W2V_GOLDEN_STEP, W2V_SLOTS_AN_EDGE * (uint32_t)degree(graph, from));
}

/* The slot that holds `to` among the neighbours of `from`, or else the empty slot where it would go. In a hub this
 * is several times faster than find_edge, and node2vec asks it at nearly every step. Some edge must leave `from`. */
W2V_INLINE uint32_t *slot_of(const w2v_graph *graph, uint32_t from, uint32_t to)
{
    uint32_t *slots = graph->slots + W2V_SLOTS_AN_EDGE * graph->starts[from];
    uint32_t count = W2V_SLOTS_AN_EDGE * (uint32_t)degree(graph, from), at = first_slot(graph, from, to);
    while (slots[at] != to && slots[at] != W2V_UNKNOWN)
        at = at + 1 < count ? at + 1 : 0;
    return slots + at;
}

void w2v_hash_neighbours(const w2v_graph *graph, uint32_t nodes)
{
    for (int64_t slot = 0; slot < W2V_SLOTS_AN_EDGE * graph->starts[nodes]; slot++)
        graph->slots[slot] = W2V_UNKNOWN;
    for (uint32_t node = 0; node < nodes; node++)
        for (int64_t edge = graph->starts[node]; edge < graph->starts[node + 1]; edge++)
            *slot_of(graph, node, graph->targets[edge]) = graph->targets[edge];
}

/* The chance that DeepWalk leaves `node` by this edge. */
W2V_INLINE double share(const w2v_graph *graph, uint32_t node, int64_t edge)
{
    return graph->sums ? graph->sums[edge + 1] - graph->sums[edge] : 1.0 / (double)degree(graph, node);
}

/* DeepWalk's step: one of the edges that leave `node`, drawn by weight. */
W2V_INLINE int64_t draw_edge(const w2v_graph *graph, uint32_t node, dice *d)
{
    int64_t edge = graph->starts[node], left = degree(graph, node);
    if (!graph->sums)
        return edge + w2v_below(roll(d), (uint32_t)left);
    double mark = graph->sums[edge] + fraction(d) * (graph->sums[edge + left] - graph->sums[edge]);
    for (; left > 1; left -= left / 2)
        edge += graph->sums[edge + left / 2] <= mark ? left / 2 : 0;
    return edge;
}

W2V_INLINE double bias(const w2v_graph *graph, uint32_t before, uint32_t next)
{
    if (next == before)
        return graph->back;
    return graph->away == 1 || *slot_of(graph, before, next) == next ? 1 : graph->away;
}

/* node2vec's step, straight from its definition. It takes a look-up for each neighbour. */
static uint32_t exhaustive_step(const w2v_graph *graph, uint32_t before, uint32_t node, dice *d)
{
    int64_t edge = graph->starts[node], last = graph->starts[node + 1] - 1;
    double total = 0;
    for (int64_t each = edge; each <= last; each++)
        total += share(graph, node, each) * bias(graph, before, graph->targets[each]);
    double mark = fraction(d) * total;
    while (edge < last && (mark -= share(graph, node, edge) * bias(graph, before, graph->targets[edge])) >= 0)
        edge++;
    return graph->targets[edge];
}

/* A walk that is under way. It draws node2vec's steps by rejection, which needs no table for each pair of nodes.
 *
 * Picture a bar for each neighbour, as wide as its share and as high as its bias. Darts are thrown at a board that
 * holds all the bars, until one hits a bar. Only the bar of the way back can be higher than the board, so its top is
 * cut off and laid above the board as a thin strip. With an extreme p or q nearly all darts miss. After as many
 * misses as there are neighbours the exhaustive step is cheaper, and it gives the same chances. */
typedef struct {
    dice dice;
    w2v_token *end, *limit; /* where its next token goes, and where its room ends */
    uint32_t before, node;
    bool biased;   /* false for the first step and for all of DeepWalk's, in which any dart hits */
    int64_t darts; /* how many may still miss in this step */
    double strip;  /* the height of the strip */
    int64_t edge;  /* the dart in flight is at this edge's bar, which is that of the node `next`, and at this height */
    uint32_t next;
    double height;
} walk;

W2V_INLINE double board(const w2v_graph *graph) { return W2V_MAX(graph->away, 1); }

/* Add a node to a walk, and return whether the walk goes on. */
W2V_INLINE bool arrive(const w2v_graph *graph, walk *w, uint32_t node, bool biased)
{
    *w->end++ = w2v_token_of(node);
    w->before = w->node;
    w->node = node;
    w->biased = biased;
    w->darts = degree(graph, node);
    w->strip = 0;
    if (biased && w->darts && graph->back > board(graph)) {
        int64_t edge = graph->symmetric && !graph->sums ? 0 : find_edge(graph, node, w->before);
        w->strip = edge < 0 ? 0 : (graph->back - board(graph)) * share(graph, node, edge);
    }
    return w->darts && w->end < w->limit;
}

W2V_INLINE void throw_dart(const w2v_graph *graph, walk *w)
{
    w->edge = draw_edge(graph, w->node, &w->dice);
    W2V_PREFETCH(graph->targets + w->edge);
    if (w->biased)
        w->height = fraction(&w->dice) * (board(graph) + w->strip);
}

W2V_INLINE void follow_dart(const w2v_graph *graph, walk *w)
{
    w->next = graph->targets[w->edge];
    W2V_PREFETCH(graph->starts + w->next);
    if (w->biased && graph->away != 1)
        W2V_PREFETCH(graph->slots + W2V_SLOTS_AN_EDGE * graph->starts[w->before] +
                     first_slot(graph, w->before, w->next));
}

/* Take a step if the dart has hit, and return whether the walk goes on. */
W2V_INLINE bool judge_dart(const w2v_graph *graph, walk *w)
{
    if (!w->biased)
        return arrive(graph, w, w->next, graph->back != 1 || graph->away != 1);
    if (w->strip > 0 && w->height >= board(graph))
        return arrive(graph, w, w->before, true);
    bool under_all_bars = w->height < W2V_MIN(graph->away, 1) && w->next != w->before;
    if (under_all_bars || w->height < bias(graph, w->before, w->next))
        return arrive(graph, w, w->next, true);
    return --w->darts || arrive(graph, w, exhaustive_step(graph, w->before, w->node, &w->dice), true);
}

static void finish_walks(const w2v_graph *graph, walk **going, size_t count)
{
    while (count) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++)
            throw_dart(graph, going[i]);
        for (size_t i = 0; i < count; i++)
            follow_dart(graph, going[i]);
        for (size_t i = 0; i < count; i++)
            if (judge_dart(graph, going[i]))
                going[left++] = going[i];
        count = left;
    }
}

void w2v_walk_order(uint32_t *order, uint32_t nodes, uint64_t seed, uint64_t round)
{
    dice d = {w2v_random(~seed, round), 0};
    for (uint32_t node = 0; node < nodes; node++) {
        uint32_t place = w2v_below(roll(&d), node + 1);
        order[node] = place < node ? order[place] : node;
        order[place] = node;
    }
}

size_t w2v_walk(const w2v_graph *graph, const uint32_t *origins, size_t count, size_t length, uint64_t seed,
                uint64_t first, w2v_token *tokens)
{
    w2v_token *end = tokens;
    for (size_t done = 0; done < count; done += SIDE_BY_SIDE) {
        walk walks[SIDE_BY_SIDE], *going[SIDE_BY_SIDE];
        size_t group = W2V_MIN(count - done, SIDE_BY_SIDE), started = 0;
        for (size_t i = 0; i < group; i++) {
            w2v_token *room = end + i * length;
            walks[i] = (walk){.dice = {w2v_random(seed, first + done + i), 0}, .end = room, .limit = room + length};
            if (arrive(graph, &walks[i], origins[done + i], false))
                going[started++] = &walks[i];
        }
        finish_walks(graph, going, started);
        for (size_t i = 0; i < group; i++) { /* a walk that ended early has left a gap */
            w2v_token *room = walks[i].limit - length;
            memmove(end, room, (size_t)(walks[i].end - room) * sizeof *room);
            end += walks[i].end - room;
            end[-1] |= W2V_ENDS_SENTENCE;
        }
    }
    return (size_t)(end - tokens);
}
