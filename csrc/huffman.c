#include "huffman.h"

#include <stdlib.h>

bool w2v_huffman_build(const int64_t *counts, const int64_t *by_count, int32_t words, int32_t *children)
{
    int64_t *weights = calloc((size_t)words, sizeof *weights);
    if (!weights)
        return false;
    /* Inner nodes are made in order of weight, so the lightest subtree heads one of two queues. */
    int32_t leaf = 0, inner = 0;
    for (int32_t node = 0; node < words - 1; node++)
        for (int bit = 0; bit < 2; bit++) {
            bool take_leaf = leaf < words && (inner == node || counts[by_count[leaf]] <= weights[inner]);
            weights[node] += take_leaf ? counts[by_count[leaf]] : weights[inner];
            children[2 * (size_t)node + bit] = take_leaf ? ~(int32_t)by_count[leaf++] : inner++;
        }
    free(weights);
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
    uint32_t *edge_into = edges + words; /* indexed like `children`: leaves are negative */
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
