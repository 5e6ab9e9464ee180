"""Parquet, JSON Lines, CSV and TSV files as a corpus."""

import csv
import gzip
import io
import json
import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.helpers import assert_same_model, small, topics, write_corpus
from w2v import LineSentence, Phrases, Word2Vec
from w2v.backends.ray.shares import divide
from w2v.corpus.inputs import open_files
from w2v.corpus.readers import decoded_sentences
from w2v.corpus.source import Reading
from w2v.formats import delimited, listing, text

SENTENCES = topics(300)
FRAME = pd.DataFrame({"id": range(301), "body": [None, *map(" ".join, SENTENCES)], "tokens": [None, *SENTENCES]})
WRITERS = {
    "a.parquet": lambda path: FRAME.to_parquet(path, row_group_size=70),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.jsonl.xz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.CSV": FRAME.to_csv,
    "a.csv.gz": FRAME.to_csv,
    "a.csv.zip": FRAME.to_csv,
    "a.tsv.bz2": lambda path: FRAME.to_csv(path, sep="\t"),
    "a.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
    "parquet": FRAME.to_parquet,
    "json": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


def read(files, column="body", **options):
    return list(decoded_sentences(open_files(files, Reading(2, column=column, **options)).pieces()))


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def small_chunks(monkeypatch):
    for module in (text, listing):
        monkeypatch.setattr(module, "CHUNK", 64)


@pytest.mark.parametrize("name", WRITERS)
def test_a_table_trains_like_its_text_and_never_as_text(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    expected = small(corpus_file=write_corpus(tmp_path / "plain.txt", SENTENCES))
    for options in ({"column": "body"}, {"column": "tokens"}, {"column": "BODY", "tokenizer": "simple"}):
        assert_same_model(model := small(corpus_file=path, **options), expected)
        assert model.corpus_count == 300
    with pytest.raises(ValueError, match=r"is a table .* 'id', 'body', 'tokens'.* column=False or --as-text"):
        small(corpus_file=path)
    with pytest.raises(ValueError, match=r"no column 'text'.* 'id', 'body', 'tokens'"):
        small(corpus_file=path, column="text")


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.CSV"])
def test_a_table_comes_from_a_stream_and_is_divided_for_ray(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    assert read(io.BytesIO(path.read_bytes())) == SENTENCES
    shares = [read([extent.to_read() for extent in share]) for share in divide([path, path], 5, "utf-8", "body")]
    assert sorted(sentence for share in shares for sentence in share) == sorted(SENTENCES * 2)
    assert all(110 < len(share) < 130 for share in shares)
    assert len(divide([path], 5, "utf-8")) == 1  # whole, so that its worker refuses it


EXPORTS = {
    "plain": 'id,body\n1,"a, b"\n2,NA null\n',
    "Excel's UTF-8": '\ufeffid,body\r\n1,"a, b"\r\n2,NA null',
    "old Mac": 'id,body\r1,"a, b"\r2,NA null\r',
    "semicolons": "id;body\n1;a, b\n2;NA null\n",
    "tabs": "id\tbody\n1\ta, b\n2\tNA null\n",
    "hint": "sep=|\nid|body\n1|a, b\n2|NA null\n",
    "titles": 'Posts, 2024\n\nExported by,someone,today\n,\nid,Body \n1,"a, b"\n\n  \n2,NA null\n,\n,\n',
    "quoted": '"id","body",\n"1","a,\nb",\n"2","NA null",\n"3","",\n',
    "padded": 'id, body, more\n1, "a, b", "x,\ny"\n2, NA null, z\n',
    "one column": 'body\na, b\n"NA\nnull"\n',
}


@pytest.mark.parametrize("content", EXPORTS.values(), ids=EXPORTS)
def test_spreadsheet_exports(file, content):
    assert read(file("a.csv", content)) == [["a,", "b"], ["NA", "null"]]


def test_encodings(file):
    assert read(file("a.txt", "id\tbody\n1\t上海 é\n".encode("utf-16")), encoding="utf-16") == [["上海", "é"]]
    broken = pa.array([b"a\xff b"]).view(pa.string())
    pq.write_table(pa.table({"body": broken}), path := file("a.parquet", ""))
    for each in (path, file("a.csv", b"id,body\n1,a\xff b\n"), file("a.jsonl", r'{"body": "a\ud83d b"}')):
        assert read(each, unicode_errors="ignore") == [["a", "b"]]
        with pytest.raises(UnicodeDecodeError):
            read(each)


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("seed", range(5))
def test_any_cells_survive_any_cut(file, small_chunks, seed, separator):
    rng = random.Random(seed)
    rows = [["".join(rng.choices('ab é,\t""\n\r', k=rng.randrange(60))) for _ in range(2)] for _ in range(200)]
    csv.writer(stream := io.StringIO(), delimiter=separator).writerows([["body", "x"], ["a", "b"], *rows])
    assert read(file("a.csv", stream.getvalue())) == [["a"], *(row[0].split() for row in rows if row[0].strip())]


def test_a_tsv_without_header_or_quoting(file, small_chunks):
    path = file("a.tsv", '1\t"Well," she said\n' + '0\t"never closed, 5" wide\n' + '1\t" x\n' * 40 + "0\tend")
    expected = [['"Well,"', "she", "said"], ['"never', "closed,", '5"', "wide"], *[['"', "x"]] * 40, ["end"]]
    assert read(path, 1) == read(path, "1") == expected


def test_faults_name_their_line(file, small_chunks, monkeypatch):
    monkeypatch.setattr(delimited, "LONGEST_CELL", 500)
    good = "id,body\n" + "1,a b\n" * 40
    for name, content, message in (
        ("a.csv", good + "2,a, b\n", "line 42: the table has 2 columns, but this row has 3"),
        ("a.csv", good + '2,"a\n3,b\n', "line 42: a cell starts with a quote"),
        ("a.csv", good + '2,"a\n' + good * 9, "line 42: a cell starts with a quote"),
        ("a.csv", "body,body\na,b\n", "several columns"),
        ("a.jsonl", '{"body": "a b"}\n' * 41 + '{"body": "a', "line 42 is not one JSON value"),
        ("a.json", '[\n {"body": "a b"}]', "one JSON array"),
        ("a.parquet", FRAME.to_parquet()[:-20], r"a\.parquet cannot be read as Parquet"),
        ("a.xlsx", b"PK\3\4\0\0\0\1\2", r"a\.xlsx is not Parquet"),
        ("a.txt", "just some text\n", "If it is plain text, pass column=False or --as-text"),
    ):
        with pytest.raises(ValueError, match=message):
            read(file(name, content))


def test_json_fields_may_be_missing_or_change_type(file, small_chunks):
    rows = [{"x": 1, "body": "a b"}, {"x": "one"}, {"x": [], "body": None}] * 5 + [{"body": 7}, {"body": "2024-01-02"}]
    assert read(file("a.jsonl", "\n".join(map(json.dumps, rows)))) == [["a", "b"]] * 5 + [["7"], ["2024-01-02"]]
    assert read(file("a.jsonl", "[1, 2]\n\n[3]\n"), 0) == [[1, 2], [3]]
    assert read(file("a.jsonl", "")) == read(file("a.csv", "")) == read(file("a.csv", "id,body\n")) == []


def test_lists_that_were_written_into_a_csv(file):
    tokens = ["new york", "it's", 'a"b\\', "😀"]
    cells = [str(tokens), json.dumps(tokens), "['a' 'b'\n 'c']", "[]"]
    pd.DataFrame({"n": 0, "body": cells}).to_csv(path := file("a.csv", ""))
    assert read(path) == [tokens, tokens, ["a", "b", "c"]]
    assert read(file("a.csv", "n,body\n1,[1] a note\n")) == [["[1]", "a", "note"]]


def test_text_that_looks_like_a_table_has_a_way_out(file, cli):
    path = file("baskets.tsv", "a\tb\tc\n" * 9)
    assert len(small(corpus_file=path, column=False).wv) == len(small(LineSentence(path)).wv) == 3
    assert "--as-text" in cli("train", path, "-o", "m", status=1).err
    cli("train", path, "-o", "m", "--as-text", "-q")
    assert Word2Vec.load("m").column is False
    cli("phrases", path, "-o", "out.txt", "--as-text")
    cli("word2phrase", "-train", path, "-output", "out.txt")
    assert len(small(corpus_file=file("code.txt", "{ a: b } PAR1\n")).wv) == 5


def test_a_folder_of_tables_with_notes_beside_them(tmp_path, file, cli, caplog):
    (tmp_path / "set").mkdir()
    FRAME[:100].to_parquet(tmp_path / "set/part-0.parquet")
    FRAME[100:].to_parquet(tmp_path / "set/part-1.parquet")
    file("set/_SUCCESS", ""), file("set/README.md", "About these")
    assert read(tmp_path / "set") == SENTENCES
    assert "passed over files that are not tables: 2" in caplog.text
    cli("phrases", tmp_path / "set", "--column", "tokens", "-o", "out.txt", "--threshold", 1e9)
    assert list(LineSentence("out.txt")) == list(Phrases(column="body")[tmp_path / "set"]) == SENTENCES
    cli("train", tmp_path / "set", "--column", "body", "-o", "m", "--checkpoint", "c", "-q")
    cli("train", tmp_path / "set", "-o", "m", "--resume", "c", "-q")
    assert Word2Vec.load("m").corpus_count == 300
