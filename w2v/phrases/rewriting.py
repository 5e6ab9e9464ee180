"""Learning phrases from text files and writing the text out again with them joined."""

from collections.abc import Sequence
from typing import Any

from w2v.corpus.source import Encodable, Piece, Reading, Source
from w2v.corpus.spool import Recorded
from w2v.corpus.text_files import TextFiles, list_files
from w2v.formats.files import File, writing
from w2v.parallel import ordered_map
from w2v.phrases.joining import JoinedSource
from w2v.phrases.learning import Phrases

_BLANK = "\uffff"  # a noncharacter: it stands for a blank line, so that the output's lines match the input's


class _Ready(Encodable):
    def __init__(self, source: Source) -> None:
        self.source = source

    def _source(self, reading: Reading) -> Source:
        return self.source


def _spelled(piece: Piece) -> bytes:
    return bytes(piece.words.spell(piece.tokens)).replace(f"{_BLANK}\n".encode(), b"\n")


def rewrite(files: Any, output: File, reading: Reading, passes: Sequence[Phrases]) -> None:
    """Each of `passes` learns from the text as the ones before it have joined it."""
    text = TextFiles(list_files(files), reading, blank=_BLANK)
    source: Source = Recorded(text)  # playing tokens back is faster than splitting the text again
    for phrases in passes:
        phrases.add_vocab(_Ready(source))
        phrases._counts.discount(_BLANK)
        source = JoinedSource(source, phrases._joiner())
    with writing(output) as stream:
        stream.writelines(ordered_map(_spelled, source.pieces(), reading.workers))
