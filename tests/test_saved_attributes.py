"""Attributes that users set come back from a file as they were, or are refused before anything is written."""

import ast
import inspect
import io
import json
import threading
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from datetime import UTC, date, datetime, timedelta
from enum import IntEnum
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import S, built, keyed, small, train_once
from w2v import KeyedVectors, Word2Vec
from w2v.callbacks import Checkpoint
from w2v.formats import attributes, native, plain_data
from w2v.formats.saved import load_document
from w2v.vectors import keyed_vectors

PLAIN = [
    *(None, True, 1, -(10**5000), 0.1, -0.0, float("nan"), float("inf"), 1 - 2j, "北京\0", ["\ud83d\ude00"]),
    *(b"\0\xff", bytearray(b"a"), (), (1, [2, (3,)]), {1, "a"}, frozenset({(1, 2)}), [1, 10**5000], range(1, 9, 2)),
    *({1: "apple", "1": "pear", (1, 2): None, None: b""}, {"tuple": [1]}, {}, OrderedDict(b=1, a=2), Counter("aab")),
    *(defaultdict(list, a=[1]), defaultdict(None), deque([1, (2,)], 5), Path("a/b"), timedelta(1, 2, 3)),
    *(date(2020, 1, 2), datetime(2020, 1, 2, 3, 4, 5, 6), datetime(2020, 1, 2, tzinfo=UTC)),
    *(np.float32(0.1), np.float64("nan"), np.uint64(2**64 - 1), np.bool_(True), np.str_(""), np.bytes_(b"a")),
    *(np.datetime64("2020-01-02"), np.complex64(1j), {np.int32(1): np.str_("a")}),
    *(np.array(3), np.zeros((0, 3)), np.arange(6).reshape(2, 3).T, np.array(["a", "bc"]), np.arange(3, dtype=">i4")),
    *(np.array([[{1: 2}, None]]), np.array([(1, [2.0, 3.0])], [("a", "i2"), ("b", "f4", 2)]), np.ones(2, "m8[s]")),
    *(np.arange(9e4).reshape(300, -1)[:, ::2], np.arange(20_000).astype(">i4"), np.full(9000, "ab")),
]


def describe(value):
    """A form of a value that is equal only if the types are too, and in which NaN equals itself."""
    if isinstance(value, np.ndarray | np.generic):
        content = describe(value.tolist()) if value.dtype == object else value.tobytes()
        return type(value), value.dtype, value.shape, content
    if isinstance(value, dict):
        return type(value), getattr(value, "default_factory", None), describe(list(value.items()))
    if isinstance(value, set | frozenset):
        return type(value), value
    if isinstance(value, list | tuple | deque):
        return type(value), getattr(value, "maxlen", None), [describe(item) for item in value]
    return type(value), hex(value) if type(value) is int else value if type(value) is str else repr(value)


def reloaded(saved, **options):
    saved.save(stream := io.BytesIO(), **options)
    return type(saved).load(io.BytesIO(stream.getvalue()))


@pytest.mark.parametrize("value", PLAIN, ids=lambda value: type(value).__name__)
def test_s3_plain_data_comes_back_with_its_types(value):
    model = built()
    model.extra = model.wv._extra = model.comment = value
    model.wv.expandos["x"] = np.fromiter([value, 0, "a", None], object)
    loaded = reloaded(reloaded(model))
    for got in (loaded.extra, loaded.wv._extra, loaded.comment, loaded.wv.get_vecattr(0, "x")):
        assert describe(got) == describe(value)
        assert not isinstance(got, np.ndarray) or got.flags.writeable


def test_s3_raw_vocab_and_vector_attributes_come_back(tmp_path):
    model = small(min_count=2)
    model.build_vocab([[1, 1, "1", "1", "rare"]], keep_raw_vocab=True)
    model.wv.set_vecattr(1, "x", {1: "a"})
    model.wv.set_vecattr(1, 5, 0.5)
    model.wv.expandos["code"] = np.array(["ab", "c"])
    model.wv.source = ("shop", 2020)
    model.save(tmp_path / "m")
    assert Word2Vec.load(tmp_path / "m").raw_vocab == {1: 2, "1": 2, "rare": 1}
    vectors = KeyedVectors.load(tmp_path / "m", mmap="r")
    assert (vectors.get_vecattr(1, "x"), vectors.get_vecattr(1, 5), vectors.source) == ({1: "a"}, 0.5, ("shop", 2020))
    assert describe(vectors.expandos["code"]) == describe(np.array(["ab", "c"]))
    assert reloaded(model, ignore=["raw_vocab"]).raw_vocab == {}


def circular():
    value = []
    value.append({"again": value})
    return value


def nested(levels):
    value = ()
    for _ in range(levels):
        value = {1: value}
    return value


NOT_PLAIN = [len, threading.Lock(), [{1: object()}], namedtuple("Pair", "a b")(1, 2), IntEnum("Size", "S").S]
NOT_PLAIN += [defaultdict(lambda: 1), np.ma.array([1], mask=[True]), np.array([len]), circular(), nested(2000)]


@pytest.mark.parametrize("value", NOT_PLAIN, ids=lambda value: type(value).__name__)
@pytest.mark.parametrize("where", ["model", "wv", "key"])
def test_s3_anything_else_is_refused_by_name_unless_ignored(where, value):
    model = built()
    if where == "key":
        model.wv.expandos["odd"] = np.fromiter([value, 0, 0, 0], object)
    else:
        (model if where == "model" else model.wv).odd = value
    model.kept = nested(95)
    with pytest.raises(TypeError, match=r"attribute 'odd'.*ignore=\['odd'\]"):
        model.save(stream := io.BytesIO())
    assert stream.getvalue() == b""
    for ignore in ("odd", iter(["odd", "count", "syn1neg"])):
        loaded = reloaded(model, ignore=ignore)
        assert (loaded.kept, list(loaded.wv.expandos), loaded.syn1neg.shape) == (nested(95), ["count"], (4, 8))
        assert where == "key" or (loaded if where == "model" else loaded.wv).odd is None
    assert len(reloaded(model.wv, ignore=["odd"])) == 4


def test_s3_a_checkpoint_refuses_before_the_first_epoch(tmp_path):
    model = built()
    model.odd, model.kept = len, {1: 2}
    with pytest.raises(TypeError, match=r"'odd'.*ignore="):
        train_once(model, callbacks=[Checkpoint(tmp_path / "m")])
    assert (model.history, list(tmp_path.iterdir())) == ([], [])
    train_once(model, callbacks=[Checkpoint(tmp_path / "m", ignore=["odd"])])
    assert Word2Vec.load(tmp_path / "m").kept == {1: 2}


def test_s3_a_subclass_keeps_its_attributes_and_its_methods():
    class Shop(Word2Vec):
        def __init__(self, name):
            super().__init__(S, vector_size=2, workers=1)
            self._name = name

        @cached_property
        def lock(self):
            return threading.Lock()

    shop = Shop("corner")
    with shop.lock:
        shop.score = len
        loaded = reloaded(shop, ignore="score")
    assert (loaded._name, loaded.lock.locked(), loaded.score.__name__) == ("corner", False, "score")


@pytest.mark.parametrize(("kind", "owner"), [(Word2Vec, Word2Vec), (KeyedVectors, keyed_vectors)])
def test_s3_no_attribute_of_ours_is_taken_for_the_users(kind, owner):
    assigned = {
        node.attr
        for base in kind.__mro__[:-1]
        for node in ast.walk(ast.parse(inspect.getsource(base)))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
    }
    assert {name for name in assigned if not hasattr(kind, name)} <= owner._own_attributes()


def test_s3_simple_vector_attributes_keep_the_form_that_older_releases_read():
    vectors = keyed(a=[1], b=[2])
    vectors.set_vecattr("a", "tag", "x")
    vectors.save(stream := io.BytesIO())
    document = load_document(io.BytesIO(stream.getvalue()))
    assert json.loads(document.tensors["json_attribute.tag"].tobytes()) == ["x", 0]
    document.tensors["json_attribute.tag"] = np.frombuffer(b'[{"tuple": [1]}, 0]', np.uint8)  # as they wrote a dict
    assert KeyedVectors._from_document(document).get_vecattr("a", "tag") == {"tuple": [1]}


@pytest.mark.parametrize(
    "text",
    [
        '{"eval": "1"}',
        '{"defaultdict": ["print", [], []]}',
        '{"array": [{"bytearray": "AAAAAAAAAAA="}, "O", [1]]}',
        '{"array": [{"bytearray": "AAAAAAAAAAA="}, [["a", "O"]], [1]]}',
        '{"array": [{"bytearray": ""}, "(1,,)f4,", [1]]}',
        '{"tensor": "absent"}',
        "[" * 100_000,
    ],
    ids=lambda text: text[:50],
)
def test_s3_a_file_cannot_name_code_or_pointers(tmp_path, text):
    document = keyed(a=[1])._document()
    document.tensors["user.vectors.0"] = np.frombuffer(f'["x", {text}]'.encode(), np.uint8)
    native.save(tmp_path / "v", document)
    with pytest.raises(ValueError, match="damaged"):
        KeyedVectors.load(tmp_path / "v")


def test_s3_a_saved_attribute_never_replaces_one_of_ours(caplog):
    document = keyed(a=[1])._document()
    document.tensors |= attributes.pack_named("user.vectors", {"index_to_key": ["b"]}, "the attribute")
    assert KeyedVectors._from_document(document).index_to_key == ["a"]
    assert "index_to_key" in caplog.text


def test_s3_large_arrays_are_not_copied_and_small_ones_do_not_fill_the_header():
    large = np.ones((200, 200))
    tensors = plain_data.pack("x", [large, *np.ones((1000, 4))])
    assert list(tensors) == ["x", "x.0"] and tensors["x.0"] is large


def test_q1_key_type_int_gives_the_ints_back(tmp_path):
    vectors = keyed({7: [1], -3: [2], 2**70: [3], 0: [4]})
    vectors.expandos["count"] = np.array([9, 8, 7, 6])
    for binary in (False, True):
        vectors.save_word2vec_format(tmp_path / "v", tmp_path / "counts", binary=binary)
        loaded = KeyedVectors.load_word2vec_format(tmp_path / "v", tmp_path / "counts", binary=binary, key_type=int)
        assert (loaded.index_to_key, loaded[0].tolist(), loaded.get_vecattr(-3, "count")) == ([7, -3, 2**70, 0], [4], 8)


@pytest.mark.parametrize(
    ("second", "key_type", "message"),
    [
        ("cat", int, "'cat' is not an int"),
        ("1_0", int, "'1_0' is not an int"),
        ("1.0", int, "'1.0' is not an int"),
        ("007", int, "'7' and '007'"),
        ("8", float, "str or int"),
    ],
)
def test_q1_key_type_refuses_other_keys_and_collisions(second, key_type, message):
    with pytest.raises(ValueError, match=message):
        KeyedVectors.load_word2vec_format(io.BytesIO(f"2 1\n7 1\n{second} 2\n".encode()), key_type=key_type)
