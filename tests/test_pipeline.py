"""One text pipeline: models, `Phrases` and `Cooccurrence` read a corpus alike, and a model keeps its phrases."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.helpers import assert_same_model, small
from tests.test_model_values import reloaded
from w2v import Cooccurrence, FrozenPhrases, Phrases, Word2Vec
from w2v.callbacks import Checkpoint
from w2v.cli import main

TEXTS = ["New York City, at last!", "The café shut.", "A car; a bus."] * 20
EASY = {"min_count": 1, "threshold": 0.5}


@pytest.fixture
def text(tmp_path):
    (path := tmp_path / "text.txt").write_text("\n".join(TEXTS), "utf-8")
    return path


def two_passes(corpus):
    first = Phrases(corpus, tokenizer="simple", **EASY)
    return [first, Phrases(first[corpus], min_count=1, threshold=0.3)]


def test_a_model_joins_its_phrases_in_the_corpus_and_in_queries(text):
    first, second = passes = two_passes(text)
    model = small(TEXTS, phrases=passes)
    assert model.tokenizer == "simple"
    assert_same_model(model, small(list(second[first[text]])))
    assert_same_model(model, small(corpus_file=text, phrases=FrozenPhrases.chain(passes)))
    first.threshold = 1e9  # the model has its own copy
    for each in (model, reloaded(model), pickle.loads(pickle.dumps(model))):
        assert each.tokenize("In NEW YORK CITY at night") == ["in", "new_york_city_at", "night"]
        assert each.tokenize(["new", "york"]) == ["new_york"]
        assert {token for line in TEXTS for token in each.tokenize(line)} == set(each.wv.index_to_key)


def test_tokenize_splits_at_white_space_by_default_and_needs_a_lost_function_again():
    assert small().tokenize(" A\tb\u00a0c.") == ["A", "b", "c."]
    with pytest.raises(ValueError, match="tokenizer again"):
        reloaded(small(TEXTS, tokenizer=str.split)).tokenize("a b")
    with pytest.raises(TypeError, match="list of tokens"):
        small().tokenize(None)


def test_phrases_can_be_assigned_and_are_checked(text):
    model = small()
    model.phrases = Phrases([["a", "b"]] * 9, min_count=1, threshold=0.1)
    assert reloaded(model).tokenize("a b c") == ["a_b", "c"]
    model.phrases = None
    assert reloaded(model).tokenize("a b c") == ["a", "b", "c"]
    with pytest.raises(TypeError, match="phrases must be"):
        small(phrases=2)
    with pytest.raises(ValueError, match="also an input"):
        small(corpus_file=text, phrases=two_passes(text), callbacks=[Checkpoint(text)])


def test_phrases_keep_their_way_of_reading(tmp_path):
    frame = pd.DataFrame({"id": range(60), "body": TEXTS})
    phrases = Phrases(frame, column="body", tokenizer="simple", **EASY)
    phrases.freeze().save(tmp_path / "p")
    for each in (phrases, FrozenPhrases.load(tmp_path / "p"), pickle.loads(pickle.dumps(phrases))):
        assert next(iter(each[frame])) == ["new_york", "city_at", "last"]
        assert list(each.find_phrases(["New York!"])) == ["new_york"]


READERS = {
    "model": lambda **given: set(small(**given).wv.index_to_key),
    "phrases": lambda sentences=None, **given: {word for word in Phrases(sentences, **given).vocab if "_" not in word},
    "cooccurrence": lambda sentences=None, **given: set(Cooccurrence(sentences, **given).index_to_key),
}


@pytest.mark.parametrize("words_in", READERS.values(), ids=READERS)
def test_all_three_take_the_same_corpus_arguments(tmp_path, words_in):
    (path := tmp_path / "old.txt").write_bytes(b"The caf\xe9 shut\n")
    assert words_in(corpus_file=[str(path)], encoding="latin-1", tokenizer="simple") == {"the", "café", "shut"}
    assert words_in(corpus_file=path, unicode_errors="ignore", workers=2) == {"The", "caf", "shut"}
    assert words_in(corpus_file=path, unicode_errors="replace") == {"The", "caf\ufffd", "shut"}
    assert words_in(sentences=pa.table({"n": [1], "body": ["a b"]}), column="body") == {"a", "b"}
    with pytest.raises(UnicodeDecodeError, match="line 1"):
        words_in(corpus_file=path)
    for bad in ({"unicode_errors": "skip"}, {"column": -1}, {"column": True}, {"column": ["a"]}):
        with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
            words_in(corpus_file=path, **bad)


CELLS = ["a b\nc", None, "d\u00a0é  a", "", "b d"] * 10
LISTS = [cell and cell.split() if cell != "" else [] for cell in CELLS]
FRAMES = {
    "pandas text": pd.DataFrame({"n": 0, "body": CELLS}),
    "pandas objects": pd.DataFrame({"n": 0, "body": pd.Series(CELLS, dtype=object).fillna(np.nan)}),
    "pandas categories": pd.DataFrame({"n": 0, "body": pd.Categorical(CELLS)}),
    "pandas lists": pd.DataFrame({"n": 0, "body": LISTS}),
    "arrow text": pa.table({"n": CELLS, " Body": pa.chunked_array([CELLS[:7], [], CELLS[7:]], pa.string())}),
    "arrow bytes": pa.table({"n": CELLS, "body": pa.array(CELLS).cast(pa.binary())}),
    "arrow dictionary": pa.record_batch({"n": CELLS, "body": pa.array(CELLS).dictionary_encode()}),
    "arrow lists with nulls": pa.table({"n": CELLS, "body": [each and [None, *each, None] for each in LISTS]}),
    "records": [{"n": 0, "body": cell} for cell in CELLS],
}


@pytest.mark.parametrize("tokenizer", [None, "simple"])
@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_column_in_memory_is_read_without_its_nulls(frame, tokenizer):
    model = small(frame, column="body", tokenizer=tokenizer)
    assert_same_model(model, small([each for each in LISTS if each is not None]))
    assert model.corpus_count == 40
    with pytest.raises(ValueError, match=r"no column 'text'\. Its columns are 'n', "):
        small(frame, column="text")


def test_a_frame_needs_a_column_of_text():
    with pytest.raises(TypeError, match="one of 'n', 'body'"):
        small(FRAMES["pandas text"])
    with pytest.raises(TypeError, match="text or lists of tokens, not int64"):
        small(pa.table({"n": [1, 2]}), column=0)


def test_the_commands_pass_phrases_and_their_tokenizer_on(text, tmp_path, capsys):
    saved, model, out = (str(tmp_path / name) for name in ("phrases", "model", "out.txt"))
    text.write_bytes(text.read_bytes() + b"\xff")
    shared = [str(text), "--unicode-errors", "ignore", "--min-count", "1"]
    assert main(["phrases", *shared, "-o", out, "--save", saved, "--tokenizer", "simple", "--threshold", "0.5"]) == 0
    assert main(["train", *shared, "-o", model, "--phrases", saved, "-q"]) == 0
    assert Word2Vec.load(model).tokenize("New York") == ["new_york"] and "new_york" in Word2Vec.load(model).wv
    assert main(["train", *shared, "-o", out, "--resume", model, "--phrases", saved, "-q"]) == 0
    Phrases().save(saved)
    assert main(["train", *shared, "-o", out, "--resume", model, "--phrases", saved, "-q"]) == 1
    assert "not trained with the phrases" in capsys.readouterr().err
