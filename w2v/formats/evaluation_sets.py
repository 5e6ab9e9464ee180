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


class Section(NamedTuple):
    """A named group of analogy questions, each of four words."""

    name: str
    questions: list[tuple[str, ...]]


class RatedPair(NamedTuple):
    """Two words, and how alike people rated them."""

    first: str
    second: str
    rating: float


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
    return any(re.match(r"\s*:\s", line) for line in lines) or all(len(line.split()) == 4 for line in lines)


def parse_analogies(lines: Sequence[str], name: str) -> list[Section]:
    """Parse `: section` lines, each followed by lines of four words.

    Lines above the first section are a title. Within a section every line of four words is a question, even if it
    starts with `#` as a hashtag does. Any other line that starts with `#` is a comment.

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
    for number, line in enumerate(lines[first:], first + 1):
        words = line.split()
        if _is_heading(line):
            sections.append(Section(line.strip().lstrip(":").strip(), []))
        elif sections and len(words) == 4:
            sections[-1].questions.append(tuple(words))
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
    return [cell.strip() for cell in cells if cell.strip()]


def _pair(line: str, separator: str) -> RatedPair | None:
    try:
        first, second, rating = _cells(line, separator)
        value = float(unicodedata.normalize("NFKC", rating).replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError, csv.Error:
        return None
    return RatedPair(first, second, value) if math.isfinite(value) else None


def _is_broken_pair(line: str, separator: str) -> bool:
    """Whether a line that looks like a title is really a pair whose rating is missing or spoilt."""
    cells = [cell.strip() for cell in line.split(separator)]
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
        pairs = [_pair(line, separator) for _, line in lines]
        first = next((at for at, pair in enumerate(pairs[:_MOST_TITLE_LINES]) if pair), None)
        if first is not None:
            break
    else:
        raise ValueError(f"{name_of(file)} holds no lines of two words and a rating")
    for at, ((number, line), pair) in enumerate(zip(lines, pairs, strict=True)):
        if not pair and (at >= first or _is_broken_pair(line, separator)):
            raise ValueError(f"{name_of(file)}, line {number}: expected two words and a rating, not {line!r:.60}")
    return [pair for pair in pairs if pair]
