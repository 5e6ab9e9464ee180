"""What a user of each client would write. Only the call of patch_gensim is ours.

To add a client, write a function that uses it and calls `report`, and mark that function with `@client`.
"""

import sys
import time
from unittest.mock import MagicMock

import numpy as np

CLIENTS = {}


def client(package, needs=()):
    """Registers a program under its function's name.

    Clients pin releases that have no build for this Python, so `package` is installed without its requirements.
    `needs` lists what the program does import, beyond the development tools. Those get their requirements as usual.
    """

    def register(program):
        CLIENTS[program.__name__] = program, package, needs
        return program

    return register


def report(job, started, score, product):
    """Prints the time since `started` and the result of `score()`, of which more is better. `product` is the model."""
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


@client("node2vec", needs=["networkx"])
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


@client("pecanpy", needs=["networkx", "numba", "numba-progress", "typing-extensions"])
def pecanpy():
    sys.modules["nptyping"] = MagicMock()  # pecanpy uses it only in annotations, and it cannot be imported with NumPy 2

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


@client("nlpaug", needs=["gdown"])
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


if __name__ == "__main__":
    name, library = sys.argv[1:]
    if library == "w2v":
        import w2v

        w2v.patch_gensim()
    CLIENTS[name][0]()
