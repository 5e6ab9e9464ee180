"""Text in and out: decoding a file, with errors that say where and what to do."""

import codecs
from collections.abc import Iterator

from w2v.formats.files import File, name_of, reading

CHUNK = 1 << 20


def explained(error: UnicodeDecodeError, place: str, remedy: str) -> UnicodeDecodeError:
    start = max(error.start - 20, 0)
    reason = f"{error.reason} ({place}). {remedy}"
    return UnicodeDecodeError(
        error.encoding, bytes(error.object[start : error.end + 20]), error.start - start, error.end - start, reason
    )


def read_chunks(file: File, encoding: str = "utf-8", errors: str = "strict") -> Iterator[str]:
    """The file's text in chunks that end anywhere, without a byte order mark."""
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
            lines, at_start = lines + count_lines(text), False


def count_lines(text: str) -> int:
    return len(text) - len(text.replace("\n", ""))  # several times faster than str.count


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR only; `str.splitlines` also splits at characters that may be in a line."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def read_lines(file: File, encoding: str = "utf-8", errors: str = "strict") -> list[str]:
    return split_lines("".join(read_chunks(file, encoding, errors)))


def printable(key: object) -> str:
    """A key on one line, with nothing that a terminal or a table would act on."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in str(key))
