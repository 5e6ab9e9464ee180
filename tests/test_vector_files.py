"""word2vec.c's files. F numbers are known faults of gensim."""

import contextlib
import gzip
import locale
import tracemalloc

import gensim.models
import numpy as np
import pytest

from tests.helpers import (
    SHARED,
    keyed,
    needs_shared,
    random_keyed,
)
from w2v import KeyedVectors
from w2v.formats import vector_reader
from w2v.vectors.any_format import open_vectors


def f(*values):
    return np.array(values, "<f4").tobytes()


def contents(kv):
    return dict(zip(kv.index_to_key, kv.vectors.tolist(), strict=True))


@pytest.fixture
def load(tmp_path):
    def load(data, name="vectors", **options):
        (tmp_path / name).write_bytes(data)
        return contents(KeyedVectors.load_word2vec_format(tmp_path / name, **options))

    return load


AB = {"a": [1, 2], "b": [3, 4]}


def test_f1_a_key_cut_inside_a_character(load):
    data = b"1 2\nab\xc3 " + f(1, 2) + b"\n"
    with pytest.raises(UnicodeDecodeError, match=r"row 1.*unicode_errors"):
        load(data, binary=True)
    assert list(load(data, binary=True, unicode_errors="ignore")) == ["ab"]
    assert list(load(data, binary=True, unicode_errors="replace")) == ["ab\ufffd"]


def test_f2_spaces_in_a_key(load):
    loaded = load("3 2\na\xa0b 1 2\n. . . 3 4\nroute 66 0.5 1.5\n".encode())
    assert loaded == {"a\xa0b": [1, 2], ". . .": [3, 4], "route 66": [0.5, 1.5]}


def test_f3_a_key_round_trips_or_is_refused(tmp_path):
    kv = keyed({key: [1, 2] for key in ("new york", "x", "python 3.5", "('1', '2')", "1 2", "a\tb", "北京", "x nan")})
    kv.save_word2vec_format(tmp_path / "text")
    assert contents(KeyedVectors.load_word2vec_format(tmp_path / "text")) == contents(kv)
    for key, binary in (("new york", True), ("a\nb", False), (" a", False), ("", False), ("\udc80", False)):
        with pytest.raises(ValueError, match="cannot hold the key") as caught:
            keyed({"x": [1], key: [2]}).save_word2vec_format(tmp_path / "refused", binary=binary)
        assert repr(key) in str(caught.value)
    with pytest.raises(ValueError, match="as an int and as a str"):
        keyed({1: [1], "1": [2]}).save_word2vec_format(tmp_path / "refused")
    assert [path.name for path in tmp_path.iterdir()] == ["text"]


def test_f4_the_wrong_binary_flag(load):
    with pytest.raises(ValueError, match="binary=True"):
        load(b"2 2\na " + f(1, 2) + b"\nb " + f(3, 4) + b"\n")
    with pytest.raises(ValueError, match="binary=False"):
        load(b"2 2\na 1.0 2.0\nb 3.0 4.0\n", binary=True)


@pytest.mark.parametrize("name", ["plain", "packed.gz"])
@pytest.mark.parametrize("data", [b"1000000000000 300\na 1\n", b"10000000 2\na 1 2\n", b"9 2\na 1 2\nb 3 4\nc 5"])
def test_f5_a_header_that_claims_too_much(load, name, data):
    load(gzip.compress(b"1 1\na 1"), "warm.gz")
    tracemalloc.start()
    with pytest.raises(EOFError, match=f"claims {int(data.split()[0])} "):
        load(gzip.compress(data) if name.endswith("gz") else data, name)
    peak, _ = tracemalloc.get_traced_memory()[1], tracemalloc.stop()
    assert peak < 5_000_000


@pytest.mark.parametrize("newline", [b"\n", b""])
def test_f6_both_binary_dialects(load, tmp_path, newline):
    data = b"2 2\na " + f(1, 2) + newline + b"b " + f(3, 4) + newline
    assert load(data, binary=True) == contents(open_vectors(tmp_path / "vectors")) == AB
    keyed(AB).save_word2vec_format(tmp_path / "out", binary=True, newlines=bool(newline))
    assert (tmp_path / "out").read_bytes() == data


def test_f7_glove(load):
    assert load(b"a 1 2\nb 3 4\n", no_header=True) == AB
    with pytest.raises(ValueError, match="no_header=True"):
        load(b"a 1 2\nb 3 4\n")
    with pytest.raises(ValueError, match="no_header=False"):
        load(b"2 2\na 1 2\nb 3 4\n", no_header=True)


def test_f9_a_repeated_key(load, caplog):
    assert load(b"3 2\na 1 2\na 3 4\nb 5 6\n") == {"a": [1, 2], "b": [5, 6]}
    assert len(caplog.records) == 1 and "'a'" in caplog.text


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf2 2\na 1 2\nb 3 4",
        b"2 2\r\na 1 2 \r\nb 3 4 \r\n\r\n",
        b"\n2\t2\na\t1\t2\n\n  b  +3.  0.4E1\n",
        b"2 2\ra 1 2\rb 3 4\r",
    ],
)
def test_text_as_users_save_it(load, data):
    assert load(data) == AB


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (b"b 3", "too few"),
        (b"b 3 4 5", "too many"),
        (b"b 0.1 0.2 0.3", "too many"),
        (b"b 3 x", "'x'"),
        (b"b 3,5 4", "'3,5'"),
        (b"b 1e39 4", "1e39"),
        (b"b 1e 4", "'1e'"),
        (b"b . 4", r"'\.'"),
    ],
)
def test_a_malformed_row_is_named(load, row, fault):
    with pytest.raises(ValueError, match=f"line 4: .*{fault}"):
        load(b"3 2\na 1 2\n\n" + row + b"\nc 5 6\n")


def test_a_header_that_claims_too_little(load):
    with pytest.raises(ValueError, match="row 2"):
        load(b"1 2\na 1 2\nb 3 4\n")
    with pytest.raises(ValueError, match="row 2"):
        load(b"2 1\na " + f(1, 2) + b"\nb " + f(3, 4) + b"\n", binary=True)


def test_limit_encoding_and_counts(load, tmp_path):
    assert load(b"3 2\na 1 2\nb 3 4\nbroken\n", limit=2) == AB
    for encoding in ("gbk", "utf-16"):
        assert load("1 2\n北京 1 2\n".encode(encoding), encoding=encoding) == {"北京": [1, 2]}
    kv = keyed(AB)
    kv.set_vecattr("b", "count", 7)
    kv.save_word2vec_format(tmp_path / "v", fvocab=tmp_path / "counts")
    assert (tmp_path / "counts").read_text() == "b 7\na 0\n"
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v", fvocab=tmp_path / "counts")
    assert (loaded.index_to_key, loaded.expandos["count"].tolist(), contents(loaded)) == (["b", "a"], [7, 0], AB)


def test_append_and_prefix(tmp_path):
    keyed(a=[1]).save_word2vec_format(tmp_path / "v", total_vec=2)
    keyed(a=[2]).save_word2vec_format(tmp_path / "v", prefix="*", append=True, write_header=False)
    assert (tmp_path / "v").read_text() == "2 1\na 1.0\n*a 2.0\n"


def test_doubles_are_read_exactly(load):
    values = np.random.default_rng(0).standard_normal(500) * 10.0 ** np.arange(-250, 250)
    assert load(f"1 500\na {' '.join(map(str, values))}".encode(), datatype=np.float64)["a"] == values.tolist()


def test_text_round_trips_every_kind_of_float_in_any_locale(tmp_path):
    values = np.random.default_rng(0).integers(2**32, size=400_000, dtype=np.uint32).view(np.float32)
    special = [0, -0.0, np.inf, -np.inf, 3.4028235e38, 1e-45, *(10.0 ** np.arange(-44, 39))]
    values = np.concatenate([np.float32(special), values[~np.isnan(values)]])[:390_000].reshape(-1, 100)
    kv = keyed({f"w{row}": vector for row, vector in enumerate(values)})
    try:
        for name in ("de_DE.UTF-8", "fr_FR.UTF-8"):
            with contextlib.suppress(locale.Error):
                locale.setlocale(locale.LC_NUMERIC, name)
        kv.save_word2vec_format(tmp_path / "v")
        assert KeyedVectors.load_word2vec_format(tmp_path / "v").vectors.tobytes() == values.tobytes()
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")
    assert gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "v").vectors.tobytes() == values.tobytes()


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["v", "v.gz", "v.bz2"])
def test_gensim_and_w2v_read_each_other(tmp_path, monkeypatch, binary, name):
    monkeypatch.setattr(vector_reader, "CHUNK", 997)
    kv, path = random_keyed(500, 30), str(tmp_path / name)
    kv.save_word2vec_format(path, binary=binary)
    theirs = gensim.models.KeyedVectors.load_word2vec_format(path, binary=binary)
    assert contents(theirs) == contents(kv)
    theirs.save_word2vec_format(path, binary=binary)
    assert (
        contents(KeyedVectors.load_word2vec_format(path, binary=binary)) == contents(open_vectors(path)) == contents(kv)
    )


@needs_shared
def test_files_that_other_programs_wrote():
    for path in sorted((SHARED / "vectors").iterdir()):
        options = {"binary": path.suffix == ".bin", "no_header": path.suffix == ".nodims"}
        assert contents(open_vectors(path)) == contents(
            gensim.models.KeyedVectors.load_word2vec_format(path, **options)
        )
