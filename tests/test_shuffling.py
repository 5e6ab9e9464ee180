"""Each epoch has the same sentences, whole, in an order that follows from the seed."""

import threading

import numpy as np
import pytest

from tests.helpers import assert_same_model, built, small, topics, write_corpus
from w2v import Word2Vec
from w2v.backends.blocks import cut
from w2v.callbacks import Callback
from w2v.corpus import shuffling
from w2v.corpus.spool import Spool


def numbered(lengths):
    """Tokens that hold their own places, in sentences of these lengths."""
    tokens = 2 * np.arange(sum(lengths), dtype=np.uint32)
    tokens[np.cumsum(lengths, dtype=int) - 1] += 1
    return tokens


def read(tokens, seed, stored, pieces=7):
    parts = np.array_split(tokens, pieces)
    spool = Spool()
    for part in parts:
        spool.append(part)
    result = shuffling.Runs(spool, len(tokens)).shuffled(seed) if stored else shuffling.shuffled_stream(parts, seed)
    return np.concatenate([half for piece in result for half in (piece[:77], piece[77:])])


@pytest.fixture
def small_buffers(monkeypatch):
    sizes = {"_SHORTEST_RUN": 16, "_LONGEST_RUN": 64, "_BUFFER": 200, "_LOOK_AHEAD": 4}
    for name, size in (sizes | {"_STRETCHES": 20}).items():
        monkeypatch.setattr(shuffling, name, size)


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_every_sentence_comes_once_and_whole_however_the_pieces_fall(small_buffers, stored, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.choice([1, 2, 15, 16, 17, 200, 700], rng.integers(0, 300), p=rng.dirichlet(np.ones(7) / 2))
    tokens = numbered(lengths)
    result = read(tokens, seed, stored)
    np.testing.assert_array_equal(np.sort(result), tokens)
    inside = result[:-1] % 2 == 0
    np.testing.assert_array_equal(result[1:][inside] // 2, result[:-1][inside] // 2 + 1)
    np.testing.assert_array_equal(read(tokens, seed, stored, pieces=50), result)


def test_a_stored_corpus_is_mixed_from_end_to_end_and_anew_for_each_seed():
    tokens = numbered([20] * 250_000)
    first, second = (read(tokens, seed, stored=True) for seed in (1, 2))
    for order in (tokens, second):
        assert abs(np.corrcoef(first[::100], order[::100])[0, 1]) < 0.15
    assert np.ptp(first[:20_000]) > 0.8 * np.ptp(tokens)
    assert 50 < len(tokens) / (np.diff(first // 2) != 1).sum() < 200


@pytest.mark.parametrize(
    ("sentences", "stretch", "runs"), [(40_000, 60, 0), (250_000, 160, 1220), (1_000_000, 520, 4096)]
)
def test_a_coarse_shuffle_has_longer_stretches_only_in_a_long_corpus(sentences, stretch, runs):
    tokens, spool = numbered([20] * sentences), Spool()
    spool.append(tokens)
    result = np.concatenate([buffer[:] for buffer in shuffling.Runs(spool, len(tokens)).shuffled(1, coarse=True)])
    np.testing.assert_array_equal(np.sort(result), tokens)
    # The end of a run is a cut too, and seldom falls at the end of a stretch.
    assert (np.diff(result // 2) != 1).sum() == pytest.approx(len(tokens) / stretch + runs, rel=0.01)


def test_a_stored_corpus_is_read_in_long_runs(monkeypatch):
    reads, gather = [], Spool.gather
    monkeypatch.setattr(Spool, "gather", lambda *args: reads.extend(args[2]) or gather(*args))
    tokens = numbered([20] * 250_000)
    read(tokens, 1, stored=True)
    assert sum(count for count in reads if count > 4000) > 0.98 * len(tokens)
    assert sum(reads) < 1.1 * len(tokens)


def test_a_stream_is_handed_on_while_it_is_read(small_buffers):
    taken = given = 0

    def pieces():
        nonlocal taken
        for piece in np.split(numbered([5] * 1000), 100):
            taken += len(piece)
            yield piece

    for piece in shuffling.shuffled_stream(pieces(), 1):
        assert taken - given <= 250
        given += len(piece)
    assert given == 5000


@pytest.mark.parametrize("stored", [True, False])
def test_workers_fetch_a_stored_corpus_but_leave_a_stream_to_the_calling_thread(monkeypatch, stored):
    sentences, readers, gather = topics(20_000), set(), Spool.gather

    class Stream:
        def __iter__(self):
            for sentence in sentences:
                readers.add(threading.current_thread())
                yield sentence

    monkeypatch.setattr(Spool, "gather", lambda *args: readers.add(threading.current_thread()) or gather(*args))
    model, tokens = built(sentences, workers=3, sample=0), sum(map(len, sentences))
    assert model.train(sentences if stored else Stream(), total_words=tokens, epochs=2) == (2 * tokens, 2 * tokens)
    assert readers
    assert all((reader is threading.current_thread()) != stored for reader in readers)


def test_a_sorted_corpus_trains_as_well_as_a_mixed_one():
    def loss(sentences, shuffle):
        model = small(sentences, shuffle=shuffle, epochs=1, hs=1, negative=0)
        return -model.score(sentences).mean()

    mixed = topics()
    by_topic = sorted(mixed, key=lambda sentence: int(sentence[0][1:]) // 10)
    assert loss(by_topic, True) < 1.01 * loss(mixed, False) < loss(by_topic, False)


@pytest.mark.parametrize("settings", [{}, {"workers": 3, "deterministic": True}], ids=str)
def test_a_resumed_run_has_the_same_order_and_rates(small_buffers, tmp_path, settings):
    class Stop(Callback):
        def on_epoch_end(self, model):
            model.stop_training = len(model.history) == 2

    sentences = topics(words=1000)
    small(sentences, callbacks=[Stop()], **settings).save(tmp_path / "model")
    resumed = Word2Vec.load(tmp_path / "model")
    resumed.resume(write_corpus(tmp_path / "corpus", sentences))
    assert_same_model(resumed, small(sentences, **settings))


@pytest.mark.parametrize("seed", range(5))
def test_blocks_do_not_depend_on_how_the_tokens_came_in_pieces(seed):
    rng = np.random.default_rng(seed)
    for _ in range(100):
        tokens, size, margin = np.arange(rng.integers(1, 300), dtype=np.uint32), rng.integers(1, 20), rng.integers(20)
        blocks = cut(np.split(tokens, np.sort(rng.integers(len(tokens), size=rng.integers(6)))), size, margin)
        for start, block in zip(range(0, len(tokens), size), blocks, strict=True):
            assert block.position == max(start - margin, 0)
            assert block.tokens.tolist() == tokens[block.position : start + size + margin].tolist()
            assert block.tokens[block.first : block.end].tolist() == tokens[start : start + size].tolist()
