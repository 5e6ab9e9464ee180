"""Growing a Huffman tree without disturbing what its nodes have learned.

A tree is an array with a row for each inner node, which holds the node's two children. A child is an earlier inner
node, or ~word for a leaf, so the root comes last. An array of values for all nodes has the inner nodes at the front
and the words in reverse at the back, so that it can be indexed by a child.
"""

import math

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts


def build(counts: Counts) -> Array:
    """Return the Huffman tree of words with these `counts`."""
    return _core.huffman_tree(np.maximum(counts, 1))


def _levels(tree: Array) -> list[Array]:
    """The inner nodes at each depth, from the root down."""
    levels, nodes = [], np.arange(len(tree))[-1:]
    while len(nodes):
        levels.append(nodes)
        children = tree.take(nodes, axis=0).ravel()
        nodes = children[children >= 0]
    return levels


def _measure(tree: Array, counts: Counts) -> tuple[Counts, Array, Array]:
    """For every node: the total count of the words under it, its depth, and the longest way from it to a word."""
    weights = np.concatenate([np.zeros(len(tree), np.int64), np.maximum(counts, 1)[::-1]])
    depths, heights = np.zeros((2, len(weights)), np.int32)
    for depth, nodes in reversed(list(enumerate(_levels(tree)))):
        left, right = tree.take(nodes, axis=0).T.astype(np.intp)
        weights[nodes] = weights[left] + weights[right]
        heights[nodes] = np.maximum(heights[left], heights[right]) + 1
        depths[left] = depths[right] = depth + 1
    return weights, depths, heights


def node_counts(tree: Array, counts: Array) -> Counts:
    """Return how often each inner node of `tree` is on a path, if the words have these `counts`."""
    return _measure(tree, counts.astype(np.int64))[0][: len(tree)]


def part_for(tree: Array, paths: _core.HuffmanPaths, words: Counts) -> tuple[Array, Counts, Counts]:
    """Cut a tree down to the paths of some words. Each branch that leads to none of them becomes a leaf.

    Args:
        tree: A tree with at least one inner node.
        paths: Its paths.
        words: The words to keep, in rising order. There must be at least one.

    Returns:
        The small tree, the old number of each of its inner nodes, and the leaf that each of `words` has in it.
    """
    starts = paths.starts[words]
    lengths = paths.starts[words + 1] - starts
    steps = np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    nodes = np.unique(paths.points[steps]).astype(np.int64)
    children = tree[nodes]
    small = np.searchsorted(nodes, children)  # a child comes before its parent, so these are all within `nodes`
    is_leaf = nodes[small] != children
    small[is_leaf] = ~np.arange(len(nodes) + 1)
    leaf_words = ~children[is_leaf]  # negative for a branch that was cut off
    order = np.argsort(leaf_words)
    return small.astype(np.int32), nodes, order[np.searchsorted(leaf_words[order], words)]


def grow(tree: Array, rows: Counts, counts: Counts) -> tuple[Array, Counts]:
    """Add words to a tree, and renumber its old ones.

    The new words get a Huffman tree of their own, the branch. A new node, the joint, takes the place of one old
    node, the sibling, and has the sibling and the branch as its children. So every old word keeps its whole path,
    with at most the joint added to it.

    Args:
        tree: The old tree.
        rows: The new number of each old word.
        counts: The count of every word, old and new, by its new number.

    Returns:
        The new tree, and the new number of each old inner node.
    """
    old = len(tree)
    is_new = np.ones(len(counts), bool)
    is_new[rows] = False
    added = np.flatnonzero(is_new)
    if not len(added):
        return _relabelled(tree, np.arange(old), rows), np.arange(old)
    branch = build(counts[added])
    weights, depths, heights = _measure(tree, counts[rows])
    branch_weights, branch_depths, _ = _measure(branch, counts[added])
    gain = int(branch_weights.max())
    sibling = _best_sibling(weights, depths, heights, gain, branch_depths.max())

    weights = np.concatenate([weights[:old], branch_weights[: len(branch)], [weights[sibling] + gain]])
    sibling = sibling if sibling >= 0 else ~rows[~sibling]
    tree = np.concatenate(
        [_relabelled(tree, np.arange(old), rows), _relabelled(branch, old + np.arange(len(branch)), added)]
    )
    joint = len(tree)
    tree[tree == sibling] = joint
    tree = np.concatenate([tree, np.array([[sibling, joint - 1 if len(branch) else ~added[0]]])])

    # The joint's ancestors gain the branch's weight. Sorting by weight puts every node after its children again.
    weights[_ancestors(tree, joint)] += gain
    order = np.argsort(weights, kind="stable")
    numbers = np.empty_like(order)
    numbers[order] = np.arange(len(order))
    return _relabelled(tree.take(order, axis=0), numbers, np.arange(len(counts))), numbers[:old]


def _best_sibling(weights: Counts, depths: Array, heights: Array, branch_weight: int, branch_height: int) -> int:
    """The node beside which a branch adds least to the total length of all paths, weighted by count.

    A node is passed over if it would make a path longer than twice those of a balanced tree, unless the tree or the
    branch has such paths already. The word nearest to the root always qualifies.
    """
    words = (len(weights) + 1) // 2
    balanced = math.ceil(math.log2(words))
    longest = max(2 * balanced, depths.max(), balanced + 1 + branch_height)
    costs = weights + float(branch_weight) * depths
    costs[depths + 1 + np.maximum(heights, branch_height) > longest] = np.inf
    best = int(costs.argmin())
    return best if best < words - 1 else best - len(weights)


def _ancestors(tree: Array, node: int) -> list[int]:
    """The inner nodes on the way from `node` up to the root."""
    parents = np.full(2 * len(tree) + 1, -1)
    parents[tree] = np.arange(len(tree))[:, None]
    found = []
    while (node := parents[node]) >= 0:
        found.append(node)
    return found


def _relabelled(tree: Array, nodes: Counts, words: Counts) -> Array:
    """`tree` with each child renamed: inner node i becomes `nodes[i]`, and word i becomes `words[i]`."""
    return np.concatenate([nodes, ~words[::-1]]).astype(np.int32)[tree]
