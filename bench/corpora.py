"""The benchmark corpora as plain text files, made once from the data folder."""

import lzma
import os
import shutil
from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("W2V_BENCH_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / "bench" / ".cache"
TRAINING_BASKETS = 80_000
SLICE_LINES = 30_000


def cached(name: str, write: Callable[[Path], object]) -> Path:
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        partial = path.with_name("partial-" + name)
        write(partial)
        partial.rename(path)
    return path


def unpacked(name: str) -> Path:
    def write(path: Path) -> None:
        with lzma.open(DATA / f"{name}.xz") as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)

    return cached(Path(name).name, write)


def english() -> Path:
    return unpacked("enwiki-17m.txt")


def _start_of(corpus: Path, name: str, lines: int) -> Path:
    def write(path: Path) -> None:
        with corpus.open("rb") as source:
            path.write_bytes(b"".join(islice(source, lines)))

    return cached(f"{name}-{lines}.txt", write)


def english_start(lines: int) -> Path:
    return _start_of(english(), "english", lines)


def chinese() -> Path:
    return unpacked("zhwiki-6m.txt")


def chinese_start() -> Path:
    return _start_of(chinese(), "chinese", SLICE_LINES)


def two_word_sentences() -> Path:
    def write(path: Path) -> None:
        words = iter(english_start(SLICE_LINES).read_bytes().split())
        path.write_bytes(b"".join(b"%s %s\n" % pair for pair in zip(words, words, strict=False)))

    return cached("two-words.txt", write)


def one_line() -> Path:
    return cached("one-line.txt", lambda path: path.write_bytes(english().read_bytes().replace(b"\n", b" ")))


def zipf(words: int = 3_000_000) -> Path:
    """Each word once, and more drawn with a chance of one over their rank."""

    def write(path: Path) -> None:
        rng = np.random.default_rng(0)
        ids = np.concatenate([np.arange(1, words + 1), (float(words) ** rng.random(words * 5 // 3)).astype(int)])
        np.savetxt(path, rng.permutation(ids).reshape(-1, 50), fmt="w%d")

    return cached(f"zipf-{words}.txt", write)


def all_baskets() -> list[str]:
    return unpacked("retail-baskets.txt").read_text().splitlines(keepends=True)


def baskets() -> Path:
    return cached("baskets.txt", lambda path: path.write_text("".join(all_baskets()[:TRAINING_BASKETS])))


def random_walks(graph: Path, per_node: int, length: int) -> np.ndarray:
    """Uniform walks over a file of `node neighbour...` lines, taken as undirected."""
    links = defaultdict(set)
    for line in graph.read_text().splitlines():
        node, *others = map(int, line.split())
        for other in others:
            links[node].add(other)
            links[other].add(node)
    neighbours = [sorted(links[node]) for node in range(max(links) + 1)]
    degree = np.array([len(row) for row in neighbours])
    first, flat = degree.cumsum() - degree, np.concatenate(neighbours).astype(int)
    rng = np.random.default_rng(0)
    steps = [np.concatenate([rng.permutation(np.flatnonzero(degree)) for _ in range(per_node)])]
    while len(steps) < length:
        steps.append(flat[first[steps[-1]] + rng.integers(degree[steps[-1]])])
    return np.stack(steps, axis=1)


def cora() -> Path:
    graph = DATA / "graphs/cora.edgelist"
    return cached("cora.txt", lambda path: np.savetxt(path, random_walks(graph, 10, 80), fmt="%d"))


def blogcatalog() -> Path:
    graph = unpacked("graphs/blogcatalog.adjlist")
    return cached("blogcatalog.txt", lambda path: np.savetxt(path, random_walks(graph, 10, 40), fmt="%d"))


def all_sessions() -> list[list[str]]:
    return [line.split() for line in unpacked("beauty-sessions.txt").read_text().splitlines()]


def beauty() -> Path:
    """Each user's items, less the last one."""
    lines = (" ".join(session[:-1]) + "\n" for session in all_sessions())
    return cached("beauty-train.txt", lambda path: path.write_text("".join(lines)))
