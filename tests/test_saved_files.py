"""The native format, and gensim's pickles."""

import io
import os
import pickle
import subprocess
import sys
import time

import gensim.models
import numpy as np
import pytest
import safetensors.numpy
from gensim.test.utils import datapath

from tests.helpers import (
    ROOT,
    S,
    assert_same_model,
    keyed,
    moved,
    python,
    random_keyed,
    small,
    topics,
    train_once,
)
from w2v import FrozenPhrases, KeyedVectors, Phrases, Recommender, Word2Vec, _core
from w2v.formats import native

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")
FORMATS = ROOT / "tests" / "formats"


@pytest.mark.parametrize(("name", "mmap"), [("m", None), ("m", "r"), ("m.gz", None)])
def test_a_model_comes_back_whole(tmp_path, name, mmap):
    model = small(topics(50), hs=1, window=(2, 3), comment="北京", compute_loss=True, min_count=20)
    model.save(tmp_path / name, sep_limit=0)
    loaded = Word2Vec.load(tmp_path / name, mmap=mmap)
    assert isinstance(loaded.wv.vectors, np.memmap) == bool(mmap)
    assert vars(loaded._settings()) == vars(model._settings())
    assert (loaded.history, loaded.corpus_count) == (model.history, 50)
    assert train_once(loaded, topics(50)) == train_once(model, topics(50))
    assert_same_model(loaded, model)
    assert KeyedVectors.load(tmp_path / name).index_to_key == model.wv.index_to_key
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_keys_attributes_and_strided_vectors_survive():
    keys = ["", " a b\n", "北京", "\udc80", "\0", "7", 7, -(2**80)]
    kv = keyed({key: [0, 0] for key in keys})
    kv.vectors = np.arange(32, dtype=np.float16).reshape(8, 4)[:, ::2]
    kv.set_vecattr(7, "tags", ["x", 1])
    kv.set_vecattr("7", "weight", 0.5)
    kv.save(stream := io.BytesIO())
    loaded = KeyedVectors.load(io.BytesIO(stream.getvalue()))
    assert (loaded.index_to_key, loaded.vectors.tolist(), loaded.vectors.dtype) == (
        keys,
        kv.vectors.tolist(),
        np.float16,
    )
    assert (loaded.get_vecattr(7, "tags"), loaded.get_vecattr("7", "weight")) == (["x", 1], 0.5)


def test_safetensors_reads_what_is_written(tmp_path):
    model = small(S, hs=1, vector_size=3)
    model.save(tmp_path / "m")
    theirs = safetensors.numpy.load_file(tmp_path / "m")
    assert (theirs["vectors"].tolist(), theirs["tree"].tolist()) == (
        model.wv.vectors.tolist(),
        model._state.weights.tree.tolist(),
    )
    assert Word2Vec.load(tmp_path / "m", mmap="r").wv.vectors.flags.aligned


def test_a_model_without_a_vocabulary_can_be_saved(tmp_path):
    small(hs=1).save(tmp_path / "m")
    model = Word2Vec.load(tmp_path / "m")
    model.build_vocab(S)
    assert moved(model) == set("abcd")


def test_a_tokenizer_function_must_be_given_again(tmp_path):
    small(["a b"], tokenizer=str.split).save(tmp_path / "m")
    with pytest.raises(ValueError, match=r"model\.tokenizer"):
        train_once(Word2Vec.load(tmp_path / "m"), ["a b"])


def test_files_of_format_1_open():
    model = Word2Vec.load(FORMATS / "1-model.w2v")
    assert (model.wv.index_to_key, model.hs, model.window, len(model.history)) == (list("dcba"), 1, (2, 1), 5)
    assert moved(model) == set("abcd")
    vectors = KeyedVectors.load(FORMATS / "1-vectors.w2v", mmap="r")
    assert (vectors.index_to_key, vectors.vectors.tolist()) == (["new york", 7], [[1, 2], [3, 4]])
    assert vectors.load_index(FORMATS / "1-index.w2v").most_similar(np.array([3, 4]), 1)[0][0] == 7
    recommender = Recommender.load(FORMATS / "1-recommender.w2v")
    assert recommender.recommend(["kettle", "tea"], topn=1)[0][0] == "cup"
    assert recommender.add_items({"mug": ["kitchen"]}) == ["mug"]
    for name, kind in (("1-phrases.w2v", Phrases), ("1-frozen.w2v", FrozenPhrases)):
        phrases = kind.load(FORMATS / name)
        assert isinstance(phrases, kind) and phrases[["bank", "of", "china"]] == ["bank_of_china"]


def test_any_cut_or_flipped_byte_is_refused_by_name(tmp_path):
    small(S, hs=1, vector_size=2).save(path := tmp_path / "damaged.w2v")
    whole, original = path.read_bytes(), Word2Vec.load(path)
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at])
        with pytest.raises(ValueError, match=r"damaged\.w2v"):
            Word2Vec.load(path, mmap="r")
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        with pytest.raises(ValueError, match=r"damaged\.w2v"):
            Word2Vec.load(path)
    assert len(original.wv) == 4


def test_other_files_are_refused_with_the_remedy(tmp_path, monkeypatch):
    keyed(a=[1]).save(path := tmp_path / "f")
    with pytest.raises(ValueError, match=r"KeyedVectors\.load"):
        Word2Vec.load(path)
    keyed(a=[1]).save_word2vec_format(path)
    with pytest.raises(ValueError, match="load_word2vec_format"):
        KeyedVectors.load(path)
    safetensors.numpy.save_file({"x": np.ones(1)}, path)
    with pytest.raises(ValueError, match="w2v did not write it"):
        KeyedVectors.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(native, "VERSION", 99)
        keyed(a=[1]).save(path)
    with pytest.raises(ValueError, match="version 99, newer"):
        KeyedVectors.load(path)


@posix
def test_saving_over_a_mapped_file_a_link_or_a_private_file(tmp_path):
    old_mask = os.umask(0o027)
    random_keyed(2000, 8).save(path := tmp_path / "v")
    os.umask(old_mask)
    assert path.stat().st_mode & 0o777 == 0o640
    path.chmod(0o600)
    (link := tmp_path / "link").symlink_to(path)
    mapped = KeyedVectors.load(path, mmap="r")
    keyed(a=[1]).save(link)
    assert mapped.vectors.tolist() == random_keyed(2000, 8).vectors.tolist()
    assert (link.is_symlink(), path.stat().st_mode & 0o777, len(KeyedVectors.load(path))) == (True, 0o600, 1)


@posix
@pytest.mark.parametrize("method", ["save", "save_word2vec_format"])
def test_a_full_disk_leaves_the_old_file(tmp_path, method):
    (path := tmp_path / "v").write_text("old")
    code = f"""if True:
        import resource, sys
        from tests.helpers import random_keyed
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
        try:
            random_keyed(2000, 8).{method}(sys.argv[1])
        except OSError as error:
            print(error)
    """
    assert "too large" in python(code, path)
    assert [(entry.name, entry.read_text()) for entry in tmp_path.iterdir()] == [("v", "old")]


def test_a_killed_save_leaves_a_whole_file_and_nothing_that_piles_up(tmp_path):
    code = """if True:
        import sys
        from tests.helpers import random_keyed
        kv = random_keyed(5000, 500)
        while True:
            kv.save(sys.argv[1])
            print(flush=True)
    """
    for delay in (0.003, 0.01, 0.02):
        with subprocess.Popen(
            [sys.executable, "-c", code, tmp_path / "v"], cwd=ROOT, stdout=subprocess.PIPE
        ) as process:
            process.stdout.readline()
            time.sleep(delay)
            process.kill()
        assert len(KeyedVectors.load(tmp_path / "v")) == 5000
    keyed(a=[1]).save(tmp_path / "v")
    assert [entry.name for entry in tmp_path.iterdir()] == ["v"]


@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}, {"pickle_protocol": 2}, {"pickle_protocol": 5}], ids=str)
@pytest.mark.parametrize("name", ["m", "m.gz"])
def test_gensim_4_models_open_with_their_own_tree(tmp_path, name, options):
    theirs = gensim.models.Word2Vec(topics(100), vector_size=8, hs=1, sg=1, window=3, workers=1)
    theirs.wv.set_vecattr("w1", "tag", "x")
    theirs.save(path := str(tmp_path / name), **options)
    ours = Word2Vec.load(path)
    assert_same_model(ours, theirs)
    assert (ours.window, ours.sg, ours.corpus_count, ours.wv.get_vecattr("w1", "tag")) == (3, 1, 100, "x")
    paths = _core.HuffmanPaths(ours._state.weights.tree)
    for name, steps in (("code", paths.codes), ("point", paths.points)):
        assert steps.tolist() == np.concatenate(theirs.wv.expandos[name]).tolist()
    np.testing.assert_array_equal(small(topics(100), hs=1)._state.weights.tree, ours._state.weights.tree)
    assert len(moved(ours, topics(100))) == 50
    theirs.wv.save(path, **options)
    assert KeyedVectors.load(path).vectors.tolist() == theirs.wv.vectors.tolist()


@pytest.mark.parametrize(
    "name",
    ["word2vec_3.3", "old_w2v_models/w2v_3.3.0.mdl", "old_w2v_models/w2v_3.4.0.mdl", "model-from-gensim-3.8.0.w2v"],
)
def test_gensim_3_models_open_and_train(name):
    ours, theirs = Word2Vec.load(datapath(name)), gensim.models.Word2Vec.load(datapath(name))
    assert_same_model(ours, theirs)
    assert ours.wv.expandos["count"].tolist() == theirs.wv.expandos["count"].tolist()
    ours.sample = 0
    assert moved(ours, [ours.wv.index_to_key] * 9) == set(ours.wv.index_to_key)


def test_gensim_is_not_imported():
    code = "import sys, w2v; w2v.Word2Vec.load(sys.argv[1]); print('gensim' in sys.modules)"
    assert python(code, datapath("word2vec_3.3")) == "False"


@pytest.mark.parametrize("kind", [Word2Vec, KeyedVectors, Phrases])
def test_f8_nothing_in_a_pickle_runs(tmp_path, kind):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "m").write_bytes(pickle.dumps(Payload()))
    with pytest.raises(pickle.UnpicklingError, match="mkdir"):
        kind.load(tmp_path / "m")
    assert not (tmp_path / "ran").exists()


def test_a_cut_pickle_is_refused_by_name(tmp_path):
    gensim.models.Word2Vec(S, vector_size=2).save(str(path := tmp_path / "cut.model"))
    whole = path.read_bytes()
    for at in range(2, len(whole), 97):
        path.write_bytes(whole[:at])
        with pytest.raises(ValueError, match=r"cut\.model"):
            Word2Vec.load(path)
