"""Patterns, folders with binary files, and zip and tar archives, for corpora and for vectors."""

import gzip
import io
import random
import tarfile
import zipfile

import numpy as np
import pytest

from tests.helpers import S, random_keyed, small
from tests.test_table_files import read
from w2v import KeyedVectors, LineSentence, Phrases, Word2Vec
from w2v.backends.ray.shares import divide
from w2v.callbacks import Checkpoint
from w2v.formats.listing import list_files

FILES = {
    "set/.hidden": b"hidden words",
    "set/a.txt": b"a one",
    "set/b/c.txt.gz": gzip.compress(b"c one\nc two\n"),
    "set/b/d.txt": b"d with a stray \0",
    "set/b/picture.png": b"\x89PNG\r\n\x1a\n\0\0\0" + random.Random(0).randbytes(9000),
    "set/e [1].txt": b"e one\n",
    "__MACOSX/set/._a.txt": b"\0\5\x16",
}
ARCHIVES = ["all.zip", "all.ZIP", "all.tar", "all.tgz", "all.tar.gz", "all.tar.xz", "all.tar.zst"]


def pack(path, files):
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in reversed(files.items()):
                archive.writestr(name, data)
    else:
        with tarfile.open(path, "w:" + path.suffix[1:].replace("tar", "").replace("tgz", "gz")) as archive:
            for name, data in files.items():
                entry = tarfile.TarInfo("./" + name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return path


def unpacked(folder):
    for name, data in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def firsts(files):
    return "".join(sentence[0] for sentence in read(files, None))


@pytest.mark.parametrize("name", ["folder", *ARCHIVES])
def test_an_archive_reads_like_a_folder(tmp_path, caplog, name):
    root = unpacked(tmp_path / name) if name == "folder" else pack(tmp_path / name, FILES)
    assert firsts(root) == "accde"
    assert "passed over binary files: 1, such as" in caplog.text and "picture.png" in caplog.text
    for inside, expected in {"set/b": "ccd", "set/*.txt": "ae", "**/*.txt": "ade", "**": "accde"}.items():
        assert firsts(f"{root}/{inside}") == expected
    assert firsts(root / "set/e [1].txt") == "e" and firsts(root / "set/.hidden") == "hidden"
    assert len(list(LineSentence(root))) == len(list(Phrases()[f"{root}/set/*"])) == 5
    with pytest.raises(ValueError, match=r"picture\.png"):
        firsts(root / "set/b/picture.png")
    with pytest.raises(FileNotFoundError, match=r"\*\.md"):
        firsts(f"{root}/*.md")
    shares = divide(list_files(root), 4, "utf-8")
    assert "".join(firsts([extent.to_read() for extent in share]) for share in shares) == "accde"


def test_text_in_another_encoding_is_not_taken_for_binary(tmp_path):
    (tmp_path / "a.txt").write_text("red fox", "utf-16")
    with pytest.raises(ValueError, match="encoding"):
        firsts(tmp_path)
    (tmp_path / "b.png").write_bytes(FILES["set/b/picture.png"])
    assert read(tmp_path, None, encoding="utf-16") == [["red", "fox"]]


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_damaged_archive_is_an_error_that_names_it(tmp_path, name):
    path = pack(tmp_path / name, {"a.txt": random.Random(0).randbytes(100_000).hex(" ").encode()})
    path.write_bytes(path.read_bytes()[:70_000])
    with pytest.raises((OSError, EOFError), match=name):
        firsts(path)


@pytest.mark.parametrize("name", ["glove.zip", "glove.tar.gz"])
def test_vectors_in_an_archive(tmp_path, cli, name):
    vectors, files = random_keyed(20, 4), {"README": b"About", "meta.json": b"{}"}
    vectors.save_word2vec_format(text := io.BytesIO())
    vectors.save(native := io.BytesIO())
    path = pack(tmp_path / name, files | {"model.txt": text.getvalue()})
    np.testing.assert_array_equal(KeyedVectors.load_word2vec_format(path).vectors, vectors.vectors)
    pack(path, files | {"model.txt": text.getvalue(), "model.w2v": native.getvalue()})
    assert f"several files: model.txt, model.w2v. Name one, as in {path}/model.txt" in cli("info", path, status=1).err
    assert "It has README, meta.json, model.txt" in cli("info", path / "model.bin", status=1).err
    assert cli("similar", path / "model.txt", "w1").out == cli("similar", path / "model.w2v", "w1").out != ""
    np.testing.assert_array_equal(KeyedVectors.load(path / "model.w2v").vectors, vectors.vectors)
    assert "also an input" in cli("convert", path / "model.txt", path, "--format", "text", status=1).err


def test_an_output_cannot_replace_the_archive_that_is_read(tmp_path):
    path = pack(tmp_path / "all.zip", FILES)
    with pytest.raises(ValueError, match="also an input"):
        small(corpus_file=path / "set/a.txt", callbacks=[Checkpoint(path)])


@pytest.mark.parametrize("name", ["model.zip", "model.tgz", "model.tar.gz"])
def test_a_file_that_only_has_the_name_of_an_archive_still_opens(tmp_path, name):
    small(S).save(tmp_path / name)
    assert len(Word2Vec.load(tmp_path / name).wv) == 4
