"""Phrases, beside gensim's. P numbers are known faults of gensim."""

import pickle
import random

import gensim.models
import pytest
from gensim.test.utils import datapath

from tests.helpers import (
    assert_same_model,
    small,
    write_corpus,
)
from w2v import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, LineSentence, Phrases
from w2v.formats import text
from w2v.phrases import joining

LEE = [[word for word in line if "_" not in word] for line in LineSentence(datapath("lee_background.cor"))] + [[]]
SETTINGS = [
    {},
    {"min_count": 2, "threshold": 1, "connector_words": ENGLISH_CONNECTOR_WORDS},
    {"scoring": "npmi", "threshold": 0.4, "min_count": 3, "connector_words": ENGLISH_CONNECTOR_WORDS},
]


def by_count(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count


@pytest.mark.parametrize("settings", [*SETTINGS, {"scoring": by_count, "threshold": 20}], ids=range(4))
def test_results_are_gensims(settings):
    ours, theirs = Phrases(LEE[:100], **settings), gensim.models.Phrases(LEE[:100], **settings)
    for model in (ours, theirs):
        model.add_vocab(LEE[100:])
    assert (ours.vocab, ours.corpus_word_count) == (theirs.vocab, theirs.corpus_word_count)
    assert ours.export_phrases() == pytest.approx(theirs.export_phrases()) and ours.export_phrases()
    assert ours.find_phrases(LEE) == pytest.approx(theirs.find_phrases(LEE))
    assert (
        list(ours[LEE])
        == list(ours.freeze()[iter(LEE)])
        == [ours[line] for line in LEE]
        == [theirs[line] for line in LEE]
    )


def test_p1_frozen_phrases_keep_trigrams():
    corpus = [["new_york", "city"]] * 10 + [["x", "y"]]
    phrases = Phrases(corpus, min_count=1, threshold=0.1)
    assert phrases[corpus[0]] == phrases.freeze()[corpus[0]] == list(phrases.export_phrases()) == ["new_york_city"]


@pytest.mark.parametrize("seed", range(5))
def test_p1_frozen_and_saved_phrases_join_the_same(tmp_path, seed):
    rng = random.Random(seed)
    corpus = [rng.choices(["a", "b", "c", "a_b", "b_c", "of", "of_c"], k=rng.randrange(9)) for _ in range(200)]
    phrases = Phrases(corpus, min_count=1, threshold=0.07, connector_words=["of"])
    expected = list(phrases[corpus])
    assert expected != corpus
    for model in (phrases, phrases.freeze()):
        model.save(tmp_path / "p")
        for twin in (model, Phrases.load(tmp_path / "p"), pickle.loads(pickle.dumps(model))):
            assert list(twin[corpus]) == expected


def test_p2_tokens_and_pairs_are_counted_apart():
    corpus = [["a", "b"]] * 2 + [["a_b"]] * 3
    assert Phrases(corpus, min_count=1, threshold=0.1, scoring="npmi").export_phrases() == {"a_b": pytest.approx(1)}


def test_p3_two_scorers(cli, tmp_path):
    assert Phrases([["a", "b"]] * 10, min_count=1, threshold=0.1).export_phrases() == {"a_b": pytest.approx(0.27)}
    write_corpus(tmp_path / "in", [["a", "b"], []] * 10)
    for threshold, line in ((1.7, "a_b"), (1.9, "a b")):
        cli("word2phrase", "-train", "in", "-output", "out", "-min-count", 1, "-threshold", threshold)
        assert (tmp_path / "out").read_text() == f"{line}\n\n" * 10


def test_the_threshold_and_frozen_phrases_can_be_edited():
    phrases = Phrases([["a", "b"]] * 10, min_count=1, threshold=0.1, connector_words=["of"])
    frozen = phrases.freeze()
    assert phrases[["a", "b"]] == frozen[["a", "b"]] == ["a_b"]
    phrases.threshold = 1
    del frozen.phrasegrams["a_b"]
    frozen.phrasegrams["x_of_y"] = float("inf")
    assert (phrases[["a", "b"]], frozen[["a", "b", "x", "of", "y"]]) == (["a", "b"], ["a", "b", "x_of_y"])


@pytest.mark.parametrize("one_line", [False, True])
def test_training_on_a_phrased_file_makes_no_strings(tmp_path, monkeypatch, one_line):
    monkeypatch.setattr(text, "CHUNK", 301)
    corpus = [[word for line in LEE[:40] for word in line]] if one_line else LEE[:40]
    path = write_corpus(tmp_path / "c.txt", corpus)
    first = Phrases(path, **SETTINGS[1])
    second = Phrases(first[path], **SETTINGS[1])
    assert first.vocab == Phrases(corpus, **SETTINGS[1]).vocab
    expected = small([second[first[line]] for line in corpus], epochs=1)
    monkeypatch.delattr(joining.PhrasedCorpus, "__iter__")
    monkeypatch.delattr(joining, "decoded_sentences")
    assert_same_model(small(second[first[path]], epochs=1), expected)


def test_max_vocab_size_bounds_the_counts():
    phrases = Phrases(LEE, max_vocab_size=3000, **SETTINGS[1])
    whole = Phrases(LEE, **SETTINGS[1]).vocab
    assert 1000 < len(phrases.vocab) <= 3000
    assert phrases.vocab.items() <= whole.items() and any("_of_" in phrase for phrase in phrases.vocab)


@pytest.mark.parametrize("settings", SETTINGS, ids=range(3))
def test_gensims_files_open(tmp_path, settings):
    theirs = gensim.models.Phrases([*LEE, ["x_y", "z"] * 9], **settings)
    for model, kind in ((theirs, Phrases), (theirs.freeze(), FrozenPhrases)):
        model.save(str(tmp_path / "p"))
        ours = kind.load(tmp_path / "p")
        assert isinstance(ours, kind)
        assert list(ours[LEE]) == [model[line] for line in LEE]


def test_a_scoring_function_must_be_given_again(tmp_path):
    Phrases(LEE, scoring=by_count).save(tmp_path / "p")
    with pytest.raises(ValueError, match="scoring"):
        Phrases.load(tmp_path / "p")[LEE[0]]


@pytest.mark.parametrize(
    "settings", [{"min_count": 0}, {"threshold": 0}, {"scoring": "npmi"}, {"scoring": "x"}, {"scoring": len}]
)
def test_bad_settings(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Phrases(**settings)
