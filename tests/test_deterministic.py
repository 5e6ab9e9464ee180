"""Merging copies of rows, and training that repeats bit for bit on many threads."""

import random
import threading
import time

import numpy as np
import pytest

from tests.helpers import assert_same_model, every_mode, python, small, topic_purity, topics
from w2v import Word2Vec, _core
from w2v.backends import gang, rounds
from w2v.callbacks import Checkpoint, EarlyStopping
from w2v.training import tuning


def merged(simd, theirs, mine, size):
    """The two components are the first and the last, which may be in a part of a register."""
    base = np.full((1, size), 0.5, np.float32)
    theirs, mine = (base + np.insert(np.float32(change), 1, np.zeros(size - 2)) for change in (theirs, mine))
    _core.merge_rows(simd, theirs, mine, base, np.float32([0.2]))
    return (theirs - base)[0, [0, -1]]


@pytest.mark.parametrize(
    ("theirs", "mine", "together"),
    [
        ([0, 0], [1, 2], [1, 2]),
        ([1, 2], [0, 0], [1, 2]),
        ([3, 0], [0, 2], [3, 2]),  # unrelated
        ([3, 0], [-1, 0], [2, 0]),  # opposed
        ([0.01, 0], [0.01, 0], [0.02, 0]),  # a small drift
        ([3, 0], [3, 0], [3, 0]),  # both went all the way
        ([3, 0], [1, 1], [3, 1]),
        ([1, 0], [3, 1], [3, 1]),
    ],
)
def test_changes_add_up_unless_they_are_the_same_long_move(simd, theirs, mine, together):
    for size in 2, 11, 32, 100:
        np.testing.assert_allclose(merged(simd, theirs, mine, size), together, atol=1e-4)


def zipf(sentences=1500, length=20):
    """Many of its rows are shared in a round, and many are not."""
    return np.random.default_rng(0).zipf(1.2, (sentences, length)) % 3000


def repeatable(sentences=None, **parameters):
    return small(sentences, **{"deterministic": True, "workers": 4, "sample": 0.01, "epochs": 2} | parameters)


@pytest.mark.parametrize(
    "settings",
    [
        {"sg": 1},
        {"sg": 0},
        {"sg": 1, "hs": 1, "negative": 0},
        {"sg": 0, "hs": 1, "negative": 0},
        {"sg": 1, "hs": 1, "window": (9, 0), "negative": 70},
        {"window": (0, 40), "vector_size": 100, "workers": 7},
        {"full_softmax": True, "max_final_vocab": 100},
    ],
    ids=str,
)
def test_the_bits_depend_on_neither_cores_nor_timing(settings, monkeypatch):
    monkeypatch.setattr(gang, "usable_cores", lambda: 1)
    in_turn, run_block, threads = repeatable(zipf(), **settings), rounds.run_block, set()

    def late(worker, stop):
        threads.add(threading.get_ident())
        time.sleep(random.random() / 2000)
        run_block(worker, stop)

    monkeypatch.setattr(rounds, "run_block", late)
    for cores in (2, 64):
        monkeypatch.setattr(gang, "usable_cores", lambda cores=cores: cores)
        together = repeatable(zipf(), **settings)
        assert_same_model(together, in_turn)
        assert together.history[-1].loss == in_turn.history[-1].loss
    assert len(threads) > 2


def test_another_process_gives_the_same_bits_and_another_seed_does_not(simd):
    code = "from tests.test_deterministic import *; print(repeatable(zipf()).wv.vectors.tobytes().hex())"
    assert python(code) == repeatable(zipf()).wv.vectors.tobytes().hex()
    assert not np.array_equal(repeatable(zipf()).wv.vectors, repeatable(zipf(), seed=2).wv.vectors)


@every_mode
def test_a_resumed_run_has_the_bits_of_one_never_stopped(mode, tmp_path):
    stops = [Checkpoint(tmp_path / "run.w2v"), EarlyStopping(score=lambda model: 0, patience=1)]
    assert len(repeatable(zipf(), epochs=4, callbacks=stops, **mode).history) == 2
    resumed = Word2Vec.load(tmp_path / "run.w2v")
    resumed.resume(zipf())
    assert_same_model(resumed, repeatable(zipf(), epochs=4, **mode))


@every_mode
def test_rounds_do_all_the_work_of_one_worker(mode, monkeypatch):
    """At a tiny rate the order of the updates does not matter, so each must be there, once."""
    monkeypatch.setattr(tuning, "LARGEST_BLOCK", tuning.SHORTEST_ROUND)  # the same blocks draw the same negatives
    moves = []
    for workers in (1, 5):
        model = repeatable(workers=workers, **mode)
        model.build_vocab(zipf())
        matrices = model.wv.vectors, model.syn1 if model.hs else model.syn1neg
        matrices[1][:] = matrices[0][::-1]
        before = np.array(matrices)
        counts = model.train(zipf(), total_examples=1500, epochs=1, start_alpha=1e-5, end_alpha=1e-5)
        moves.append((counts, np.array(matrices) - before))
    assert moves[0][0] == moves[1][0]
    np.testing.assert_allclose(moves[1][1], moves[0][1], rtol=0.05, atol=0.005 * np.abs(moves[0][1]).max())


@every_mode
@pytest.mark.parametrize("workers", [2, 8, 64])
def test_rounds_hold_on_fifty_words(mode, workers):
    sentences, settings = topics(14_000), {"vector_size": 16, "sample": 0, "epochs": 3, **mode}
    alone, together = (repeatable(sentences, workers=count, **settings) for count in (1, workers))
    assert topic_purity(together.wv) > 0.985
    assert together.history[-1].loss < 1.5 * alone.history[-1].loss


def test_the_command_takes_the_flag(cli):
    np.savetxt("walks.txt", zipf(), "%d")
    for name in "ab":
        cli("train", "walks.txt", "-o", name, "--deterministic", "--workers", 3, "--vector-size", 8)
    assert Word2Vec.load("a").deterministic
    assert_same_model(Word2Vec.load("a"), Word2Vec.load("b"))
