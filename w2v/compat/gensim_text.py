"""gensim's ways to split raw text, which `w2v.utils` exports. `simple_preprocess` is also a fast `tokenizer=`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from w2v import _core
from w2v.arrays import Tokens

_SHORTEST, _LONGEST = 2, 15
_WORD = re.compile(r"[^\W\d]+")
# These two turn all that is not part of a word into spaces. The table is many times faster, but knows only ASCII.
_ASCII_GAPS = bytes(code if code > 127 or _WORD.match(chr(code)) else ord(" ") for code in range(256))
_OTHER_GAPS = re.compile(r"[^\0-\x7f](?<=[\W\d])")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Return `text` as a str. Bytes are decoded with `encoding`, and `errors` is as for `bytes.decode`."""
    return text if isinstance(text, str) else str(text, encoding, errors)


def deaccent(text: str | bytes) -> str:
    """Return `text` without its accents, so that café becomes cafe. Bytes are read as UTF-8."""
    decomposed = unicodedata.normalize("NFD", to_unicode(text))
    return unicodedata.normalize("NFC", "".join(char for char in decomposed if unicodedata.category(char) != "Mn"))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Split text into runs of letters. An underscore counts as a letter, and a digit does not.

    Args:
        text: The text.
        lowercase, to_lower, lower: Any of these turns the text to lower case first.
        deacc: Whether to take the accents off.
        encoding, errors: How to decode `text` if it is bytes.

    Returns:
        An iterator over the words.
    """
    text = to_unicode(text, encoding, errors)
    text = text.lower() if lowercase or to_lower or lower else text
    return iter(_WORD.findall(deaccent(text) if deacc else text))


def _spaced(text: str) -> bytes:
    """`text` as UTF-8, with a space for each character that is not part of a word."""
    return (text if text.isascii() else _OTHER_GAPS.sub(" ", text)).encode().translate(_ASCII_GAPS)


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = _SHORTEST, max_len: int = _LONGEST
) -> list[str]:
    """Split text into lower-case words, as gensim's function of this name does.

    As a model's `tokenizer=`, it is done in compiled code, and it is saved with the model.

    Args:
        doc: The text. Bytes are read as UTF-8, and those that cannot be are dropped.
        deacc: Whether to take the accents off.
        min_len, max_len: Shorter and longer words are left out. So are those that start with an underscore.

    Returns:
        The words.

    Example:
        >>> simple_preprocess("A café, 24 hours a DAY!", deacc=True)
        ['cafe', 'hours', 'day']
    """
    text = to_unicode(doc, errors="ignore").lower()
    words = _spaced(deaccent(text) if deacc else text).decode().split()
    return [word for word in words if min_len <= len(word) <= max_len and word[0] != "_"]


def encode_preprocessed(texts: Sequence[str]) -> tuple[_core.WordTable, Tokens]:
    """Return the word table and the tokens of `simple_preprocess` of each of `texts`, with no str made for a token."""
    cells, found, words = [_spaced(text.lower()) for text in texts], _core.WordTable(), _core.WordTable()
    tokens = found.encode_cells(
        np.frombuffer(b"".join(cells), np.uint8), np.cumsum([0, *map(len, cells)], dtype=np.int64)
    )
    spelled, starts, _ = found.pack()
    lengths = np.diff(np.append(0, np.cumsum(spelled >> 6 != 2))[starts])  # a byte 10xxxxxx continues a character
    wanted = (lengths >= _SHORTEST) & (lengths <= _LONGEST) & (spelled[starts[:-1]] != ord("_"))
    kept, ends = wanted[tokens >> 1], tokens & _core.ENDS_SENTENCE
    sentences = (ends.cumsum() - ends)[kept]
    tokens = tokens[kept] >> 1 << 1 | (np.diff(sentences.astype(np.int64), append=-1) != 0)
    _core.translate(tokens, words.absorb(found, wanted))
    return words, tokens
