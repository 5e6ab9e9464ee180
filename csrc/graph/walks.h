/* Random walks on a graph: DeepWalk's, and node2vec's, in which a step also depends on the node before. */
#ifndef W2V_WALKS_H
#define W2V_WALKS_H

#include <stdbool.h>

#include "../text/tokens.h"

typedef struct {
    const int64_t *starts;   /* the edges that leave node v are those from starts[v] up to starts[v + 1] */
    const uint32_t *targets; /* where each edge leads, in rising order among those of one node */
    /* NULL if all edges weigh the same. Otherwise edge e has the share sums[e + 1] - sums[e] of its node's weight. */
    const double *sums;
    bool symmetric; /* whether each edge has one that leads back */
    /* What an edge's weight is multiplied by if it leads back to the node before, which is node2vec's 1 / p, and if
     * it leads to a node that is not a neighbour of the node before, which is 1 / q. */
    double back, away;
    /* Unless `away` is 1, each node's neighbours as a hash set, with W2V_SLOTS_AN_EDGE slots for each of its edges. */
    uint32_t *slots;
} w2v_graph;

enum { W2V_SLOTS_AN_EDGE = 2 };

/* Fill graph->slots, for a graph of this many nodes. */
void w2v_hash_neighbours(const w2v_graph *graph, uint32_t nodes);

/* Write the numbers from 0 to nodes - 1, in the order that follows from `seed` and `round`. */
void w2v_walk_order(uint32_t *order, uint32_t nodes, uint64_t seed, uint64_t round);

/* Walk from each of `count` origins, and write each walk as a sentence of at most `length` tokens. A walk ends early
 * at a node that no edge leaves. Its steps follow from `seed` and its number alone, and the numbers start at `first`.
 * `tokens` must have room for count * length tokens. Returns how many were written. */
size_t w2v_walk(const w2v_graph *graph, const uint32_t *origins, size_t count, size_t length, uint64_t seed,
                uint64_t first, w2v_token *tokens);

#endif
