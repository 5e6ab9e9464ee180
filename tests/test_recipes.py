"""Short programs for whole tasks, on made-up data whose right answer is known. They need no shared data."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from w2v import KeyedVectors, Recommender, Sessions, Walks, Word2Vec, embed
from w2v.datasets import common_texts
from w2v.sklearn import Word2VecVectorizer


def test_raw_chinese_text_gives_neighbours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"我明天坐火车去{city}出差。" for city in ("北京", "上海", "广州")]
    lines += [f"他喜欢吃新鲜的{fruit}。" for fruit in ("苹果", "香蕉", "西瓜")]
    Path("raw.txt").write_text("\n".join(lines * 500), encoding="gbk")

    vectors = embed("raw.txt", kind="text", encoding="gbk", tokenizer="jieba")
    assert {word for word, _ in vectors.most_similar("北京", topn=2)} == {"上海", "广州"}


def test_a_table_of_orders_gives_recommendations():
    rng = np.random.default_rng(0)
    aisles = np.arange(1000, 1200).reshape(20, 10)
    rows = [(order, sku) for order in range(3000) for sku in rng.choice(aisles[order % 20], 4, replace=False)]
    baskets = Sessions(pd.DataFrame(rows, columns=["order", "sku"]), user="order", item="sku", time=None)

    recommender = Recommender(ordered=False).fit(baskets)
    in_stock = range(1000, 1200, 2)
    assert all(sku in aisles[0] for sku, _ in recommender.recommend([1001, 1003], topn=3, candidates=in_stock))

    vectors = embed(baskets, kind="baskets")
    assert all(sku in aisles[0] for sku, _ in vectors.most_similar(1001, topn=3))


def test_a_graph_gives_its_communities():
    rng = np.random.default_rng(0)
    nodes = np.arange(300)
    edges = np.argwhere(rng.random((300, 300)) < np.where(nodes[:, None] // 100 == nodes // 100, 0.1, 0.002))

    vectors = embed(Walks(edges))
    assert all(node < 100 for node, _ in vectors.most_similar(7))


def test_a_classifier_needs_few_labels():
    texts = ["Refund my invoice payment.", "The parcel courier is late."] * 200
    vectorizer = Word2VecVectorizer(vectors=embed(texts, tokenizer="simple"), weighting="tfidf")
    classifier = make_pipeline(vectorizer, LogisticRegression()).fit(["refund", "parcel"], ["billing", "shipping"])
    assert classifier.predict(["Where is the courier?"]) == ["shipping"]


def test_locked_vectors_are_fine_tuned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Word2Vec(common_texts, min_count=1).wv.save_word2vec_format("pretrained.txt")
    pretrained = KeyedVectors.load_word2vec_format("pretrained.txt")
    corpus = [["laptop", "user", "interface"], ["computer", "user", "interface"]] * 100

    model = Word2Vec.from_vectors(pretrained, min_count=1, sample=0)
    model.build_vocab(corpus, update=True)
    model.wv.vectors_lockf = np.ones(len(model.wv))
    model.wv.vectors_lockf[: len(pretrained)] = 0.1  # known words move a tenth as fast; 0 freezes them
    model.train(corpus, total_examples=model.corpus_count, epochs=5)
    assert "laptop" in model.wv and (model.wv["trees"] == pretrained["trees"]).all()
