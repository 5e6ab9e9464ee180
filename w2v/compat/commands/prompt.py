"""What `distance` and `word-analogy` share: questions from standard input, and their answers."""

import sys
from collections.abc import Iterator

from w2v.arrays import Key
from w2v.cli.options import keys_of
from w2v.formats.text import printable
from w2v.vectors.keyed_vectors import KeyedVectors

_ANSWERS = 40


def questions(asking_for: str) -> Iterator[list[str]]:
    """Prompt for `asking_for`, and yield the words of each line until EXIT or the end of standard input."""
    while True:
        print(f"Enter {asking_for} (EXIT to break): ", end="", flush=True)
        line = sys.stdin.readline()
        if not line or line.strip() == "EXIT":
            print()
            return
        if words := line.removeprefix("\ufeff").split():
            yield words


def locate(vectors: KeyedVectors, words: list[str]) -> list[Key] | None:
    """Print the row of each of `words` in `vectors`, and return their keys, or None at the first unknown word."""
    keys = keys_of(vectors, words)
    for key in keys:
        print(f"\nWord: {printable(key)}  Position in vocabulary: {vectors.get_index(key, -1)}")
        if key not in vectors:
            print("Out of dictionary word!")
            return None
    return keys


def answer(vectors: KeyedVectors, positive: list[Key], negative: list[Key], measure: str) -> None:
    """Print the neighbours of `positive` less `negative` in `vectors`, with `measure` as the heading of the scores."""
    print(f"\n{'Word':>50}{measure:>22}\n{'-' * 72}")
    for key, score in vectors.most_similar(positive, negative, topn=_ANSWERS):
        print(f"{printable(key):>50}\t\t{score:f}")
