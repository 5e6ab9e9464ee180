"""The library calls of gensim's three tutorials, with `w2v` for `gensim`, on made data and without gensim."""

import collections
import sys
import tempfile

import numpy as np
import pytest

STEMS = [
    first + second for first in ("king", "ship", "farm", "song") for second in ("dom", "ing", "let", "man", "ster")
]


@pytest.fixture(autouse=True)
def data(monkeypatch, tmp_path):
    """Each line of the corpus has words that start alike, and the evaluation sets ask about just that."""
    for name in {"gensim", *(name for name in sys.modules if name.startswith("gensim."))}:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = 5 * rng.integers(4, size=(600, 1)) + rng.integers(5, size=(600, 30))
    lines = [" ".join(STEMS[word] for word in row) for row in rows]
    (tmp_path / "plain.txt").write_text("\n".join(lines))
    (tmp_path / "prose.txt").write_text("".join(f"{line.capitalize()}, 42!\n" for line in lines))
    (tmp_path / "questions.txt").write_text(": endings\nkingdom kinglet shipdom shiplet\n")
    (tmp_path / "pairs.tsv").write_text("kingdom\tkingman\t9\nkingdom\tshipman\t1\nfarming\tsonglet\t2\n")


def test_word2vec():
    import w2v as gensim
    import w2v.models.word2vec
    from w2v import utils

    class Corpus:
        def __iter__(self):
            with open("prose.txt") as lines:
                yield from map(utils.simple_preprocess, lines)

    model = gensim.models.Word2Vec(sentences=Corpus())
    wv = model.wv
    assert sorted(wv.index_to_key) == sorted(STEMS) and wv["kingdom"].shape == (100,)
    with pytest.raises(KeyError):
        wv["cameroon"]
    assert wv.similarity("kingdom", "kingman") > wv.similarity("kingdom", "shipman")
    assert wv.most_similar(positive=["farming", "farmlet"], topn=5)[0][0].startswith("farm")
    assert wv.doesnt_match(["songdom", "songlet", "shipman", "songster"]) == "shipman"
    assert wv.evaluate_word_analogies("questions.txt")[1][-1]["section"] == "Total accuracy"
    assert wv.evaluate_word_pairs("pairs.tsv")[0][0] > 0.8

    with tempfile.NamedTemporaryFile(prefix="model-", dir=".", delete=False) as file:
        model.save(file.name)
        model = gensim.models.Word2Vec.load(file.name)
    more = [["Users", "can", "go", "on", "with", "kingdom"]] * 5
    model.build_vocab(more, update=True)
    model.train(more, total_examples=model.corpus_count, epochs=model.epochs)
    assert np.asarray(model.wv.vectors).shape == (len(STEMS) + 5, 100)

    for sg, hs in [(0, 0), (1, 1)]:
        sentences = w2v.models.word2vec.LineSentence("plain.txt")
        settings = {"min_count": 10, "vector_size": 20, "workers": 4, "hs": hs, "sg": sg, "seed": 42}
        assert gensim.models.Word2Vec(sentences, compute_loss=True, **settings).get_latest_training_loss() > 0


def test_fasttext():
    from w2v.models.fasttext import FastText
    from w2v.parsing.preprocessing import STOPWORDS

    model = FastText(vector_size=100)
    model.build_vocab(corpus_file="plain.txt")
    totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
    model.train(corpus_file="plain.txt", epochs=model.epochs, **totals)
    with tempfile.NamedTemporaryFile(prefix="model-", dir=".", delete=False) as file:
        model.save(file.name, separately=[])
    wv = FastText.load(file.name).wv
    assert "kingdom" in wv.key_to_index and "kingdoms" not in wv.key_to_index and "kingdoms" in wv
    assert wv["kingdoms"].shape == (100,) and wv.similarity("kingdom", "kingdoms") > 0.9
    assert wv.most_similar("kingdoms")[0][0].startswith("king")
    assert wv.n_similarity(["ships", "shipman"], ["shiplet"]) > wv.n_similarity(["ships", "shipman"], ["songs"])
    assert wv.doesnt_match("farms farming songs farmer".split()) == "songs"  # noqa: SIM905
    assert len(wv.most_similar(positive=["kinglet", "shipdom"], negative=["kingdom"])) == 10
    assert wv.evaluate_word_analogies("questions.txt")[1][-1]["section"] == "Total accuracy"
    first, near, far = (
        [word for word in text.split() if word not in STOPWORDS]
        for text in ("the kingdom of kings", "a kingman", "the songster")
    )
    assert first == ["kingdom", "kings"] and wv.wmdistance(first, near) < wv.wmdistance(first, far)


def test_doc2vec():
    import w2v as gensim

    with open("prose.txt") as lines:
        texts = [gensim.utils.simple_preprocess(line) for line in lines]
    corpus = [gensim.models.doc2vec.TaggedDocument(tokens, [number]) for number, tokens in enumerate(texts[:100])]
    model = gensim.models.doc2vec.Doc2Vec(vector_size=50, min_count=2, epochs=40)
    model.build_vocab(corpus)
    assert model.wv.get_vecattr("kingdom", "count") == sum(document.words.count("kingdom") for document in corpus)
    model.train(corpus, total_examples=model.corpus_count, epochs=model.epochs)
    assert model.infer_vector(["only", "a", "kingdom"]).shape == (50,)

    same_topic = collections.Counter()
    for words in texts[100:150]:
        similar = model.dv.most_similar([model.infer_vector(words)], topn=len(model.dv))
        same_topic[corpus[similar[0][0]].words[0][:4] == words[0][:4]] += 1
    assert same_topic[True] >= 45 and len(similar) == len(corpus)
