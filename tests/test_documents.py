"""Doc2Vec: what it computes, its tags, and its files."""

import copy
import io
import pickle
from types import SimpleNamespace

import gensim.models
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.helpers import assert_same_model, topics, train_once, write_corpus
from w2v import Doc2Vec, KeyedVectors, Phrases, TaggedDocument, TaggedLineDocument, Word2Vec

MODES = {"dbow": {"dm": 0}, "dbow+w": {"dm": 0, "dbow_words": 1}, "mean": {"dm": 1}, "sum": {"dm": 1, "dm_mean": 0}}
every_mode = pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
TEXTS = topics(200)


def numbered(texts):
    return [TaggedDocument(words, [tag]) for tag, words in enumerate(texts)]


DOCUMENTS = numbered(TEXTS)


def small(documents=None, **parameters):
    return Doc2Vec(documents, **{"vector_size": 16, "min_count": 1, "sample": 0, "workers": 1} | parameters)


def assert_same(first, second):
    assert_same_model(first, second)
    assert first.dv.index_to_key == second.dv.index_to_key
    assert_array_equal(first.dv.vectors, second.dv.vectors)


def share_found(model, vectors, texts):
    """The share of `vectors` whose nearest document in `TEXTS` has the topic of their text."""
    nearest = [model.dv.most_similar([vector], topn=2)[1][0] for vector in vectors]
    return np.mean([int(TEXTS[tag][0][1:]) // 10 == int(text[0][1:]) // 10 for tag, text in zip(nearest, texts)])  # noqa: B905


def weights(model):
    return [model.dv.vectors.copy(), model.wv.vectors.copy(), model.syn1.copy()]


@every_mode
def test_an_epoch_takes_the_steps_that_gensim_takes(tmp_path, simd, mode):
    """With hierarchical softmax and whole windows, nothing is random. At a low rate the order hardly matters."""
    documents = [TaggedDocument(words, [tag, "all", "odd"][: 1 + tag % 3]) for tag, words in enumerate(TEXTS[:9])]
    documents += [TaggedDocument(TEXTS[0][:1], ["one word"]), TaggedDocument(TEXTS[1], []), documents[0]]
    settings = {"hs": 1, "negative": 0, "sample": 0, "shrink_windows": False, "alpha": 1e-4, "min_alpha": 1e-4}
    theirs = gensim.models.Doc2Vec(vector_size=20, min_count=1, workers=1, window=3, **settings, **mode)
    theirs.build_vocab(documents)
    for number, matrix in enumerate([theirs.dv.vectors, theirs.wv.vectors, theirs.syn1]):
        matrix[:] = np.random.default_rng(number).normal(0, 0.3, matrix.shape)
    theirs.save(path := str(tmp_path / "model"))
    ours, before = Doc2Vec.load(path), weights(theirs)
    assert ours.dv.index_to_key == theirs.dv.index_to_key
    assert train_once(ours, documents)[1] == sum(len(document.words) for document in documents)
    train_once(theirs, documents)
    for start, actual, expected in zip(before, weights(ours), weights(theirs), strict=True):
        # gensim's table of the sigmoid is off by about 0.007, which adds up in rows that take many steps.
        errors, steps = (np.linalg.norm(each - expected, axis=1) for each in (actual, start))
        assert np.all(errors <= 0.1 * np.maximum(steps, np.median(steps)))


@every_mode
@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}, {"full_softmax": True}], ids=str)
def test_trained_and_inferred_vectors_show_the_topic(mode, objective):
    """A word's neighbours are padding, so that only the tag can predict it."""
    old, new = ([" x ".join(text).split() for text in texts] for texts in (TEXTS, topics(50, seed=1)))
    model = small(numbered(old), window=1, **mode, **objective)
    assert share_found(model, model.dv.vectors, TEXTS) > 0.9
    assert share_found(model, model.infer_vectors(new), new) > 0.9


@pytest.mark.parametrize("options", [{}, {"workers": 3, "deterministic": True}], ids=str)
def test_a_document_may_be_longer_than_any_block(options):
    """At a low rate, a tag's steps are the same however its words are divided among documents."""
    texts = [[word for text in topics(4000, seed=seed) for word in text] for seed in range(2)]
    whole = [TaggedDocument(words, [tag, "both"]) for tag, words in enumerate(texts)]
    cut = [TaggedDocument(words[at : at + 100], tags) for words, tags in whole for at in range(0, len(words), 100)]
    steps = []
    for documents in (whole, cut):
        (model := small(dm=0, hs=1, negative=0, alpha=1e-7, min_alpha=1e-7, **options)).build_vocab(whole)
        model.dv.vectors[:], model.syn1[:] = 0, np.random.default_rng(0).normal(size=model.syn1.shape)
        assert train_once(model, documents) == (160_000, 160_000)
        steps.append(model.dv.vectors)
    assert_allclose(*steps, atol=0.005 * abs(steps[1]).max())


@pytest.mark.parametrize("mode", [MODES["mean"], MODES["sum"], MODES["dbow"]], ids=str)
@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=str)
@pytest.mark.parametrize(("length", "tags"), [(1, 1), (3, 1), (20, 12)])
def test_high_rates_are_stable_with_short_documents_and_many_tags(mode, objective, length, tags):
    texts = enumerate(topics(1000, words=500, length=length))
    documents = [TaggedDocument(words, list(range(tags * n, tags * (n + 1)))) for n, words in texts]
    model = small(documents, **mode, **objective)
    assert model.history[-1].loss < 1.01 * model.history[0].loss and abs(model.dv.vectors).max() < 50


@every_mode
def test_every_form_of_a_corpus_gives_the_same_model(tmp_path, mode):
    texts = [[], *TEXTS[:50], [], [], *TEXTS[50:], []]
    path, documents = write_corpus(tmp_path / "corpus.txt", texts), numbered(texts)
    (saved := tmp_path / "saved.txt").write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n"))
    expected = small(documents, **mode)
    assert len(expected.dv) == expected.corpus_count == len(texts) and list(TaggedLineDocument(saved)) == documents
    assert_same(small(corpus_file=path, **mode), expected)
    assert_same(small(corpus_file=saved, tokenizer=str.split, **mode), expected)
    assert_same(small(TaggedLineDocument(path), **mode), expected)
    assert_same(small(iter(documents), **mode), expected)
    assert_same(small([(TaggedDocument(" ".join(w), t)) for w, t in documents], tokenizer=str.split, **mode), expected)
    assert_same(small([SimpleNamespace(words=tuple(w), tags=(t[0], t[0])) for w, t in documents], **mode), expected)
    (model := small(**mode)).build_vocab(documents)
    model.train(documents, total_examples=model.corpus_count, epochs=model.epochs)
    assert_same(model, expected)


def test_a_tag_with_nothing_to_learn_from_has_zeros():
    model = small([*DOCUMENTS, TaggedDocument([], ["empty", 0]), TaggedDocument(["rare"], ["unknown"])], min_count=2)
    assert not model.dv[["empty", "unknown"]].any() and model.dv[0].any()


def test_int_tags_are_row_numbers_unless_that_wastes_memory():
    assert small([TaggedDocument(["a"], ["x", 2])]).dv.index_to_key == [0, 1, 2, "x"]
    assert small([TaggedDocument(["a"], [10**12, -1, np.int64(5)])]).dv.index_to_key == [10**12, -1, 5]


def test_tags_alone_need_no_window():
    assert_same(small(DOCUMENTS, dm=0, window=0), small(DOCUMENTS, dm=0))


def test_a_str_is_one_tag_and_not_a_tag_for_each_letter():
    assert small([TaggedDocument(["a"], "7"), TaggedDocument(["a"], "doc12")]).dv.index_to_key == ["7", "doc12"]


def test_an_update_adds_tags_and_keeps_the_old_ones():
    model, more = small(DOCUMENTS, dm=0), [TaggedDocument([*TEXTS[0], "new"], ["later"])]
    with pytest.warns(UserWarning, match="'later' has no vector"):
        train_once(model, [TaggedDocument(TEXTS[0], ["later"])])
    before = model.dv.vectors.copy()
    model.build_vocab(more, update=True)
    model.train(more, total_examples=1, epochs=10)
    assert_array_equal(model.dv.vectors[:-1], before)
    assert share_found(model, [model["later"]], TEXTS) == 1 and "new" in model.wv


@every_mode
def test_locked_tags_stay(mode):
    (model := small(**mode)).build_vocab(DOCUMENTS)
    model.dv.vectors_lockf, before = np.arange(len(DOCUMENTS)) % 2, model.dv.vectors.copy()
    train_once(model, DOCUMENTS)
    assert_array_equal((model.dv.vectors != before).any(axis=1), model.dv.vectors_lockf)


@every_mode
def test_a_deterministic_run_resumes_to_the_same_bits(tmp_path, mode):
    documents = [TaggedDocument(words, [tag, f"group{tag % 3}"]) for tag, words in enumerate(topics(600))]
    settings = {"workers": 3, "deterministic": True, "epochs": 4, **mode}
    halt = SimpleNamespace(on_epoch_end=lambda model: setattr(model, "stop_training", len(model.history) == 2))
    small(documents, callbacks=[halt], **settings).save(tmp_path / "model")
    (model := Doc2Vec.load(tmp_path / "model")).resume(documents)
    assert_same(model, small(documents, **settings))


def test_a_model_survives_files_pickles_and_copies(tmp_path, cli):
    model = small([*DOCUMENTS, TaggedDocument(TEXTS[0], ["név"])], dm=0, dbow_words=1)
    model.dv.titles = {0: "first"}
    model.save(path := tmp_path / "model")
    copies = [Doc2Vec.load(path), Word2Vec.load(path, mmap="r"), pickle.loads(pickle.dumps(model))]
    for other in [*copies, copy.deepcopy(model)]:
        assert_same(other, model)
        assert repr(other) == repr(model) and other.dv.titles == {0: "first"}
        assert_array_equal(other.infer_vector(TEXTS[3]), model.infer_vector(TEXTS[3]))
        train_once(other, DOCUMENTS)
    assert_same(Doc2Vec.load(path), model)
    assert_array_equal(KeyedVectors.load(path).vectors, model.wv.vectors)
    assert "doc2vec model" in cli("info", path).out


def test_words_and_tags_are_written_as_gensim_writes_them():
    (model := small(DOCUMENTS[:2])).save_word2vec_format(file := io.BytesIO(), doctag_vec=True)
    both = KeyedVectors.load_word2vec_format(io.BytesIO(file.getvalue()))
    assert both.index_to_key == [*model.wv.index_to_key, "*dt_0", "*dt_1"]
    assert_array_equal(both["*dt_1"], model.dv[1])


@pytest.mark.parametrize("limit", [0, 10**9], ids=["arrays apart", "one file"])
def test_gensims_model_infers_what_it_does_in_gensim(tmp_path, limit):
    theirs = gensim.models.Doc2Vec(DOCUMENTS, dm=0, vector_size=16, sample=0, epochs=20, workers=1)
    theirs.save(path := str(tmp_path / "model"), sep_limit=limit)
    ours = Doc2Vec.load(path, mmap="r")
    assert_same(ours, theirs)
    for words in TEXTS[:5]:
        assert KeyedVectors.cosine_similarities(ours.infer_vector(words), [theirs.infer_vector(words)]) > 0.8


def test_concatenation_is_refused_but_its_vectors_open(tmp_path):
    with pytest.raises(NotImplementedError, match="dm_concat"):
        Doc2Vec(dm_concat=1)
    (theirs := gensim.models.Doc2Vec(DOCUMENTS, dm_concat=1, vector_size=4, epochs=1)).save(str(tmp_path / "model"))
    assert_array_equal((ours := Doc2Vec.load(tmp_path / "model")).dv.vectors, theirs.dv.vectors)
    with pytest.raises(NotImplementedError, match="dm_concat"):
        ours.infer_vector(TEXTS[0])


@every_mode
def test_inference_depends_only_on_the_known_words_and_changes_nothing(mode):
    model, texts = small(DOCUMENTS, **mode | {"sample": 0.01}), [*topics(1500, seed=2), TEXTS[0] * 300, ["w1"]]
    before, expected = copy.deepcopy(model), model.infer_vectors(texts)
    model.workers = 3
    model.random.seed(5)
    assert_array_equal(model.infer_vectors(iter(numbered(texts[::-1])))[::-1], expected)
    for row in (0, 700, -2, -1):
        assert_array_equal(model.infer_vector(["unknown", *texts[row]]), expected[row])
    assert_same(model, before)
    assert expected.dtype == np.float32 and expected.any(axis=1).all()
    assert not model.infer_vectors([[], ["unknown"]]).any() and model.infer_vectors([]).shape == (0, 16)
    assert model.similarity_unseen_docs(["unknown"], ["w1"]) == 0


@pytest.mark.parametrize("size", [3, 100, 251])
@pytest.mark.parametrize("dm", [0, 1])
def test_instruction_sets_infer_alike(simd, monkeypatch, dm, size):
    model = small(DOCUMENTS, dm=dm, vector_size=size, negative=13, hs=1, epochs=2)
    texts = [text[: 1 + row] for row, text in enumerate(TEXTS[:11])]
    vectors = model.infer_vectors(texts)
    assert_array_equal(vectors, [model.infer_vector(text) for text in texts])
    monkeypatch.setenv("W2V_SIMD", "portable")
    np.testing.assert_allclose(vectors, model.infer_vectors(texts), atol=1e-3)


def test_inference_prepares_text_as_training_did():
    phrases = Phrases(["New York!"] * 10, min_count=1, threshold=0.1, tokenizer="simple")
    model = small(numbered(["New York!", "?", "Old York."]), phrases=phrases)
    assert model.dv.vectors.any(axis=1).tolist() == [True, False, True]
    assert_array_equal(model.infer_vector("New York?"), model.infer_vector(["new_york"]))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: small(TEXTS), TypeError, "must be a TaggedDocument"),
        (lambda: small("corpus.txt"), TypeError, "corpus_file="),
        (lambda: small([TaggedDocument(["a"], 7)]), TypeError, "tags must be a list"),
        (lambda: small([TaggedDocument(["a"], [1.5])]), TypeError, "a tag"),
        (lambda: small([TaggedDocument("a b", [0])]), TypeError, "str"),
        (lambda: small(corpus_file=DOCUMENTS), TypeError, "not documents"),
        (lambda: small(window=0), ValueError, "dm=0"),
        (lambda: small(sg=1), TypeError, "sg"),
        (lambda: small().infer_vector(["a"]), RuntimeError, "no vocabulary"),
        (lambda: small(DOCUMENTS).infer_vector("w1 w2"), TypeError, "not a str"),
        (lambda: small(DOCUMENTS).infer_vector(b"w1 w2"), TypeError, "bytes"),
        (lambda: small(DOCUMENTS).infer_vectors(["w1", "w2"]), TypeError, "not a str"),
        (lambda: small(DOCUMENTS).infer_vector(["w1"], epochs=-1), ValueError, "epochs"),
        (lambda: small(DOCUMENTS).infer_vector(["w1"], alpha=-1), ValueError, "alpha"),
        (lambda: small(DOCUMENTS).infer_vector(["w1"], alpha=1e9), FloatingPointError, "alpha"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
