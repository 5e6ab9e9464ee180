"""word2vec.c's neighbours of the words on each line of standard input."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options
from w2v.compat.commands import prompt


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    vectors = options.vectors_of(args)
    for words in prompt.questions("word or sentence"):
        if keys := prompt.locate(vectors, words):
            prompt.answer(vectors, keys, [], "Cosine distance")
