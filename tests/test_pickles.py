"""Pickles carry the native document, and those of earlier releases go on working."""

import copy
import io
import pickle
import threading

import cloudpickle
import joblib
import numpy as np
import pytest

from tests.helpers import MODES, ROOT, S, assert_same_model, every_mode, moved, small, train_once
from w2v import FrozenPhrases, KeyedVectors, Phrases, Word2Vec

CORPUS = [["the", "bank", "of", "england"], ["the", "river"]] * 10


def through_joblib(value):
    joblib.dump(value, stream := io.BytesIO())
    return joblib.load(io.BytesIO(stream.getvalue()))


CLONES = {
    "pickle": lambda value: pickle.loads(pickle.dumps(value)),
    "protocol 2": lambda value: pickle.loads(pickle.dumps(value, 2)),
    "cloudpickle": lambda value: pickle.loads(cloudpickle.dumps(value)),
    "joblib": through_joblib,
    "deepcopy": copy.deepcopy,
}
clones = pytest.mark.parametrize("clone", CLONES.values(), ids=CLONES)


def vectors(keys=("cat", "kitten", 7), kind=KeyedVectors, **options):
    made = kind(2, **options)
    made.add_vectors(list(keys), [[1, 0], [1, 0.1], [0, 1]], {"count": [3, 2, 1]})
    return made


def phrases(kind=Phrases, **options):
    return kind(CORPUS, threshold=0.1, connector_words=["of", "the"], **options)


def old(name):
    return pickle.loads((ROOT / f"tests/formats/{name}-0.2.3.pickle").read_bytes())


def test_vectors_pickled_by_0_2_3_go_on_working():
    loaded = old("vectors")
    loaded.add_vector("bus", [0.1, 1])
    loaded.save(stream := io.BytesIO())
    for kv in (loaded, KeyedVectors.load(io.BytesIO(stream.getvalue())), CLONES["pickle"](loaded)):
        assert [kv.most_similar(key)[0][0] for key in ("cat", "car")] == ["kitten", "bus"]
        assert (kv.get_vecattr("kitten", "count"), kv.get_vecattr("cat", "tag"), kv.note) == (2, "pet", {"by": "me"})
        assert vars(kv).keys() - vars(KeyedVectors(2)).keys() == {"note"}


def test_phrases_pickled_by_0_2_3_go_on_learning():
    loaded, fresh = old("phrases"), phrases()
    assert (loaded.vocab, loaded.export_phrases(), loaded.note) == (fresh.vocab, {"bank_of_england": 0.2}, {"by": "me"})
    for model in (loaded, fresh):
        model.add_vocab([["new", "york"]] * 10)
    loaded.save(stream := io.BytesIO())
    for model in (loaded, Phrases.load(io.BytesIO(stream.getvalue())), CLONES["pickle"](loaded)):
        assert (model.vocab, model[["new", "york"]]) == (fresh.vocab, ["new_york"])
        assert "_vocab" not in vars(model)


def test_frozen_phrases_pickled_by_0_2_3_go_on_joining():
    loaded = old("frozen")
    loaded.phrasegrams["new_york"] = 9.0
    for model in (loaded, CLONES["pickle"](loaded), FrozenPhrases.chain([loaded])):
        joined = model[["bank", "of", "england", "los", "angeles", "new", "york"]]
        assert joined == ["bank_of_england", "los_angeles", "new_york"]


def test_a_vectorizer_pickled_by_0_2_3_transforms_alike_and_trains():
    loaded = old("vectorizer")
    expected = [[0.04709777, 0.10513489, -0.05323068, -0.08751642]]
    for vectorizer in (loaded, CLONES["pickle"](loaded)):
        np.testing.assert_allclose(vectorizer.transform(["graph of trees"]), expected, atol=1e-6)
        assert vectorizer.get_params()["weighting"] == "frequency" and repr(vectorizer)
    before = loaded.model_.wv.vectors.copy()
    loaded.model_.train([["a", "graph", "of", "trees"]] * 500, total_examples=500, epochs=1)
    assert not np.array_equal(loaded.model_.wv.vectors, before)
    assert loaded.fit(S).transform(S[:2]).shape == (2, 4)


def names_in(value):
    """The classes and functions of w2v that loading a pickle of `value` looks up."""
    names = set()

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    Watching(io.BytesIO(pickle.dumps(value))).load()
    return {name for name in names if name.startswith("w2v")}


@pytest.mark.parametrize(
    "make",
    [
        vectors,
        lambda: vectors(count=5),
        lambda: small(S, hs=1),
        lambda: vectors().build_index(),
        lambda: phrases(scoring="npmi"),
        lambda: FrozenPhrases.chain([phrases(), phrases()]),
    ],
    ids=["vectors", "reserved rows", "model", "index", "phrases", "chain"],
)
def test_a_pickle_names_one_function_of_w2v(make):
    assert names_in(make()) == {"w2v.unpickling.restore"}


def test_a_pickle_shares_the_matrix_instead_of_copying_it():
    kv, buffers = vectors(), []
    data = pickle.dumps(kv, 5, buffer_callback=buffers.append)
    assert np.shares_memory(pickle.loads(data, buffers=buffers).vectors, kv.vectors)
    assert np.shares_memory(copy.copy(kv).vectors, kv.vectors)


def test_a_pickle_of_a_newer_format_is_refused():
    restore, (name, document), _ = vectors().__reduce__()
    with pytest.raises(ValueError, match="upgrade w2v"):
        restore(name, document | {"version": 99})


def test_load_says_how_to_open_a_pickle():
    with pytest.raises(ValueError, match=r"open it with pickle\.load"):
        KeyedVectors.load(io.BytesIO(pickle.dumps(vectors())))


@clones
@pytest.mark.parametrize("keys", [("a", "b", 7), (("a", 1), b"b", 2.5), (np.str_("a"), np.int64(4), True)], ids=str)
def test_keys_and_attributes_that_only_pickle_can_hold(clone, keys):
    kv = vectors(keys)
    kv.set_vecattr(keys[0], "kind", dict)
    kv.itself, kv.measure, kv.vectors_lockf = kv, len, np.float32([0, 1, 1])
    twin = clone(kv)
    assert twin.index_to_key == list(keys) and list(map(type, twin.index_to_key)) == list(map(type, keys))
    assert twin.itself is twin and twin.measure is len and twin.get_vecattr(keys[0], "kind") is dict
    assert twin.get_vector(keys[2]).tolist() == [0, 1] and twin.vectors_lockf.tolist() == [0, 1, 1]
    assert not np.shares_memory(twin.vectors, kv.vectors)


@clones
def test_reserved_rows_and_edits_by_hand_are_kept(clone):
    twin = clone(vectors(count=5))
    assert (len(twin), twin.add_vector("new", [1, 1]), len(twin)) == (5, 3, 5)
    aliased = vectors()
    aliased.key_to_index["kitty"] = 1
    assert clone(aliased).get_index("kitty") == 1


@clones
def test_an_index_comes_back_with_its_vectors(clone):
    kv = vectors()
    kv.index = kv.build_index()
    for index in (clone(kv).index, clone(kv.index)):
        assert index.most_similar([1, 0.2], 1)[0][0] == "kitten" and index._table.index is index


class Named(KeyedVectors):
    def __init__(self, size, name="unnamed"):
        super().__init__(size)
        self.name, self.guard = name, threading.Lock()

    def __getstate__(self):
        state = super().__getstate__()
        del state["guard"]
        return state

    def __setstate__(self, state):
        self.__dict__.update(state, guard=threading.Lock())


class WholeDict(Named):
    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "guard"}


class Wrapped(Named):
    def __getstate__(self):
        return "version 2", super().__getstate__()

    def __setstate__(self, state):
        KeyedVectors.__setstate__(self, state[1])


@clones
@pytest.mark.parametrize("kind", [Named, WholeDict, Wrapped])
def test_a_subclass_may_pickle_itself_in_its_own_way(clone, kind):
    twin = clone(vectors(kind=kind, name="mine"))
    assert (type(twin), twin.name, twin.most_similar("cat")[0][0]) == (kind, "mine", "kitten")


class SelfScoring(Phrases):
    def __init__(self, sentences, **options):
        super().__init__(sentences, scoring=self.score, **options)

    def score(self, worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
        return bigram_count


@clones
def test_a_scoring_function_is_kept(clone):
    model = phrases(SelfScoring)
    twin = clone(model)
    twin.add_vocab([["new", "york"]])
    assert twin.scoring.__self__ is twin and twin.export_phrases() == {"bank_of_england": 10, "new_york": 1}
    assert model.export_phrases() == clone(model.freeze()).phrasegrams == {"bank_of_england": 10}


OLD_CORPUS = [["a", "b", "c", "d"], ["e", "f", "a"]] * 25


@pytest.mark.parametrize("name", MODES)
def test_models_saved_and_pickled_by_0_2_3_go_on_training(name):
    """Each was stopped after two epochs of five."""
    pickled, saved = old("models")[name], Word2Vec.load(ROOT / f"tests/formats/{name}-0.2.3.w2v")
    assert vars(pickled).keys() - vars(saved).keys() == {"note"}
    models = [pickled, saved, CLONES["pickle"](pickled)]
    for model in models:
        assert (model._settings().alpha, model.train_count, len(model.history)) == (0.025, 1, 2)
        assert model.get_latest_training_loss() > 0 and np.any(model.syn1 if model.hs else model.syn1neg)
        assert model.resume(OLD_CORPUS) == (525, 525)
        assert model.history[-1].loss < model.history[1].loss
        model.build_vocab([["a", "new"]], update=True)
        assert moved(model, [["a", "new"]] * 9) == {"a", "new"}
    for model in models[1:]:
        assert_same_model(model, pickled)


@clones
@every_mode
def test_a_cloned_model_trains_as_the_original_does(clone, mode):
    model = small(["a b c d"] * 50, tokenizer=str.split, comment=("any", 1), callbacks=[threading.Lock()], **mode)
    model.itself, model.wv.owner = model, model
    model.wv.add_vector(("odd", "key"), np.ones(8))
    twin, vectors = clone((model, model.wv))
    assert twin.itself is twin is vectors.owner and twin.wv is vectors and twin.callbacks == ()
    assert (vars(twin._settings()), twin.history) == (vars(model._settings()), model.history)
    for each in (model, twin):
        train_once(each, ["a b c d"] * 50)
    assert_same_model(twin, model)
