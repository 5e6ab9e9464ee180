"""Word2Vec's parameters, errors and threads. T and C numbers are known faults of gensim."""

import copy
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from gensim.test.utils import lee_corpus_list

import w2v
from bench.lockstep import train_in_lock_step
from tests.helpers import (
    ROOT,
    S,
    assert_same_model,
    built,
    every_mode,
    moved,
    python,
    small,
    topic_purity,
    topics,
    train_once,
)
from w2v import KeyedVectors, Word2Vec
from w2v.datasets import common_texts
from w2v.machine import usable_cores
from w2v.training import tuning


def test_the_first_example(tmp_path):
    model = Word2Vec(sentences=[["first", "sentence"], ["second", "sentence"]], vector_size=5, min_count=1, workers=4)
    expected = [-0.01072454, 0.00472863, 0.10206699, 0.18018547, -0.186059]
    np.testing.assert_allclose(model.wv["sentence"], expected, atol=0.005)
    model.save(tmp_path / "word2vec.model")
    model = Word2Vec.load(tmp_path / "word2vec.model")
    model.wv.save(tmp_path / "word2vec.wordvectors")
    np.testing.assert_allclose(
        KeyedVectors.load(tmp_path / "word2vec.wordvectors", mmap="r")["sentence"], expected, atol=0.005
    )


def test_the_second_example():
    found = Word2Vec(sentences=common_texts, vector_size=5, min_count=1).wv.most_similar("computer", topn=3)
    assert dict(found) == pytest.approx({"minors": 0.4152, "time": 0.1850, "interface": 0.0503}, abs=0.005)


@every_mode
@pytest.mark.parametrize("workers", [1, 2, 100])
def test_topics_are_learned(simd, mode, workers):
    assert w2v.simd() == simd
    model = small(topics(), vector_size=16, workers=workers, **mode)
    assert topic_purity(model.wv) > 0.99
    assert model.history[-1].loss < model.history[0].loss


@every_mode
@pytest.mark.parametrize("workers", [2, 8, 32, tuning.MOST_PRIVATE_WORKERS])
def test_private_rows_hold_in_lock_step_on_fifty_words(mode, workers):
    sentences, settings = topics(14_000), {"vector_size": 16, "sample": 0, "epochs": 2, **mode}
    alone, together = (train_in_lock_step(sentences, workers=count, **settings) for count in (1, workers))
    assert topic_purity(together.wv) > 0.985
    assert together.history[-1].loss < 1.1 * alone.history[-1].loss
    assert np.abs(together.wv.vectors).max() < 3 * np.abs(alone.wv.vectors).max()


@every_mode
@pytest.mark.parametrize(("workers", "alpha", "most"), [(2, 0.025, 1.003), (4, 0.025, 1.008), (4, None, 1.015)])
def test_a_few_workers_fit_a_short_text_as_well_as_one(mode, workers, alpha, most):
    def final_loss(count):
        model = train_in_lock_step(lee_corpus_list, workers=count, epochs=10, alpha=alpha, **mode)
        model.workers = 1
        model.train(lee_corpus_list, total_examples=model.corpus_count, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
        return model.history[-1].loss

    assert final_loss(workers) < most * final_loss(1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("deterministic", "most"), [(False, 2), (True, 12)])
def test_a_worker_adds_a_few_megabytes_to_a_model_of_hundreds(deterministic, most):
    code = f"""if True:
        import sys
        from bench.measure import peak_megabytes
        from tests.helpers import *
        corpus = np.random.default_rng(0).integers(200_000, size=(50_000, 20))
        small(corpus, vector_size=100, hs=1, epochs=1, workers=int(sys.argv[1]), deterministic={deterministic})
        print(peak_megabytes())
    """
    alone, together = (int(python(code, workers)) for workers in (1, 64))
    assert alone > 240
    assert (together - alone) / 64 < most


def test_one_worker_gives_the_same_bits_whatever_the_hash_seed():
    code = "from tests.helpers import *; print(small(topics(200), hs=1, sample=0.01).wv.vectors.tobytes().hex())"
    runs = {python(code, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in ("1", "2")}
    assert len(runs) == 1
    assert runs != {small(topics(200), hs=1, sample=0.01, seed=2).wv.vectors.tobytes().hex()}


@pytest.mark.parametrize("sg", [0, 1])
def test_where_blocks_are_cut_changes_no_window(sg, monkeypatch):
    mode = {"sg": sg, "hs": 1, "negative": 0}  # negatives are drawn block by block
    sentences = [[word for sentence in topics(150) for word in sentence]]
    whole = small(sentences, sample=0.01, **mode)
    monkeypatch.setattr(tuning, "LARGEST_BLOCK", 701)
    assert_same_model(small(sentences, sample=0.01, **mode), whole)


@pytest.mark.parametrize(
    "change",
    [
        {"sg": 1},
        {"hs": 1},
        {"negative": 2},
        {"ns_exponent": -1},
        {"cbow_mean": 0},
        {"window": 2},
        {"alpha": 0.05},
        {"min_alpha": 0.01},
        {"sample": 0.01},
        {"epochs": 2},
        {"shrink_windows": False},
        {"full_softmax": True},
    ],
    ids=str,
)
def test_each_parameter_has_an_effect(change):
    assert not np.array_equal(small(topics(20), **change).wv.vectors, small(topics(20)).wv.vectors)


def test_gensims_tuning_parameters_have_none():
    assert_same_model(small(S, batch_words=3, hashfxn=len), small(S))


@pytest.mark.parametrize("sg", [0, 1])
def test_one_sided_windows(sg):
    """With (1, 0), CBOW predicts a word from its left, and a skip-gram word predicts its left."""
    sentences = [["left", "right"]] * 20
    model = built(sentences, window=(1, 0), sg=sg)
    assert moved(model, sentences) == {"right" if sg else "left"}


def test_a_window_may_span_any_sentence():
    assert_same_model(small(S, window=10**9, shrink_windows=False), small(S, window=40, shrink_windows=False))


def test_sentences_do_not_see_each_other():
    assert moved(built(), [["a"], ["b"], ["c", "d"], ["c", "d"]]) == {"c", "d"}


@every_mode
def test_a_vocabulary_of_one_word(mode):
    assert np.isfinite(small([["a"] * 50], **mode).wv["a"]).all()


def test_t5_a_corpus_error_reaches_the_caller():
    error, sentences = OSError("disk"), topics(30_000)

    class Failing:
        def __iter__(self):
            yield from sentences
            raise error

    before = threading.active_count()
    with pytest.raises(OSError) as caught:
        built(sentences, workers=2).train(Failing(), total_examples=30_000, epochs=1)
    assert caught.value is error
    assert threading.active_count() == before


def test_t6_workers():
    model = built(workers=-1)
    assert model.workers == Word2Vec().workers == usable_cores()
    assert train_once(model) == (200, 200)


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"workers": 0}, "workers"),  # T6
        ({"window": 0}, "window"),  # T7
        ({"window": (0, 0)}, "window"),
        ({"negative": 0, "hs": 0}, "negative.*hs"),  # T8
        *(({"alpha": alpha}, "alpha") for alpha in (1e39, float("nan"), -1)),  # T9
        ({"vector_size": 0}, "vector_size"),
        ({"vector_size": 10**6}, "vector_size.*65,536"),
        ({"negative": 2.5}, "negative"),
        ({"epochs": 0}, "epochs"),
        ({"sample": -1}, "sample"),
        ({"ns_exponent": float("inf")}, "ns_exponent"),
        ({"full_softmax": True, "hs": 1}, "full_softmax"),
        ({"tokenizer": "spacy"}, "tokenizer"),
    ],
)
def test_bad_parameters_are_named(parameters, named):
    with pytest.raises(ValueError, match=named):
        small(S, **parameters)


@every_mode
@pytest.mark.parametrize("alpha", [0.9, 1e3, 1e30, 3e38])
def test_t9_a_huge_alpha_gives_finite_vectors_or_an_error(simd, mode, alpha):
    try:
        assert np.isfinite(small(S, alpha=alpha, **mode).wv.vectors).all()
    except FloatingPointError as error:
        assert "alpha" in str(error)


def test_nan_in_the_vectors_is_an_error(simd):
    model = built()
    model.wv.vectors[1, 2] = np.nan
    with pytest.raises(FloatingPointError, match="NaN"):
        train_once(model)


def test_gensim_3_names_point_to_the_new_ones():
    with pytest.raises(TypeError, match="vector_size"):
        Word2Vec(size=5)
    with pytest.raises(AttributeError, match="key_to_index"):
        _ = small(S).wv.vocab


def test_train_needs_a_vocabulary_totals_and_epochs():
    with pytest.raises(RuntimeError, match="build_vocab"):
        train_once(small())
    with pytest.raises(ValueError, match="total_examples"):
        built().train(S, epochs=1)
    with pytest.raises(ValueError, match="epochs"):
        built().train(S, total_examples=50)


def test_a_model_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match=r"2,000,000 words.*GB"):
        small(vector_size=65_536).build_vocab(np.arange(2_000_000).reshape(-1, 10))


def test_full_softmax_is_refused_for_a_large_vocabulary():
    with pytest.raises(ValueError, match=r"50,000.*negative=5.*hs=1"):
        small(np.arange(50_010).reshape(-1, 10), full_softmax=True)


@pytest.mark.parametrize("sg", [0, 1])
def test_full_softmax_learns_the_true_distribution(sg):
    sentences = ([["x", "a"]] * 3 + [["x", "b"]]) * 300
    predicted = dict(small(sentences, sg=sg, full_softmax=True, epochs=20).predict_output_word(["x"]))
    assert predicted == pytest.approx({"a": 0.75, "b": 0.25, "x": 0}, abs=0.02)


def test_training_works_in_the_memory_that_users_hold():
    model = built()
    held = model.wv.vectors
    assert moved(model) == set("abcd")
    assert model.wv.vectors is held and held.flags.c_contiguous and held.shape == (4, 8)


@pytest.mark.parametrize(
    "change",
    [
        np.asfortranarray,
        lambda a: a.astype(float),
        lambda a: np.repeat(a, 2, 1)[:, ::2],
        lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    ],
)
def test_any_array_may_stand_for_the_weights(change):
    model, plain = built(hs=1), built(hs=1)
    model.wv.vectors, model.syn1neg, model.syn1 = map(change, (model.wv.vectors, model.syn1neg, model.syn1))
    assert train_once(model) == train_once(plain)
    assert_same_model(model, plain)


def test_weights_of_the_wrong_shape_are_named():
    model = built()
    model.syn1neg = model.syn1neg[:2]
    with pytest.raises(ValueError, match="syn1neg"):
        train_once(model)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_copies_train_on_like_the_original(clone):
    model = small(iter(S), hs=1, trim_rule=lambda *_: None)
    twin = clone(model)
    assert train_once(model) == train_once(twin)
    assert_same_model(model, twin)
    assert clone(model.wv).most_similar("a") == model.wv.most_similar("a")


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_training_works_after_a_fork():
    code = """if True:
        import multiprocessing
        from tests.helpers import *
        def purity(seed):
            return topic_purity(small(topics(), workers=2, seed=seed).wv)
        purity(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(min(pool.map(purity, [1, 2])))
    """
    assert float(python(code)) > 0.9


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("settings", ["workers=2", "workers=1, vector_size=2000, negative=200, window=100, sg=1"])
def test_ctrl_c_stops_training_within_a_second(settings):
    code = f"""if True:
        import signal, sys, time, w2v.callbacks
        from tests.helpers import *
        signal.signal(signal.SIGINT, signal.default_int_handler)
        class Announce(w2v.callbacks.Callback):
            def on_train_begin(self, model):
                print(flush=True)
        try:
            small(topics(1000, length=200), epochs=10**6, callbacks=[Announce()], {settings})
        except KeyboardInterrupt:
            for _ in range(50):  # a thread that was just being started ends by itself
                time.sleep(0.01 * (len(sys._current_frames()) > 1))
            print(len(sys._current_frames()), flush=True)
    """
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        sent = time.monotonic()
        assert process.stdout.readline() == "1\n"
        assert time.monotonic() - sent < 1


def test_import_leaves_slow_libraries_for_later():
    loaded = python("import sys, w2v; print(*sys.modules)").split()
    assert "w2v._core" in loaded
    assert not {"smart_open", "pooch", "tqdm", "scipy", "gensim", "matplotlib", "faiss"} & set(loaded)


def test_the_first_vectors_are_gensims_however_many_threads_draw_them():
    expected = (np.random.default_rng(1).random((4000, 333), np.float32) * 2 - 1) / 333
    np.testing.assert_array_equal(built(np.arange(4000)[None], vector_size=333, workers=3).wv.vectors, expected)


def test_skip_gram_stays_steady_where_one_word_is_most_of_the_corpus():
    """Chance gives a loss of 4.2, and steps that overshoot give more."""
    chances = 1 / np.arange(1, 9) ** 2
    sentences = np.random.default_rng(0).choice(8, (1000, 40), p=chances / chances.sum())
    assert small(sentences, sg=1, vector_size=100, alpha=0.1, epochs=3).history[0].loss < 3
