"""Reading analogy questions and rated word pairs, as people and spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from w2v.formats.files import File, name_of
from w2v.formats.text import read_lines

_SEPARATORS = "\t,;| "
_MOST_TITLE_LINES = 8
_SPOILT_RATING = re.compile(r"|nan|[-+]?inf(inity)?|n/?a|#.*|.*\s[-+]?[\d.,]+", re.IGNORECASE)
_RATING_HEADER = re.compile(r"simlex.*|sim|similarity|relatedness|score|rating|human.*|mean", re.IGNORECASE)
_WORD_HEADER = re.compile(r"(word|term|w)[ _]?[12]", re.IGNORECASE)
_ONLY_SECTION = "questions"


class Section(NamedTuple):
    """A named group of analogy questions, each of four words."""

    name: str
    questions: list[tuple[str, ...]]


class RatedPair(NamedTuple):
    """Two words, and how alike people rated them."""

    first: str
    second: str
    rating: float


class _Columns(NamedTuple):
    """Where the two words and the rating are, in a table with further columns. Its rows have `width` cells."""

    places: tuple[int, int, int]
    width: int


def _is_content(line: str) -> bool:
    """Whether a line is more than a comment, white space or a spreadsheet's empty row."""
    return bool(line.strip().strip(_SEPARATORS)) and not line.startswith("#")


def _is_heading(line: str) -> bool:
    """Whether a line starts a section. A question may start with a colon too, if its first word is like `:-)`."""
    return line.lstrip().startswith(":") and (line.split()[0] == ":" or len(line.split()) != 4)


def holds_analogies(file: File, encoding: str = "utf-8") -> bool:
    """Tell whether `file`, a text in this `encoding`, holds analogy questions rather than rated pairs."""
    every = read_lines(file, encoding)
    lines = list(filter(_is_content, every)) or every
    if any(re.match(r"\s*:\s", line) for line in lines):
        return True
    return all(len(line.split()) == 4 for line in lines) and not any(_columns(lines, each) for each in "\t ")


def parse_analogies(lines: Sequence[str], name: str) -> list[Section]:
    """Parse `: section` lines, each followed by lines of four words.

    Lines above the first section are a title. Within a section every line of four words is a question, even if it
    starts with `#` as a hashtag does. Any other line that starts with `#` is a comment. A text with no section
    line at all is one section, called 'questions'.

    Args:
        lines: The lines of the text.
        name: What errors call the text.

    Returns:
        The sections, of which there may be none.

    Raises:
        ValueError: A line is malformed, or there are questions before the first section.
    """
    first = next((at for at, line in enumerate(lines) if _is_heading(line)), 0)
    if all(len(line.split()) == 4 for line in lines[:first] if _is_content(line)):
        first = 0  # these are no title, but questions that lack their section
    sections: list[Section] = []
    headed = any(map(_is_heading, lines))
    for number, line in enumerate(lines[first:], first + 1):
        words = line.split()
        if _is_heading(line):
            sections.append(Section(line.strip().lstrip(":").strip(), []))
        elif sections and len(words) == 4:
            sections[-1].questions.append(tuple(words))
        elif _is_content(line) and len(words) == 4 and not headed:
            sections.append(Section(_ONLY_SECTION, [tuple(words)]))
        elif _is_content(line) and len(words) == 4:
            raise ValueError(f"{name}, line {number}: a ': section' line must come before the first question")
        elif _is_content(line):
            raise ValueError(f"{name}, line {number}: expected ': section' or four words, not {line!r:.60}")
    return sections


def read_analogies(file: File, encoding: str = "utf-8") -> list[Section]:
    """Read a file like questions-words.txt, by the rules of `parse_analogies`.

    Args:
        file: A path or an open file.
        encoding: The encoding of the file.

    Returns:
        The sections.

    Raises:
        ValueError: A line is malformed, or the file has no questions.
    """
    sections = parse_analogies(read_lines(file, encoding), name_of(file))
    if not any(section.questions for section in sections):
        raise ValueError(f"{name_of(file)} holds no analogy questions")
    return sections


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    quoted = '"' in line and line.count('"') % 2 == 0 and len(separator) == 1 and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    return [cell.strip() for cell in cells]


def _rating(cell: str) -> float | None:
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _columns(lines: Sequence[str], separator: str) -> _Columns | None:
    """Find the pairs in a table of more than three columns, where its header or its row numbers leave no doubt."""
    rows = [_cells(line, separator) for line in lines[: 3 * _MOST_TITLE_LINES]]
    width = max(map(len, rows), key=list(map(len, rows)).count, default=0)
    rows = [row for row in rows if len(row) == width]
    body = [row for row in rows if sum(map(bool, row)) > 3 and any(_rating(cell) is not None for cell in row[2:])]
    if 2 * len(body) < len(rows) or not body:
        return None
    numbers = {row[0] for row in body if row[0].isdecimal()}
    numbered = len(numbers) == len(body) and any(_rating(row[2]) is None for row in body)
    for header in rows[:_MOST_TITLE_LINES]:
        words = [at for at, cell in enumerate(header) if _WORD_HEADER.fullmatch(cell)]
        first, second = words if len(words) == 2 else (1, 2) if numbered or not header[0] else (0, 1)
        for at in range(second + 1, width):
            if _RATING_HEADER.fullmatch(header[at]):
                return _Columns((first, second, at), width)
    return _Columns((1, 2, 3), width) if numbered and not any(any(row[4:]) for row in body) else None


def _pair(line: str, separator: str, columns: _Columns | None = None) -> RatedPair | None:
    cells = _cells(line, separator)
    if columns:
        cells = [cells[at] for at in columns.places] if len(cells) == columns.width and cells[0] else []
    cells = list(filter(None, cells))
    rating = _rating(cells[2]) if len(cells) == 3 else None
    return None if rating is None else RatedPair(cells[0], cells[1], rating)


def _is_broken_pair(line: str, separator: str, columns: _Columns | None) -> bool:
    """Whether a line that looks like a title is really a pair whose rating is missing or spoilt."""
    cells = [cell.strip() for cell in line.split(separator)]
    if columns and len(cells) == columns.width:
        cells = [cells[at] for at in columns.places]
    return separator != " " and len(cells) == 3 and all(cells[:2]) and bool(_SPOILT_RATING.fullmatch(cells[2]))


def _lines_of_pairs(every: Sequence[str], separator: str) -> list[tuple[int, str]]:
    """Number the lines, and leave out blank ones and comments.

    A line that starts with `#` is a comment, as in gensim. But if some pair has a hashtag as its second word, this
    set rates hashtags, so every line that reads as a pair is one.
    """
    pairs = {line: pair for line in every if "#" in line and (pair := _pair(line, separator))}
    rates_hashtags = any(re.match(r"#\w", pair.second) for pair in pairs.values())
    return [(at, line) for at, line in enumerate(every, 1) if _is_content(line) or (rates_hashtags and line in pairs)]


def read_pairs(file: File, delimiter: str = "\t", encoding: str = "utf-8") -> list[RatedPair]:
    """Read lines of two words and a rating, under any title.

    A row number may come first. If a header names the rating's column, there may be any other columns.

    Args:
        file: A path or an open file.
        delimiter: What separates the three. If it finds no pairs, the other usual separators are tried.
        encoding: The encoding of the file.

    Returns:
        The pairs, in the file's order.

    Raises:
        ValueError: A line is malformed, or the file has no pairs.
    """
    every = read_lines(file, encoding)
    for separator in (delimiter, *_SEPARATORS):
        lines = _lines_of_pairs(every, separator)
        columns = _columns([line for _, line in lines], separator)
        pairs = [_pair(line, separator, columns) for _, line in lines]
        first = next((at for at, pair in enumerate(pairs[:_MOST_TITLE_LINES]) if pair), None)
        if first is not None:
            break
    else:
        raise ValueError(
            f"{name_of(file)} holds no lines of two words and a rating. "
            "If it has other columns too, give it a header that calls the rating's column 'score'"
        )
    for at, ((number, line), pair) in enumerate(zip(lines, pairs, strict=True)):
        if not pair and (at >= first or _is_broken_pair(line, separator, columns)):
            raise ValueError(f"{name_of(file)}, line {number}: expected two words and a rating, not {line!r:.60}")
    return [pair for pair in pairs if pair]
