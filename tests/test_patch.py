"""patch_gensim."""

import copy
import pickle
import sys

import gensim.models
import numpy as np
import pytest
from gensim.models import Doc2Vec as TheirDoc2Vec
from gensim.models import FastText as TheirFastText
from gensim.models.doc2vec import TaggedDocument

import w2v
from tests.helpers import S
from tests.without_gensim import needs_gensim

pytestmark = needs_gensim


def test_gensims_names_become_ours_until_it_is_undone():
    before = dict(vars(gensim.models)), sys.modules["gensim.models.word2vec"]
    with w2v.patch_gensim():
        w2v.patch_gensim()
        from gensim.models import KeyedVectors, Phrases, Word2Vec
        from gensim.models.phrases import Phraser
        from gensim.models.word2vec import LineSentence

        assert (Word2Vec, KeyedVectors, Phrases) == (w2v.Word2Vec, w2v.KeyedVectors, w2v.Phrases)
        assert (Phraser, LineSentence, gensim.models.word2vec.Word2Vec) == (
            w2v.FrozenPhrases,
            w2v.LineSentence,
            Word2Vec,
        )
        assert type(pickle.loads(pickle.dumps(Word2Vec(S))).wv) is w2v.KeyedVectors
        assert type(pickle.loads(pickle.dumps(gensim.models.FastText(S))).wv) is w2v.FastTextKeyedVectors
        assert gensim.models.Doc2Vec is gensim.models.doc2vec.Doc2Vec is w2v.Doc2Vec
        assert gensim.models.fasttext.load_facebook_model is w2v.load_facebook_model
    assert before[0].items() <= vars(gensim.models).items() and sys.modules["gensim.models.word2vec"] is before[1]


@pytest.mark.parametrize(
    "train",
    [
        lambda: TheirFastText(S, vector_size=4, bucket=100),
        lambda: TheirDoc2Vec([TaggedDocument(words, [tag]) for tag, words in enumerate(S)], vector_size=4),
    ],
    ids=["FastText", "Doc2Vec"],
)
def test_the_rest_of_gensim_trains_saves_loads_and_pickles(tmp_path, train):
    outside = train()
    outside.save(str(tmp_path / "outside"))
    with w2v.patch_gensim():
        inside = train()
        inside.save(str(tmp_path / "inside"), sep_limit=0)
        loaded = [type(inside).load(str(tmp_path / name)) for name in ("inside", "outside")]
        loaded += [pickle.loads(pickle.dumps(inside)), copy.deepcopy(inside)]
        assert type(copy.copy(inside.wv)) is type(outside.wv)
    for model in (*loaded, type(inside).load(str(tmp_path / "inside"))):
        assert type(model.wv) is type(outside.wv)
        np.testing.assert_allclose(model.wv["a"], outside.wv["a"], atol=0.05)


def test_gensims_tools_take_our_objects(tmp_path, monkeypatch):
    from gensim.models.poincare import PoincareModel
    from gensim.similarities import annoy

    monkeypatch.setattr(annoy.AnnoyIndexer, "_build_from_model", lambda self, *built: vars(self).update(built=built))
    with w2v.patch_gensim():
        from gensim import corpora, models, similarities
        from gensim.scripts import word2vec2tensor

        documents = models.Doc2Vec([TaggedDocument(words, [tag]) for tag, words in enumerate(S)], vector_size=4)
        words, theirs = models.FastText(S, vector_size=4), PoincareModel([("a", "b")], negative=1).kv
        assert isinstance(words.wv, models.KeyedVectors) and isinstance(documents, models.Word2Vec)
        for model, table in [(documents, documents.dv), (words, words.wv), (words.wv, words.wv), (theirs, theirs)]:
            assert annoy.AnnoyIndexer(model, 1).built[1] == table.index_to_key
        dictionary, terms = corpora.Dictionary(S), similarities.WordEmbeddingSimilarityIndex(words.wv, threshold=-1)
        assert similarities.SparseTermSimilarityMatrix(terms, dictionary).matrix.nnz == 16
        words.wv.save_word2vec_format(path := str(tmp_path / "vectors"))
        word2vec2tensor.word2vec2tensor(path, path)
    assert (tmp_path / "vectors_metadata.tsv").read_text().split() == words.wv.index_to_key
