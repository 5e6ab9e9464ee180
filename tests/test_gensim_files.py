"""gensim's old files, and its files that hold objects of the user's."""

import io
import os
import pickle
import random
from collections import OrderedDict, deque
from pathlib import Path

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import datapath

from tests.helpers import S, assert_same_model, moved, topics
from w2v import KeyedVectors, Phrases, Word2Vec
from w2v.compat import inert_pickle

RELEASES = ["0.12.0", "0.13.4", "1.0.0", "1.0.1", "2.0.0", "2.3.0", "3.0.0", "3.1.0", "3.2.0"]
OLD_MODELS = [*(f"old_w2v_models/w2v_{release}.mdl" for release in RELEASES), "word2vec_old", "word2vec_old_sep"]


class Anything:
    def __init__(self, *args):
        pass


def really_unpickled(name):
    """The attributes of the table in one of gensim's sample files, by Python's unpickler. gensim 4 cannot load them."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return Anything if module.startswith("gensim") else super().find_class(module, name)

    with open(datapath(name), "rb") as stream:
        saved = vars(Unpickler(stream, encoding="latin-1").load())
    return vars(saved.get("wv") or saved["kv"]) if "syn0" not in saved else saved


def assert_has_table(vectors, name):
    table = really_unpickled(name)
    assert vectors.index_to_key == table["index2word"]
    assert vectors.expandos["count"].tolist() == [table["vocab"][key].count for key in vectors.index_to_key]
    np.testing.assert_array_equal(vectors.vectors, table["syn0"])


@pytest.mark.parametrize("name", OLD_MODELS)
def test_old_models_open_and_train(name):
    model = Word2Vec.load(datapath(name))
    assert_has_table(model.wv, name)
    model.sample = 0
    assert moved(model, [model.wv.index_to_key] * 9) == set(model.wv.index_to_key)


@pytest.mark.parametrize(
    "name", ["old_keyedvectors_320.dat", "fasttext_old", "lee_fasttext", "poincare_test_3.4.0", "doc2vec_old"]
)
def test_the_vectors_of_other_old_files_can_be_had(name):
    assert_has_table(KeyedVectors.load(datapath(name)).wv, name)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


class MyModel(gensim.models.Word2Vec):
    pass


class MyList(list):
    pass


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_objects_of_the_users_stay_inert(tmp_path, protocol):
    theirs = MyModel(topics(100), vector_size=8, hs=1, workers=1, hashfxn=len)
    theirs.callbacks, loop = [Trap(str(tmp_path / "ran"))], ([],)
    loop[0].append(loop)
    theirs.things = [{(1, 2): 3}, {(1, 2)}, frozenset([()]), MyList([1]), OrderedDict(a=1), deque([1]), Path("a"), loop]
    theirs.dates, theirs.wv.table = np.array(["2020"], "datetime64[D]"), np.zeros(2, [("a", "i4")])
    theirs.wv.set_vecattr("w1", "path", Path("a"))
    theirs.save(path := str(tmp_path / "m"), pickle_protocol=protocol)
    ours = Word2Vec.load(path)
    assert_same_model(ours, theirs)
    assert not (tmp_path / "ran").exists() and ours.callbacks == ()
    ours.save(io.BytesIO())


def original_scorer(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count


def test_a_scorer_of_the_users_must_be_set_again(tmp_path):
    theirs = gensim.models.Phrases(S, scoring=original_scorer)
    theirs.save(path := str(tmp_path / "p"))
    ours = Phrases.load(path)
    assert ours.scoring is None
    ours.scoring = original_scorer
    assert ours[S[0]] == theirs[S[0]] == ["a_b", "c_d"]


def plain_value(rng, depth=0):
    scalars = [None, True, False, rng.random(), "é" * rng.choice([0, 3, 300]), "\ud800"]
    scalars.append(rng.choice([-1, 1]) * rng.getrandbits(rng.choice([7, 16, 31, 32, 64, 3000])))
    items = [plain_value(rng, depth + 1) for _ in range(rng.randrange(5) if depth < 4 else 0)]
    return rng.choice([rng.choice(scalars), items + items[:1], dict(zip(scalars, items, strict=False))])


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_plain_values_read_as_pickle_reads_them(protocol):
    rng = random.Random(protocol)
    value = [plain_value(rng) for _ in range(300)]
    assert inert_pickle.load(io.BytesIO(pickle.dumps(value, protocol))) == value


def test_a_changed_byte_is_refused_or_harmless(tmp_path):
    model = gensim.models.Word2Vec(S, vector_size=2, hs=1)
    model.random = None
    whole, rng, refused = pickle.dumps(model), random.Random(0), 0
    for _ in range(500):
        at = rng.randrange(2, len(whole))
        try:
            KeyedVectors.load(io.BytesIO(whole[:at] + rng.randbytes(1) + whole[at + 1 :]))
        except ValueError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    "body",
    [
        b"Nr\xff\xff\xff\xff.",
        b"\x8e" + b"\xff" * 8,
        b"})" + b"\x85" * 10**6 + b"Ns.",
        b"ca\nb\n" * 10**5 + b"b" * 99999,
    ],
    ids=["huge memo", "huge length", "deep key", "deep records"],
)
def test_extreme_pickles_are_refused_cheaply(body):
    with pytest.raises(ValueError):
        KeyedVectors.load(io.BytesIO(b"\x80\x04" + body))


@pytest.mark.parametrize("delimiter", ["_", "__", "·", ""])
def test_phrases_of_tokens_that_hold_the_delimiter_score_as_in_gensim(tmp_path, delimiter):
    rng, words = random.Random(0), ["é", "b", "c", "of", "the", f"b{delimiter}c", f"é{delimiter}of", "of_", "_"]
    corpus = [rng.choices(words, k=6) for _ in range(300)]
    settings = {"min_count": 2, "threshold": 0.1, "delimiter": delimiter, "connector_words": ["of", "the"]}
    (theirs := gensim.models.Phrases(corpus, **settings)).save(path := str(tmp_path / "p"))
    assert Phrases.load(path).find_phrases(corpus) == pytest.approx(theirs.find_phrases(corpus))


@pytest.mark.parametrize(("first", "second"), [(b"aa\xff", b"bbb"), (b"aa\xc3", b"\xa9bb")])
def test_phrases_with_a_word_that_is_not_text_are_refused_as_they_load(tmp_path, first, second):
    gensim.models.Phrases([["aaa"], ["bbb"]], min_count=1).save(str(path := tmp_path / "p"))
    path.write_bytes(path.read_bytes().replace(b"aaa", first).replace(b"bbb", second))
    with pytest.raises(ValueError, match=r"damaged.*(decode|middle of a character)"):
        Phrases.load(path)


class Counted:
    """Holds dicts of the two kinds that the unpickler takes shortcuts with."""

    def __init__(self, size):
        words = [f"w{number}" + "é" * (number % 300) for number in range(size)] + ["\ud800"]
        self.before = words[::7]
        self.vocab = {word: number**3 for number, word in enumerate(words)}
        self.rows = {word: number * 11 if number % 1500 else None for number, word in enumerate(words)}
        self.after = words[::5]


@pytest.mark.parametrize("size", [0, 1000, 7000])
@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_words_that_were_read_into_a_table_can_be_named_again(protocol, size):
    saved = Counted(size)
    stream = io.BytesIO(pickle.dumps(saved, protocol))
    state = inert_pickle.load(stream, unwanted=["rows"], counted={"vocab": "Counted"}).state
    table = state.pop("vocab")
    assert list(zip(table.keys(), table.counts().tolist(), strict=True)) == list(saved.vocab.items())
    assert table.add_counts([("\ud800", 0)]).tolist() == [size]
    assert state == {"before": saved.before, "rows": {}, "after": saved.after}
