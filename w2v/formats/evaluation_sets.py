"""Reading analogy questions and rated word pairs, as people and spreadsheets save them."""

import csv
import math
import re
import unicodedata
from typing import NamedTuple

from w2v.formats.files import File, name_of
from w2v.formats.text import read_lines

_SEPARATORS = "\t,;| "
_MOST_TITLE_LINES = 8
_SPOILT_RATING = re.compile(r"|nan|[-+]?inf(inity)?|n/?a|#.*|.*\s[-+]?[\d.,]+", re.IGNORECASE)


class Section(NamedTuple):
    name: str
    questions: list[tuple[str, ...]]


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


def _content(file: File, encoding: str) -> list[tuple[int, str]]:
    lines = enumerate(read_lines(file, encoding), 1)
    return [(number, line) for number, line in lines if line.strip().strip(_SEPARATORS) and not line.startswith("#")]


def holds_analogies(file: File, encoding: str = "utf-8") -> bool:
    lines = [line for _, line in _content(file, encoding)]
    return any(re.match(r"\s*:\s", line) for line in lines) or all(len(line.split()) == 4 for line in lines)


def read_analogies(file: File, encoding: str = "utf-8") -> list[Section]:
    """`: section` lines, each followed by lines of four words. Lines above the first section are a title."""
    lines = _content(file, encoding)
    headings = [
        bool(re.match(r"\s*:", line)) and (line.split()[0] == ":" or len(line.split()) != 4) for _, line in lines
    ]
    first = headings.index(True) if any(headings) else 0
    first = 0 if all(len(line.split()) == 4 for _, line in lines[:first]) else first
    sections: list[Section] = []
    for (number, line), heading in zip(lines[first:], headings[first:], strict=True):
        if heading:
            sections.append(Section(line.strip().lstrip(":").strip(), []))
        elif len(words := line.split()) != 4:
            raise ValueError(f"{name_of(file)}, line {number}: expected ': section' or four words, not {line!r:.60}")
        elif not sections:
            raise ValueError(f"{name_of(file)}, line {number}: a ': section' line must come before the first question")
        else:
            sections[-1].questions.append(tuple(words))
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
    except (ValueError, csv.Error):
        return None
    return RatedPair(first, second, value) if math.isfinite(value) else None


def _is_broken_pair(line: str, separator: str) -> bool:
    """Whether a line above the first pair is one whose rating is missing or spoilt, and so no title or header."""
    cells = [cell.strip() for cell in line.split(separator)]
    return separator != " " and len(cells) == 3 and all(cells[:2]) and bool(_SPOILT_RATING.fullmatch(cells[2]))


def read_pairs(file: File, delimiter: str = "\t", encoding: str = "utf-8") -> list[RatedPair]:
    """Lines of two words and a rating, under any title. Other separators are tried if `delimiter` finds none."""
    lines = _content(file, encoding)
    for separator in (delimiter, *_SEPARATORS):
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
