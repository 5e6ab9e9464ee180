"""Draw words and their neighbours, or a model's loss; or write files for the Embedding Projector."""

from argparse import ArgumentParser, Namespace

from w2v import plot
from w2v.cli import options
from w2v.models import Word2Vec


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_vectors(parser)
    parser.add_argument("words", nargs="*", help="(default: clusters of common words; all words for the Projector)")
    parser.add_argument("-o", "--output", help="the picture: .png, .svg or .pdf")
    parser.add_argument("-n", "--topn", type=int, default=8, help="neighbours of each word (default: 8)")
    parser.add_argument("--loss", action="store_true", help="draw the loss of each epoch instead")
    parser.add_argument("--projector", metavar="PREFIX", help="write PREFIX_tensor.tsv and PREFIX_metadata.tsv")


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    if not args.output and (args.loss or not args.projector):
        raise ValueError("give -o for a picture, or --projector")
    for_projector = plot.projector_paths(args.projector) if args.projector else ()
    options.check_outputs([args.output, *for_projector], options.vector_files(args.vectors))
    if args.loss:
        plot.plot_loss(Word2Vec.load(args.vectors).history, args.output)
        return
    vectors = options.vectors_of(args)
    words = options.keys_of(vectors, args.words)
    if args.output:
        plot.plot_words(vectors, words or None, args.output, args.topn)
    if args.projector:
        plot.write_projector(vectors, args.projector, plot.neighbourhoods(vectors, words, args.topn) if words else None)
