"""The small helpers that gensim's tutorials import. `w2v.utils`, `w2v.test.utils` and `w2v.parsing` export them."""

import importlib.util
import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from w2v.compat.gensim_text import to_unicode
from w2v.formats.files import File, writing

STOPWORDS = frozenset(
    """
    a about above across after again against all almost along already also although always am among an and another any
    anyone anything are around as at be became because become been before behind being below beside besides between
    beyond both but by can cannot could did do does doing done down during each either else enough even ever every
    everyone everything few for from further had has have having he hence her here hers herself him himself his how
    however i if in indeed into is it its itself just least less many may me might mine more most much must my myself
    neither never no nobody none nor not nothing now of off often on once one only onto or other others otherwise our
    ours ourselves out over own per perhaps quite rather same several shall she should since so some someone something
    sometimes still such than that the their theirs them themselves then there therefore these they this those though
    through throughout thus to together too toward towards under unless until up upon us very via was we were what
    whatever when whenever where whereas whether which while who whoever whom whose why will with within without would
    yet you your yours yourself yourselves
    """.split()  # noqa: SIM905
)
"""English function words. The list is w2v's own, and is shorter than gensim's."""


def remove_stopwords(s: str | bytes, stopwords: Collection[str] | None = None) -> str:
    """Return the text `s` without those of its words that are in `stopwords`, which by default is `STOPWORDS`."""
    unwanted = STOPWORDS if stopwords is None else stopwords
    return " ".join(word for word in to_unicode(s).split() if word not in unwanted)


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: File) -> None:
    """Write the sentences of `corpus` to `filename`, one a line, as `corpus_file=` and `LineSentence` read them."""
    with writing(filename) as stream:
        stream.writelines(f"{' '.join(sentence)}\n".encode() for sentence in corpus)


def get_tmpfile(suffix: str) -> str:
    """Return the path of a file called `suffix` in a new temporary folder. The file is not made."""
    return os.path.join(tempfile.mkdtemp(), suffix)


@contextmanager
def temporary_file(name: str = "") -> Iterator[str]:
    """Make a temporary folder for the length of a `with` block. The result is the path of a file `name` in it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield os.path.join(folder, name)


def datapath(fname: str) -> str:
    """Find one of the sample files that come with gensim. w2v has no copy of them, and does not import gensim.

    Args:
        fname: The file's name, such as 'lee_background.cor'. An absolute path stays as it is.

    Returns:
        The path.

    Raises:
        FileNotFoundError: gensim is not installed.
    """
    if os.path.isabs(fname):
        return fname
    gensim = importlib.util.find_spec("gensim")
    if gensim is None or gensim.origin is None:
        raise FileNotFoundError(f"{fname} comes with gensim, which is not installed: give the path of your own file")
    return str(Path(gensim.origin).parent / "test" / "test_data" / fname)
