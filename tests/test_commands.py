"""The w2v command, and word2vec.c's programs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.helpers import (
    ROOT,
    S,
    assert_same_model,
    keyed,
    small,
    topic_purity,
    topics,
    write_corpus,
)
from w2v import KeyedVectors, Phrases, Word2Vec
from w2v.callbacks import Checkpoint, EarlyStopping

FLAGS = ("--vector-size", 8, "--min-count", 1, "--sample", 0, "--workers", 1)


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus.txt", topics())


@pytest.fixture
def royals(tmp_path):
    kv = keyed(man=[1, 0, 0], king=[1, 1, 0], woman=[0, 0, 1], queen=[0, 1, 1], pear=[-1, 0, 0])
    kv.save_word2vec_format(tmp_path / "royals.bin", binary=True, newlines=False)
    (tmp_path / "questions").write_text(": family\nman king woman queen\nman king woman pear\nman king boy prince\n")
    return kv


def test_train_is_the_python_call_and_shows_no_bar_in_a_pipe(cli, corpus):
    result = cli("train", "-", "-o", "model", "--sg", "--window", "2,1", *FLAGS, stdin=corpus.read_text())
    assert_same_model(Word2Vec.load("model"), small(topics(), sg=1, window=(2, 1)))
    assert result.err == "" and len(re.findall(r"^epoch \d  loss \d\.\d+ ", result.out, re.MULTILINE)) == 5
    assert cli("train", corpus, "-o", "v.bin.gz", "--quiet", *FLAGS).out == ""
    assert len(KeyedVectors.load_word2vec_format("v.bin.gz", binary=True)) == 50


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_speed_and_time_left(corpus, tmp_path):
    import termios

    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [sys.executable, "-m", "w2v", "train", corpus, "-o", tmp_path / "m"]
    subprocess.run(command, cwd=ROOT, stderr=terminal, env=os.environ | {"TQDM_MININTERVAL": "0"}, check=True)
    assert re.search(r"epoch 1/5.*<\d\d:\d\d, [\d.]+[kM] words/s", os.read(reader, 4096).decode(errors="replace"))
    os.close(reader), os.close(terminal)


def test_resume(cli, corpus):
    small(corpus_file=corpus, callbacks=[Checkpoint("saved"), EarlyStopping(patience=1, min_delta=9)])
    assert "cannot resume" in cli("train", corpus, "-o", "m", "--resume", "saved", "--sg", status=1).err
    assert cli("train", corpus, "-o", "m", "--checkpoint", "saved", "--resume", *FLAGS).out.startswith("epoch 3")
    assert_same_model(Word2Vec.load("m"), small(topics()))
    assert_same_model(Word2Vec.load("saved"), small(topics()))


@pytest.mark.parametrize(
    ("args", "status", "cause"),
    [
        ("train missing.txt -o m", 1, "missing.txt: " + ("" if sys.platform == "win32" else "No such file")),
        ("train corpus.txt -o nowhere/m", 1, "no folder"),
        ("train corpus.txt -o corpus.txt", 1, "also an input"),
        ("train corpus.txt -o m --window 0", 1, "window"),
        ("train corpus.txt -o m --epochs x", 2, "--epochs"),
        ("similar royals.bin kinng", 1, "Did you mean 'king'"),
        ("similar corpus.txt w1", 1, "line 1"),
        ("plot royals.bin king -o x.gif", 1, ".png"),
        ("word2vec -output v", 1, "-train"),
        ("nonsense", 2, "nonsense"),
    ],
)
def test_errors_are_one_line(cli, corpus, royals, args, status, cause):
    error = cli(*args.split(), status=status).err
    assert cause in error and error.count("\n") == 1


def test_queries(cli, royals):
    assert cli("similar", "royals.bin", "man", "-n", 1).out == "word  similarity\nking  0.7071\n"
    assert json.loads(cli("analogy", "royals.bin", "man", "king", "woman", "--json").out)[0]["word"] == "queen"
    Path("pairs").write_text("man\tking\t9\nman\tqueen\t5\nman\tpear\t1\n")
    analogies, pairs = json.loads(cli("evaluate", "royals.bin", "questions", "pairs", "--json").out)
    assert (analogies["accuracy"], pairs["spearman"]) == (0.5, pytest.approx(1))
    assert "family          0.5000" in cli("evaluate", "royals.bin", "questions").out


def test_int_keys_and_control_characters(cli):
    keyed({5: [1, 0], "\x1b[2J\n": [1, 1]}).save("v")
    assert cli("similar", "v", "5").out.splitlines()[1].startswith(r"\x1b[2J\n")


def test_convert_and_info(cli, royals):
    names = {"royals.bin": "binary", "a.txt.gz": "text", "b.glove": "glove", "c.w2v": "native", "d.bin": "binary"}
    for source, target in zip(names, list(names)[1:], strict=False):
        cli("convert", source, target)
    for name, kind in names.items():
        facts = json.loads(cli("info", name, "--json").out)
        assert (facts["format"], facts["words"], facts["vector_size"]) == (kind, 5, 3)
    assert KeyedVectors.load_word2vec_format("d.bin", binary=True).vectors.tolist() == royals.vectors.tolist()
    small(S, window=3).save("model")
    assert re.search(r"window +3", cli("info", "model").out)


def test_plots(cli):
    keys = ["a", "$x^$", "<b>&", "tab\there", "北京"]
    small([keys] * 50).save("model")
    cli("plot", "model", "a", "-o", "words.svg", "--projector", "p")
    assert ElementTree.parse("words.svg").getroot().tag.endswith("svg")
    labels = Path("p_metadata.tsv").read_text("utf-8").splitlines()
    assert sorted(labels) == sorted(key.replace("\t", r"\t") for key in keys)
    assert (
        np.loadtxt("p_tensor.tsv", np.float32, delimiter="\t")[0].tolist() == KeyedVectors.load("model")["a"].tolist()
    )
    cli("plot", "model", "--loss", "-o", "loss.png")
    assert Path("loss.png").read_bytes().startswith(b"\x89PNG")


def test_phrases_keep_the_lines(cli):
    lines = "\n" + "new york city hall\n \n" * 20 + "x"
    cli("phrases", "-", "-o", "out", "--threshold", 0.1, "--passes", 2, "--save", "p", stdin=lines)
    assert Path("out").read_text() == "\n" + "new_york_city_hall\n\n" * 20 + "x\n"
    assert list(Phrases.load("p").phrasegrams) == ["new_york_city_hall"]


def test_demo(cli):
    out = cli("demo").out
    assert re.search(r"[\d,]+ words/s", out) and re.search(r"^socket +\w+, ", out, re.MULTILINE)
    assert Path("w2v-demo/stdlib.png").read_bytes().startswith(b"\x89PNG")
    Path("corpus.txt").write_text("The red fox runs.\n" * 50)
    suggested = re.findall(r"^  w2v (.*)", out, re.MULTILINE)
    assert len(suggested) == 3 and all(cli(*command.split()).out for command in suggested)


def test_the_demo_does_without_matplotlib(cli, monkeypatch):
    monkeypatch.setattr("w2v.cli.demo.standard_library", lambda: S)
    monkeypatch.setitem(sys.modules, "matplotlib.font_manager", None)
    assert "'plot' extra" in cli("demo", "a", "-o", "a/b").out
    assert [path.name for path in Path("a/b").iterdir()] == ["stdlib.w2v"]


def test_word2vec_writes_the_originals_files(cli, corpus):
    common = ("word2vec", "-train", corpus, "-size", 8, "-threads", 1, "-sample", 0)
    assert "Vocab size: 51\nWords in train file: 42000" in cli(*common, "-output", "v", "-save-vocab", "vocab").out
    assert Path("vocab").read_text().startswith("</s> 2000\nw")
    assert re.match(r"51 8\n</s> (\S+ ){8}\nw", Path("v").read_text())
    expected = small(topics(), alpha=0.05, min_alpha=5e-6, shuffle=False).wv
    assert KeyedVectors.load_word2vec_format("v").vectors[1:].tolist() == expected.vectors.tolist()
    cli(*common, "-output", "b", "-read-vocab", "vocab", "-binary", 1, "-cbow", 0, "-hs", 1, "-negative", 0, "-iter", 2)
    assert re.match(rb"51 8\n</s> .{32}\nw", Path("b").read_bytes(), re.DOTALL)
    assert (
        topic_purity(KeyedVectors.load_word2vec_format("b", binary=True).vectors_for_all(expected.index_to_key)) > 0.95
    )
    cli(*common, "-output", "c", "-classes", 20)
    classes = dict(map(str.split, Path("c").read_text().splitlines()))
    assert len({(number, int(word[1:]) // 10) for word, number in classes.items() if word != "</s>"}) == len(
        set(list(classes.values())[1:])
    )
    assert "-save-vocab" in cli("word2vec").out


def test_a_written_end_mark_ends_a_sentence(cli):
    Path("text").write_text("a b </s> c\n" * 5)
    cli("word2vec", "-train", "text", "-save-vocab", "vocab")
    assert Path("vocab").read_text() == "</s> 10\nc 5\nb 5\na 5\n"


def test_the_interactive_programs_end_with_their_input(cli, royals):
    out = cli("distance", "royals.bin", stdin="man\nnobody\n").out
    assert "Word: man  Position in vocabulary: 0" in out and "king\t\t0.707107" in out and "Out of dictionary" in out
    out = cli("word-analogy", "royals.bin", stdin="man\nman king woman\nEXIT\nnobody a b\n").out
    assert re.search(r"Only 1 words.*-\n +queen\t", out, re.DOTALL) and "nobody" not in out
    out = cli("compute-accuracy", "royals.bin", 30000, stdin=Path("questions").read_text()).out
    assert out.startswith(
        "family:\nACCURACY TOP1: 50.00 %  (1 / 2)\nTotal accuracy: 50.00 %   Semantic accuracy: 50.00 %"
    )
    assert out.endswith("Questions seen / total: 2 3   66.67 % \n")
