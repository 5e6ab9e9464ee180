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


def test_a_scoring_function_may_be_annotated_with_names_that_only_a_type_checker_imports():
    def annotated(bigram_count: Count, **others) -> Score:  # noqa: F821
        return bigram_count

    assert Phrases([["a", "b"]] * 3, min_count=1, threshold=2, scoring=annotated).export_phrases() == {"a_b": 3}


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


def test_s6_a_chain_joins_like_its_passes_in_turn(tmp_path):
    passes, expected = [], LEE
    for settings in (SETTINGS[1], SETTINGS[2] | {"delimiter": "+"}, SETTINGS[1]):
        passes.append(Phrases(expected, **settings))
        expected = list(passes[-1][expected])
    chained = FrozenPhrases.chain([FrozenPhrases.chain(passes[:2]), passes[2]])
    chained.save(tmp_path / "p")
    path = write_corpus(tmp_path / "c.txt", LEE)
    for twin in (
        chained,
        FrozenPhrases.load(tmp_path / "p"),
        pickle.loads(pickle.dumps(chained)),
        FrozenPhrases(chained),
    ):
        assert list(twin[LEE]) == expected and list(twin[path]) == list(filter(None, expected))
        assert len(twin.earlier_passes) == 2
    words = {word for line in LEE for word in line}
    assert chained.find_phrases(LEE).keys() == {token for line in expected for token in line} - words
    assert chained.score_candidate("New", "York", []) == passes[0].score_candidate("New", "York", []) != (None, None)
    with pytest.raises(ValueError, match="at least one"):
        FrozenPhrases.chain([])


@pytest.fixture
def builds(monkeypatch):
    """The number of phrases in each Joiner that is built."""
    sizes, real = [], joining.Joiner
    monkeypatch.setattr(joining, "Joiner", lambda scores, *rest: sizes.append(len(scores)) or real(scores, *rest))
    return sizes


def test_g1_learning_and_joining_in_turn_does_not_score_everything_again(builds):
    ours, theirs, second = Phrases(**SETTINGS[1]), gensim.models.Phrases(**SETTINGS[1]), Phrases()
    for line in (line[:30] for line in LEE):
        for model in (ours, theirs):
            model.add_vocab([line])
        assert ours[line] == theirs[line]
        second.add_vocab(ours[[line]])
    assert len(builds) == 1 and any("_" in word for word in second.vocab)
    assert list(ours[LEE]) == list(theirs[LEE]) and len(builds) == 2


def test_g1_editing_frozen_phrases_and_joining_in_turn(builds):
    frozen = Phrases().freeze()
    for number in range(100):
        frozen.phrasegrams[f"a_{number}"] = 99
        assert frozen[["a", str(number), "a", "b"]] == [f"a_{number}", "a", "b"]
    assert len(builds) == 2


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("scoring", [("default", 0.07), ("npmi", -0.3), (by_count, 9)], ids=range(3))
def test_g1_both_ways_to_join_agree(monkeypatch, scoring, frozen):
    rng = random.Random(0)
    corpus = [rng.choices(["a", "b", "c", "a_b", "b_c", "of", "of_c", 7], k=rng.randrange(9)) for _ in range(300)]
    model = Phrases(corpus, min_count=2, scoring=scoring[0], threshold=scoring[1], connector_words=["of"])
    model = model.freeze() if frozen else model

    def answers():
        analyses = [list(model.analyze_sentence(line)) for line in [*corpus, ["a", None, "b", "new", "of"]]]
        return analyses, [model.score_candidate(line[0], line[-1], line[1:-1]) for line in corpus if len(line) > 1]

    expected = answers()
    assert any(score for _, score in expected[1])
    monkeypatch.setattr(type(model), "_joiner_if_worthwhile", lambda *_: None)
    assert answers() == expected


@pytest.mark.parametrize("frozen", [False, True])
def test_s3_attributes_of_phrases_are_saved_or_refused(tmp_path, frozen):
    model = Phrases(LEE[:20])
    model = FrozenPhrases.chain([model, model]) if frozen else model
    model[LEE[0]]
    model.names, model.hook = {1: ("apple",)}, print
    with pytest.raises(TypeError, match=r"'hook'.*ignore="):
        model.save(tmp_path / "p")
    model.save(tmp_path / "p", ignore=["hook"])
    loaded = Phrases.load(tmp_path / "p")
    assert (loaded.names, loaded.hook) == ({1: ("apple",)}, None)


def test_n3_a_record_is_not_a_sentence():
    phrases, record = Phrases(LEE[:5]), {"id": 1, "text": "red fox"}
    for join in (lambda: phrases[record], lambda: list(phrases[[record]]), lambda: phrases.find_phrases(["red fox"])):
        with pytest.raises(TypeError, match="list of tokens"):
            join()
