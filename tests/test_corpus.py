"""Every form of corpus. C numbers are known faults of gensim."""

import bz2
import gzip
import io
import lzma
import random
from collections import Counter
from compression import zstd

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.helpers import (
    S,
    assert_same_model,
    built,
    moved,
    small,
    topics,
    write_corpus,
)
from w2v import LineSentence, PathLineSentences, Text8Corpus
from w2v.corpus import columns, sentences, spool, tokenizers
from w2v.formats import text

TOPICS = topics(400)


class Restartable:
    def __init__(self, sentences):
        self.sentences, self.passes = sentences, 0

    def __iter__(self):
        self.passes += 1
        yield from self.sentences


class OwnIterator(Restartable):
    def __iter__(self):
        self.passes += 1
        self.rest = iter(self.sentences)
        return self

    def __next__(self):
        return next(self.rest)


@pytest.fixture
def tiny_pieces(monkeypatch):
    """So that small corpora cross every kind of boundary."""
    monkeypatch.setattr(text, "CHUNK", 61)
    monkeypatch.setattr(spool, "_MOST_IN_MEMORY", 1000)
    monkeypatch.setattr(tokenizers, "_BATCH_CHARACTERS", 500)
    for module in (sentences, columns):
        monkeypatch.setattr(module, "PIECE_TOKENS", 97)


FORMS = {
    "tuples": lambda s: tuple(map(tuple, s)),  # C4
    "arrays": lambda s: [np.array(row) for row in s],  # C4
    "matrix": np.array,  # C4
    "generator": lambda s: (row for row in s),  # C2
    "iterator": iter,  # C2
    "iterators": lambda s: map(iter, s),
    "class": Restartable,
    "own iterator": OwnIterator,
    "series": lambda s: pd.Series(s, index=range(len(s), 0, -1)),
    "arrow": pa.array,
    "arrow chunks": lambda s: pa.chunked_array([pa.array([s[0], *s[:7]])[1:], s[7:]]),
    "arrow series": lambda s: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(s))),
    "arrow fixed": lambda s: pa.FixedSizeListArray.from_arrays(pa.array(s).flatten().dictionary_encode(), 20),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(
    "corpus", [TOPICS, [[int(word[1:]) - 5 for word in row] for row in TOPICS]], ids=["str", "int"]
)
def test_the_same_tokens_give_the_same_model(tiny_pieces, form, corpus):
    expected = small(corpus, sample=0.01, epochs=2)
    assert_same_model(small(form(corpus), sample=0.01, epochs=2), expected)
    given = form(corpus)
    model = built(given, sample=0.01)
    model.train(given, total_examples=model.corpus_count, epochs=2)
    assert_same_model(model, expected)


def test_files_give_that_model_too(tiny_pieces, tmp_path):
    path = write_corpus(tmp_path / "corpus.txt", TOPICS)
    (folder := tmp_path / "parts").mkdir()
    parts = [write_corpus(folder / "a.txt", TOPICS[:50]), write_corpus(folder / "b.txt", TOPICS[50:])]
    parts[0].write_text(parts[0].read_text().rstrip())
    (folder / ".DS_Store").write_bytes(b"\xff\0")
    for suffix, module in ((".gz", gzip), (".bz2", bz2), (".xz", lzma), (".zst", zstd)):  # C8
        path.with_suffix(suffix).write_bytes(module.compress(path.read_bytes()))
    expected = small(TOPICS)
    for file in (path, str(path), parts, folder, io.BytesIO(path.read_bytes()), *tmp_path.glob("corpus.*")):  # C5
        assert_same_model(small(corpus_file=file), expected)
    for reader in (
        LineSentence(path),
        LineSentence(io.StringIO(path.read_text())),
        PathLineSentences(folder),
        Text8Corpus(path, 20),
    ):
        assert_same_model(small(reader), expected)
        assert list(reader) == TOPICS


def test_readers_cut_and_limit(tiny_pieces, tmp_path):
    (path := tmp_path / "c.txt").write_bytes(b"a b c d e\r\n\r\n" * 30)
    assert list(LineSentence(path, max_sentence_length=2, limit=41)) == [["a", "b"], ["c", "d"], ["e"]] * 21
    assert list(Text8Corpus(path, 100)) == [list("abcde") * 20, list("abcde") * 10]


def test_a_subclass_that_iterates_its_own_way_is_iterated(tmp_path):
    class Upper(LineSentence):
        def __iter__(self):
            return ([word.upper() for word in sentence] for sentence in super().__iter__())

    assert set(small(Upper(write_corpus(tmp_path / "c.txt", S))).wv.index_to_key) == set("ABCD")


@pytest.mark.parametrize("from_file", [False, True])
def test_c1_a_long_sentence_is_trained_whole(tiny_pieces, tmp_path, from_file):
    corpus = [["a", "b"] * 5000 + ["y", "z"] * 50]
    given = {"corpus_file": write_corpus(tmp_path / "c.txt", corpus)} if from_file else {"corpus_iterable": corpus}
    model, expected = built(corpus), built(corpus)
    assert model.train(**given, total_examples=1, epochs=1) == (10100, 10100)
    assert "z" in moved(expected, corpus)
    assert_same_model(model, expected)


@pytest.mark.parametrize("corpus", [["red fox", "red hen"], "red fox", [["a"], "red fox"], pa.array(["red fox"])])
def test_c3_a_sentence_is_not_a_str(corpus):
    with pytest.raises(TypeError, match="list of tokens, not a str"):
        small(corpus)


@pytest.mark.parametrize(
    "corpus", [[["a", None]], [[1.5]], [[b"a"]], pa.array([[1.5]]), pd.Series([["a"], 2.5]), np.zeros((2, 2))]
)
def test_other_tokens_are_refused(corpus):
    with pytest.raises(TypeError, match=r"a (token|sentence) must be"):
        small(corpus)


def test_keys_are_kept_exactly():
    keys = ["", " ", "a b", "1", 1, -1, 2**63, -(2**70), "\0", "\udc80", "é" * 500, "12345678", "123456789"]
    assert small([keys], sorted_vocab=0).wv.index_to_key == keys
    assert set(small(np.array([[2**64 - 1, 3]], np.uint64)).wv.index_to_key) == {2**64 - 1, 3}


def test_c6_an_empty_vocabulary_is_explained():
    with pytest.raises(RuntimeError, match=r"3 tokens of 2 distinct.*min_count=5"):
        small([["a", "b", "a"]], min_count=5)
    with pytest.raises(RuntimeError, match="0 tokens"):
        small([])


@pytest.mark.parametrize(
    "content",
    [
        *(f"a{space}b c\n" * 20 for space in "\u3000\xa0\x1f\t"),
        "a b c\r\n" * 20,
        "a b c\r" * 20,
        "\ufeff" + "a b c\n" * 20,
    ],
)
def test_c7_white_space_and_bom(tmp_path, content):
    (path := tmp_path / "c.txt").write_bytes(content.encode())
    for given in ({"corpus_file": path}, {"sentences": LineSentence(path)}):
        assert_same_model(small(**given), small([["a", "b", "c"]] * 20))


def test_every_character_splits_as_in_python(tmp_path):
    content = "x".join(chr(code) for code in range(1, 0x11000) if not 0xD800 <= code < 0xE000)
    (path := tmp_path / "c.txt").write_bytes(content.encode())
    assert [word for sentence in LineSentence(path) for word in sentence] == content.split()


@pytest.mark.parametrize("seed", range(10))
def test_random_text_splits_as_in_python(tiny_pieces, tmp_path, seed):
    rng = random.Random(seed)
    content = "a" + "".join(
        rng.choices("abé中あ€\xa9\x01 \n\r\t\x85\u2003\u3000", [9] * 8 + [rng.random() * 3 for _ in range(7)], k=3000)
    )
    (path := tmp_path / "c.txt").write_bytes(content.encode())
    expected = [line.split() for line in content.replace("\r", "\n").split("\n") if line.split()]
    assert list(LineSentence(path)) == expected
    model = small(workers=3)
    model.build_vocab(corpus_file=path, keep_raw_vocab=True)
    assert (model.raw_vocab, model.corpus_count) == (Counter(content.split()), len(expected))


def test_an_iterable_is_read_again_for_each_epoch():
    for corpus in (Restartable(S), OwnIterator(S)):
        small(corpus, epochs=3)
        assert corpus.passes == 4


def test_train_takes_a_corpus_as_it_now_is(tmp_path):
    model, path = small(), write_corpus(tmp_path / "c.txt", S)
    model.build_vocab(corpus_file=path)
    write_corpus(path, [["a", "new", "b"]])
    assert model.train(corpus_file=path, total_words=200, epochs=1) == (2, 3)


def test_a_pass_that_comes_up_empty_is_an_error():
    with pytest.raises(RuntimeError, match="empty"):
        small(Restartable(iter(S)))
    with pytest.raises(RuntimeError, match="empty"):
        built().train(iter([]), total_examples=50, epochs=1)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_other_encodings(tiny_pieces, tmp_path, encoding):
    corpus = [["北京", "上海"]] * 40
    assert_same_model(
        small(corpus_file=write_corpus(tmp_path / "c.txt", corpus, encoding), encoding=encoding), small(corpus)
    )


def test_bad_files_are_explained(tiny_pieces, tmp_path):
    (path := tmp_path / "c.txt").write_bytes(b"a b\n" * 99 + "北京".encode("gbk"))
    with pytest.raises(UnicodeDecodeError, match=r"c\.txt, line 100.*encoding='gbk'"):
        small(corpus_file=path)
    with pytest.raises(ValueError, match="NUL"):
        small(corpus_file=write_corpus(path, S, "utf-16-le"))
    (path := tmp_path / "c.gz").write_bytes(gzip.compress(b"a b\n" * 99)[:-9])
    with pytest.raises(EOFError, match=r"c\.gz"):
        small(corpus_file=path)
    with pytest.raises(FileNotFoundError, match="missing"):
        small(corpus_file=tmp_path / "missing")


def test_a_token_past_the_limit_is_refused(tmp_path):
    (path := tmp_path / "c.txt").write_text("x" * 3_000_000)
    with pytest.raises(ValueError, match="without white space"):
        small(corpus_file=path)


@pytest.mark.parametrize(
    ("tokenizer", "line", "tokens"),
    [
        ("simple", "Hello, Wörld! हिन्दी 42", ["hello", "wörld", "हिन्दी", "42"]),
        ("jieba", "我来到北京 清华大学", ["我", "来到", "北京", "清华大学"]),
        (lambda line: line.split(","), "a b,c", ["a b", "c"]),
    ],
)
def test_tokenizers(tiny_pieces, tmp_path, tokenizer, line, tokens):
    expected = small([tokens] * 200)
    path = write_corpus(tmp_path / "c.txt", [[line]] * 200)
    for given in ({"sentences": [line] * 200}, {"corpus_file": path}, {"sentences": LineSentence(path)}):
        assert_same_model(small(**given, tokenizer=tokenizer, workers=2), expected)
