/* The Huffman tree of hierarchical softmax, and each word's code and points.
 *
 * A tree over n words has n - 1 inner nodes, the rows of syn1. children[2 * node + bit] is an
 * earlier inner node, or ~word for a leaf, so the root comes last. */
#ifndef W2V_HUFFMAN_H
#define W2V_HUFFMAN_H

#include <stdbool.h>
#include <stdint.h>

/* Each of these is false if memory ran out. */
bool w2v_huffman_build(const int64_t *counts, int32_t words, int32_t *children);

/* Word w's path, from the root, will fill [starts[w], starts[w + 1]) of the codes and points. */
bool w2v_huffman_measure(const int32_t *children, int32_t words, int64_t *starts);

/* points: the inner nodes on each path; codes: the branch taken at each. */
bool w2v_huffman_paths(const int32_t *children, int32_t words, const int64_t *starts, uint8_t *codes, uint32_t *points);

#endif
