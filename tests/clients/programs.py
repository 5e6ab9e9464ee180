"""What a user of each client would write. Only the call of patch_gensim is ours."""

import sys
import time

import numpy as np

client, library = sys.argv[1:]
if library == "w2v":
    import w2v

    w2v.patch_gensim()


def report(job, started, score, product):
    seconds = time.perf_counter() - started
    assert type(product).__module__.startswith(library)
    print("result", job, seconds, score(), sep="\t")


def communities():
    import networkx

    return networkx.planted_partition_graph(10, 100, 0.06, 0.004, seed=0)


def accuracy(nodes, vectors):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score

    return cross_val_score(LogisticRegression(max_iter=500), vectors, [int(node) // 100 for node in nodes], cv=2).mean()


def node2vec():
    from gensim.models import KeyedVectors
    from node2vec import Node2Vec
    from node2vec.edges import HadamardEmbedder

    walker = Node2Vec(communities(), dimensions=64, walk_length=40, num_walks=10, workers=2, quiet=True, seed=0)
    started = time.perf_counter()
    model = walker.fit(window=10, min_count=1, batch_words=4)
    report("node2vec: fit; accuracy", started, lambda: accuracy(model.wv.index_to_key, model.wv.vectors), model)
    edges = HadamardEmbedder(model.wv.vectors_for_all(map(str, range(30))), quiet=True).as_keyed_vectors()
    assert len(edges.most_similar(str(("1", "2")))) == 10
    edges.save_word2vec_format("edges")
    assert library == "gensim" or KeyedVectors.load_word2vec_format("edges").index_to_key == edges.index_to_key


def pecanpy():
    from gensim.models import KeyedVectors
    from pecanpy import cli

    with open("graph.edg", "w") as edges:
        edges.writelines(f"{a}\t{b}\n" for a, b in communities().edges)
    sys.argv[1:] = ["--input", "graph.edg", "--output", "graph.emb", "--mode", "FirstOrderUnweighted", "--workers", "2"]
    started = time.perf_counter()
    cli.main()
    vectors = KeyedVectors.load_word2vec_format("graph.emb")
    report(
        "pecanpy: whole command; accuracy", started, lambda: accuracy(vectors.index_to_key, vectors.vectors), vectors
    )


def nlpaug():
    from gensim.models import KeyedVectors
    from nlpaug.augmenter.word import WordEmbsAug

    rng, words = np.random.default_rng(0), [f"g{row // 10}x{row % 10}" for row in range(50_000)]
    vectors = KeyedVectors(100)
    vectors.add_vectors(
        words, rng.standard_normal((5000, 100)).repeat(10, 0) + 0.3 * rng.standard_normal((50_000, 100))
    )
    vectors.save_word2vec_format("vectors.bin", binary=True)
    started = time.perf_counter()
    augmenter = WordEmbsAug("word2vec", "vectors.bin", top_k=5, aug_p=1, aug_max=None)
    texts = [" ".join(words[start : start + 500 : 50]) for start in range(0, 25_000, 500)]
    pairs = list(zip(" ".join(texts).split(), " ".join(augmenter.augment(texts)).split(), strict=True))
    score = np.mean([a != b and a.split("x")[0] == b.split("x")[0] for a, b in pairs])
    report("nlpaug: load and substitute; share of near words", started, lambda: score, augmenter.model.model)


def librecommender():
    import gensim.models
    import pandas
    from libreco.algorithms import DeepWalk, Item2Vec
    from libreco.data import DatasetPure, split_by_ratio
    from libreco.evaluation import evaluate

    rng, users = np.random.default_rng(0), np.arange(5000).repeat(20)
    table = pandas.DataFrame({"user": users, "item": users % 40 * 50 + rng.integers(50, size=len(users)), "label": 1})
    seen, held_out = split_by_ratio(table, test_size=0.2)
    (train, info), test = DatasetPure.build_trainset(seen), DatasetPure.build_evalset(held_out)
    for kind in (Item2Vec, DeepWalk):
        model, started = (
            kind("ranking", info, embed_size=32, norm_embed=True, n_epochs=3, n_threads=2),
            time.perf_counter(),
        )
        model.fit(train, neg_sampling=True, verbose=0)

        def score(model=model):
            return evaluate(model, test, neg_sampling=True, metrics=["roc_auc"])["roc_auc"]

        assert isinstance(model.gensim_model, gensim.models.Word2Vec)
        report(f"LibRecommender {kind.__name__}: fit; AUC", started, score, model.gensim_model)


if __name__ == "__main__":
    globals()[client]()
