"""Pictures of vectors and of the loss (with the `plot` extra), and files for the TensorFlow Embedding Projector."""

import io
import logging
import os
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from w2v.arrays import Array, Key
from w2v.clusters import MOST_CLUSTERS, find_clusters, principal_plane, side_by_side, unit_rows
from w2v.extras import import_extra
from w2v.formats import vector_writer
from w2v.formats.files import PathLike, writing
from w2v.formats.overlap import require_separate
from w2v.formats.text import printable
from w2v.training.run import Epoch
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vectors.missing import listed

logger = logging.getLogger(__name__)
MOST_LABELS = 1000
type Figure = Any
"""A `matplotlib.figure.Figure`. matplotlib is optional, so it is imported only when a picture is drawn."""
# Each is dark enough to read as text on white.
_COLOURS = (
    *("#1f77b4", "#e66c00", "#2a8f2a", "#d62728", "#8456b8", "#8c564b"),
    *("#d1459f", "#555555", "#858500", "#0f93a3", "#243b8f", "#b0860b"),
)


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
def _without_glyph_warnings() -> Iterator[None]:
    """Silence matplotlib's warning for each missing glyph, since `_fonts_for` has given one for all."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield


def _as_png(figure: Figure) -> bytes:
    """Render `figure` at a size that suits a notebook's page."""
    with _without_glyph_warnings():
        figure.savefig(stream := io.BytesIO(), format="png", bbox_inches="tight")
    return stream.getvalue()


@contextmanager
def _axes(path: PathLike | None, size: tuple[float, float]) -> Iterator[Any]:
    """Yield the axes of a new figure of `size` inches. If there is a `path`, save it there when the block ends."""
    kind = None if path is None else Path(path).suffix.lower().lstrip(".")
    if path is not None and kind not in ("png", "svg", "pdf"):
        raise ValueError(f"a picture's name must end in .png, .svg or .pdf, not {os.fspath(path)!r}")
    # pyplot would keep every figure alive, and a notebook would show one that is also returned twice.
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=size, dpi=100)
    import_extra("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)
    figure._repr_png_ = partial(_as_png, figure)  # without this, Jupyter can show figures only once pyplot is in use
    with _without_glyph_warnings():
        yield figure.add_subplot()
        if path is not None:
            with writing(path) as stream:
                figure.savefig(stream, format=kind, bbox_inches="tight", dpi=150)


def _place(axes: Any, labels: list[Any], points: Array) -> None:
    """Move each label to the nearest spot where it covers no other label and no point.

    The spots lie on rings around the label's point, and are measured in pixels. A label that ends up far from its
    point gets a line to it.
    """
    dots = axes.transData.transform(points)
    taken = np.hstack([dots - 3, dots + 3])
    radii, angles = np.array(list(product(range(5, 200, 6), np.arange(16) * np.pi / 8))).T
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
        if radii[best] > 11:
            axes.plot(*np.stack([point, edge], axis=1), color="0.7", linewidth=0.5, zorder=0)


def plot_words(
    vectors: KeyedVectors, words: Iterable[Key] | None = None, path: PathLike | None = None, topn: int = 8
) -> Figure:
    """Draw some words and their neighbours. Each word shares a colour with its neighbours.

    The words that you give are projected together onto their first two principal components. Without any, this finds
    up to 12 tight clusters among the common words. Each gets its own patch of the picture, so the distance between
    two clusters means nothing.

    Args:
        vectors: The vectors to draw.
        words: The words to draw in large type, or None to find clusters.
        path: Where to save the picture, if anywhere. Its ending, .png, .svg or .pdf, chooses the format.
        topn: How many neighbours of each word to draw.

    Returns:
        The matplotlib figure. A notebook shows it if it is the last value of a cell, or is passed to `display`.

    Raises:
        KeyError: One of `words` has no vector.
        TypeError: `words` is a single str.
        ValueError: There would be no labels or more than `MOST_LABELS`, or `path` has another ending.
        ImportError: The `plot` extra is not installed.

    Example:
        >>> from w2v import Word2Vec
        >>> from w2v.datasets import common_texts
        >>> model = Word2Vec(common_texts, min_count=1)
        >>> figure = plot_words(model.wv, ["computer"], topn=3)
        >>> len(figure.axes[0].texts)
        4
    """
    words = None if words is None else listed("words", words)
    most = (min(MOST_CLUSTERS, vectors._filled()) if words is None else len(words)) * (topn + 1)
    if not 0 < most <= MOST_LABELS:
        raise ValueError(f"a picture holds 1 to {MOST_LABELS} labels, not {most}; the Projector takes more")
    if words is None:
        clusters = find_clusters(vectors, topn + 1)
        groups = {key: number for number, cluster in enumerate(clusters) for key in cluster}
        words, points = [cluster[0] for cluster in clusters], side_by_side(vectors, clusters)
    else:
        groups = neighbourhoods(vectors, words, topn)
        points = principal_plane(unit_rows(vectors, list(groups)))
    texts = [printable(key) for key in groups]
    style = {"family": _fonts_for("a" + "".join(texts)), "ha": "center", "va": "center", "parse_math": False}
    side = max(8, len(groups) ** 0.5)
    with _axes(path, (1.25 * side, side)) as axes:
        colours = [_COLOURS[number % len(_COLOURS)] for number in groups.values()]
        axes.scatter(*points.T, c=colours, s=[45 if key in words else 12 for key in groups])
        axes.margins(0.1)
        axes.set(xticks=[], yticks=[], xlim=axes.get_xlim(), ylim=axes.get_ylim(), position=(0, 0, 1, 1))
        axes.set_frame_on(False)
        labels = [
            axes.text(*point, text, color=colour, size=14 if key in words else 10, **style)
            for key, text, point, colour in zip(groups, texts, points, colours, strict=True)
        ]
        _place(axes, labels, points)
    return axes.figure


def plot_loss(history: Sequence[Epoch], path: PathLike | None = None) -> Figure:
    """Draw the mean loss of each epoch.

    Args:
        history: A trained model's `history`.
        path: Where to save the picture, if anywhere. Its ending, .png, .svg or .pdf, chooses the format.

    Returns:
        The matplotlib figure, which a notebook shows as it does that of `plot_words`.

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
    return axes.figure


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
