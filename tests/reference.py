"""Each objective's loss and gradient in plain NumPy: the oracle for every instruction set."""

import numpy as np


def binary_loss(hidden, rows, labels):
    """Negative sampling and hierarchical softmax: a logistic regression for each output row."""
    scores = rows @ hidden
    loss = np.logaddexp(0, np.where(labels, -scores, scores)).sum()
    return loss, 1 / (1 + np.exp(-scores)) - labels


def softmax_loss(hidden, rows, labels):
    scores = rows @ hidden
    normaliser = np.logaddexp.reduce(scores)
    return normaliser - scores @ labels, np.exp(scores - normaliser) - labels


def window_loss(inputs, context, objectives, sg, cbow_mean):
    """The loss of one window, and its gradient for `inputs` and for each objective's matrix.

    An objective is (loss function, matrix, the rows it scores, their labels).
    """
    total, d_inputs = 0, np.zeros_like(inputs)
    d_outputs = [np.zeros_like(matrix) for _, matrix, _, _ in objectives]
    for group in [[word] for word in context] if sg else [context]:
        scale = 1 / len(group) if cbow_mean else 1
        hidden = scale * inputs[group].sum(axis=0)
        for (function, matrix, rows, labels), d_matrix in zip(objectives, d_outputs, strict=True):
            loss, d_scores = function(hidden, matrix[rows], labels)
            total += loss
            np.add.at(d_matrix, rows, np.outer(d_scores, hidden))
            np.add.at(d_inputs, group, scale * d_scores @ matrix[rows])
    return total, d_inputs, d_outputs


def descend(inputs, context, objectives, sg, cbow_mean, alpha, input_rates, output_rates):
    """One step, in place, with a rate for each input row and each row of each objective. Returns the loss before it."""
    loss, d_inputs, d_outputs = window_loss(inputs, context, objectives, sg, cbow_mean)
    # CBOW departs from the plain gradient by a factor: as word2vec.c does for a mean, and gensim for a sum.
    factor = 1 if sg else len(context) if cbow_mean else 1 / len(context)
    inputs -= alpha * factor * input_rates[:, None] * d_inputs
    for (_, matrix, _, _), d_matrix, rates in zip(objectives, d_outputs, output_rates, strict=True):
        matrix -= alpha * rates[:, None] * d_matrix
    return loss


def negatives(seed, window, buckets, count, sets):
    """The noise words that the kernel draws for this one of a first block's windows, as in csrc/train/noise.c."""
    first = (window // 256 * sets + window % sets) * count
    for draw in range(first, first + count):
        in_group = draw * 0x9E3779B97F4A7C15 % 16384
        steps = draw - draw % 16384 + (in_group ^ in_group >> 7) if sets < 256 else draw
        word, within = divmod((~seed + steps * 0x9E3779B97F4A7C15) % 2**64 * len(buckets) >> 32, 2**32)
        yield word if within < buckets[word, 0] else int(buckets[word, 1])
