"""A graph's edges from any of the forms that people have them in, with the nodes numbered."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import KEY_TYPES, Array, Tokens
from w2v.corpus.frames import column_names, is_a, is_frame
from w2v.corpus.records import batches_of, complete_rows, number_ids
from w2v.corpus.source import Reading
from w2v.extras import import_extra
from w2v.formats.cells import find_column, is_null, is_text, named, position_in
from w2v.formats.delimited import Delimited
from w2v.formats.files import File
from w2v.formats.listing import Kind, Opened, open_each, report_passed_over, suffix_of
from w2v.formats.tables import Table, open_table
from w2v.formats.text import split_lines, whole_lines
from w2v.settings import Column

logger = logging.getLogger(__name__)
# A word such as #python is a node, except on a line above a comment, which is where NetworkX writes a program's name.
_COMMENT = re.compile(r"^[#%](?:[ \t#%][^\r\n]*|(?=[\r\n])|[^\r\n]*(?=\r?\n# ))", re.MULTILINE)
_ATTRIBUTES = re.compile(r"[ \t]\{[^\r\n]*\}")  # NetworkX ends each line with the edge's attributes, as a dict
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]+)")
_USUAL_NAMES = (("source", "target"), ("src", "dst"), ("from", "to"), ("head", "tail"), ("node1", "node2"))
_ROWS_SAMPLED, _TITLE_ROWS = 50, 10


@dataclass(frozen=True)
class EdgeColumns:
    """The columns that the user chose. `Walks` describes `source`, `target` and `weight`."""

    source: Column | None
    target: Column | None
    weight: Column | None

    def among(self, names: list[Any] | None, width: int) -> list[Column]:
        """Return the columns to read, of a table with these `names`, or with none and `width` columns."""
        usual = next((pair for pair in _USUAL_NAMES if all(named(names or [], name) for name in pair)), (0, 1))
        ends = [usual[at] if given is None else given for at, given in enumerate((self.source, self.target))]
        if self.weight is not None:
            return ends if self.weight is False else [*ends, self.weight]
        if names is None or not all(isinstance(name, str) for name in names):
            return [*ends, 2] if width > 2 and ends == [0, 1] else ends
        return [*ends, "weight"] if named(names, "weight") else ends


def _is_header(rows: list[list[str]]) -> bool:
    """Whether the first of `rows` names the columns: it has the usual names, or words where the rest have numbers."""
    if any(all(named(rows[0], name) for name in pair) for pair in _USUAL_NAMES) or named(rows[0][2:], "weight"):
        return True
    numeric = [[cell.strip().isdecimal() for cell in row[:2]] for row in rows]
    return len(rows) > 1 and not any(numeric[0]) and all(map(all, numeric[1:]))


def _weights(cells: Any) -> Array:
    arrow = import_extra("pyarrow", "arrow")
    try:
        return cells.cast(arrow.float64(), safe=is_text(cells.type)).to_numpy()
    except arrow.ArrowException as error:
        raise _not_weights(error) from None


def _not_weights(error: Exception) -> ValueError:
    return ValueError(f"a weight must be a number ({error}). Choose its column with weight=, or pass weight=False")


class Edges:
    """Gathers edges, and numbers their nodes in order of first sight.

    Args:
        columns: Which columns of a table to read.
        reading: How to decode files.

    Attributes:
        nodes: The nodes' ids.
        directed: Whether the form of the edges says that they have a direction.
    """

    def __init__(self, columns: EdgeColumns, reading: Reading) -> None:
        self._columns, self._reading = columns, reading
        self.nodes, self.directed = _core.WordTable(), False
        self._parts: list[tuple[Array, Array, Array | None]] = []

    def arrays(self) -> tuple[Array, Array, Array | None]:
        """Return each edge's source, target and weight. The weights are None if no edge has one."""
        parts, self._parts = self._parts or [(np.empty(0, np.uint32), np.empty(0, np.uint32), None)], []
        sources, targets, weights = zip(*parts, strict=True)
        filled = (np.ones(len(ends)) if each is None else each for ends, each in zip(sources, weights, strict=True))
        weighted = any(each is not None for each in weights)
        return np.concatenate(sources), np.concatenate(targets), np.concatenate(list(filled)) if weighted else None

    def add(self, edges: Any) -> None:
        """Add `edges` that are in memory, in any form that `Walks` takes."""
        if hasattr(edges, "tocoo"):
            self._add_matrix(edges.tocoo())
        elif is_a(edges, "networkx", "Graph"):
            self._number(edges.nodes)
            self.directed, name = edges.is_directed(), self._columns.weight
            self._add_rows(edges.edges() if name is False else edges.edges(data=name or "weight", default=1))
        elif is_frame(edges):
            names = column_names(edges)
            self._add_batches(batches_of(edges, self._columns.among(names, len(names)), self._reading))
        elif isinstance(edges, np.ndarray) and edges.dtype.kind in "iuf":
            self._add_array(edges)
        elif isinstance(edges, Mapping) or not isinstance(edges, Iterable):
            raise TypeError(f"edges must be a file, pairs, a data frame or a sparse matrix, not {edges!r:.60}")
        else:
            self._add_rows(edges.tolist() if isinstance(edges, np.ndarray) else edges)

    def _number(self, ids: Iterable[Any]) -> Tokens:
        """A node must be a key of vectors, so any id that is neither a str nor an int stands for its str."""
        keys = [each if isinstance(each, KEY_TYPES) else str(each) for each in ids]
        return self.nodes.encode_sentences(iter([keys]), 1)[0] >> np.uint32(1)

    def _add_matrix(self, matrix: Any) -> None:
        if matrix.shape[0] != matrix.shape[-1] or matrix.ndim != 2:
            raise ValueError(f"a graph's matrix must be square, not of the shape {matrix.shape}")
        self.nodes.encode_integers(np.arange(matrix.shape[0], dtype=np.int64))
        self.directed = True
        weights = matrix.data != 0 if self._columns.weight is False else matrix.data
        self._parts.append((matrix.row, matrix.col, weights.astype(np.float64)))

    def _add_array(self, rows: Array) -> None:
        if rows.ndim != 2 or rows.shape[1] not in (2, 3):
            raise ValueError(
                f"an array of edges must have a row of 2 or 3 numbers for each, not the shape {rows.shape}. "
                "Pass an adjacency matrix as scipy.sparse.csr_array(matrix)"
            )
        ends = rows[:, :2].astype(np.int64, order="C") if np.isfinite(rows[:, :2]).all() else None
        if ends is None or (ends != rows[:, :2]).any():
            raise TypeError("the nodes in an array of edges must be whole numbers that fit in 64 bits")
        ids = self.nodes.encode_integers(ends.ravel()) >> np.uint32(1)
        weighted = rows.shape[1] == 3 and self._columns.weight is not False
        self._parts.append((ids[::2], ids[1::2], rows[:, 2].astype(np.float64) if weighted else None))

    def _add_rows(self, edges: Iterable[Any]) -> None:
        ends: list[Any] = []
        weights: list[Any] = []
        weighted = False
        for edge in edges:
            if isinstance(edge, str | bytes | Mapping) or not hasattr(edge, "__len__") or len(edge) not in (2, 3):
                raise TypeError(f"an edge must be (source, target) or (source, target, weight), not {edge!r:.60}")
            source, target, *weight = edge
            if is_null(source) or is_null(target):
                continue
            ends += source, target
            weights += weight or [1]
            weighted |= bool(weight) and self._columns.weight is not False
        ids = self._number(ends)
        try:
            self._parts.append((ids[::2], ids[1::2], np.array(weights, np.float64) if weighted else None))
        except (TypeError, ValueError) as error:
            raise _not_weights(error) from None

    def _add_batches(self, batches: Iterable[list[Any]]) -> None:
        """Add batches of Arrow columns, apart from the rows that lack a value."""
        incomplete = 0
        for batch in batches:
            whole = complete_rows(batch, self._reading)
            incomplete += len(batch[0]) - len(whole[0])
            sources = number_ids(self.nodes, whole[0], "source", self._reading)
            targets = number_ids(self.nodes, whole[1], "target", self._reading)
            self._parts.append((sources, targets, _weights(whole[2]) if whole[2:] else None))
        if incomplete:
            logger.warning("passed over edges that lack a value: %d", incomplete)

    def add_files(self, files: list[File]) -> None:
        """Add the edges in `files`, which `list_files` has returned."""
        skipped = []
        for opened in open_each(files, self._reading.encoding, self._reading.unicode_errors):
            if opened.found and opened.kind is Kind.BINARY:
                skipped.append(opened.name)
            elif suffix_of(opened.name) == ".mtx":
                raise ValueError(f"{opened.name} is a Matrix Market file: pass scipy.io.mmread(path)")
            elif opened.kind in (Kind.TEXT, Kind.DELIMITED):
                self._add_text(opened)
            else:
                with open_table(opened) as table:
                    self._add_table(table, table.names)
        report_passed_over(skipped, "binary files")

    def _add_table(self, table: Table, names: list[str] | None) -> None:
        if table.names:
            self._add_batches(table.batches(self._columns.among(names, len(table.names)), self._reading.workers))

    def _add_text(self, opened: Opened) -> None:
        """Add a text with a line for each edge, whose cells are separated as in CSV or else by white space."""
        texts: Iterator[str] = whole_lines(opened.chunks(), opened.name)
        texts = (_COMMENT.sub("", text) if "#" in text or "%" in text else text for text in texts)
        head = "".join(islice(texts, 2))
        lines = [line for line in split_lines(head[:100_000]) if line.strip()][:_ROWS_SAMPLED]
        if not lines:
            return
        texts = chain([head], texts)
        if suffix_of(opened.name) == ".adjlist":
            self._add_lines(texts, opened.name, None)
        elif all(map(_ATTRIBUTES.search, lines)):
            wanted = [0, 1] if self._columns.weight is False else [0, 1, 2]
            self._add_lines((_ATTRIBUTES.sub(_weight_in, text) for text in texts), opened.name, wanted)
        elif _is_delimited(lines, opened.kind is Kind.DELIMITED):
            self._add_delimited(texts, opened, lines)
        else:
            rows = [line.split() for line in lines]
            header = rows[0] if self._names_chosen() or _is_header(rows) else None
            chosen = self._columns.among(header, max(map(len, rows)))
            if header:
                texts = chain([next(texts).replace(lines[0], "", 1)], texts)
            self._add_lines(texts, opened.name, [_position(header, each, opened.name) for each in chosen])

    def _names_chosen(self) -> list[str]:
        return [each for each in vars(self._columns).values() if isinstance(each, str) and position_in(each) is None]

    def _add_delimited(self, texts: Iterable[str], opened: Opened, lines: list[str]) -> None:
        # These two names show where the header is, even under a title. The other usual ones are common words.
        titled = any({"source", "target"} <= set(re.findall(r"\w+", line.lower())) for line in lines[:_TITLE_ROWS])
        names = self._names_chosen() or (["source", "target"] if titled else [])
        table = Delimited(texts, opened.name, names, suffix_of(opened.name) == ".tsv")
        table.has_header |= _is_header(table.first_rows)
        self._add_table(table, table.names if table.has_header else None)

    def _add_lines(self, texts: Iterable[str], name: str, wanted: list[int] | None) -> None:
        """Add lines of words: the `wanted` positions of each, or with None, a node and then all its neighbours."""
        for text in texts:
            words = _core.WordTable()
            tokens = words.encode_text(text)
            ids, ends = tokens >> np.uint32(1), np.flatnonzero(tokens & _core.ENDS_SENTENCE) + 1
            widths = np.diff(ends, prepend=0)
            starts, weights = ends - widths, None
            if wanted is None:
                sources, targets, nodes = ids[starts].repeat(widths - 1), np.delete(ids, starts), ids
            else:
                lone, starts, widths = ids[starts[widths == 1]], starts[widths > 1], widths[widths > 1]
                if len(odd := np.flatnonzero((widths <= max(wanted)) | (widths != widths[:1]))):
                    line = " ".join(map(str, words.keys(ids[starts[odd[0]] :][: widths[odd[0]]])))
                    raise ValueError(
                        f"{name} has a line with too few or too many values for an edge: {line!r:.60}. If each line "
                        "has a node and all its neighbours, end the file's name in .adjlist"
                    )
                sources, targets = ids[starts + wanted[0]], ids[starts + wanted[1]]
                nodes = np.concatenate([lone, sources, targets])
                weights = _numbers(words, ids[starts + wanted[2]]) if wanted[2:] else None
            is_node = np.zeros(len(words), bool)
            is_node[nodes] = True
            numbers = self.nodes.absorb(words, is_node)
            self._parts.append((numbers[sources], numbers[targets], weights))


def _is_delimited(lines: list[str], named_so: bool) -> bool:
    """Whether `lines` are CSV or TSV. Tabs between single words are just white space, which needs no Arrow."""
    commas, semicolons, tabs = (2 * sum(each in line for line in lines) > len(lines) for each in ",;\t")
    return commas or semicolons or (tabs and (named_so or any(" " in line.strip() for line in lines)))


def _weight_in(attributes: re.Match[str]) -> str:
    found = _WEIGHT_ATTRIBUTE.search(attributes[0])
    return f" {found[1] if found else 1}"


def _numbers(words: _core.WordTable, ids: Tokens) -> Array:
    distinct, places = np.unique(ids, return_inverse=True)
    try:
        return np.array(words.keys(distinct), np.float64)[places]
    except ValueError as error:
        raise _not_weights(error) from None


def _position(header: list[str] | None, wanted: Column, name: str) -> int:
    """Return the position of the column `wanted` in the file `name`, which has this `header` or none."""
    position = position_in(wanted)
    return find_column(header or [], wanted, name) if position is None else position
