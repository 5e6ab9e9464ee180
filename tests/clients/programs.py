"""What a user of each client would write. Only the call of patch_gensim is ours.

To add a client, write a function that uses it and calls `report`, and mark that function with `@client`.
"""

import importlib
import sys
import time
from unittest.mock import MagicMock

import numpy as np

CLIENTS = {}


def client(package, needs=(), before_patch=None):
    """Registers a program under its function's name.

    Clients pin releases that have no build for this Python, so `package` is installed without its requirements.
    It may name several, with spaces between them.
    `needs` lists what the program does import, beyond the development tools. Those get their requirements as usual.
    `before_patch` names a module to import before gensim is patched, because it builds on gensim's private methods.
    """

    def register(program):
        CLIENTS[program.__name__] = program, package, needs, before_patch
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


@client("karateclub python-louvain pygsp", needs=["networkx", "six", "tqdm"])
def karateclub():
    import networkx
    from karateclub import Graph2Vec, Role2Vec
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import normalize

    kinds = [
        lambda seed: networkx.connected_watts_strogatz_graph(40, 4, 0.2, seed=seed),
        lambda seed: networkx.connected_watts_strogatz_graph(40, 4, 0.6, seed=seed),
        lambda seed: networkx.barabasi_albert_graph(40, 2, seed=seed),
    ]
    graphs, labels = [kinds[seed % 3](seed) for seed in range(600)], np.arange(600) % 3
    started, embedder = time.perf_counter(), Graph2Vec(dimensions=32, down_sampling=0, epochs=30, workers=2)
    embedder.fit(graphs[:450])
    trained, inferred = normalize(embedder.get_embedding()), normalize(embedder.infer(graphs[450:]))
    report(
        "karateclub: Graph2Vec's fit and infer; accuracy",
        started,
        lambda: LogisticRegression().fit(trained, labels[:450]).score(inferred, labels[450:]),
        embedder.model,
    )
    (roles := Role2Vec(walk_number=2, walk_length=10, dimensions=8, min_count=1)).fit(graphs[0])
    assert roles.get_embedding().shape == (40, 8) and roles.get_embedding().any(axis=1).all()


@client("compress-fasttext", before_patch="compress_fasttext")
def compress_fasttext():
    from compress_fasttext import CompressedFastTextKeyedVectors, prune_ft_freq
    from gensim.models import FastText

    rng = np.random.default_rng(0)
    stems = ["".join(rng.choice(list("abcdefghijklmnop"), 7)) for _ in range(200)]
    topics = 10 * rng.integers(20, size=(4000, 1)) + rng.integers(10, size=(4000, 20))
    corpus = [[stems[stem] + ("ing", "ed", "s")[place % 3] for place, stem in enumerate(row)] for row in topics]
    started = time.perf_counter()
    model = FastText(corpus, vector_size=32, bucket=50_000, workers=2)
    prune_ft_freq(model.wv, new_vocab_size=300, new_ngrams_size=5000, pq=False).save("small.bin")
    small = CompressedFastTextKeyedVectors.load("small.bin")

    def score():
        unseen = np.array([small[stem + "er"] for stem in stems])
        return np.mean(
            [stems.index(model.wv.most_similar([each])[0][0][:7]) // 10 == n // 10 for n, each in enumerate(unseen)]
        )

    report("compress-fasttext: train, prune and reload; unseen words placed", started, score, model)


if __name__ == "__main__":
    name, library = sys.argv[1:]
    program, _, _, before_patch = CLIENTS[name]
    if before_patch:
        importlib.import_module(before_patch)
    if library == "w2v":
        import w2v

        w2v.patch_gensim()
    program()
