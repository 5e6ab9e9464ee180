"""What the commands do with their files: none is lost, misnamed or mixed with messages."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, keyed, small, symlink, topics, write_corpus
from w2v import FrozenPhrases, KeyedVectors, LineSentence
from w2v.cli import main
from w2v.formats.text import printable

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/stdin and /dev/stdout")


@pytest.fixture
def files(cli, tmp_path):
    """Fills the working folder, and returns a function that gives the contents of every file in it."""
    Path("folder").mkdir()
    for name in ("corpus.txt", "folder/part.txt"):
        write_corpus(tmp_path / name, topics(50))
    Path("hard").hardlink_to("corpus.txt")
    Path("model.wv.vectors.npy").touch()
    model = small(topics(50))
    model.save("model")
    model.wv.save_word2vec_format("p_tensor.tsv", fvocab="counts")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "args",
    [
        "train corpus.txt -o soft",
        "train corpus.txt -o hard",
        "train folder -o folder/part.txt",
        "train corpus.txt -o m --checkpoint soft",
        "train corpus.txt -o new --checkpoint dangling",
        "train corpus.txt -o model --format text --resume model",
        "phrases corpus.txt -o new --save ./new",
        "phrases corpus.txt -o new --save hard",
        "convert p_tensor.tsv counts --fvocab counts",
        "convert model model.wv.vectors.npy --format text",
        "plot p_tensor.tsv --projector p",
        "word2vec -train folder -output folder/part.txt",
        "word2vec -train corpus.txt -output counts -read-vocab counts",
        "word2vec -train corpus.txt -output new -save-vocab new",
        "word2phrase -train folder -output folder/part.txt",
    ],
)
def test_s4_no_output_replaces_an_input_or_another_output(cli, files, args):
    for link, target in (("soft", "corpus.txt"), ("dangling", "new")):
        if link in args:
            symlink(Path(link), target)
    before = files()
    assert "be lost" in cli(*args.split(), status=1).err
    assert files() == before


@pytest.mark.parametrize("command", ["train", "phrases"])
def test_s4_standard_input_may_be_the_output(files, monkeypatch, capsys, command):
    before = files()
    with open("corpus.txt") as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert main([command, "-", "-o", "corpus.txt"]) == 1
    assert "also an input" in capsys.readouterr().err and files() == before


@pytest.mark.parametrize(
    "args",
    [
        "convert model out.feather",
        "convert model out.CSV.gz",
        "convert model out.pkl --model",
        "train corpus.txt -o out.npy",
        "train corpus.txt -o out --checkpoint saved.txt",
        "phrases corpus.txt -o out.jsonl",
        "phrases corpus.txt -o out --save p.json",
    ],
)
def test_s5_a_name_that_promises_another_format_is_refused(cli, files, args):
    before = files()
    result = cli(*args.split(), status=1)
    assert "cannot write" in result.err and not result.out and files() == before


def test_s5_other_names_are_native_and_format_overrides_a_name(cli, files):
    for name, flags, expected in (("m.v2", (), "native"), ("m.kv", (), "native"), ("m.csv", ("--to", "text"), "text")):
        cli("convert", "model", name, *flags)
        assert json.loads(cli("info", name, "--json").out)["format"] == expected


@pytest.mark.parametrize("passes", [1, 2, 3])
def test_s6_the_saved_phrases_reproduce_the_output(cli, passes):
    Path("in").write_text("new york city hall of fame game\n\nnew york\nold york city\n" * 20)
    cli("phrases", "in", "-o", "out", "--threshold", 0.01, "--passes", passes, "--save", "p", "--connector-words", "of")
    phrases, lines = FrozenPhrases.load("p"), Path("out").read_text().splitlines()
    assert [" ".join(phrases[line.split()]) for line in Path("in").read_text().splitlines()] == lines
    assert list(phrases["in"]) == list(LineSentence("out"))
    assert len(lines[0].split()) == {1: 4, 2: 3, 3: 1}[passes]


def in_a_pipe(args, stdin=b""):
    return subprocess.run([sys.executable, "-m", "w2v", *args], cwd=ROOT, input=stdin, capture_output=True, check=True)


@linux
@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("train {corpus} -o {output} --format text --workers 1", b"loss"),
        ("word2vec -train {corpus} -output {output} -threads 1", b"Vocab size"),
        ("word2phrase -train {corpus} -output {output}", b"Words in train file"),
    ],
)
def test_s8_messages_stay_out_of_an_output_on_standard_output(cli, tmp_path, args, message):
    corpus = write_corpus(tmp_path / "corpus.txt", topics(50))
    piped = in_a_pipe([word.format(corpus=corpus, output="/dev/stdout") for word in args.split()])
    cli(*args.format(corpus="corpus.txt", output="out").split())
    assert piped.stdout == Path("out").read_bytes() and message in piped.stderr


@linux
def test_vectors_from_a_pipe_are_read_whole():
    assert json.loads(in_a_pipe(["info", "/dev/stdin", "--json"], b"a 1 2\nb 3 4\n").stdout)["words"] == 2


def test_q6_joiners_are_text(cli):
    words = ["می\u200cخواهم", "👩\u200d💻", "a\u00adb", "10\u202f000", "ᠬᠠᠷ\u180eᠠ"]
    assert list(map(printable, words)) == words
    assert list(map(printable, ["a\u202eb", "a\x85", "\u200c", "\udc80a"])) == [
        r"a\u202eb",
        r"a\x85",
        r"\u200c",
        r"\udc80a",
    ]
    keyed({"a": [1, 0], "b\u200cc": [1, 1], "de": [0, 1]}).save("v")
    assert cli("similar", "v", "a").out.splitlines()[1:] == ["b\u200cc    0.7071", "de    0.0000"]
    cli("plot", "v", "--projector", "p")
    assert Path("p_metadata.tsv").read_text("utf-8") == "a\nb\u200cc\nde\n"


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a7_vocabulary_files_are_in_the_encoding_of_the_text(cli, encoding):
    Path("text").write_text("北京 上海\n" * 9, encoding)
    cli("word2vec", "-train", "text", "-encoding", encoding, "-save-vocab", "vocab")
    assert Path("vocab").read_text(encoding) == "</s> 9\n上海 9\n北京 9\n"
    cli("word2vec", "-train", "text", "-encoding", encoding, "-read-vocab", "vocab", "-output", "v", "-sample", 0)
    assert set(KeyedVectors.load_word2vec_format("v").index_to_key) == {"</s>", "北京", "上海"}


def test_a7_no_iterations_give_the_untrained_vectors(cli, files):
    cli("word2vec", "-train", "corpus.txt", "-output", "v", "-size", 8, "-iter", 0, "-min-count", 0)
    untrained = small()
    untrained.build_vocab(topics(50))
    assert KeyedVectors.load_word2vec_format("v").vectors[1:].tolist() == untrained.wv.vectors.tolist()
    assert "epochs" in cli("word2vec", "-train", "corpus.txt", "-output", "v", "-iter", -1, status=1).err


def test_n6_the_originals_sample_of_one_keeps_every_word(cli, files):
    for sample in (0, 1):
        cli("word2vec", "-train", "corpus.txt", "-output", sample, "-sample", sample, "-threads", 1)
    assert Path("0").read_bytes() == Path("1").read_bytes()


def test_a7_exit_ends_the_questions(cli):
    keyed(exit=[1, 0, 0], b=[1, 1, 0], c=[0, 0, 1], d=[0, 1, 1]).save("v")
    for ending in ("EXIT", "exit\r\nnot a question\n"):
        assert "seen / total: 1 1 " in cli("compute-accuracy", "v", stdin=": s\nexit b c d\n" + ending).out
    assert "seen / total: 0 0 " in cli("compute-accuracy", "v", stdin="EXIT\n").out
