"""The rate of each word while `alpha` is unset, and the combined vectors."""

import pickle

import numpy as np
import pytest

from bench import corpora, scores
from tests.helpers import ROOT, assert_same_model, built, every_mode, needs_shared, small, topic_purity, topics
from w2v import KeyedVectors, Word2Vec
from w2v.callbacks import Callback
from w2v.cli import main

SPARSE = topics(1000, words=2000, length=10)
"""Each word occurs about five times."""


def rates_of_next_run(model, sentences=SPARSE, **parameters):
    found = {}

    class Look(Callback):
        def on_train_begin(self, model):
            found.update(model._state.journal.standing.run.rates or {})

    model.train(sentences, total_examples=len(sentences), epochs=5, callbacks=[Look()], **parameters)
    return found


@every_mode
def test_rare_words_learn_more_than_at_one_rate(mode):
    unset, given = (small(SPARSE, vector_size=50, epochs=7, alpha=alpha, **mode) for alpha in (None, 0.025))
    assert 1 - topic_purity(unset.wv) < 0.8 * (1 - topic_purity(given.wv))
    assert unset.alpha == 0.025


def test_the_full_softmax_has_rates_too():
    unset, given = (small(SPARSE[:300], full_softmax=True, epochs=20, alpha=alpha) for alpha in (None, 0.025))
    assert unset.history[-1].loss < given.history[-1].loss - 0.1


@every_mode
def test_a_rate_falls_as_the_count_rises(mode):
    text = (np.random.default_rng(0).zipf(1.1, (5000, 40)) % 20_000).tolist()
    rates = rates_of_next_run(built(text, **mode), text)
    assert sorted(rates) == ["syn1" if "hs" in mode else "syn1neg", "vectors"]
    assert (np.diff(rates["vectors"]) >= 0).all()
    assert rates["vectors"][0] <= 3
    assert rates["vectors"][-1] >= 3 * rates["vectors"][0]


@pytest.mark.parametrize(("negative", "window"), [(5, 5), (15, 10), (25, 5)])
def test_skip_gram_is_steady_where_most_tokens_are_of_words_seen_once(negative, window):
    rng, words = np.random.default_rng(0), 300_000
    tokens = np.concatenate([np.arange(words), (float(words) ** rng.random(500_000)).astype(int)])
    settings = {"negative": negative, "window": window, "min_count": 1, "vector_size": 32, "workers": 1}
    model = Word2Vec(rng.permutation(tokens).reshape(-1, 50), sg=1, epochs=1, **settings)
    assert model.history[0].loss < (1 + negative) * np.log(2)  # the loss of untrained rows
    assert np.abs(model.wv.vectors).max() < 100


def test_a_corpus_without_rare_words_trains_more_gently():
    sentences = topics(4000)
    assert all((rates < 0.5).all() for rates in rates_of_next_run(built(sentences, hs=0), sentences).values())


@pytest.mark.parametrize("min_count", [1, 200])
def test_text_whose_rare_words_are_left_out_is_not_taken_for_such_a_corpus(min_count):
    words = np.random.default_rng(0).zipf(1.2, 400_000) % 100_000
    if min_count == 1:  # the user has replaced the rare words by one token
        words = np.where(np.bincount(words)[words] < 40, 0, words)
    text = words.reshape(-1, 40)
    assert rates_of_next_run(built(text, min_count=min_count), text)["vectors"].min() == 2


def test_a_given_alpha_is_every_words_rate():
    assigned = built(SPARSE)
    assigned.alpha = 0.025
    assert not rates_of_next_run(assigned)
    assert not rates_of_next_run(built(SPARSE, alpha=0.025))
    assert not rates_of_next_run(built(SPARSE), start_alpha=0.025)


def test_a_model_from_an_earlier_release_keeps_its_one_rate_and_its_order():
    model = Word2Vec.load(ROOT / "tests/formats/1-model.w2v")
    model.build_vocab(SPARSE, update=True, min_count=1)
    assert not model.shuffle
    assert not rates_of_next_run(model)


@every_mode
def test_only_the_words_that_an_update_adds_have_rates_of_their_own(mode):
    model, more = small(SPARSE, epochs=10, **mode), [[f"new {word}" for word in sentence] for sentence in SPARSE]
    assert not rates_of_next_run(model)
    old = len(model.wv)
    model.build_vocab(more, update=True)
    rates = rates_of_next_run(model, more)["vectors"]
    assert (rates[:old] == 1).mean() > 0.99
    assert np.median(rates[old:]) > 4


def test_pretrained_vectors_are_not_shaken_while_their_outputs_catch_up():
    model = Word2Vec.from_vectors(small(SPARSE, sg=1).wv, min_count=1, workers=1)
    model.build_vocab(SPARSE, update=True)
    rates = rates_of_next_run(model)
    assert (rates["vectors"] == 1).mean() > 0.99
    assert np.median(rates["syn1neg"]) > 2


def test_counts_from_a_sample_do_not_make_every_word_rare():
    rates = rates_of_next_run(built(SPARSE), SPARSE * 50)["vectors"]
    assert np.median(rates) < 2


def test_locks_scale_the_rates():
    model = built(SPARSE)
    model.wv.vectors_lockf = np.arange(len(model.wv)) % 2
    before = model.wv.vectors.copy()
    rates_of_next_run(model)
    np.testing.assert_array_equal((model.wv.vectors != before).any(axis=1), model.wv.vectors_lockf)


def test_a_saved_model_goes_on_as_the_original_does(tmp_path):
    model = small(SPARSE[:500])
    model.build_vocab(SPARSE[500:], update=True)
    model.save(tmp_path / "model")
    twins = [Word2Vec.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))]
    for each in (model, *twins):
        assert rates_of_next_run(each)
    for twin in twins:
        assert_same_model(twin, model)


def test_combined_vectors_are_input_plus_output_centred():
    model = small(SPARSE)
    before, combined = model.wv.vectors.copy(), model.combined_vectors
    total = model.wv.vectors + model.syn1neg
    assert combined.index_to_key == model.wv.index_to_key
    np.testing.assert_allclose(combined.vectors, total - total.mean(axis=0), atol=1e-5)
    np.testing.assert_array_equal(model.wv.vectors, before)
    with pytest.raises(AttributeError, match="negative > 0"):
        _ = small(SPARSE, hs=1, negative=0).combined_vectors


def test_the_commands_write_combined_vectors(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("\n".join(map(" ".join, SPARSE)))
    train = ["train", "text", "-q", "--workers", "1", "-o"]
    assert not main([*train, "model.w2v"])
    assert not main([*train, "trained.bin", "--combined"])
    assert not main(["convert", "model.w2v", "converted.bin", "--combined"])
    for name in ("trained.bin", "converted.bin"):
        written = KeyedVectors.load_word2vec_format(name, binary=True)
        np.testing.assert_array_equal(written.vectors, Word2Vec.load("model.w2v").combined_vectors.vectors)
    assert main([*train, "none.bin", "--combined", "--hs", "--negative", "0"])
    assert "hierarchical softmax" in capsys.readouterr().err


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(("sg", "least"), [(0, 4.7), (1, 4.9)])
def test_sparse_sessions_score_far_above_gensim(sg, least):
    model = Word2Vec(corpus_file=corpora.beauty(), sg=sg, min_count=1, workers=1)
    assert scores.beauty(model.wv)["recall@10"] > least


@needs_shared
@pytest.mark.slow
def test_e1_walks_on_a_small_graph():
    models = (Word2Vec(corpus_file=corpora.cora(), sg=1, seed=seed, workers=1) for seed in (1, 2, 3))
    assert np.mean([scores.cora(model.wv)["micro-F1"] for model in models]) > 80.2


@needs_shared
@pytest.mark.slow
def test_e2_many_epochs_on_sessions():
    model = Word2Vec(corpus_file=corpora.beauty(), sg=1, epochs=30, min_count=1, workers=1)
    recent = np.array([model.wv[session[-4:-1]].mean(axis=0) for session in corpora.all_sessions()])
    assert scores.next_item_recall(model.wv, recent, model.syn1neg) > 6.3
