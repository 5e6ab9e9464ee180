"""`embed`, `w2v train --kind` and `w2v train --update`."""

import logging
import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from tests.helpers import S, assert_same_model, small, topic_purity, topics, write_corpus
from w2v import FastText, KeyedVectors, Phrases, Sessions, Walks, Word2Vec, embed, save_facebook_model
from w2v.embedding import plan
from w2v.kinds import RECIPES

QUICK = {"vector_size": 16, "workers": 1}
FLAGS = ["--vector-size", 16, "--workers", 1]
TOPICS = topics(300, length=8)
PETS = [["the", "kitten", "purrs", "softly"], ["a", "lorry", "honks", "loudly"]] * 50


def assert_same_vectors(first, second):
    assert first.index_to_key == second.index_to_key
    np.testing.assert_array_equal(first.vectors, second.vectors)


@pytest.mark.parametrize("kind", RECIPES)
def test_every_kind_learns_from_a_small_corpus_and_says_how(kind, caplog):
    with caplog.at_level(logging.INFO, "w2v.embedding"):
        vectors = embed(TOPICS, kind, workers=1)
    assert type(vectors) is KeyedVectors and vectors.vectors.dtype == np.float32 and topic_purity(vectors) > 0.95
    assert re.search(rf"for {kind} of 2,400 tokens.*epochs=\d+", caplog.text)
    assert vectors.get_vecattr("w0", "count") == sum(sentence.count("w0") for sentence in TOPICS)


def test_every_form_of_a_corpus_gives_the_same_vectors(tmp_path):
    expected, frame = embed(PETS, **QUICK), pd.DataFrame({"body": [" ".join(each).upper() for each in PETS]})
    frame.to_parquet(table := tmp_path / "c.parquet")
    path = write_corpus(tmp_path / "c.txt", PETS)
    for corpus in (path, str(path), [path], iter(PETS)):
        assert_same_vectors(embed(corpus, "text", **QUICK), expected)
    for corpus in (table, frame):
        assert_same_vectors(embed(corpus, column="body", tokenizer="simple", **QUICK), expected)


def test_sessions_and_walks_tell_their_kind_and_keep_every_item():
    events = pd.DataFrame({"user": np.arange(41) // 4, "item": [*[1, 2, 3, 4] * 10, 5], "time": range(41)})
    walks = Walks([(node, node + 1) for node in range(20)], per_node=1, length=3)
    for corpus, kind, size in ((Sessions(events, "user", "item", "time"), "sessions", 5), (walks, "walks", 21)):
        vectors = embed(corpus, **QUICK)
        assert len(vectors) == size
        assert_same_vectors(vectors, embed(corpus, kind, **QUICK))


def test_a_matrix_is_walked():
    matrix = scipy.sparse.csr_array(1 - np.eye(5))
    assert_same_vectors(embed(matrix, "walks", **QUICK), embed(Walks(matrix), **QUICK))


def test_the_settings_follow_the_counts():
    def ngrams(words):
        arguments = plan([words] * 5, "text", {}).arguments
        return arguments.get("min_n"), arguments.get("max_n")

    assert ngrams(["walking", "talking", "elephants"]) == (4, 6) and ngrams(["北京", "上海", "火车站"]) == (1, 2)
    assert ngrams([1001, 1002]) == ngrams(["sku1001", "sku1002", "cart"]) == (None, None)
    assert plan(np.zeros((3001, 1000), int), "text", {}).arguments["vector_size"] > 100
    for kind in RECIPES:
        few, many = (plan(np.tile(np.arange(50), (rows, 1)), kind, {}).arguments for rows in (10, 10_000))
        assert few["epochs"] > many["epochs"] and many["sample"] >= 1 / 50


def test_overrides_replace_what_would_be_chosen():
    chosen = plan(PETS, "text", {"window": 2, "min_n": 5})
    assert (chosen.model_class, chosen.arguments["window"], "max_n" in chosen.arguments) == (FastText, 2, False)
    assert "window" not in chosen.summary
    assert plan(PETS, "text", {"attributes": {"kitten": ["pet"]}}).model_class is Word2Vec
    for overrides in ({"max_n": 0}, {"attributes": {"kitten": ["pet"]}}, {"sg": 1}):
        assert embed(PETS, **QUICK, **overrides).doesnt_match(["kitten", "purrs", "lorry"]) == "lorry"
    assert topic_purity(embed(TOPICS, hs=1, negative=0, **QUICK)) > 0.95
    phrases = Phrases(["New York!"] * 10, min_count=1, threshold=0.1, tokenizer="simple")
    assert "new_york" in embed(["I love New York."] * 10, phrases=phrases, **QUICK)


@pytest.mark.parametrize(
    ("corpus", "arguments", "error", "cause"),
    [
        (S, {"kind": "basket"}, ValueError, "'baskets'"),
        ("missing.txt", {"windw": 3}, TypeError, "windw"),
        ("missing.txt", {"window": 0}, ValueError, "window"),
        (None, {"corpus_file": "c.txt"}, TypeError, "first argument"),
        ([], {}, RuntimeError, "0 tokens"),
        (["raw text"], {}, TypeError, "tokenizer"),
        ([(1, 2), (2, 3)], {"kind": "walks"}, ValueError, r"Walks\(edges\)"),
    ],
)
def test_refusals(corpus, arguments, error, cause):
    with pytest.raises(error, match=cause):
        embed(corpus, **arguments)


def test_the_command_writes_what_embed_gives(cli, tmp_path):
    path, expected = write_corpus(tmp_path / "c.txt", PETS), embed(PETS, window=3, **QUICK)
    flags = ["--kind", "text", "--window", 3, "--checkpoint", "run.w2v", *FLAGS]
    assert cli("train", path, "-o", "a.w2v", *flags).out.startswith("for text of 400 tokens")
    cli("train", path, "-o", "b.w2v", *flags, "--resume")
    assert not cli("train", "-", "-o", "c.w2v", *flags, "-q", stdin=path.read_text()).out
    for name in ("a.w2v", "b.w2v", "c.w2v"):
        assert_same_vectors(KeyedVectors.load(name), expected)
    (tmp_path / "edges.txt").write_text("a b\nb c\n")
    assert "--walks" in cli("train", "edges.txt", "-o", "n.w2v", "--kind", "walks", status=1).err
    cli("train", "edges.txt", "-o", "n.w2v", "--kind", "walks", "--walks", *FLAGS)
    assert_same_vectors(KeyedVectors.load("n.w2v"), embed(Walks("edges.txt"), **QUICK))


@pytest.mark.parametrize("model_class", [Word2Vec, FastText])
def test_update_is_build_vocab_and_train(cli, tmp_path, model_class):
    expected = model_class(TOPICS, tokenizer="simple", **QUICK)
    expected.save("old.w2v")
    more = [["w1", "new", "w2"]] * 3
    expected.build_vocab(more, update=True, min_count=2)
    expected.train(more, total_examples=3, epochs=2)
    flags = ["--update", "old.w2v", "--epochs", 2, "--min-count", 2, "--checkpoint", "run.w2v"]
    cli("train", "-", "-o", "a.w2v", *flags, stdin="W1, new W2!\n" * 3)
    cli("train", write_corpus(tmp_path / "c.txt", more), "-o", "b.w2v", *flags, "--resume")
    for name in ("a.w2v", "b.w2v"):
        assert_same_model(Word2Vec.load(name), expected)
    assert "new" in expected.wv.key_to_index


def test_update_takes_fasttexts_files_and_new_attributes(cli, tmp_path):
    path = write_corpus(tmp_path / "c.txt", [["a", "b", "new"]] * 9)
    save_facebook_model(FastText(S, bucket=50, **QUICK), "old.bin")
    cli("train", path, "--update", "old.bin", "-o", "a.w2v")
    assert FastText.load("a.w2v").wv.index_to_key[-1] == "new"
    small(S, attributes={"a": ["x"], "b": ["y"]}).save("old.w2v")
    (tmp_path / "items.txt").write_text("new x z\nb z\n")
    cli("train", path, "--update", "old.w2v", "--attributes", "items.txt", "-o", "b.w2v")
    assert dict(Word2Vec.load("b.w2v").wv.attributes) == {"a": ("x",), "b": ("z",), "new": ("x", "z")}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("c.txt -o x.w2v --update old.w2v --vector-size 9", "vector_size=8"),
        ("c.txt -o x.w2v --update old.w2v --window 0", "window"),
        ("c.txt -o x.w2v --update old.w2v --max-n 4", "without --max-n"),
        ("c.txt -o x.w2v --update old.w2v --ray", "--ray"),
        ("c.txt -o x.w2v --update vectors.w2v", "whole model"),
        ("c.txt -o old.w2v --update old.w2v", "old.w2v"),
        ("- -o x.w2v --update old.w2v", "empty"),
        ("c.txt -o x.w2v --kind text --combined", "--combined"),
    ],
)
def test_the_command_refuses(cli, tmp_path, flags, cause):
    write_corpus(tmp_path / "c.txt", S)
    (model := small(S)).save("old.w2v")
    model.wv.save("vectors.w2v")
    assert cause in cli("train", *flags.split(), status=1).err and not (tmp_path / "x.w2v").exists()
