"""fastText's .bin files and gensim's saved FastText models, checked against both programs."""

import gzip
import io
import json
import shutil
import struct
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from gensim.models import fasttext as theirs
from gensim.test.utils import common_texts, datapath
from numpy.testing import assert_allclose, assert_array_equal

from tests.with_parts import WORDS, fasttext_bytes, fasttext_contents, with_ngrams
from w2v import FastTextKeyedVectors, KeyedVectors, Word2Vec, load_facebook_vectors
from w2v.formats import fasttext_file
from w2v.vectors import composed
from w2v.vectors.any_format import open_vectors

needs_fasttext = pytest.mark.skipif(not shutil.which("fasttext"), reason="the fasttext program is not installed")
UNSEEN = ["knights", "naïvely", "北京市", "x", "хозяйка"]
MODELS = ["lee_fasttext", "lee_fasttext_new", "crime-and-punishment", "non_ascii_fasttext", "cp852_fasttext"]
MODELS += ["toy-model", "toy-model-pretrained"]


def assert_same_vectors(ours, gensims):
    assert type(ours) is FastTextKeyedVectors and ours.index_to_key == gensims.index_to_key
    assert_allclose(ours[UNSEEN], gensims[UNSEEN], atol=1e-5)
    assert_allclose(ours.vectors, gensims.vectors, atol=1e-5)
    assert_array_equal(ours.vectors_ngrams, gensims.vectors_ngrams)
    assert_array_equal(ours.expandos["count"], gensims.expandos["count"])


def fasttext(*args, text=""):
    return subprocess.run(["fasttext", *map(str, args)], input=text.encode(), capture_output=True, check=True).stdout


def assert_fasttext_agrees(path, table, words):
    lines = fasttext("print-word-vectors", path, text=" ".join(words)).splitlines()
    assert_allclose([[float(x) for x in line.split()[1:]] for line in lines], table[words], rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_gensims_test_files_give_gensims_vectors(name, tmp_path):
    path, encoding = datapath(f"{name}.bin"), "cp852" if "cp852" in name else "utf-8"
    expected = theirs.load_facebook_vectors(path, encoding)
    assert_same_vectors(load_facebook_vectors(path, encoding), expected)
    (tmp_path / "model.gz").write_bytes(gzip.compress(Path(path).read_bytes(), 1))
    assert_same_vectors(open_vectors(tmp_path / "model.gz", encoding), expected)


def test_a_file_is_written_back_byte_for_byte():
    path = Path(datapath("crime-and-punishment.bin"))
    fasttext_file.write(stream := io.BytesIO(), fasttext_file.read(path))
    assert stream.getvalue() == path.read_bytes()


@needs_fasttext
@pytest.mark.parametrize("settings", [{}, {"min_n": 1, "max_n": 2}, {"bucket": 0}, {"bucket": 7}])
def test_fasttext_and_gensim_read_what_we_write(settings, tmp_path):
    table, path = with_ngrams(**settings), tmp_path / "ours.bin"
    fasttext_file.write(path, fasttext_contents(table))
    words = WORDS + UNSEEN * bool(table.bucket)
    assert_fasttext_agrees(path, table, words)
    assert_allclose(theirs.load_facebook_vectors(str(path))[words], table[words], atol=1e-5)
    assert_array_equal(load_facebook_vectors(path)[words], table[words])


@needs_fasttext
def test_we_read_what_fasttext_trains_and_refuse_its_classifiers(tmp_path):
    corpus, stem = tmp_path / "corpus.txt", tmp_path / "model"
    corpus.write_text(f"__label__a {' '.join(WORDS)}\n" * 20, "utf-8")
    flags = ["-input", corpus, "-output", stem, "-dim", 4, "-bucket", 300, "-maxn", 4, "-epoch", 1, "-thread", 1]
    fasttext("skipgram", *flags, "-loss", "hs")
    assert_fasttext_agrees(f"{stem}.bin", load_facebook_vectors(f"{stem}.bin"), WORDS + UNSEEN)
    fasttext("supervised", *flags)
    fasttext("quantize", *flags, "-cutoff", 260)
    for suffix, cause in [("bin", "supervised"), ("ftz", "quantised")]:
        with pytest.raises(ValueError, match=f"model.{suffix} is a {cause}"):
            load_facebook_vectors(f"{stem}.{suffix}")


def test_a_classifier_is_refused_with_gensims_error_too():
    with pytest.raises(NotImplementedError, match=r"polarity_fasttext\.bin is a supervised"):
        load_facebook_vectors(datapath("pang_lee_polarity_fasttext.bin"))


def test_every_cut_and_every_wrong_size_is_refused_by_name(tmp_path):
    data, path = fasttext_bytes(with_ngrams(["ab", "cd"], size=2, bucket=3)), tmp_path / "bad.bin"
    damaged = [data[:end] for end in range(len(data))] + [data + b"\0", data.replace(b"cd\0", b"ab\0")]
    for at in (8, 32, 36, 40, 64, 68, 72):  # the size, the loss, the architecture, the buckets and the words
        damaged += [data[:at] + struct.pack("<i", value) + data[at + 4 :] for value in (-1, 9, 2**31 - 1)]
    for contents in damaged:
        path.write_bytes(contents)
        with pytest.raises(ValueError, match=r"bad\.bin is cut short or damaged"):
            load_facebook_vectors(path)


def test_the_wrong_loader_names_the_right_one():
    with pytest.raises(ValueError, match="load_facebook_vectors"):
        KeyedVectors.load(datapath("lee_fasttext.bin"))
    with pytest.raises(ValueError, match="load_facebook_vectors"):
        KeyedVectors.load_word2vec_format(datapath("toy-model.bin"), binary=True)
    with pytest.raises(ValueError, match="load_word2vec_format"):
        load_facebook_vectors(datapath("toy-model.vec"))


@pytest.mark.parametrize("words", [["a\0b"], [7, "7"]])
def test_keys_that_the_format_cannot_hold_leave_no_file(words, tmp_path):
    with pytest.raises(ValueError, match="cannot hold the key"):
        fasttext_file.write(tmp_path / "ours.bin", fasttext_contents(with_ngrams(words)))
    assert not list(tmp_path.iterdir())


def test_neither_writing_nor_lookups_build_a_whole_matrix(tmp_path, monkeypatch):
    table, path = with_ngrams(size=100, bucket=150_000), tmp_path / "ours.bin"
    monkeypatch.delattr(composed, "compose_all")
    tracemalloc.start()
    try:
        fasttext_file.write(path, fasttext_contents(table))
        words = ["night", "knights"]
        assert_array_equal(load_facebook_vectors(path).get_sentence_vector(words), table.get_sentence_vector(words))
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()


def test_commands_open_a_bin_by_content_and_answer_unseen_words(cli):
    table = with_ngrams()
    Path("model.dat").write_bytes(fasttext_bytes(table))
    cli("convert", "model.dat", "model.w2v")
    for name in ("model.dat", "model.w2v"):
        found = json.loads(cli("similar", name, "knights", "--limit", 4, "--json").out)
        assert [row["word"] for row in found] == [word for word, _ in table.most_similar("knights", restrict_vocab=4)]
        assert json.loads(cli("info", name, "--json").out).items() >= {"words": 9, "max_n": 6, "bucket": 5000}.items()


@pytest.mark.parametrize(("name", "sep_limit", "mmap"), [("m", 10**9, None), ("m", 0, "r"), ("m.gz", 0, None)])
def test_what_gensim_saved_gives_gensims_vectors(name, sep_limit, mmap, tmp_path):
    model, path = theirs.FastText(common_texts, vector_size=4, min_count=1, bucket=500, hs=1), str(tmp_path / name)
    model.wv.vectors_ngrams_lockf = np.full(500, 0.5, np.float32)
    for saved in (model.wv, model):
        saved.save(path, sep_limit=sep_limit)
        assert_same_vectors(loaded := KeyedVectors.load(path, mmap=mmap), model.wv)
        assert_array_equal(loaded.vectors_ngrams_lockf, model.wv.vectors_ngrams_lockf)
    assert_same_vectors(Word2Vec.load(path, mmap).wv, model.wv)


def test_gensim_3s_models_have_ngrams_only_if_they_hash_as_fasttext_does():
    path = datapath("compatible-hash-true.model")
    saved = theirs.FastText.load(path).wv  # its `vectors` are those that gensim 3.7 composed
    assert_allclose(KeyedVectors.load(path).vectors, saved.vectors, atol=1e-6)
    assert type(KeyedVectors.load(datapath("ft_kv_3.6.0.model.gz"))) is KeyedVectors
