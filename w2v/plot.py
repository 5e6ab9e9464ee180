"""Pictures of vectors and of the loss (with the `plot` extra), and files for the TensorFlow Embedding Projector."""

import io
import logging
import os
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from w2v.arrays import Array, Key
from w2v.extras import import_extra
from w2v.formats import vector_writer
from w2v.formats.files import PathLike, writing
from w2v.formats.overlap import require_separate
from w2v.formats.text import printable
from w2v.training.run import Epoch
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vectors.missing import listed
from w2v.vectors.table import unit

logger = logging.getLogger(__name__)
MOST_LABELS = 1000


def neighbourhoods(vectors: KeyedVectors, words: Iterable[Key], topn: int) -> dict[Key, int]:
    """Gather some words and their nearest neighbours into a group for each word.

    Args:
        vectors: The vectors to search.
        words: The words at the centres of the groups.
        topn: How many neighbours of each word to add.

    Returns:
        The number of each key's group, counted from 0. A key that is near several words goes with the first.

    Raises:
        KeyError: One of `words` has no vector.
        TypeError: `words` is a single str.
    """
    groups = {word: number for number, word in enumerate(dict.fromkeys(listed("words", words)))}
    for word, number in list(groups.items()):
        for neighbour, _ in vectors.most_similar([word], topn=topn):
            groups.setdefault(neighbour, number)
    return groups


def _fonts_for(text: str) -> list[str]:
    """Choose font families that cover `text`: matplotlib's own, then as many installed ones as it takes."""
    manager = import_extra("matplotlib.font_manager", "plot")
    families, missing = [], {ord(char) for char in text if unicodedata.category(char) != "Cf"}  # joiners need no glyph
    # matplotlib caches its list of fonts and misses those installed since, so the system is asked afresh.
    installed = sorted(manager.findSystemFonts(), key=lambda path: ("Sans" not in path, "Regular" not in path, path))
    for path in (manager.findfont("DejaVu Sans"), *installed):
        with suppress(RuntimeError, OSError, NotImplementedError):  # a font that FreeType cannot scale
            font = manager.get_font(path)
            if covered := {code for code in missing if font.get_char_index(code)}:
                manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= covered
        if not missing:
            break
    if missing:
        logger.warning("no installed font has %r: install one that does, such as Noto Sans CJK", chr(min(missing)))
    return families


@contextmanager
def _axes(path: PathLike, size: tuple[float, float]) -> Iterator[Any]:
    """Yield the axes of a new figure of `size` inches, and save it to `path` when the block ends."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise ValueError(f"a picture's name must end in .png, .svg or .pdf, not {os.fspath(path)!r}")
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=size, dpi=150)
    import_extra("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # _fonts_for has already warned of missing glyphs, once
        yield figure.add_subplot()
        with writing(path) as stream:
            figure.savefig(stream, format=kind, bbox_inches="tight")


def _place(axes: Any, labels: list[Any], points: Array) -> None:
    """Move each label to the nearest spot where it covers no other label and no point.

    The spots lie on rings around the label's point, and are measured in pixels. A label that ends up far from its
    point gets a line to it.
    """
    dots = axes.transData.transform(points)
    taken = np.hstack([dots - 5, dots + 5])
    radii, angles = np.array(list(product(range(7, 300, 9), np.arange(16) * np.pi / 8))).T
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    for label, point, dot in zip(labels, points, dots, strict=True):
        half = label.get_window_extent().size / 2 + 1
        centres = dot + directions * (radii[:, None] + half)
        boxes = np.hstack([centres - half, centres + half])
        clashes = ((boxes[:, None, :2] < taken[:, 2:]) & (boxes[:, None, 2:] > taken[:, :2])).all(axis=2).sum(axis=1)
        best = clashes.argmin()
        taken = np.vstack([taken, boxes[best]])
        centre, edge = axes.transData.inverted().transform([centres[best], dot + directions[best] * radii[best]])
        label.set_position(centre)
        if radii[best] > 16:
            axes.plot(*np.stack([point, edge], axis=1), color="0.7", linewidth=0.5, zorder=0)


def plot_words(vectors: KeyedVectors, words: Iterable[Key], path: PathLike, topn: int = 8) -> None:
    """Draw some words and their neighbours, projected onto their first two principal components.

    Each word shares a colour with its neighbours.

    Args:
        vectors: The vectors to draw.
        words: The words to draw in large type.
        path: Where to save the picture. Its ending, .png, .svg or .pdf, chooses the format.
        topn: How many neighbours of each word to draw.

    Raises:
        KeyError: One of `words` has no vector.
        TypeError: `words` is a single str.
        ValueError: There would be no labels or more than `MOST_LABELS`, or `path` has another ending.
        ImportError: The `plot` extra is not installed.

    Example:
        >>> import os, tempfile
        >>> from w2v import Word2Vec
        >>> from w2v.datasets import common_texts
        >>> model = Word2Vec(common_texts, min_count=1)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     plot_words(model.wv, ["computer", "trees"], f"{folder}/words.svg", topn=3)
        ...     os.listdir(folder)
        ['words.svg']
    """
    words = listed("words", words)
    if not 0 < len(words) * (topn + 1) <= MOST_LABELS:
        raise ValueError(
            f"a picture holds 1 to {MOST_LABELS} labels, not {len(words) * (topn + 1)}; the Projector takes more"
        )
    groups = neighbourhoods(vectors, words, topn)
    units = np.nan_to_num(unit(vectors[groups].astype(float)))
    left, singular, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    points = np.pad(left * singular, ((0, 0), (0, 1)))[:, :2]
    texts = [printable(key) for key in groups]
    style = {"family": _fonts_for("a" + "".join(texts)), "ha": "center", "va": "center", "parse_math": False}
    side = max(8, len(groups) ** 0.5)
    with _axes(path, (1.25 * side, side)) as axes:
        colours = [f"C{number % 10}" for number in groups.values()]
        axes.scatter(*points.T, c=colours, s=[45 if key in words else 12 for key in groups])
        axes.margins(0.1)
        axes.set(xticks=[], yticks=[], xlim=axes.get_xlim(), ylim=axes.get_ylim())
        axes.set_frame_on(False)
        labels = [
            axes.text(*point, text, color=colour, size=14 if key in words else 10, **style)
            for key, text, point, colour in zip(groups, texts, points, colours, strict=True)
        ]
        _place(axes, labels, points)


def plot_loss(history: Sequence[Epoch], path: PathLike) -> None:
    """Draw the mean loss of each epoch.

    Args:
        history: A trained model's `history`.
        path: Where to save the picture. Its ending, .png, .svg or .pdf, chooses the format.

    Raises:
        ValueError: `history` is empty, or `path` has another ending.
        ImportError: The `plot` extra is not installed.
    """
    if not history:
        raise ValueError("there is no loss to draw: this model has no history of epochs")
    with _axes(path, (7, 4)) as axes:
        axes.plot(range(1, len(history) + 1), [epoch.loss for epoch in history], marker="o", markersize=4)
        axes.set(xlabel="epoch", ylabel="mean loss per prediction")
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        axes.grid(alpha=0.3)


def projector_paths(prefix: PathLike) -> tuple[str, str]:
    """Name the files that `write_projector` writes.

    Args:
        prefix: The start of both paths.

    Returns:
        The path for the vectors and the path for their labels.
    """
    return f"{os.fspath(prefix)}_tensor.tsv", f"{os.fspath(prefix)}_metadata.tsv"


def write_projector(vectors: KeyedVectors, prefix: PathLike, keys: Iterable[Key] | None = None) -> tuple[str, str]:
    """Write vectors and their labels for the TensorFlow Embedding Projector.

    Args:
        vectors: The vectors to write.
        prefix: The start of both paths. The files are PREFIX_tensor.tsv and PREFIX_metadata.tsv.
        keys: The keys to write, or None for all. Unknown ones are left out.

    Returns:
        The path of the vectors and the path of their labels.

    Raises:
        TypeError: `keys` is a single str.
        ValueError: The two paths are links to one file.
    """
    chosen = vectors._snapshot() if keys is None else vectors.vectors_for_all(keys)
    paths = projector_paths(prefix)
    require_separate(paths)
    with writing(paths[0]) as tensor, writing(paths[1]) as metadata:
        for start in range(0, len(chosen), 4096):
            rows, text = chosen.vectors[start : start + 4096], io.BytesIO()
            vector_writer.write_rows(text, [b""] * len(rows), rows, None, binary=False, newlines=True)
            tensor.write(text.getvalue().replace(b" ", b"\t"))
        # The Projector expects no header over a single column. It skips blank lines, so a blank key is quoted.
        metadata.writelines(
            f"{printable(key) if str(key).strip() else repr(key)}\n".encode() for key in chosen.index_to_key
        )
    return paths
