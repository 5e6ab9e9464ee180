"""A harness for each parser. It takes any bytes, and raises only if the parser did something wrong."""

import io
import pickle
from collections import defaultdict
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import numpy as np

from tests.helpers import S, keyed, small
from tests.with_parts import fasttext_bytes, with_attributes, with_ngrams
from w2v import FrozenPhrases, KeyedVectors, LineSentence, Phrases, Word2Vec, load_facebook_vectors
from w2v.formats import native, text, vector_reader
from w2v.formats.saved import load_document

REFUSALS = ValueError, EOFError


@contextmanager
def replaced(module, name, value):
    """`patch.object` at a tenth of the cost."""
    old = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, old)


def corpus(data):
    """The first byte sets the chunk size. The tokens must be those of `str.split`."""
    with replaced(text, "CHUNK", data[0] + 4 if data else 4):
        try:
            got = list(LineSentence(io.BytesIO(data[1:]), max_sentence_length=10**9))
        except ValueError as error:
            assert isinstance(error, UnicodeDecodeError) or b"\0" in data[1:]
            return
    lines = data[1:].decode("utf-8-sig").replace("\r", "\n").split("\n")
    assert got == [line.split() for line in lines if line.split()]


def _vectors(data, binary):
    """The first byte sets the options. What loads must load the same after it is saved."""
    flags = data[0] if data else 0
    options = {
        "no_header": bool(flags & 1) and not binary,
        "unicode_errors": "replace" if flags & 2 else "strict",
        "datatype": np.float64 if flags & 4 else np.float32,
        "limit": 2 if flags & 8 else None,
        "encoding": "utf-16" if flags & 16 else "utf-8",
    }
    with replaced(vector_reader, "CHUNK", 24 if flags & 32 else 1 << 16), np.errstate(all="ignore"):
        try:
            vector_reader.guess_layout(data[1:], options["encoding"])
            first = KeyedVectors.load_word2vec_format(io.BytesIO(data[1:]), binary=binary, **options)
            first.save_word2vec_format(saved := io.BytesIO())
        except REFUSALS:
            return
    second = KeyedVectors.load_word2vec_format(io.BytesIO(saved.getvalue()), datatype=options["datatype"])
    assert second.index_to_key == first.index_to_key
    assert np.array_equal(second.vectors, first.vectors, equal_nan=True)


def counts(data):
    with suppress(ValueError):
        loaded = KeyedVectors.load_word2vec_format(io.BytesIO(b"2 1\na 1\nb c 2\n"), fvocab=io.BytesIO(data))
        assert loaded.expandos["count"].min() >= 0


def _use(loaded):
    if isinstance(loaded, Word2Vec):
        loaded.train([loaded.wv.index_to_key] * 2, total_examples=2, epochs=1)
        loaded.build_vocab([["new", "a"]] * 5, update=True)
        loaded = loaded.wv
    if isinstance(loaded, KeyedVectors):
        loaded.most_similar_batch(loaded.index_to_key[:1] * 40)
        loaded.resize_vectors()
        loaded.most_similar("unseen")
    else:
        list(loaded[[["bank", "of", "china"]]])
        loaded.add_vocab(S[:2])


def _saved(data):
    """A refusal must be a ValueError. What opens may fail in use, but must not crash."""
    with np.errstate(all="ignore"):
        try:
            kind = load_document(io.BytesIO(data)).kind
            classes = {"model": Word2Vec, "vectors": KeyedVectors, "fasttext model": KeyedVectors}
            loaded = classes.get(kind, Phrases).load(io.BytesIO(data))
        except ValueError, FileNotFoundError:  # gensim keeps large arrays in other files
            return
        with suppress(Exception):
            _use(loaded)


def _without_checksums():
    """They would turn nearly every input away at the door."""
    return replaced(native, "zlib", SimpleNamespace(crc32=lambda *_: 0))


def native_file(data):
    """The header runs to the first NUL."""
    header, _, tensors = data.partition(b"\0")
    with _without_checksums():
        _saved(len(header).to_bytes(8, "little") + header + tensors)


def _native_seeds():
    tagged = keyed({"a b": [1, 2], 7: [3, 4]})
    tagged.set_vecattr(7, "tag", "x")
    tagged.set_vecattr(7, "pair", (1, b"x"))
    tagged.notes = {(1,): {np.float32(2)}, 2: [np.array(["a"]), np.array([None]), range(2), 1j, defaultdict(int)]}
    phrases = Phrases([["bank", "of", "china"]] * 9, threshold=0.01, connector_words=["of"])
    composed = with_ngrams(["ab", "é"], size=2, bucket=9), with_attributes()
    for saved in (small(S, hs=1, vector_size=2, epochs=1), tagged, phrases, FrozenPhrases(phrases), *composed):
        with _without_checksums():
            saved.save(stream := io.BytesIO())
        data = stream.getvalue()
        end = 8 + int.from_bytes(data[:8], "little")
        yield data[8:end] + b"\0" + data[end:]


def _gensim_seeds():
    from gensim.models import FastText, Phrases, Word2Vec

    model, phrases = Word2Vec(S, vector_size=2, hs=1, workers=1), Phrases(S, threshold=0.01, connector_words=["b"])
    model.random = None  # most of the file, and never read
    subwords = FastText(S, vector_size=2, bucket=5, workers=1).wv
    subwords.vectors = subwords.buckets_word = None  # as gensim's `save` leaves them
    for saved in (model, model.wv, phrases, phrases.freeze(), subwords):
        saved.lifecycle_events = None
        yield from (pickle.dumps(saved, protocol) for protocol in (2, 5))


def fasttext(data):
    """A refusal must be a ValueError that names the file. What opens must answer for known and unseen words."""
    try:
        loaded = load_facebook_vectors(io.BytesIO(data))
    except ValueError as error:
        assert "the stream" in str(error)
        return
    if len(loaded) or loaded.bucket:  # otherwise the file's length puts no bound on the size of a vector
        one_by_one = [loaded[word] for word in loaded.index_to_key]
        assert all(np.array_equal(*pair, equal_nan=True) for pair in zip(one_by_one, loaded.vectors, strict=True))
        assert not loaded.bucket or loaded["unseen é"].shape == (loaded.vector_size,)


def _fasttext_seeds():
    """A file of today's format, and one of the oldest, which has no magic number, version or flags."""
    data = fasttext_bytes(with_ngrams(["ab", "é"], size=2, bucket=9))
    inputs, outputs = data[-137:-33], data[-32:]
    return data, data[8:84] + data[92:-138] + inputs + outputs


_ROWS = b"2 3\na 0.1 -2e-3 nan\nnew york 1 +2. 1E39\n"
_FLOATS = np.float32([0.1, -2, 1e-40]).tobytes()
TARGETS = {
    "corpus": (corpus, lambda: ["\3\ufeffone two\r\n北京\u3000x\xa0y\u2028z\n\nlonger_than_eight\rend".encode()]),
    "text": (
        lambda data: _vectors(data, False),
        lambda: [b"\4" + _ROWS, b"\1a 1 2\r\nb\t3\t4", b"\x10" + _ROWS.decode().encode("utf-16")],
    ),
    "binary": (lambda data: _vectors(data, True), lambda: [b"\0" + b"2 3\na " + _FLOATS + b"\nbc " + _FLOATS]),
    "counts": (counts, lambda: [b"a 10\r\nb c\t5\n\n"]),
    "native": (native_file, _native_seeds),
    "gensim": (_saved, _gensim_seeds),
    "fasttext": (fasttext, _fasttext_seeds),
}
"""Each harness, and a function that gives its first inputs."""
