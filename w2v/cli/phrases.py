"""Join words that go together, such as new york, and write the text out again."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from w2v.cli import options, output_formats
from w2v.corpus.source import Reading
from w2v.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from w2v.phrases.rewriting import rewrite
from w2v.settings import UNICODE_ERRORS, whole_number, worker_count


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    options.add_corpus(parser)
    parser.add_argument("-o", "--output", required=True, help="the text with phrases joined, in UTF-8")
    parser.add_argument("--min-count", type=int, default=5, help="rarer pairs never join (default: 5)")
    parser.add_argument(
        "--threshold", type=float, help="a pair joins if it scores above this (default: 10, or 0.5 for npmi)"
    )
    parser.add_argument("--scoring", choices=["default", "npmi"], default="default")
    parser.add_argument("--delimiter", default="_", help="goes between the words of a phrase (default: _)")
    parser.add_argument(
        "--connector-words", metavar="WORDS", default="", help="'english', or words with commas between"
    )
    parser.add_argument("--max-vocab-size", type=int, default=40_000_000, help="the most words and pairs to hold")
    parser.add_argument(
        "--passes", type=int, default=1, help="each pass can double the length of a phrase (default: 1)"
    )
    parser.add_argument("--save", metavar="PATH", help="also save the phrases of all passes, for FrozenPhrases.load")
    parser.add_argument("--tokenizer", help="split raw text: simple or jieba")
    parser.add_argument("--encoding", default="utf-8", help="of the corpus (default: utf-8)")
    parser.add_argument("--unicode-errors", choices=UNICODE_ERRORS, default="strict", help="for undecodable bytes")
    parser.add_argument(
        "--column", default=SUPPRESS, help="a table's column of text or tokens: its name, or its position from 0"
    )
    parser.add_argument("--workers", type=int, help="threads; by default, one for each core")


def run(args: Namespace) -> None:
    """Carry out the command that the parsed `args` describe."""
    corpus = options.corpus_of(args)
    output_formats.refuse_other_formats(args.output, "This output is text, so end its name in .txt")
    output_formats.require_native_name(args.save)
    options.check_outputs([args.output, args.save], corpus)
    connectors = (
        ENGLISH_CONNECTOR_WORDS if args.connector_words == "english" else args.connector_words.replace(",", " ").split()
    )
    threshold = {"default": 10, "npmi": 0.5}[args.scoring] if args.threshold is None else args.threshold
    passes = [
        Phrases(
            None,
            args.min_count,
            threshold,
            args.max_vocab_size,
            args.delimiter,
            scoring=args.scoring,
            connector_words=connectors,
            tokenizer=args.tokenizer,
        )
        for _ in range(whole_number("passes", args.passes, 1))
    ]
    workers, column = worker_count(args.workers), vars(args).get("column")
    reading = Reading(workers, args.tokenizer, args.encoding, unicode_errors=args.unicode_errors, column=column)
    rewrite(corpus, args.output, reading, passes)
    if args.save:
        FrozenPhrases.chain(passes).save(args.save)
