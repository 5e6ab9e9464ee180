"""A model is a front for explicit values: its settings, vocabulary, weights and journal."""

import inspect
import io
import pickle
import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

from tests.helpers import S, assert_same_model, built, small, topics, train_once, write_corpus
from tests.test_safe_saving import saves_at_each_line
from w2v import KeyedVectors, LineSentence, Word2Vec
from w2v.callbacks import Checkpoint
from w2v.models.attributes import Attributes, matrix
from w2v.settings import Settings, setting, whole_number
from w2v.training.spec import Spec
from w2v.weights.matrices import RowKind


def reloaded(model):
    model.save(stream := io.BytesIO())
    return type(model).load(io.BytesIO(stream.getvalue()))


def test_the_constructor_and_the_attributes_follow_the_declared_settings():
    parameters, declared = inspect.signature(Word2Vec).parameters, Settings.declarations()
    assert {name: parameters[name].default for name in declared} == {n: each.default for n, each in declared.items()}
    assert declared.keys() - Attributes.__annotations__.keys() == {"alpha", "phrases"}


def test_alpha_is_unset_until_it_is_given():
    unset, assigned, passed, given = small(S), small(S), small(S), small(S, alpha=0.025)
    train_once(unset)
    assigned.alpha = 0.025
    train_once(passed, start_alpha=0.025)
    with pytest.raises(TypeError):
        train_once(unset, ["not tokens"], start_alpha=0.5)
    for model, alpha in ((unset, None), (assigned, 0.025), (passed, 0.025), (given, 0.025)):
        for each in (model, reloaded(model), pickle.loads(pickle.dumps(model))):
            assert (each.alpha, each._settings().alpha) == (0.025, alpha)


@pytest.mark.parametrize("hs", [0, 1])
def test_looking_at_a_model_does_not_affect_it(hs):
    def edited(look):
        model = small(S, hs=hs)
        whole, model.wv = model.wv, model.wv.vectors_for_all(["a", "b"])
        look(model)
        model.wv = whole
        for word in "efg":
            model.wv.add_vectors([word], np.ones(8), {"count": [40]})
            look(model)
        train_once(model, [list("abcdefg")] * 9)
        return model

    def look(model):
        assert len(model.syn1neg) == len(model.context_vectors) == len(reloaded(model).wv) == len(model.wv)

    assert_same_model(edited(look), edited(lambda model: None))


def test_a_row_written_by_hand_for_an_added_word_is_kept():
    model = small(S)
    for value, word in enumerate("ef", 1):
        model.wv.add_vector(word, np.ones(8))
        model.syn1neg[-1] = value
    for each in (reloaded(model), pickle.loads(pickle.dumps(model)), model):
        assert each.syn1neg[-2:, 0].tolist() == [1, 2]


@dataclass(frozen=True, eq=False)
class TallSettings(Settings):
    extra_rows: int = setting(3, lambda name, value: whole_number(name, value, 1))


class TallSpec(Spec):
    LAYOUT: ClassVar = {**Spec.LAYOUT, "extra": RowKind.OTHER}

    @classmethod
    def needed_matrices(cls, settings):
        return [*super().needed_matrices(settings), "extra"]

    def network(self, matrices):
        matrices["extra"][:] += 1
        return super().network(matrices)


class Tall(Word2Vec):
    """Has one more setting, and one more matrix, which counts the epochs."""

    _SETTINGS, _SPEC = TallSettings, TallSpec
    extra = matrix("extra", "this class", "The further matrix.")

    def _adopt(self, census, update=False, *arguments):
        rows = super()._adopt(census, update, *arguments)
        if not update:
            self.extra = np.zeros((self.extra_rows, self.vector_size), np.float32)
        return rows


@pytest.mark.parametrize("options", [{"workers": 1}, {"workers": 2, "deterministic": True}])
def test_a_subclass_adds_a_setting_and_a_matrix(options):
    model = Tall(vector_size=8, **options)
    model.extra_rows = 7
    model.build_vocab(topics(500))
    train_once(model, topics(500))
    for each in (reloaded(model), pickle.loads(pickle.dumps(model))):
        each.build_vocab(S, update=True)
        train_once(each)
        assert each.extra_rows == 7 and each.extra.tolist() == [[2] * 8] * 7
    model.extra_rows = 0
    with pytest.raises(ValueError, match="extra_rows"):
        train_once(model)


def test_s1_a_save_while_an_epoch_is_recorded_resumes_to_the_right_length():
    model = built(compute_loss=True)
    saved = saves_at_each_line(model, lambda: model.train(S, total_examples=50, epochs=2))
    started = [each for each in saved if each._state.journal.standing.run]
    assert {len(each.history) for each in started} == {0, 1, 2}
    for each in started:
        assert each.total_train_time == sum(epoch.seconds for epoch in each.history)
        each.resume(S)
        assert len(each.history) == 2


def test_s1_a_save_while_the_weights_follow_the_vocabulary_keeps_each_words_row():
    model = small([["a", "b", "b", "c", "c", "c"]] * 20, hs=1, sorted_vocab=0)
    rows = dict(zip("abc", model.syn1neg.tolist(), strict=True))

    def reorder():
        model.wv.sort_by_descending_frequency()
        model.build_vocab([["d", "e"]], update=True)
        train_once(model, [["d", "e"]], start_alpha=0, end_alpha=0)

    for each in saves_at_each_line(model, reorder):
        assert {word: each.context_vectors[word].tolist() for word in rows} == rows


def test_s1_a_save_while_the_vocabulary_is_replaced_holds_the_old_model_or_the_new():
    model = small(S)
    saved = saves_at_each_line(model, lambda: model.build_vocab([["a", "e"]]))
    assert {(len(each.wv), len(each.history), each.syn1neg.any()) for each in saved} == {(4, 5, True), (2, 0, False)}


@pytest.mark.parametrize("form", ["path", "folder", "reader", "open file"])
def test_s4_a_checkpoint_cannot_replace_the_corpus(tmp_path, form):
    path = write_corpus(tmp_path / "corpus.txt", S)
    text = path.read_text()
    with path.open("rb") as stream, pytest.raises(ValueError, match=r"corpus\.txt"):
        files = {"path": path, "folder": tmp_path, "open file": stream}
        corpus = {"corpus_file": files[form]} if form in files else {"sentences": LineSentence(path)}
        small(**corpus, callbacks=[Checkpoint(path)])
    assert path.read_text() == text


@pytest.mark.parametrize("sentence", ["abc", b"abc", {"a": 1, "b": 2}], ids=repr)
def test_n3_q2_text_and_mappings_are_not_sentences(sentence):
    model = small(S, hs=1)
    for call in (lambda: model.score([sentence]), lambda: model.predict_output_word(sentence)):
        with pytest.raises(TypeError, match="list of tokens"):
            call()


def test_vectors_alone_predict_no_word():
    with pytest.raises(RuntimeError, match="needs a model trained"):
        Word2Vec.from_vectors(small(S).wv).predict_output_word(["a"])


def test_q3_from_vectors_leaves_out_reserved_rows():
    vectors = KeyedVectors(8, count=5)
    vectors.add_vectors(["a", "b"], np.ones((2, 8)))
    model = Word2Vec.from_vectors(vectors, sample=0)
    model.build_vocab(S, update=True)
    assert train_once(model) == (200, 200) and reloaded(model).wv.index_to_key == ["a", "b", "c", "d"]


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("objective", [{"hs": 1}, {"full_softmax": True}], ids=str)
def test_p3_score_leaves_mapped_matrices_mapped(tmp_path, objective, sg):
    model = small(topics(100), vector_size=8192, epochs=1, sg=sg, **objective)
    model.save(tmp_path / "m")
    mapped = Word2Vec.load(tmp_path / "m", mmap="r")
    np.testing.assert_array_equal(mapped.score(topics(3)), model.score(topics(3)))
    matrices = [mapped.wv.vectors, mapped.syn1neg, getattr(mapped, "syn1", mapped.syn1neg)]
    assert not any(each.flags.writeable for each in matrices)


def test_resuming_on_another_corpus_is_an_error_without_a_warning():
    model = small(S)
    with warnings.catch_warnings(action="error"), pytest.raises(ValueError, match="same corpus"):
        model.resume([["other", "words"]])
