#include "walks.h"

#include <string.h>

#include "../base/compiler.h"
#include "../base/random.h"

/* A step waits for memory, and the next depends on it. So this many walks take their steps in turn, which lets the
 * processor wait for all of them at once. */
enum { SIDE_BY_SIDE = 16 };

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

/* The chance that DeepWalk leaves `node` by this edge. */
W2V_INLINE double share(const w2v_graph *graph, uint32_t node, int64_t edge)
{
    return graph->sums ? graph->sums[edge + 1] - graph->sums[edge] : 1.0 / (double)degree(graph, node);
}

/* DeepWalk's step: a neighbour, drawn by the weight of its edge. */
W2V_INLINE uint32_t plain_step(const w2v_graph *graph, uint32_t node, dice *d)
{
    int64_t edge = graph->starts[node], left = degree(graph, node);
    if (!graph->sums)
        return graph->targets[edge + w2v_below(roll(d), (uint32_t)left)];
    double mark = graph->sums[edge] + fraction(d) * (graph->sums[edge + left] - graph->sums[edge]);
    for (; left > 1; left -= left / 2)
        edge += graph->sums[edge + left / 2] <= mark ? left / 2 : 0;
    return graph->targets[edge];
}

W2V_INLINE double bias(const w2v_graph *graph, uint32_t before, uint32_t next)
{
    return next == before ? graph->back : find_edge(graph, before, next) >= 0 ? 1 : graph->away;
}

/* node2vec's step, straight from its definition. It takes a search for each neighbour. */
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

/* node2vec's step, by rejection, which needs no table for each pair of nodes.
 *
 * Picture a bar for each neighbour, as wide as its share and as high as its bias. A dart is thrown at a board that
 * holds all the bars, until it hits one. Only the bar of the way back can be higher than the board, so its top is
 * cut off and laid above the board as a thin strip. With an extreme p or q nearly all darts miss. After as many
 * misses as there are neighbours the exhaustive step is cheaper, and it gives the same chances. */
W2V_INLINE uint32_t biased_step(const w2v_graph *graph, uint32_t before, uint32_t node, dice *d)
{
    double board = W2V_MAX(graph->away, 1), lowest = W2V_MIN(graph->away, 1), strip = 0;
    if (graph->back > board) {
        int64_t edge = graph->symmetric && !graph->sums ? 0 : find_edge(graph, node, before);
        strip = edge < 0 ? 0 : (graph->back - board) * share(graph, node, edge);
    }
    for (int64_t darts = degree(graph, node); darts > 0; darts--) {
        double height = fraction(d) * (board + strip);
        if (strip > 0 && height >= board)
            return before;
        uint32_t next = plain_step(graph, node, d);
        if ((height < lowest && next != before) || height < bias(graph, before, next))
            return next;
    }
    return exhaustive_step(graph, before, node, d);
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
    bool biased = graph->back != 1 || graph->away != 1;
    size_t written = 0;
    for (size_t done = 0; done < count; done += SIDE_BY_SIDE) {
        size_t walks = W2V_MIN(count - done, SIDE_BY_SIDE), lengths[SIDE_BY_SIDE], going = walks;
        w2v_token *rows = tokens + written; /* each walk has a row of `length` tokens, until the gaps are closed */
        dice dice_of[SIDE_BY_SIDE];
        for (size_t walk = 0; walk < walks; walk++) {
            dice_of[walk] = (dice){w2v_random(seed, first + done + walk), 0};
            rows[walk * length] = w2v_token_of(origins[done + walk]);
            lengths[walk] = 1;
        }
        for (size_t step = 1; step < length && going; step++) {
            going = 0;
            for (size_t walk = 0; walk < walks; walk++) {
                w2v_token *end = rows + walk * length + lengths[walk];
                uint32_t node = w2v_id_of(end[-1]);
                if (!degree(graph, node))
                    continue;
                *end = w2v_token_of(biased && step > 1 ? biased_step(graph, w2v_id_of(end[-2]), node, &dice_of[walk])
                                                       : plain_step(graph, node, &dice_of[walk]));
                lengths[walk]++;
                going++;
            }
        }
        for (size_t walk = 0; walk < walks; walk++) {
            memmove(tokens + written, rows + walk * length, lengths[walk] * sizeof *tokens);
            written += lengths[walk];
            tokens[written - 1] |= W2V_ENDS_SENTENCE;
        }
    }
    return written;
}
