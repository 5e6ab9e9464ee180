"""Text in and out: decoding a file, with errors that say where and what to do."""

import codecs
import re
from collections.abc import Iterable, Iterator

from w2v.formats.files import File, name_of, reading

CHUNK = 1 << 20
LONGEST_TOKEN = 1 << 20
# Control characters, line and paragraph separators, the codes that reorder the text after them, lone surrogates,
# and the byte order mark and noncharacters, which files and XML would not pass on.
_UNSAFE_TO_SHOW = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")


def require_codec(encoding: str, errors: str) -> None:
    """Raise LookupError unless `encoding` is a text encoding and `errors` an error handler that Python knows."""
    " ".encode(encoding)
    codecs.lookup_error(errors)


def explained(error: UnicodeDecodeError, place: str, remedy: str) -> UnicodeDecodeError:
    """Return `error` with `place` and `remedy` in its message, and with only the bytes near the fault."""
    start = max(error.start - 20, 0)
    reason = f"{error.reason} ({place}). {remedy}"
    return UnicodeDecodeError(
        error.encoding, bytes(error.object[start : error.end + 20]), error.start - start, error.end - start, reason
    )


def read_chunks(file: File, encoding: str = "utf-8", errors: str = "strict") -> Iterator[str]:
    """Decode a file a little at a time.

    Args:
        file: A path or an open file.
        encoding: The encoding of the file.
        errors: What to do with bytes that cannot be decoded, as in `bytes.decode`.

    Yields:
        The text without a byte order mark, in chunks that may end within a line or a word.

    Raises:
        LookupError: There is no such `encoding` or `errors`.
        ValueError: The file is not in this encoding.
    """
    require_codec(encoding, errors)
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    remedy = "Give the file's encoding, as in encoding='gbk', 'utf-16' or 'latin-1'"
    lines, at_start = 0, True
    with reading(file) as stream:
        while True:
            data: bytes | str = stream.read(CHUNK)
            try:
                text = data if isinstance(data, str) else decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                lines += bytes(error.object[: error.start]).decode(encoding, "replace").count("\n")
                raise explained(error, f"{name_of(file)}, line {lines + 1}", remedy) from None
            if not data:
                return
            if at_start and 4 * text[:4096].count("\0") > len(text[:4096]):
                raise ValueError(f"{name_of(file)} is full of NUL bytes, so it is not {encoding} text. {remedy}")
            yield text.removeprefix("\ufeff") if at_start else text
            lines, at_start = lines + text.count("\n"), False


def whole_lines(chunks: Iterable[str], name: str, split_long_lines: bool = False) -> Iterator[str]:
    """The text of `chunks`, cut only at the ends of lines.

    With `split_long_lines`, a line that is longer than a chunk is also cut between tokens, to bound the memory used.
    `name` is what an error calls the file.
    """
    carried = ""
    for chunk in chunks:
        text = carried + chunk
        cut = text.rfind("\n") + 1
        cut = max(cut, text.rfind("\r", cut, -1) + 1)  # a last CR may be half of a CRLF
        carried = text[cut:]
        if not cut and split_long_lines:
            last = text.rsplit(None, 1)[-1] if text.strip() else ""
            if len(last) > LONGEST_TOKEN:
                raise ValueError(f"{name} has over {LONGEST_TOKEN:,} characters without white space: pass tokenizer=")
            cut = len(text.rstrip()) - len(last)
            carried = last + (text[-1] if text[-1:].isspace() else "")
        if cut:
            yield text[:cut]
    if carried:
        yield carried + "\r"  # ends the last sentence, and is not counted as a line


def split_lines(text: str) -> list[str]:
    """Split `text` at LF, CRLF and CR only. `str.splitlines` also splits at characters that may be in a line."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def read_lines(file: File, encoding: str = "utf-8", errors: str = "strict") -> list[str]:
    """Return the lines of `file` without their ends. `encoding` and `errors` are as for `read_chunks`."""
    return split_lines("".join(read_chunks(file, encoding, errors)))


def printable(key: object) -> str:
    """Return `key` as text for a table or a label.

    Characters that a terminal or a table would act on become backslash escapes. Invisible characters that are part
    of a word's spelling stay, such as the joiners in Persian and in emoji, unless the key has nothing else to show.
    """
    text = str(key)
    if not any(map(str.isprintable, text)):
        return text.encode("unicode_escape").decode()
    return _UNSAFE_TO_SHOW.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
