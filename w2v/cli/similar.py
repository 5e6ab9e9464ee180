"""Show the nearest neighbours of a word, or of the mean of several."""

from argparse import ArgumentParser, Namespace

from w2v.cli import options, output


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    parser.add_argument("words", nargs="+")
    parser.add_argument("--negative", nargs="+", default=[], metavar="WORD", help="words to move away from")
    add_search_options(parser)


def add_search_options(parser: ArgumentParser) -> None:
    """Add to `parser` the flags that `show` reads."""
    parser.add_argument("-n", "--topn", type=int, default=10, help="how many to show (default: 10)")
    parser.add_argument("--restrict-vocab", type=int, metavar="N", help="search only the first N words")
    output.add_json_flag(parser)


def show(args: Namespace, positive: list[str], negative: list[str]) -> None:
    """Print the neighbours of the words `positive` less the words `negative`, in the vectors that `args` names."""
    vectors = options.vectors_of(args)
    terms = options.keys_of(vectors, positive), options.keys_of(vectors, negative)
    found = vectors.most_similar(*terms, topn=args.topn, restrict_vocab=args.restrict_vocab)
    output.print_records(args, [{"word": word, "similarity": score} for word, score in found])


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    show(args, args.words, args.negative)
