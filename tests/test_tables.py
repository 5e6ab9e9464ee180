"""The sigmoid, unigram and Huffman tables, and what is drawn at random."""

import heapq
from itertools import pairwise

import numpy as np
import pytest

from tests.helpers import built, train_once
from w2v import _core
from w2v.training.tables import keep_chances
from w2v.weights import tree


def test_sigmoid_table_is_close_and_saturates():
    xs = np.linspace(-10, 10, 4001)
    np.testing.assert_allclose([_core.sigmoid(x) for x in xs], 1 / (1 + np.exp(-xs)), atol=1e-3)
    assert [_core.sigmoid(x) for x in (-np.inf, -9, 0, 9, np.inf)] == [0, 0, 0.5, 1, 1]


@pytest.mark.parametrize("exponent", [0.75, 0, 1, -0.5, 400])
def test_unigram_table_gives_each_word_its_share(exponent):
    counts = np.random.default_rng(0).zipf(1.5, 500).astype(np.int64)
    own, alias = _core.UnigramTable(counts, exponent).buckets.T
    shares = own / 2**32 + np.bincount(alias, 1 - own / 2**32, len(counts))
    weights = (counts / counts.max()) ** exponent
    np.testing.assert_allclose(shares / len(counts), weights / weights.sum(), atol=1e-8)


def probe(sentences, **parameters):
    """One epoch on frozen one-hot inputs, so that an output row's component i tallies its meetings with word i."""
    words = len({word for sentence in sentences for word in sentence})
    model = built(sentences, vector_size=words, sg=1, alpha=2e-8, min_alpha=2e-8, sorted_vocab=0, **parameters)
    model.wv.vectors, model.wv.vectors_lockf = np.eye(words, dtype=np.float32), np.zeros(1)
    train_once(model, sentences)
    return model


def test_negatives_follow_the_counts():
    counts = {f"n{i}": 10 * i**2 for i in range(1, 9)}
    model = built([["a", "b"]], vector_size=1, sg=1, alpha=2e-9, min_alpha=2e-9)
    model.build_vocab_from_freq(counts, update=True)
    model.wv.vectors[:], model.wv.vectors_lockf = 1, np.zeros(1)
    train_once(model, [["a", "b"]] * 160_000)
    drawn = np.array([model.context_vectors[word][0] for word in counts]) / -1e-9 / 8  # each draw serves 8 windows
    weights = np.array(list(counts.values())) ** 0.75
    expected = 200_000 * weights / (weights.sum() + 2)
    assert np.abs((drawn - expected) / np.sqrt(expected)).max() < 4


@pytest.mark.parametrize("shrink", [True, False])
def test_window_sizes_are_uniform(shrink):
    sentence = [f"w{at}" for at in range(13)]
    model = probe([sentence] * 4000, window=5, shrink_windows=shrink, hs=1, negative=0)
    # Each meeting moves the root by half a step, up or down by the first bit of the predicted word.
    root = model.syn1[len(sentence) - 2]
    paths = model._spec(model._settings()).tables.paths
    signs = 1 - 2.0 * paths.codes[paths.starts[:-1]]
    distance = np.abs(np.arange(13)[:, None] - np.arange(13))
    chance = np.where((distance > 0) & (distance <= 5), (6 - distance) / 5 if shrink else 1, 0)
    np.testing.assert_allclose(root / 1e-8 / 4000, signs @ chance, atol=0.07 if shrink else 1e-2)


def test_subsampling_follows_word2vec_c():
    sentences = [["the"] * 30 + ["of"] * 9 + ["rare"]] * 1000
    model = built(sentences, sample=0.02)
    ratio = 0.02 / np.array([30 / 40, 9 / 40, 1 / 40])
    chances = np.minimum(np.sqrt(ratio) + ratio, 1)
    np.testing.assert_allclose(keep_chances(model.wv.expandos["count"], 0.02), chances)
    for word, chance in zip(["the", "of", "rare"], chances, strict=True):
        kept, read = train_once(model, [[word] * 100] * 1000)
        assert kept / read == pytest.approx(chance, abs=0.006)


def test_alpha_falls_linearly():
    sentences = [[f"x{step}", f"y{step}"] for step in range(10) for _ in range(500)]
    model = built(sentences, vector_size=1, sg=1, hs=1, negative=0, sorted_vocab=0, shuffle=False)
    model.wv.vectors[:], model.syn1[:] = 0, 0
    model.syn1[18] = 1e-3  # the root: every prediction then adds half a step of it to the input
    model.train(sentences, total_examples=5000, epochs=1, start_alpha=1e-4, end_alpha=0)
    steps = np.abs(model.wv.vectors[::2, 0]) / (500 * 0.5e-3)
    np.testing.assert_allclose(steps, 1e-4 * (1 - (np.arange(10) + 0.5) / 10), rtol=0.02)


def codes_of(children):
    paths = _core.HuffmanPaths(children)
    return ["".join(map(str, paths.codes[start:end])) for start, end in pairwise(paths.starts)]


def assert_prefix_free_and_complete(codes):
    assert not any(longer.startswith(shorter) for shorter, longer in pairwise(sorted(codes)))
    assert sum(2.0 ** -len(code) for code in codes) == pytest.approx(1)


def optimal_cost(counts):
    heap, cost = sorted(counts), 0
    while len(heap) > 1:
        cost += (joined := heapq.heappop(heap) + heapq.heappop(heap))
        heapq.heappush(heap, joined)
    return cost


@pytest.mark.parametrize(
    "counts",
    [[5], [1, 1], [3] * 17, [2**n for n in range(55)], np.random.default_rng(1).zipf(1.3, 999).tolist()],
    ids=len,
)
def test_huffman_codes_are_prefix_free_and_optimal(counts):
    codes = codes_of(tree.build(np.array(counts)))
    assert_prefix_free_and_complete(codes)
    assert sum(count * len(code) for count, code in zip(counts, codes, strict=True)) == optimal_cost(counts)


def test_a_grown_tree_keeps_its_paths_and_stays_short():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 1000, 1)
    children = tree.build(counts)
    for _ in range(60):
        old, rows = _core.HuffmanPaths(children), np.arange(len(counts))
        counts = np.append(counts, rng.integers(1, 1000, rng.integers(1, 6)))
        children, numbers = tree.grow(children, rows, counts)
        new = _core.HuffmanPaths(children)
        for word in rows:
            was, now = (slice(*paths.starts[word : word + 2]) for paths in (old, new))
            steps = set(zip(new.points[now], new.codes[now], strict=True))
            assert set(zip(numbers[old.points[was]], old.codes[was], strict=True)) <= steps
    codes = codes_of(children)
    assert_prefix_free_and_complete(codes)
    assert counts @ [len(code) for code in codes] < 1.5 * optimal_cost(counts.tolist())


@pytest.mark.parametrize("children", [[[-1, -1]], [[0, -1]], [[-1, -2], [1, -3]], [[-1, -5]]])
def test_what_is_not_a_tree_is_refused(children):
    with pytest.raises(ValueError, match="binary tree"):
        _core.HuffmanPaths(np.array(children, np.int32))


@pytest.mark.parametrize(
    "count_of",
    [lambda step: 1, lambda step: step + 1, lambda step: 2 ** (step % 40), lambda step: int(1.03**step)],
    ids=["equal", "rising", "cycling", "soaring"],
)
def test_g4_paths_stay_short_after_many_one_word_updates(count_of):
    counts = np.array([50, 50])
    children = tree.build(counts)
    for step in range(1000):
        rows, counts = np.arange(len(counts)), np.append(counts, count_of(step))
        children, _ = tree.grow(children, rows, counts)
    codes = codes_of(children)
    assert_prefix_free_and_complete(codes)
    assert max(map(len, codes)) <= 20


def test_g4_small_updates_seldom_copy_the_output_weights():
    model, copies = built([[f"w{n}" for n in range(800)]]), 0
    model.syn1neg[:] = 1
    for step in range(200):
        before = model.syn1neg
        model.build_vocab([[f"new{step}"]], update=True)
        copies += not np.shares_memory(before, model.syn1neg)
    assert copies == 2
    assert model.syn1neg.sum(axis=1).tolist() == [8] * 800 + [0] * 200


@pytest.mark.parametrize("sample", [1, 2.5, 40])
def test_n6_a_sample_of_one_or_more_is_read_as_in_gensim(sample):
    theirs = pytest.importorskip("gensim.models").Word2Vec(min_count=1, sample=sample)
    theirs.build_vocab_from_freq({f"w{n}": 3**n for n in range(9)})
    expected = theirs.wv.expandos["sample_int"] / (2**32 - 1)
    np.testing.assert_allclose(keep_chances(theirs.wv.expandos["count"], sample), expected, atol=1e-6)
