#include "huffman.h"

#include <stdlib.h>

/* An entry of the heap from which the tree is built. The lightest subtree is on top. */
typedef struct {
    int64_t weight;
    int32_t node;
} subtree;

/* Put `item` in the hole at `at`, or as far above it as it belongs, but not above `top`. */
static void rise(subtree *heap, size_t top, size_t at, subtree item)
{
    for (; at > top && item.weight < heap[(at - 1) / 2].weight; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

/* Let the hole at `top` sink to the bottom, and `item` rise from there. */
static void settle(subtree *heap, size_t size, size_t top, subtree item)
{
    size_t at = top;
    for (size_t child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
        child += child + 1 < size && heap[child + 1].weight <= heap[child].weight;
        heap[at] = heap[child];
    }
    rise(heap, top, at, item);
}

/* Most counts are tied, and how ties fall moves similarity scores by a point or two. This heap
 * breaks them as Python's heapq does, so that the same counts give the tree they give in gensim. */
bool w2v_huffman_build(const int64_t *counts, int32_t words, int32_t *children)
{
    size_t size = (size_t)words;
    subtree *heap = malloc(size * sizeof *heap);
    if (!heap)
        return false;
    for (int32_t word = words; word-- > 0;)
        settle(heap, size, (size_t)word, (subtree){counts[word], ~word});
    for (int32_t node = 0; node < words - 1; node++) {
        subtree joined = {0, node};
        for (int bit = 0; bit < 2; bit++) {
            joined.weight += heap[0].weight;
            *children++ = heap[0].node;
            size--;
            settle(heap, size, 0, heap[size]);
        }
        rise(heap, 0, size++, joined);
    }
    free(heap);
    return true;
}

bool w2v_huffman_measure(const int32_t *children, int32_t words, int64_t *starts)
{
    int32_t *depths = calloc((size_t)words, sizeof *depths);
    if (!depths)
        return false;
    starts[0] = starts[1] = 0;
    for (size_t edge = 2 * (size_t)(words - 1); edge-- > 0;) {
        int32_t child = children[edge], depth = depths[edge / 2] + 1;
        if (child < 0)
            starts[~child + 1] = depth;
        else
            depths[child] = depth;
    }
    for (int32_t word = 0; word < words; word++)
        starts[word + 1] += starts[word];
    free(depths);
    return true;
}

bool w2v_huffman_paths(const int32_t *children, int32_t words, const int64_t *starts, uint8_t *codes, uint32_t *points)
{
    uint32_t *edges = calloc(2 * (size_t)words, sizeof *edges);
    if (!edges)
        return false;
    uint32_t *edge_into = edges + words; /* the edge from each node's parent; a leaf's index is negative */
    for (uint32_t edge = 0; edge < 2 * (uint32_t)(words - 1); edge++)
        edge_into[children[edge]] = edge;
    for (int32_t word = 0; word < words; word++) {
        int32_t node = ~word;
        for (int64_t at = starts[word + 1]; at-- > starts[word];) {
            codes[at] = edge_into[node] & 1;
            points[at] = edge_into[node] / 2;
            node = (int32_t)points[at];
        }
    }
    free(edges);
    return true;
}
