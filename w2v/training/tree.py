"""Growing a Huffman tree without disturbing what its nodes have learned.

A tree is the two children of each inner node: an earlier inner node, or ~word.
"""

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts


def build(counts: Counts) -> Array:
    return _core.huffman_tree(np.maximum(counts, 1))


def _weights(tree: Array, counts: Counts) -> Counts:
    """The total count under each node, indexed like children: inner nodes from the front, ~word from the back."""
    weights = [0] * len(tree) + np.maximum(counts, 1)[::-1].tolist()
    for node, (left, right) in enumerate(tree.tolist()):
        weights[node] = weights[left] + weights[right]
    return np.array(weights, np.int64)


def node_counts(tree: Array, counts: Array) -> Counts:
    """How often each inner node is on a word's path."""
    return _weights(tree, counts.astype(np.int64))[: len(tree)]


def grow(tree: Array, rows: Counts, counts: Counts) -> tuple[Array, Counts]:
    """The tree for `counts`, in which old word i is now `rows[i]`, and the new number of each old inner node.

    The new words get a Huffman tree of their own. It goes beside the subtree closest to it in weight,
    where the even odds of a fresh node are about right.
    """
    old = len(tree)
    tree = _relabelled(tree, np.arange(old), rows)
    added = np.setdiff1d(np.arange(len(counts)), rows)
    if not len(added):
        return tree, np.arange(old)
    tree = np.concatenate([tree, _relabelled(build(counts[added]), old + np.arange(len(added) - 1), added)])
    branch = len(tree) - 1 if len(added) > 1 else ~added[0]
    weights = _weights(tree, counts)
    candidates = np.concatenate([np.arange(old), ~rows])
    sibling = candidates[np.abs(np.log(weights[candidates] / weights[branch])).argmin()]
    tree[tree == sibling] = len(tree)
    tree = np.concatenate([tree, [[sibling, branch]]])

    # The joint's ancestors now weigh more. Sorting by weight puts every node after its children again.
    ancestors = [len(tree) - 1]
    weights = np.append(weights[: len(tree) - 1], weights[sibling] + (gain := weights[branch]))
    while len(parent := np.flatnonzero((tree == ancestors[-1]).any(axis=1))):
        ancestors.append(int(parent[0]))
    weights[ancestors[1:]] += gain
    order = np.argsort(weights, kind="stable")
    numbers = np.argsort(order)
    return _relabelled(tree[order], numbers, np.arange(len(counts))), numbers[:old]


def _relabelled(tree: Array, nodes: Counts, words: Counts) -> Array:
    return np.concatenate([nodes, ~words[::-1]])[tree].astype(np.int32)
