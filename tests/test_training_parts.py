"""Training words that are made of parts: `FastText`, and `Word2Vec` with attributes."""

import copy
import io
import pickle
import shutil
import subprocess

import numpy as np
import pytest

import w2v
from tests.helpers import assert_same_model, every_mode, topic_purity, topics, train_once, write_corpus
from tests.test_safe_saving import saves_at_each_line
from w2v import FastText, KeyedVectors, Word2Vec, _core, load_facebook_model, save_facebook_model
from w2v.callbacks import Callback, Checkpoint
from w2v.training import tuning

STEMS = ["walk", "paint", "jump", "cook", "dream"]
ENDINGS = ["", "s", "ed", "ing", "er", "ers", "able", "ful"]
SMALL = {"vector_size": 16, "min_count": 1, "sample": 0, "workers": 1}
BY_TOPIC = {f"w{word}": [f"topic {word // 10}", "everything"] for word in range(50)}


def inflected(sentences=600):
    """Each sentence has the forms of one stem."""
    rng = np.random.default_rng(0)
    return [[stem + ending for ending in rng.choice(ENDINGS, 10)] for stem in rng.choice(STEMS, sentences).tolist()]


def fasttext(corpus=None, **parameters):
    return FastText(corpus, **SMALL | parameters)


def with_attributes(corpus=None, **parameters):
    return Word2Vec(corpus, **SMALL | {"attributes": BY_TOPIC} | parameters)


both_kinds = pytest.mark.parametrize("make", [fasttext, with_attributes])


def assert_same_rows(first, second):
    assert_same_model(first, second)
    np.testing.assert_array_equal(first.wv.vectors_vocab, second.wv.vectors_vocab)
    np.testing.assert_array_equal(first.wv.part_vectors, second.wv.part_vectors)


@every_mode
def test_an_unseen_word_lands_among_the_words_of_its_stem(mode):
    model = fasttext(inflected(), **mode)
    for stem in STEMS:
        assert all(word.startswith(stem) for word, _ in model.wv.most_similar(f"re{stem}ly", topn=8))


@every_mode
def test_a_new_item_lands_among_those_that_share_its_attribute(mode):
    wv = with_attributes(topics(600), **mode).wv
    assert {key for key, _ in wv.most_similar(wv.vector_from(["topic 3"]))} == {f"w3{digit}" for digit in range(10)}


@every_mode
def test_without_parts_a_stretch_trains_as_the_plain_model_does(mode):
    plain, composed = Word2Vec(topics(20), **SMALL | mode), fasttext(topics(20), max_n=0, **mode)
    np.testing.assert_allclose(composed.wv.vectors, plain.wv.vectors, atol=1e-5)
    assert "unseen" not in composed.wv


@pytest.mark.parametrize(("most_load", "stiffness"), [(1e9, 1), (2, 1), (2, 6)])
def test_each_part_takes_the_changes_of_its_words_up_to_the_limit_on_its_load(most_load, stiffness):
    rng, words, size = np.random.default_rng(0), 30, 7
    starts, weights = np.arange(0, 3 * words + 1, 3), rng.random(words, np.float32)
    rows = rng.choice([0, 1, 2, 3, 40, 77, _core.UNKNOWN], 3 * words).astype(np.uint32)
    own, shared, change = (rng.standard_normal((height, size), np.float32) for height in (words, 80, words))
    vectors, keep = np.zeros_like(own), np.full(words, 2**32 - 1, np.uint32)
    shape = {"skip_gram": 1, "cbow_mean": 1, "shrink_windows": 1, "left": 1, "right": 1}
    composer = _core.Composer(_core.Network(input=vectors, keep=keep, **shape), own, shared, weights, starts, rows)
    has = (rows.reshape(words, 3, 1) == np.arange(80)).sum(axis=1)
    composed = weights[:, None] * own + (1 - weights[:, None]) * (has @ shared) / 3
    loads = 0.5 * has.sum(axis=0) * (1 + (stiffness - 1) * has.sum(axis=0) / words)
    share = most_load / np.maximum(loads, most_load)
    expected_own, expected_shared = own + change, shared + share[:, None] * (has.T @ change)

    assert composer.start(2 * rng.permutation(words).astype(np.uint32), 0, words) == words
    composer.compose(0, words)
    composer.weigh(0.5, stiffness)
    np.testing.assert_allclose(vectors, composed, atol=1e-5)
    vectors += change
    composer.measure(0, words)
    for member in range(3):
        composer.spread(most_load, member, 3)
    np.testing.assert_allclose(own, expected_own, atol=1e-5)
    np.testing.assert_allclose(shared, expected_shared, atol=1e-4)


@both_kinds
@pytest.mark.parametrize("deterministic", [False, True])
def test_several_workers_learn_and_deterministic_ones_repeat(make, deterministic, monkeypatch):
    monkeypatch.setattr(tuning, "SMALLEST_BLOCK", 128)
    model = make(topics(600), workers=4, deterministic=deterministic)
    assert topic_purity(model.wv) > 0.95 and model.history[-1].words == 12_000
    assert train_once(copy.deepcopy(model), topics(600)) == (12_000, 12_000)
    if deterministic:
        monkeypatch.setattr("w2v.backends.gang.usable_cores", lambda: 3)
        assert_same_rows(model, make(topics(600), workers=4, deterministic=True))


@both_kinds
def test_files_and_pickles_go_on_as_the_model_does(make, tmp_path):
    model = make(topics(100), hs=1)
    model.save(tmp_path / "m")
    loaded = [Word2Vec.load(tmp_path / "m", mmap) for mmap in (None, "r", "c")]
    for each in (*loaded, pickle.loads(pickle.dumps(model)), model):
        assert type(each) is type(model)
        each.build_vocab([["w1", "w77", "other"]], update=True)
        train_once(each, [["w1", "w77", "other"]] * 5)
    for each in loaded:
        assert_same_rows(each, model)
    assert type(KeyedVectors.load(tmp_path / "m")) is type(model.wv)


@both_kinds
def test_a_resumed_run_on_a_file_ends_as_a_whole_one_on_a_list(make, tmp_path):
    class Stop(Callback):
        def on_epoch_end(self, model):
            model.stop_training = True

    path = write_corpus(tmp_path / "corpus.txt", topics(100))
    make(corpus_file=path, callbacks=[Checkpoint(tmp_path / "m"), Stop()])
    resumed = Word2Vec.load(tmp_path / "m")
    resumed.resume(path)
    assert_same_rows(resumed, make(topics(100)))


@both_kinds
def test_callbacks_see_each_epochs_vectors(make):
    class Watch(Callback):
        def on_epoch_end(self, model):
            seen.append(model.wv.vectors.tobytes())

    seen = []
    assert_same_rows(make(topics(50), callbacks=[Watch()]), make(topics(50)))
    assert len(set(seen)) == 5


@both_kinds
def test_a_save_at_any_moment_of_building_gives_a_file_that_loads(make):
    model = make([["w1", "w2"]], vector_size=2)

    def rebuild():
        model.build_vocab([["w3", "w41"]], update=True)
        model.build_vocab([["w20"]])

    assert {len(each.wv) for each in saves_at_each_line(model, rebuild)} == {1, 2, 4}


def test_only_the_buckets_in_use_have_rows_and_a_new_vocabulary_starts_afresh():
    model = fasttext(inflected(50))
    model.build_vocab([["cat", "at"]])
    assert model.wv.part_vectors.shape == (8, 16) and model.wv.vectors_ngrams.shape == (2_000_000, 16)
    fresh = fasttext()
    fresh.build_vocab([["cat", "at"]])
    assert_same_rows(model, fresh)


def test_an_added_word_starts_from_its_ngrams_and_old_words_stay():
    model = fasttext(inflected())
    old, unseen = model.wv.vectors.copy(), model.wv.get_vector("walkingly", norm=True)
    model.build_vocab([["walkingly"]], update=True)
    np.testing.assert_array_equal(model.wv.vectors[:-1], old)
    assert model.wv.get_vector("walkingly", norm=True) @ unseen > 0.99


def test_locks_hold_own_rows_and_buckets_apart():
    model = fasttext(inflected(50), bucket=500)
    wv = model.wv
    wv.vectors_vocab_lockf, wv.vectors_ngrams_lockf = np.arange(len(wv)) % 2, np.arange(500) >= 250
    own, buckets = wv.vectors_vocab.copy(), np.array(wv.vectors_ngrams)
    train_once(model, inflected(50))
    assert (wv.vectors_vocab != own).any(axis=1).tolist() == (wv.vectors_vocab_lockf == 1).tolist()
    changed = np.flatnonzero((np.array(wv.vectors_ngrams) != buckets).any(axis=1))
    assert changed.tolist() == [bucket for bucket in np.unique(np.concatenate(wv.buckets_word)) if bucket >= 250]
    wv.vectors_ngrams_lockf = np.ones(3)
    with pytest.raises(ValueError, match="vectors_ngrams_lockf"):
        train_once(model, inflected(50))


def test_a_function_is_asked_about_each_new_word_and_its_answers_are_saved():
    model = with_attributes([["北京", "东京"]] * 5, attributes=list, own_weight=0.25)
    model.build_vocab([["南京"]], update=True)
    model.save(stream := io.BytesIO())
    wv = Word2Vec.load(io.BytesIO(stream.getvalue())).wv
    assert (wv.attributes["南京"], wv.own_weight, len(wv.part_vectors)) == (("南", "京"), 0.25, 4)
    np.testing.assert_allclose(wv["南京"], 0.25 * wv.vectors_vocab[2] + 0.75 * wv.vector_from(["南", "京"]), atol=1e-7)


def test_the_own_weight_can_be_nothing_and_can_be_changed():
    wv = with_attributes(topics(300), own_weight=0).wv
    assert topic_purity(wv) == 1 and np.array_equal(wv["w11"], wv["w12"])
    wv.own_weight = 1
    np.testing.assert_array_equal(wv.vectors, wv.vectors_vocab)


@pytest.mark.parametrize(
    ("make", "parameters", "error", "message"),
    [
        (with_attributes, {"attributes": {1: ["a"]}}, ValueError, "no word of the vocabulary has attributes.*'w.* 1$"),
        (with_attributes, {"attributes": lambda word: None}, ValueError, "no word of the vocabulary has attributes"),
        (with_attributes, {"attributes": {"w1": "brand"}}, TypeError, "must be a list"),
        (with_attributes, {"attributes": "file.txt"}, TypeError, "a mapping or a function"),
        (lambda corpus: FastText(corpus_file=corpus), {}, TypeError, "lists of tokens as the first argument"),
        (with_attributes, {"own_weight": 2}, ValueError, "from 0 to 1"),
        (fasttext, {"min_n": -1}, ValueError, "min_n"),
        (fasttext, {"word_ngrams": 2}, NotImplementedError, "word_ngrams"),
        (fasttext, {"size": 5}, TypeError, "vector_size"),
        (fasttext, {"alpha": 1e4}, FloatingPointError, "diverged"),
    ],
)
def test_bad_arguments_are_named(make, parameters, error, message):
    with pytest.raises(error, match=message):
        make(topics(100), **parameters)


@both_kinds
def test_the_output_side_and_scores_use_the_composed_vectors(make):
    model = make(topics(300), hs=1, sg=1)
    plain = Word2Vec.from_vectors(model.wv, hs=1, sg=1, workers=1)
    plain.wv.expandos["count"] = model.wv.expandos["count"]
    plain.syn1 = model.syn1
    np.testing.assert_array_equal(model.score(topics(3)), plain.score(topics(3)))
    assert model.predict_output_word(["w11"])[0][0].startswith("w1") and topic_purity(model.combined_vectors) > 0.98


@pytest.mark.parametrize(("kind", "parameters"), [(FastText, {}), (Word2Vec, {"attributes": BY_TOPIC})])
def test_from_vectors_keeps_the_vectors(kind, parameters):
    given = Word2Vec(topics(50), **SMALL).wv
    model = kind.from_vectors(given, **parameters)
    np.testing.assert_allclose(model.wv.vectors, given.vectors, atol=1e-6)
    model.build_vocab(topics(50), update=True)
    train_once(model, topics(50))
    assert model.wv.part_vectors.any(axis=1).all()


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}, {"full_softmax": True}], ids=str)
def test_a_model_goes_on_from_its_fasttext_file(objective, tmp_path):
    model = fasttext(inflected(100), bucket=1000, sg=1, **objective)
    save_facebook_model(model, tmp_path / "m.bin")
    loaded, written = load_facebook_model(tmp_path / "m.bin"), (tmp_path / "m.bin").read_bytes()
    assert_same_model(loaded, model)
    assert (loaded.sg, loaded.hs, loaded.full_softmax) == (1, model.hs, model.full_softmax)
    loaded.build_vocab([["walkingly", "walk"]], update=True)
    train_once(loaded, [["walkingly", "walk"], *inflected(100)])
    assert loaded.history[0].loss < model.history[0].loss and (tmp_path / "m.bin").read_bytes() == written
    with pytest.raises(TypeError, match="only a FastText"):
        save_facebook_model(Word2Vec(), tmp_path / "other.bin")


@pytest.mark.skipif(not shutil.which("fasttext"), reason="fastText is not installed")
@pytest.mark.parametrize("loss", ["ns", "hs"])
def test_the_output_weights_of_the_real_fasttext_mean_the_same_here(loss, tmp_path):
    rng = np.random.default_rng(0)
    corpus = [[word for word in line for _ in range(rng.integers(1, 3))] for line in inflected(1000)]
    command = ["fasttext", "skipgram", "-input", write_corpus(tmp_path / "c.txt", corpus), "-output", tmp_path / "m"]
    subprocess.run([*command, *f"-loss {loss} -dim 8 -bucket 999 -t 1 -thread 1 -verbose 0".split()], check=True)
    trained, blank = (load_facebook_model(tmp_path / "m.bin") for _ in range(2))
    getattr(blank, "syn1" if loss == "hs" else "syn1neg")[:] = 0
    for model in (trained, blank):
        model.negative *= loss == "ns"
        train_once(model, corpus, start_alpha=0, end_alpha=0)
    assert trained.history[0].loss < 0.7 * blank.history[0].loss


def test_gensims_model_loads_and_goes_on(tmp_path):
    theirs = pytest.importorskip("gensim.models").FastText(inflected(100), bucket=500, hs=1, **SMALL)
    theirs.save(str(tmp_path / "m"))
    model = FastText.load(tmp_path / "m")
    np.testing.assert_allclose(model.wv[["walk", "unseen"]], theirs.wv[["walk", "unseen"]], atol=1e-6)
    np.testing.assert_array_equal(model.syn1neg, theirs.syn1neg)
    train_once(model, inflected(100))
    assert model.history[0].loss < fasttext(inflected(100), hs=1).history[0].loss


def test_the_command_trains_ngrams_and_writes_fasttexts_format(cli, tmp_path):
    path = write_corpus(tmp_path / "c.txt", inflected(100))
    flags = ["--min-n", 2, "--max-n", 4, "--bucket", 900, "--vector-size", 8, "--workers", 1]
    cli("train", path, "-o", "m.w2v", *flags, "--checkpoint", "run.w2v")
    cli("train", path, "-o", "m.bin", *flags, "--checkpoint", "run.w2v", "--resume", "--format", "fasttext")
    cli("convert", "m.bin", "back.w2v", "--model")
    cli("convert", "m.w2v", "again.bin", "--to", "fasttext")
    expected = FastText(inflected(100), min_n=2, max_n=4, bucket=900, vector_size=8, workers=1)
    for name in ("m.w2v", "back.w2v"):
        assert_same_model(FastText.load(name), expected)
    assert (tmp_path / "m.bin").read_bytes() == (tmp_path / "again.bin").read_bytes()
    assert "max_n=4" in cli("train", path, "-o", "x.w2v", "--resume", "run.w2v", "--max-n", 5, status=1).err


def test_the_command_reads_attributes(cli, tmp_path):
    path = write_corpus(tmp_path / "c.txt", [["a", "b", "7"]] * 20)
    (tmp_path / "items.txt").write_text("\ufeffa x\ty\r\n\r\n7 x\r\nunsold z\r\n", "utf-8")
    (tmp_path / "events.csv").write_text("user,item\n" + "".join(f"{n // 2},{7 + n % 2}\n" for n in range(40)))
    cli("train", path, "-o", "m.w2v", "--attributes", "items.txt", "--own-weight", 0.1)
    wv = KeyedVectors.load("m.w2v")
    assert (dict(wv.attributes), wv.own_weight) == ({"a": ("x", "y"), "7": ("x",)}, 0.1)
    cli("train", "events.csv", "--sessions", "user,item", "-o", "s.w2v", "--attributes", "items.txt")
    assert list(KeyedVectors.load("s.w2v").attributes.values()) == [("x",)]
    for flags, message in [
        (["--attributes", "items.txt", "--max-n", 4], "choose one"),
        (["--own-weight", 0.5], "needs --attributes"),
        (["--resume", "m.w2v", "--min-n", 3], "without"),
    ]:
        assert message in cli("train", path, "-o", "x.w2v", *flags, status=1).err
    cli("train", path, "-o", "items.txt", "--attributes", "items.txt", status=1)


@pytest.mark.slow
def test_ray_trains_both_kinds(tmp_path):
    pytest.importorskip("ray")
    from w2v.backends.ray.cluster import connected

    with connected("local"):
        model = w2v.distributed.train(write_corpus(tmp_path / "a.txt", inflected(2000)), model_class=FastText, **SMALL)
        wv = w2v.distributed.train(write_corpus(tmp_path / "b.txt", topics()), attributes=BY_TOPIC, **SMALL).wv
    assert all(word.startswith("paint") for word, _ in model.wv.most_similar("repaintly", topn=8))
    assert {key for key, _ in wv.most_similar(wv.vector_from(["topic 3"]))} == {f"w3{digit}" for digit in range(10)}
