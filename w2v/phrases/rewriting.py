"""Learning phrases from text files and writing the text out again with them joined."""

from collections.abc import Sequence

from w2v.corpus.inputs import open_files
from w2v.corpus.source import Encodable, Piece, Reading, Source
from w2v.corpus.spool import Recorded
from w2v.corpus.text_files import BLANK
from w2v.formats.files import File, writing
from w2v.formats.overlap import require_separate
from w2v.parallel import ordered_map
from w2v.phrases.joiner import JoinedSource
from w2v.phrases.learning import Phrases


class _Ready(Encodable):
    """Presents a source that is already open as a corpus."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def _source(self, reading: Reading) -> Source:
        return self.source


def _spelled(piece: Piece) -> bytes:
    return bytes(piece.words.spell(piece.tokens)).replace(f"{BLANK}\n".encode(), b"\n")


def rewrite(files: File | list[File], output: File, reading: Reading, passes: Sequence[Phrases]) -> None:
    """Learn phrases from a text, and write it out with them joined, line for line.

    Args:
        files: The text, in any form that `corpus_file=` takes. A table gives a line for each cell that has tokens.
        output: Where to write the result, in UTF-8.
        reading: How to decode and split the text.
        passes: The models that learn. Each learns from the text as the ones before it have joined it.

    Raises:
        ValueError: `output` is one of the files.
    """
    text = open_files(files, reading, BLANK)
    require_separate([output], text.files_read())
    source: Source = Recorded(text)  # playing tokens back is faster than splitting the text again
    for phrases in passes:
        phrases.add_vocab(_Ready(source))
        phrases._counts.discount(BLANK)
        source = JoinedSource(source, phrases._joiner())
    with writing(output) as stream:
        stream.writelines(ordered_map(_spelled, source.pieces(), reading.workers))
