"""The kernels against the reference, and the reference against numerical gradients."""

from collections import namedtuple

import numpy as np
import pytest

from tests import reference
from w2v import _core
from w2v.training.tables import ALWAYS

OBJECTIVES = ["ns", "hs", "ns+hs", "softmax"]
CASES = [
    {},
    {"words": 3},
    {"sides": (12, 12)},
    {"sides": (4, 0)},
    {"sides": (0, 1)},
    {"cbow_mean": False},
    {"rated": True},
    {"rated": True, "cbow_mean": False, "sides": (12, 12), "negative": 30},
    {"private": 7},
]
SIZES = [*range(1, 35), 40, 48, 50, 56, 57, 64, 65, 100, 112, 113, 128, 224, 225, 300, 512, 768]
PAIRED = {"objective": "ns", "longest": 100, "plan": 256, "alpha": 1e-4}  # slow, so that order matters little
SEED = 77


@pytest.mark.parametrize("function", [reference.binary_loss, reference.softmax_loss])
@pytest.mark.parametrize(("sg", "cbow_mean"), [(1, 1), (0, 1), (0, 0)])
def test_reference_has_the_gradient_of_its_loss(function, sg, cbow_mean):
    inputs, outputs = np.random.default_rng(0).standard_normal((2, 5, 3))
    arguments = inputs, [0, 2, 2, 4], [(function, outputs, [1, 0, 3, 3], np.array([1, 0, 0, 0]))], sg, cbow_mean
    _, d_inputs, (d_outputs,) = reference.window_loss(*arguments)
    for matrix, gradient in ((inputs, d_inputs), (outputs, d_outputs)):
        for cell in np.ndindex(matrix.shape):
            matrix[cell] += 1e-6
            above = reference.window_loss(*arguments)[0]
            matrix[cell] -= 2e-6
            below = reference.window_loss(*arguments)[0]
            matrix[cell] += 1e-6
            assert gradient[cell] == pytest.approx((above - below) / 2e-6, abs=1e-6)


Problem = namedtuple(
    "Problem", "weights counts rates tokens objective sg cbow_mean sides negative private plan alpha sharing"
)


def train_here(simd, problem):
    """Train on the weights in place, and return the loss."""
    objectives = {} if problem.objective == "hs" else {"output": problem.weights[1]}
    if "ns" in problem.objective:
        objectives |= {"negative": problem.negative, "unigram": _core.UnigramTable(problem.counts, 0.75)}
    if "hs" in problem.objective:
        objectives |= {"nodes": problem.weights[2], "paths": _core.HuffmanPaths(_core.huffman_tree(problem.counts))}
    if problem.rates is not None:
        objectives |= zip(["input_rates", "output_rates", "node_rates"], problem.rates, strict=True)
    network = _core.Network(
        input=problem.weights[0],
        keep=np.full(len(problem.counts), ALWAYS, np.uint32),
        skip_gram=problem.sg,
        cbow_mean=problem.cbow_mean,
        shrink_windows=False,
        left=problem.sides[0],
        right=problem.sides[1],
        sharing=problem.sharing,
        **objectives,
    )
    worker = _core.Worker(network, simd, private_rows=problem.private, windows=problem.plan)
    worker.load(problem.tokens, 0, len(problem.tokens), 0, SEED, problem.alpha, 0, 0)
    assert not worker.run(10**12)
    worker.flush()
    return worker.tally[2]


def check_kernel(
    simd,
    objective,
    sg,
    size=20,
    words=40,
    sides=(3, 3),
    negative=5,
    cbow_mean=True,
    rated=False,
    private=0,
    longest=30,
    plan=8,
    alpha=2e-4,
    sharing=8,
):
    """`simd` names a kernel of this machine, or is a function like `train_here` for another."""
    rng = np.random.default_rng(size + words)
    counts = rng.integers(1, 10 ** rng.integers(1, 6, words))
    start = (rng.standard_normal((3, words, size)) * 0.8 / size**0.25).astype(np.float32)
    start[0] /= 1 if cbow_mean or sg else 3
    rates = np.ones((3, words), np.float32)
    if rated:  # a rate above 1 would be lowered where a word is repeated
        rates[0], rates[1:] = rng.choice([0, 0.5, 1], words), rng.choice([0.5, 0.75, 1], (2, words))
    output_rates = [rates[2]] * ("hs" in objective) + [rates[1]] * (objective != "hs")
    sentences = [rng.integers(words, size=length).tolist() for length in (1, 2, longest, 7)]
    unigram, paths = _core.UnigramTable(counts, 0.75), _core.HuffmanPaths(_core.huffman_tree(counts))

    noise_sets = max(256 // sharing, 32 if sum(sides) < 32 else 64)
    expected, loss, windows = start.astype(float), 0, 0
    for sentence in sentences:
        for at, word in enumerate(sentence):
            context, objectives = sentence[max(at - sides[0], 0) : at] + sentence[at + 1 : at + 1 + sides[1]], []
            if "hs" in objective:
                path = slice(paths.starts[word], paths.starts[word + 1])
                objectives.append((reference.binary_loss, expected[2], paths.points[path], 1 - paths.codes[path]))
            if "ns" in objective:
                drawn = reference.negatives(SEED, windows, unigram.buckets, negative, noise_sets)
                noise = [n for n in drawn if n != word]
                objectives.append((reference.binary_loss, expected[1], [word, *noise], np.arange(len(noise) + 1) == 0))
            if objective == "softmax":
                objectives.append((reference.softmax_loss, expected[1], np.arange(words), np.arange(words) == word))
            if context:
                loss += reference.descend(
                    expected[0], context, objectives, sg, cbow_mean, alpha, rates[0], output_rates
                )
                windows += 1

    tokens = np.array([2 * word + (at == len(s) - 1) for s in sentences for at, word in enumerate(s)], np.uint32)
    problem = Problem(
        start.copy(),
        counts,
        rates if rated else None,
        tokens,
        objective,
        sg,
        cbow_mean,
        sides,
        negative,
        private,
        plan,
        alpha,
        sharing,
    )
    actual_loss = train_here(simd, problem) if isinstance(simd, str) else simd(problem)
    actual = problem.weights
    # What is left is the sigmoid table's error, and the order of updates within a window or a plan.
    for got, wanted, before in zip(actual, expected, start, strict=True):
        np.testing.assert_allclose(got - before, wanted - before, atol=0.01 * np.abs(wanted - before).max(), rtol=0)
    assert np.abs(expected - start).max() > 1e-4
    assert actual_loss == pytest.approx(loss, rel=5e-3)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("case", CASES, ids=str)
def test_objectives(simd, objective, sg, case):
    check_kernel(simd, objective, sg, **case)


@pytest.mark.parametrize("sg", [0, 1])
def test_every_size(simd, sg):
    for size in SIZES:
        check_kernel(simd, "ns", sg, size=size, sides=(1 + size % 5, 1 + size % 6), rated=True)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("plan", [8, 100, 256])
@pytest.mark.parametrize("sides", [(3, 3), (15, 16), (16, 16)])
def test_negatives_are_drawn_anew_for_each_span(simd, sg, plan, sides):
    check_kernel(simd, "ns", sg, size=200, sides=sides, longest=300, plan=plan)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("sharing", [1, 2, 4])
def test_fewer_windows_may_share_their_negatives(simd, sg, sharing):
    check_kernel(simd, **PAIRED | {"longest": 300}, sg=sg, sharing=sharing)


def test_pairs_of_every_size(simd):
    for size in SIZES:
        check_kernel(simd, **PAIRED, sg=0, size=size, rated=True)


def test_pairs_with_every_number_of_negatives_and_the_widest_window(simd):
    for negative in [*range(1, 14), 15, 16, 23, 24, 29, 30]:
        check_kernel(simd, **PAIRED, sg=0, words=300, negative=negative, sides=(negative, negative), rated=True)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_plan_of_a_whole_span(simd, sg, case):
    check_kernel(simd, **PAIRED, sg=sg, **case)


@pytest.mark.parametrize("sg", [0, 1])
def test_every_number_of_negatives(simd, sg):
    for negative in [*range(1, 14), 23, 24, 25, 60]:
        check_kernel(simd, "ns", sg, negative=negative)


def test_arrays_of_the_wrong_shape_are_refused():
    matrix = np.zeros((4, 3), np.float32)
    common = {"input": matrix, "skip_gram": True, "cbow_mean": True, "shrink_windows": True, "left": 1, "right": 1}
    keep = np.zeros(4, np.uint32)
    for wrong in ({"keep": keep[:3]}, {"output": matrix[:3]}, {"input_rates": matrix[0]}, {"nodes": matrix}):
        with pytest.raises(ValueError, match="expected"):
            _core.Network(**common | {"keep": keep} | wrong)
