"""word2vec.c's analogies, for three words on each line of standard input."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options
from w2v.compat.commands import prompt


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    vectors = options.vectors_of(args)
    for words in prompt.questions("three words"):
        if len(words) < 3:
            print(f"Only {len(words)} words were entered; an analogy takes three words")
        elif keys := prompt.locate(vectors, words):
            prompt.answer(vectors, keys[1:3], keys[:1], "Distance")
