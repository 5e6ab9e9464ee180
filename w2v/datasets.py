"""Small corpora that need no download."""

import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

common_texts = [
    ["human", "interface", "computer"],
    ["survey", "user", "computer", "system", "response", "time"],
    ["eps", "user", "interface", "system"],
    ["system", "human", "system", "eps"],
    ["user", "response", "time"],
    ["trees"],
    ["graph", "trees"],
    ["graph", "minors", "trees"],
    ["graph", "minors", "survey"],
]
"""The index terms of the nine titles in Deerwester et al., 1990."""


def standard_library() -> Iterator[list[str]]:
    """Read the source of the running Python's standard library as a corpus.

    Yields:
        The lower-cased words of one paragraph, leaving out words of one letter. The list may be empty.
    """
    root = Path(sysconfig.get_path("stdlib"))
    folders = [entry for entry in root.iterdir() if entry.name.isidentifier()]  # site-packages is not one
    for path in sorted([*root.glob("*.py"), *(path for folder in folders for path in folder.rglob("*.py"))]):
        for paragraph in path.read_text("latin-1").lower().split("\n\n"):
            yield re.findall("[a-z]{2,}", paragraph)
