/* The Huffman tree of hierarchical softmax, and each word's path through it.
 *
 * A tree over n words has n - 1 inner nodes, the rows of syn1. children[2 * node + bit] is an
 * earlier inner node, or ~word for a leaf, so the root comes last.
 *
 * Each function returns false if memory ran out. */
#ifndef W2V_HUFFMAN_H
#define W2V_HUFFMAN_H

#include <stdbool.h>
#include <stdint.h>

/* Fill `children` with the tree in which words with these counts have the shortest paths on average. */
bool w2v_huffman_build(const int64_t *counts, int32_t words, int32_t *children);

/* Find the length of every path. The paths are laid end to end, and word w's takes the places from starts[w] up to
 * starts[w + 1], so `starts` has words + 1 entries. */
bool w2v_huffman_measure(const int32_t *children, int32_t words, int64_t *starts);

/* Write out every path from the root down, at the places that `starts` gives. In word2vec.c's terms, `points` are
 * the inner nodes on a path, and `codes` are the branches taken at them, 0 or 1. */
bool w2v_huffman_paths(const int32_t *children, int32_t words, const int64_t *starts, uint8_t *codes, uint32_t *points);

#endif
