"""word2vec.c's files. F numbers are known faults of gensim."""

import contextlib
import gzip
import io
import locale
import tracemalloc
from functools import partial

import gensim.models
import numpy as np
import pytest

from tests.helpers import (
    SHARED,
    keyed,
    needs_shared,
    random_keyed,
    symlink,
)
from w2v import KeyedVectors
from w2v.formats import evaluation_sets, vector_reader, vector_writer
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


def binary_file(keys, vectors, newline=b""):
    rows = (key.encode() + b" " + f(*vector) + newline for key, vector in zip(keys, vectors, strict=True))
    return b"%d %d\n" % vectors.shape + b"".join(rows)


def load_binary(data):
    return KeyedVectors.load_word2vec_format(io.BytesIO(data), binary=True)


@pytest.mark.parametrize("newline", [b"", b"\n"])
@pytest.mark.parametrize(
    "key", [" ", "  ", "a ", " a", "a b", "new york", "the end", "a b c", "北京 大学", "\n", "\n "]
)
def test_r1_a_binary_key_with_white_space_gives_the_true_rows(key, newline):
    rng = np.random.default_rng(0)
    for trial in range(60):
        keys, vectors = ["cat", "dog"], np.float32(rng.standard_normal((3, (10, 50)[trial % 2])) * 0.3)
        keys.insert(1 if "\n" in key else trial % 3, key)
        loaded = load_binary(binary_file(keys, vectors, newline))
        assert loaded.vectors.tolist() == vectors.tolist()
        assert loaded.index_to_key == keys


@pytest.mark.parametrize("key", [" ", "a b", "new york", "a key that is longer than its vector"])
def test_r1_short_binary_vectors_are_true_or_refused(key):
    rng = np.random.default_rng(0)
    for _ in range(200):
        keys, vectors = ["cat", key, "dog"], np.float32(rng.standard_normal((3, 3)))
        with contextlib.suppress(ValueError, EOFError):
            assert contents(load_binary(binary_file(keys, vectors))) == dict(zip(keys, vectors.tolist(), strict=True))


@pytest.mark.parametrize("scale", [1e-30, 1e-3, 1, 1e6])
@pytest.mark.parametrize("size", [2, 3, 20])
def test_r1_a_space_among_the_bytes_of_a_vector_is_no_part_of_the_key(monkeypatch, size, scale):
    monkeypatch.setattr(vector_reader, "CHUNK", 4099)
    vectors = np.float32(np.random.default_rng(0).standard_normal((5000, size)) * scale)
    keys = [f"w{row}" for row in range(len(vectors))]
    loaded = load_binary(binary_file(keys, vectors))
    assert loaded.index_to_key == keys and np.array_equal(loaded.vectors, vectors)


def test_r1_keys_with_spaces_across_chunks(monkeypatch):
    monkeypatch.setattr(vector_reader, "CHUNK", 61)
    keys, vectors = [f"item {row} x" for row in range(300)], random_keyed(300, 10).vectors
    assert contents(load_binary(binary_file(keys, vectors))) == dict(zip(keys, vectors.tolist(), strict=True))


def test_r2_keys_of_white_space(load, tmp_path):
    rows = b"  3 4\na 1 2\n\t 5 6\n\r 7 8\n"
    expected = {" ": [3, 4], "a": [1, 2], "\t": [5, 6], "\r": [7, 8]}
    assert load(b"4 2\n" + rows) == load(rows, no_header=True) == expected
    assert load(b"3 1\n\n 1\n\n\n 2\n  3\n") == {"\n": [1], "\n\n": [2], " ": [3]}
    with pytest.raises(ValueError, match="binary=False"):
        load(b"4 2\n" + rows, binary=True)
    kv = keyed(expected)
    kv.expandos["count"] = np.array([9, 8, 7, 6])
    kv.save_word2vec_format(tmp_path / "v", fvocab=tmp_path / "counts")
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v", fvocab=tmp_path / "counts")
    assert (contents(loaded), loaded.expandos["count"].tolist()) == (expected, [9, 8, 7, 6])


def test_r2_white_space_that_tells_keys_apart_is_kept(load):
    assert load(b"3 1\n the 1\nthe 2\nthe\r 3\n") == {" the": [1], "the": [2], "the\r": [3]}
    assert load(b"  7 1 2\n  8 3 4\n", no_header=True) == {"7": [1, 2], "8": [3, 4]}


def test_r3_hashtags_are_words_in_evaluation_sets(tmp_path):
    path = tmp_path / "set"
    path.write_text("# a small title\n: tags\n# a note\n#a #b #c #d\n:-) a b c\n, ; | ,\n")
    questions = [("#a", "#b", "#c", "#d"), (":-)", "a", "b", "c"), (",", ";", "|", ",")]
    assert evaluation_sets.read_analogies(path) == [("tags", questions)]
    path.write_text("# Word 1\tWord 2\tMean\n#nlp\t#ml\t9\n#nlp\tcat\t1\n")
    assert evaluation_sets.read_pairs(path) == [("#nlp", "#ml", 9), ("#nlp", "cat", 1)]
    path.write_text("#cat\tdog\t9\ncat\tcar\t1\n")
    assert evaluation_sets.read_pairs(path) == [("cat", "car", 1)]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("option", ["encoding", "unicode_errors"])
def test_r4_an_unknown_codec_is_named(load, option, binary):
    with pytest.raises(LookupError, match=r"unknown .*utf-9"):
        load(b"1 1\na " + (f(1) if binary else b"1"), binary=binary, **{option: "utf-9"})


def test_r4_only_the_decompressors_errors_blame_the_compression(load):
    with pytest.raises(EOFError, match=r"v\.gz cannot be decompressed"):
        load(gzip.compress(b"1 1\na 1\n")[:-9], "v.gz")
    with pytest.raises(ValueError, match="line 2"):
        load(gzip.compress(b"1 1\na x\n"), "v.gz")


@pytest.mark.parametrize("append", [False, True])
def test_s4_vectors_and_counts_cannot_share_a_file(tmp_path, append):
    kv, path = random_keyed(2, 2), tmp_path / "v"
    kv.expandos["count"] = np.array([2, 1])
    with pytest.raises(ValueError, match="same file"):
        kv.save_word2vec_format(path, fvocab=path, append=append)
    path.write_text("old")
    (tmp_path / "hard").hardlink_to(path)
    with path.open("ab") as stream:
        for other in (tmp_path / "hard", f"file://{path}", stream):
            with pytest.raises(ValueError, match="same file"):
                kv.save_word2vec_format(path, fvocab=other, append=append)
    assert path.read_text() == "old"
    path.unlink()
    symlink(tmp_path / "soft", path)
    with pytest.raises(ValueError, match="same file"):
        kv.save_word2vec_format(path, fvocab=tmp_path / "soft", append=append)


def test_s8_text_keeps_the_precision_of_doubles(tmp_path):
    kv = KeyedVectors(500, dtype=np.float64)
    kv.add_vectors(["a 1"], [np.random.default_rng(0).standard_normal(500) * 10.0 ** np.arange(-250, 250)])
    kv.save_word2vec_format(tmp_path / "v")
    assert contents(KeyedVectors.load_word2vec_format(tmp_path / "v", datatype=np.float64)) == contents(kv)
    with pytest.raises(ValueError, match="too large"):
        vector_writer.write_rows(io.BytesIO(), [b"a "], kv.vectors, None, True, True)


@pytest.mark.parametrize("name", ["v", "v.gz"])
def test_g3_an_append_is_in_place_and_a_failed_one_is_taken_back(tmp_path, monkeypatch, name):
    path, counts, kv = tmp_path / name, tmp_path / "counts", keyed(a=[1])
    kv.expandos["count"] = np.array([1])
    append = partial(kv.save_word2vec_format, fvocab=counts, append=True, write_header=False)
    append(path)
    with path.open("rb") as reader:
        first = reader.read()
        append(path, prefix="*")
        before = first + reader.read(), counts.read_bytes()
    assert path.read_bytes() == before[0] != first  # a copy would have left the reader with the old file
    assert contents(open_vectors(path)) == {"a": [1], "*a": [1]}

    def interrupted(stream, *args):
        stream.write(b"half a row" * 10_000)
        raise KeyboardInterrupt

    monkeypatch.setattr(vector_writer, "write_rows", interrupted)
    for target in (path, tmp_path / "new"):
        with pytest.raises(KeyboardInterrupt):
            append(target)
    assert (path.read_bytes(), counts.read_bytes()) == before and not (tmp_path / "new").exists()
