"""Loss, callbacks, checkpoints, growth and fine-tuning."""

import random
import threading

import numpy as np
import pytest

from tests.helpers import (
    S,
    assert_same_model,
    built,
    every_mode,
    keyed,
    moved,
    small,
    topics,
    train_once,
    write_corpus,
)
from w2v import RULE_DISCARD, RULE_KEEP, Word2Vec
from w2v.callbacks import Callback, Checkpoint, EarlyStopping


def hook(name, action):
    callback = Callback()
    setattr(callback, name, action)
    return callback


def test_t1_the_loss_grows_past_float32():
    totals = []
    begin = hook("on_epoch_begin", lambda model: setattr(model, "running_training_loss", 2.0**27))
    small(
        S,
        compute_loss=True,
        callbacks=[begin, hook("on_epoch_end", lambda m: totals.append(m.get_latest_training_loss()))],
    )
    assert len(totals) == 5 and min(totals) > 2**27 + 100


def test_t2_the_loss_does_not_depend_on_workers():
    sentences = np.random.default_rng(0).integers(100, size=(1000, 100))
    totals = [
        small(sentences, sg=1, epochs=1, compute_loss=True, workers=n).get_latest_training_loss() for n in (1, 2, 4)
    ]
    assert max(totals) < 1.05 * min(totals)


def test_t3_history_has_each_epochs_mean():
    model = small(S, compute_loss=True, epochs=3, alpha=0.031, min_alpha=0.001)
    assert [(epoch.words, round(epoch.alpha, 9)) for epoch in model.history] == [
        (200, 0.021),
        (200, 0.011),
        (200, 0.001),
    ]
    assert model.get_latest_training_loss() == pytest.approx(200 * sum(epoch.loss for epoch in model.history))
    assert small(S, hs=1, negative=0, sg=1, alpha=0, min_alpha=0).history[0].loss == pytest.approx(2 * np.log(2))


def test_t4_the_constructors_callbacks_are_kept_and_called_in_order():
    calls = []
    hooks = ["on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"]
    model = built(callbacks=[hook(name, lambda _, name=name: calls.append(name)) for name in hooks])
    model.train(S, total_examples=50, epochs=2)
    assert calls == [hooks[0], *hooks[1:3] * 2, hooks[3]]


def test_t5_a_callbacks_error_reaches_the_caller():
    before, model = threading.active_count(), built(topics(), workers=2)
    with pytest.raises(ZeroDivisionError):
        train_once(model, topics(), callbacks=[hook("on_epoch_end", lambda _: 1 / 0)])
    assert threading.active_count() == before
    assert train_once(model, topics()) == (40_000, 40_000)


def test_queries_in_callbacks_see_the_current_vectors():
    gaps = []
    check = hook("on_epoch_end", lambda m: gaps.append(dict(m.wv.most_similar("a"))["b"] - m.wv.similarity("a", "b")))
    small(S, callbacks=[check])
    assert gaps == pytest.approx([0] * 5, abs=1e-6)


@pytest.mark.parametrize(
    "action", [train_once, lambda model: model.build_vocab(S), lambda model: model.wv.add_vectors("e", np.ones(8))]
)
def test_a_callback_cannot_train_or_change_the_vocabulary(action):
    with pytest.raises(RuntimeError, match="callback"):
        small(S, callbacks=[hook("on_epoch_begin", action)])


def test_early_stopping():
    assert len(small(S, epochs=50, callbacks=[EarlyStopping(patience=2, min_delta=100)]).history) == 3
    scores = iter([1, 2, 3, 2, 2.5, 9])
    stopping = EarlyStopping(lambda model: next(scores), patience=2)
    assert (len(small(S, epochs=50, callbacks=[stopping]).history), stopping.best) == (5, 3)


@every_mode
def test_a_killed_run_resumes_to_the_same_bits(tmp_path, mode):
    corpus = write_corpus(tmp_path / "corpus.txt", topics(300))
    killer = hook("on_epoch_end", lambda model: 1 / (2 - len(model.history)))
    with pytest.raises(ZeroDivisionError):
        small(corpus_file=corpus, sample=0.01, callbacks=[Checkpoint(tmp_path / "saved"), killer], **mode)
    resumed, whole = Word2Vec.load(tmp_path / "saved"), small(corpus_file=corpus, sample=0.01, **mode)
    with pytest.raises(ValueError, match="same corpus"):
        resumed.resume(S)
    assert resumed.resume(corpus)[1] == 3 * 6000
    assert_same_model(resumed, whole)
    assert [(e.loss, e.alpha) for e in resumed.history] == [(e.loss, e.alpha) for e in whole.history]
    assert resumed.resume(corpus) == (0, 0)


def test_a_checkpoint_that_cannot_be_written_fails_before_training(tmp_path):
    model = built()
    with pytest.raises(FileNotFoundError, match="no folder"):
        train_once(model, callbacks=[Checkpoint(tmp_path / "missing" / "model")])
    assert not model.history


@pytest.mark.parametrize("sg", [0, 1])
def test_t10_lock_factors_of_any_type(sg):
    model = built(sg=sg)
    model.wv.vectors_lockf = np.ones(4)
    assert moved(model) == set("abcd")
    model.wv.vectors_lockf = np.array([0.0, 1, 1, 1])
    assert moved(model) == set(model.wv.index_to_key[1:])
    model.wv.vectors_lockf = np.ones(3)
    with pytest.raises(ValueError, match="vectors_lockf"):
        train_once(model)


@every_mode
def test_t11_added_vectors_train(mode):
    model = small(S, **mode)
    model.wv.add_vectors(["e"], np.ones((1, 8)))
    assert moved(model, [["a", "e"]] * 20) == {"a", "e"}
    outputs = model.syn1 if model.hs else model.syn1neg
    assert outputs.shape == (5, 8) and np.isfinite(outputs).all()


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(("lockf", "free"), [(0, "acd"), (1, "abcd")])
def test_t12_intersect(tmp_path, binary, lockf, free):
    (tmp_path / "v").write_bytes(
        b"2 2\n" + (b"b %bz %b" % ((np.float32([1, 2]).tobytes(),) * 2) if binary else b"b 1 2\nz 1 2\n")
    )
    model = small(S, vector_size=2)
    model.wv.intersect_word2vec_format(tmp_path / "v", lockf=lockf, binary=binary)
    assert model.wv["b"].tolist() == [1, 2]
    assert moved(model) == set(free)


@every_mode
def test_an_update_keeps_what_was_learned(mode):
    model = small(topics(), **mode)
    vectors, loss = model.wv.vectors.copy(), model.history[-1].loss
    count = model.wv.get_vecattr("w0", "count")
    model.build_vocab([["w0", "new", "newer"]] * 3, update=True)
    assert model.wv.index_to_key[50:] == ["new", "newer"]
    assert model.wv.get_vecattr("w0", "count") == count + 3
    np.testing.assert_array_equal(model.wv.vectors[:50], vectors)
    train_once(model, topics(), start_alpha=0, end_alpha=0)
    assert model.history[-1].loss == pytest.approx(loss, rel=0.03)


def test_sorting_takes_the_output_weights_along():
    model = small(topics(100), sorted_vocab=0, hs=1)
    context, score = model.context_vectors["w3"].copy(), model.score(topics(5))
    model.wv.sort_by_descending_frequency()
    assert (np.diff(model.wv.expandos["count"]) <= 0).all()
    np.testing.assert_array_equal(model.context_vectors["w3"], context)
    np.testing.assert_allclose(model.score(topics(5)), score, rtol=1e-6)


def test_starting_from_pretrained_vectors():
    pretrained = keyed(a=[1, 2], z=[3, 4])
    model = Word2Vec.from_vectors(pretrained, min_count=1, sample=0)
    model.build_vocab(S, update=True)
    assert model.wv["a"].tolist() == [1, 2]
    assert moved(model) == set("abcd")
    assert pretrained["a"].tolist() == [1, 2]


@pytest.mark.parametrize("sg", [0, 1])
def test_score_is_a_log_probability(sg):
    model = small(topics(200, words=10), hs=1, negative=0, sg=sg, window=(0, 1) if sg else (1, 0))
    before = model.wv.vectors.copy()
    assert np.exp(model.score([["w0", word] for word in model.wv.index_to_key])).sum() == pytest.approx(1, abs=1e-4)
    assert model.score([[], ["w0", "unknown"]]).tolist() == [0, 0]
    np.testing.assert_array_equal(model.wv.vectors, before)
    with pytest.raises(RuntimeError, match="hs=1"):
        small(S).score(S)


def test_predict_output_word():
    model = small(topics())
    assert {word for word, _ in model.predict_output_word(["w1", "w2", "unknown"])} == {f"w{n}" for n in range(10)}
    assert model.predict_output_word(["unknown"]) is None


def test_vocabulary_controls():
    sentences = [list("aaaabbbccde")]
    assert built(sentences).wv.index_to_key == list("abced")
    assert built([list("dbb")], sorted_vocab=0).wv.index_to_key == list("db")
    assert built(sentences, min_count=3).wv.index_to_key == list("ab")
    assert built(sentences, max_final_vocab=4).wv.index_to_key == list("abc")
    assert built(sentences, min_count=4, null_word=1).wv.index_to_key == ["a", "\0"]
    rule = lambda word, count, least: {"a": RULE_DISCARD, "e": RULE_KEEP}.get(word)  # noqa: E731
    assert built(sentences, min_count=3, trim_rule=rule).wv.index_to_key == list("be")
    model = small(min_count=2)
    model.build_vocab_from_freq({"x": 5, 7: 2**40, "y": 1}, keep_raw_vocab=True)
    assert (model.wv.index_to_key, model.wv.get_vecattr(7, "count"), len(model.raw_vocab)) == ([7, "x"], 2**40, 3)
    assert model.estimate_memory(1000)["syn1neg"] == 32_000


@pytest.mark.parametrize("form", [list, iter])
def test_max_vocab_size_bounds_the_words_held(form):
    sentences, sizes = [["a", "b", f"once{n}"] for n in range(3000)], []
    model = small(form(sentences), max_vocab_size=100, trim_rule=lambda word, count, least: sizes.append(least))
    assert {"a", "b"} <= set(model.wv.index_to_key) and len(model.wv) <= 100
    assert np.bincount(sizes).max() <= 101
    assert model.history[0].words == 9000


@pytest.mark.parametrize("seed", range(24))
def test_random_operations_leave_the_model_consistent(tmp_path, seed):
    rng = random.Random(seed)
    key = (lambda n: 100 + n) if seed % 2 else (lambda n: f"k{n}")

    def corpus():
        return [[key(rng.randrange(40)) for _ in range(6)] for _ in range(rng.randint(1, 5))]

    model = small(corpus(), sg=rng.randint(0, 1), hs=(hs := rng.randint(0, 1)), negative=rng.choice([1 - hs, 3]))
    locked = {}
    for step in range(25):
        known, action = (
            rng.choice(model.wv.index_to_key),
            rng.choice(["update", "add", "lock", "train", "sort", "reload"]),
        )
        if action == "update":
            model.build_vocab(corpus(), update=True)
        elif action == "add":
            model.wv.add_vectors([key(rng.randrange(60))], np.full((1, 8), 0.1))
        elif action == "lock":
            model.wv.vectors_lockf = np.ones(len(model.wv)) * model.wv.vectors_lockf
            model.wv.vectors_lockf[model.wv.get_index(known)], locked[known] = 0, model.wv[known].tolist()
        elif action == "train":
            train_once(model, corpus())
        elif action == "sort":
            model.wv.sort_by_descending_frequency()
        else:
            model.save(tmp_path / f"{step}")
            saved, model = model, Word2Vec.load(tmp_path / f"{step}", mmap=rng.choice([None, "r"]))
            assert_same_model(saved, model)
        wv = model.wv
        assert wv.key_to_index == {key: row for row, key in enumerate(wv.index_to_key)}
        for matrix in (wv.vectors, getattr(model, "syn1neg", wv.vectors), getattr(model, "syn1", wv.vectors)):
            assert matrix.shape == (len(wv.expandos["count"]), 8) and np.isfinite(matrix).all()
        assert {key: wv[key].tolist() for key in locked} == locked
        for neighbour, score in wv.most_similar(known, topn=2):
            assert score == pytest.approx(wv.similarity(known, neighbour), abs=1e-5)
