"""Calls that would learn nothing or the wrong thing are refused, and a refused call changes nothing."""

import io
import os
import warnings
from collections import Counter, UserDict, deque

import pandas as pd
import psutil
import pyarrow as pa
import pytest

from tests.helpers import S, assert_same_model, built, keyed, small, topics, train_once, write_corpus
from w2v import LineSentence, Phrases, Word2Vec
from w2v.callbacks import Checkpoint
from w2v.corpus import spool
from w2v.formats import text

INTS = [[1, 2, 3, 4]] * 20
NUMERALS = [["1", "2", "3", "4"]] * 20


class Stream:
    def __init__(self, sentences):
        self.sentences = sentences

    def __iter__(self):
        return iter(self.sentences)


def walks():
    return [map(str, walk) for walk in INTS]


@pytest.mark.parametrize(
    "form", [list, tuple, pd.Series, deque, lambda w: [*NUMERALS, *w], lambda w: Phrases(NUMERALS)[w]]
)
def test_n1_stored_iterators_are_refused_before_they_are_spent(form):
    sentences = walks()
    with pytest.raises(TypeError, match="not a map, which can be read only once"):
        built(form(sentences))
    with pytest.raises(TypeError, match="only once"):
        built(NUMERALS).train(form(sentences), total_examples=20, epochs=1)
    with pytest.raises(TypeError, match="only once"):
        small(form(sentences), max_vocab_size=100)
    assert list(map(list, sentences)) == NUMERALS


def test_n1_iterators_that_are_read_once_or_made_anew_are_trained():
    class Fresh:
        def __iter__(self):
            return iter(walks())

    assert_same_model(small(walks()), small(NUMERALS))
    assert_same_model(small(Fresh()), small(NUMERALS))
    with pytest.raises(RuntimeError, match="spent iterators"):
        small(Stream(walks()))


@pytest.mark.parametrize("form", [list, iter, Stream, pa.array, lambda s: [[], *s, []]])
def test_n2_a_corpus_without_two_words_in_a_sentence_is_refused(form):
    corpus = [["the red fox"], ["a red hen"]] * 10
    with pytest.raises(ValueError, match=r"no sentence has two words.*tokenizer="):
        small(form(corpus))
    model = built(given := form(corpus))
    with pytest.raises(ValueError, match="no sentence has two words"):
        model.train(given, total_examples=20, epochs=1)


def test_n2_so_are_unsegmented_text_and_words_whose_neighbours_are_all_rare(tmp_path):
    with pytest.raises(ValueError, match="jieba"):
        small(corpus_file=write_corpus(tmp_path / "c.txt", [["我来到北京"], ["他来到上海"]] * 10))
    with pytest.raises(ValueError, match="min_count"):
        small([["user", f"item{n}"] for n in range(20)], min_count=5)


def test_n2_two_known_words_may_lie_in_different_pieces(monkeypatch, tmp_path):
    monkeypatch.setattr(text, "CHUNK", 16)
    path = write_corpus(tmp_path / "c.txt", [["a", *(f"rare{n}" for n in range(30)), "a"]])
    assert small(corpus_file=path, min_count=2).wv.index_to_key == ["a"]


@pytest.mark.parametrize("form", [list, Stream])
@pytest.mark.parametrize(
    ("corpus", "message"),
    [(INTS, "unknown.*int 1.*str '1'"), ([["x", "y"]], "unknown.*update=True"), ([["1", "x"], ["2"]], "two words")],
)
def test_n2_a_later_call_that_learns_nothing_warns_once(form, corpus, message):
    model = small(NUMERALS)
    with pytest.warns(UserWarning, match=message) as caught:
        model.train(form(corpus), total_examples=len(corpus), epochs=3)
    assert [warning.filename for warning in caught] == [__file__]


RECORD = {"id": 1, "text": "red fox"}


@pytest.mark.parametrize("tokenizer", [None, "simple"])
@pytest.mark.parametrize(
    "corpus",
    [
        [RECORD] * 20,
        [UserDict(RECORD)],
        [Counter("aab")],
        [pd.DataFrame([RECORD])],
        pa.array([RECORD]),
        [bytearray(b"red fox")],
        {"first": ["a", "b"], "second one": ["c", "d"]},
    ],
    ids=range(7),
)
def test_n3_field_names_are_not_tokens(corpus, tokenizer):
    with pytest.raises(TypeError, match=r"must be a list of tokens|is a mapping"):
        small(corpus, tokenizer=tokenizer)


def test_n3_nor_are_those_of_a_tokenizers_result():
    with pytest.raises(TypeError, match="names of its fields"):
        small(["red fox"], tokenizer=lambda line: {"input_ids": [1, 2], "attention_mask": [1, 1]})


@pytest.mark.parametrize("mode", ["rb", "r"])
@pytest.mark.parametrize(
    ("form", "first_count"),
    [
        (lambda file: {"corpus_iterable": LineSentence(file)}, 100),
        (lambda file: {"corpus_iterable": Phrases([])[LineSentence(file)]}, 100),
        (lambda file: {"corpus_file": file}, 50),
        (lambda file: {"corpus_iterable": map(str.split, map(os.fsdecode, file))}, 50),
    ],
)
def test_n5_an_open_file_that_has_grown_is_read_again(tmp_path, mode, form, first_count):
    path, model = write_corpus(tmp_path / "c.txt", S), small()
    with path.open(mode) as file:
        model.build_vocab(**(corpus := form(file)))
        for word in ("new", "newer"):
            with path.open("a") as end:
                end.write(f"{word} words\n")
            model.build_vocab(**corpus, update=True)
            assert model.wv.get_vecattr(word, "count") == 1
        assert model.wv.get_vecattr("a", "count") == 2 * first_count - 50
        assert model.train(**corpus, total_examples=1, epochs=1)[1] == model.corpus_total_words


def test_n5_a_file_that_was_closed_after_counting_is_played_back():
    for form in (lambda file: {"corpus_file": file}, lambda file: {"corpus_iterable": map(str.split, file)}):
        model = small()
        with io.StringIO("a b c d\n" * 50) as file:
            model.build_vocab(**(corpus := form(file)))
        assert model.train(**corpus, total_examples=50, epochs=1) == (200, 200)


@pytest.mark.parametrize("form", [list, Stream, pa.array])
@pytest.mark.parametrize(("known", "given"), [(NUMERALS, INTS), (INTS, NUMERALS)])
def test_q1_numbers_of_the_other_type_are_refused(form, known, given):
    both_readings = rf"corpus has the \w+ {given[0][0]!r}, but the vocabulary has the \w+ {known[0][0]!r}"
    model = Word2Vec.from_vectors(small(known).wv, min_count=1)
    for call in (
        lambda: model.build_vocab(form(given), update=True),
        lambda: model.build_vocab_from_freq(dict.fromkeys(given[0], 5), update=True),
        lambda: model.train(form(given), total_examples=20, epochs=1),
        lambda: train_once(small(known), [known[0] + given[0]]),
    ):
        with pytest.raises(ValueError, match=both_readings):
            call()
    assert len(model.wv) == 4 and not model.history


def test_q1_types_may_be_mixed_on_purpose():
    corpus = [["7", 8, "007", "word"]] * 5 + [[7, "8", "word"]]
    with warnings.catch_warnings(action="error"):
        model = small(Stream(corpus), min_count=2)
        model.build_vocab(corpus * 2, update=True)
    assert {7, "7", 8, "8"} <= set(model.wv.index_to_key)
    model = Word2Vec.from_vectors(keyed({7: [1, 2]}), min_count=1)
    model.build_vocab([["007", "b7"]], update=True)
    assert len(model.wv) == 3


def train_anew(model, corpus=S, **more):
    arguments = {"total_examples": 9, "epochs": 7, "start_alpha": 0.1, "end_alpha": 0.01, "compute_loss": False}
    return model.train(corpus, **arguments | more)


REFUSED = {
    "sample": lambda m: m.build_vocab(S, update=True, sample=-1),
    "min_count": lambda m: m.build_vocab(S, min_count="two"),
    "empty vocabulary": lambda m: m.build_vocab(S, min_count=999, sample=0.5),
    "bad token": lambda m: m.build_vocab([["x", None]], update=True, min_count=3),
    "trim rule": lambda m: m.build_vocab([["x"]], update=True, sample=0.1, trim_rule=lambda *_: 1 / 0),
    "count": lambda m: m.build_vocab_from_freq({"x": 1, "y": -1}, update=True),
    "corpus_count": lambda m: m.build_vocab_from_freq({"x": 1}, corpus_count="many"),
    "reset": lambda m: m.reset_from(small()),
    "no file": lambda m: train_anew(m, None, corpus_file="missing.txt"),
    "raw text": lambda m: train_anew(m, ["a b"]),
    "raw stream": lambda m: train_anew(m, Stream(["a b"])),
    "alpha": lambda m: train_anew(m, end_alpha=-1),
    "callbacks": lambda m: train_anew(m, callbacks=7),
    "checkpoint": lambda m: train_anew(m, callbacks=[Checkpoint("missing/folder/model")]),
    "resume": lambda m: m.resume(S[:3]),
}


@pytest.mark.parametrize("call", REFUSED.values(), ids=REFUSED)
def test_s7_a_refused_call_changes_nothing(tmp_path, call):
    model = small(S, hs=1, compute_loss=True)
    model.save(tmp_path / "before")
    with pytest.raises((ValueError, TypeError, RuntimeError, OSError, ZeroDivisionError)):
        call(model)
    model.save(tmp_path / "after")
    assert (tmp_path / "after").read_bytes() == (tmp_path / "before").read_bytes()


def test_s7_nor_does_one_that_is_refused_because_the_model_is_busy():
    class Meddler:
        def on_epoch_end(self, model):
            with pytest.raises(RuntimeError, match="being trained"):
                model.build_vocab(S, min_count=9, sample=0.5)

    model = small(S, callbacks=[Meddler()])
    assert (model.min_count, model.sample) == (1, 0)


@pytest.mark.skipif(os.name != "posix", reason="counts file descriptors")
def test_p3_training_closes_the_recording_of_a_generator(monkeypatch):
    monkeypatch.setattr(spool, "_MOST_IN_MEMORY", 1000)
    corpus, open_files = (sentence for sentence in topics(100)), psutil.Process().num_fds
    before = open_files()
    model = built(corpus)
    assert open_files() == before + 1
    assert model.train(corpus, total_examples=100, epochs=2) == (4000, 4000)
    assert open_files() == before
    with pytest.raises(RuntimeError, match="only once"):
        model.train(corpus, total_examples=100, epochs=1)
