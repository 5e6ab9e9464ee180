"""Training stays as steady as a plain loop that makes one prediction at a time. D and E numbers are known faults."""

import numpy as np
import pytest

from bench import corpora, scores
from bench.lockstep import train_in_lock_step
from tests.helpers import MODES, every_mode, needs_shared, small
from tests.plain_loop import plain_loss, train_plainly
from w2v import Word2Vec


def largest_weight(model):
    return max(
        np.abs(matrix).max() for matrix in (model.wv.vectors, getattr(model, "syn1neg", 0), getattr(model, "syn1", 0))
    )


def draw_corpus(rng, length=30_000):
    """About `length` tokens in topics, spoiled in one of the ways that real logs are."""
    words = round(4 * 50 ** rng.random())
    topics = rng.integers(1, min(words // 2, 10) + 1)
    shape = rng.choice(["plain", "padding", "bursts", "dominant", "duplicates"])
    sentences, tokens = [], 0
    while tokens < length:
        sentence = rng.choice(np.arange(rng.integers(topics), words, topics), rng.integers(3, 40))
        if shape == "padding":
            sentence = np.append(sentence[:10], [words] * 40)
        elif shape == "bursts":
            sentence = sentence.repeat(np.where(rng.random(len(sentence)) < 0.02, 200, 1))
        elif shape == "dominant":
            sentence[rng.random(len(sentence)) < 0.8] = 0
        copies = rng.integers(1, 100) if shape == "duplicates" else 1
        sentences += [sentence.tolist()] * copies
        tokens += copies * len(sentence)
    return f"{words} words, {shape}", sentences


def draw_settings(rng):
    return {
        "window": round(40 ** rng.random()),
        "negative": round(25 ** rng.random()),
        "alpha": float(rng.choice([0.025, 0.05, 0.1, 0.25])),
        "sample": float(rng.choice([0, 0, 0.01])),
        "vector_size": int(rng.choice([16, 32])),
        "workers": int(rng.choice([1, 1, 2, 4, 8, 16])),
        "epochs": 2,
        "shuffle": False,  # the loss depends on which sentences came last
        "min_count": 1,
    } | rng.choice([*MODES.values(), {"sg": 0, "hs": 1}, {"sg": 1, "hs": 1}], p=[0.3, 0.3, 0.1, 0.1, 0.1, 0.1])


@pytest.mark.parametrize("seed", range(48))
def test_any_corpus_and_settings_stay_near_the_plain_loop(seed):
    rng = np.random.default_rng(seed)
    (shape, sentences), settings = draw_corpus(rng), draw_settings(rng)
    ours, plain = train_in_lock_step(sentences, **settings), train_plainly(sentences, **settings)
    # Several workers end a pass at different places, so they fit its last sentences less closely.
    leeway = 1.25 if settings["workers"] == 1 else 1.6
    assert largest_weight(ours) < 2 * largest_weight(plain), (shape, settings)
    assert plain_loss(ours, sentences) < leeway * plain_loss(plain, sentences) + 0.05, (shape, settings)


@pytest.mark.parametrize("seed", range(48))
def test_the_default_rates_are_as_steady_as_the_plain_loop_at_one_rate(seed):
    rng = np.random.default_rng(seed)
    (shape, sentences), settings = draw_corpus(rng), draw_settings(rng) | {"alpha": None, "shuffle": True}
    # Rare words have the highest rates. Here there are many of them, and some come in bursts.
    rare = rng.integers(1000, 4000, (1000, 10))
    sentences += [row.repeat(np.where(rng.random(10) < 0.02, 30, 1)).tolist() for row in rare]
    sentences = [sentences[at] for at in rng.permutation(len(sentences))]
    ours, plain = train_in_lock_step(sentences, **settings), train_plainly(sentences, **settings)
    assert largest_weight(ours) < 3 * largest_weight(plain) + 3, (shape, settings)
    assert plain_loss(ours, sentences) < 1.25 * plain_loss(plain, sentences) + 0.05, (shape, settings)


def sessions(count, topics, items, lengths, seed=0):
    rng = np.random.default_rng(seed)
    return [(items * rng.integers(topics) + rng.integers(items, size=rng.integers(*lengths))) for _ in range(count)]


def nearest_share_the_topic(model, items):
    keys = np.array([key for key in model.wv.index_to_key if key != "PAD"])
    nearest = [next(key for key, _ in model.wv.most_similar(int(item), topn=2) if key != "PAD") for item in keys]
    return np.mean(keys // items == np.array(nearest) // items)


@pytest.mark.parametrize(
    ("count", "topics", "settings"),
    [
        (2000, 10, {"negative": 20}),
        (2000, 10, {"negative": 20, "alpha": 0.025}),
        (2000, 10, {"negative": 20, "alpha": 0.025, "sg": 0, "window": 40}),
        (6000, 100, {"negative": 23, "alpha": 0.025, "ns_exponent": 0, "vector_size": 32}),  # only inputs repeat
    ],
    ids=str,
)
def test_d1_padded_sessions(count, topics, settings):
    padded = [[*items.tolist(), *["PAD"] * 40] for items in sessions(count, topics, 20, (3, 12))]
    model = small(padded, **{"sg": 1, "window": 10, "epochs": 3, "vector_size": 100} | settings)
    assert largest_weight(model) < (4 if model.sg else 10)
    assert not model.sg or nearest_share_the_topic(model, 20) > 0.97


@pytest.mark.parametrize("alpha", [0.075, 0.1])
def test_d2_bursts_of_one_item(alpha):
    rng = np.random.default_rng(0)
    bursts = [items.repeat(np.where(rng.random(10) < 0.02, 500, 1)) for items in sessions(1500, 20, 100, (10, 11))]
    assert nearest_share_the_topic(Word2Vec(bursts, sg=1, alpha=alpha, min_count=1, workers=1), 100) > 0.99


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"window": 10, "alpha": 0.15}, {"window": 20, "negative": 10, "alpha": 0.075}])
def test_d3_walks_at_a_high_rate(settings):
    model = Word2Vec(corpus_file=corpora.cora(), sg=1, vector_size=32, epochs=1, workers=1, **settings)
    assert largest_weight(model) < 6
    assert scores.cora(model.wv)["micro-F1"] > 76.5


@needs_shared
@pytest.mark.slow
def test_d4_skip_gram_on_text_at_a_high_rate():
    words = corpora.english_start(15_000).read_text().split()[:490_000]
    model = Word2Vec(np.reshape(words, (-1, 100)).tolist(), sg=1, alpha=0.25, min_count=1, workers=1)
    assert scores.english(model.wv)["WordSim-353"] > 24


@every_mode
def test_d5_a_rate_at_which_every_score_saturates_leaves_bounded_weights(mode):
    text = np.random.default_rng(0).zipf(1.2, (2000, 50)) % 5000
    assert largest_weight(Word2Vec(text, alpha=0.5, min_count=1, workers=1, **mode | {"hs": 1})) < 300


@every_mode
@pytest.mark.parametrize("alpha", [100, 1e4])
def test_huge_weights_are_the_same_error_as_infinite_ones(mode, alpha):
    with pytest.raises(FloatingPointError, match=r"diverged.*alpha"):
        small(sessions(200, 10, 20, (3, 12)), alpha=alpha, **mode)
