"""The flags that make a corpus of sessions from a table of events, or one of walks from a graph's edges."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from w2v.corpus.sessions import Sessions
from w2v.corpus.walks import Walks
from w2v.formats.files import File

_OF_SESSIONS = ("gap", "time_format")
_OF_WALKS = ("per_node", "length", "p", "q", "directed", "edge_columns", "unweighted")


def _two_or_three_columns(text: str) -> list[str]:
    if len(columns := text.split(",")) not in (2, 3):
        raise ValueError(text)
    return columns


def add_session_arguments(parser: ArgumentParser) -> None:
    """Add the flags for a table of events to `parser`."""
    events = parser.add_argument_group("a table of events", argument_default=SUPPRESS)
    events.add_argument(
        "--sessions",
        metavar="USER,ITEM[,TIME]",
        type=_two_or_three_columns,
        help="train on each user's items in the order of time, from these columns",
    )
    events.add_argument("--gap", type=float, metavar="X", help="a longer pause starts a session; seconds, for dates")
    events.add_argument("--time-format", metavar="FORMAT", help="as in %%d/%%m/%%Y, for times that are not ISO 8601")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the flags for events and for graphs to `parser`."""
    add_session_arguments(parser)
    graph = parser.add_argument_group("the edges of a graph", argument_default=SUPPRESS)
    graph.add_argument("--walks", action="store_true", help="train on random walks")
    graph.add_argument("--per-node", type=int, metavar="N", help="walks from each node in an epoch (default: 10)")
    graph.add_argument("--length", type=int, metavar="N", help="nodes in a walk (default: 80)")
    graph.add_argument("--p", type=float, metavar="X", help="below 1, walks tend to step back (default: 1)")
    graph.add_argument("--q", type=float, metavar="X", help="below 1, walks tend to move away (default: 1)")
    graph.add_argument("--directed", action="store_true", help="edges lead only from source to target")
    graph.add_argument("--edge-columns", metavar="SOURCE,TARGET[,WEIGHT]", type=_two_or_three_columns)
    graph.add_argument("--unweighted", action="store_true", help="ignore the edges' weights")


def corpus_of(args: Namespace, files: list[File], settings: Mapping[str, Any]) -> Sessions | Walks | None:
    """Make the corpus that the flags ask for.

    Args:
        args: The parsed flags.
        files: The files of the events or the edges.
        settings: The model's settings, of which the encoding and the seed matter here. Missing ones are defaults.

    Returns:
        The corpus, or None if the files are to be read as they are.

    Raises:
        ValueError: A flag is given without the one that it belongs to, or the files cannot be read in this way.
    """
    given = vars(args)
    for flag, others in (("sessions", _OF_SESSIONS), ("walks", _OF_WALKS)):
        for name in others:
            if name in given and flag not in given:
                raise ValueError(f"--{name.replace('_', '-')} needs --{flag}")
    if "sessions" in given and "walks" in given:
        raise ValueError("--sessions and --walks are different corpora: choose one")
    options = {name: given[name] for name in (*_OF_SESSIONS, *_OF_WALKS) if name in given}
    options |= {name: settings[name] for name in ("encoding", "unicode_errors") if name in settings}
    if "sessions" in given:
        user, item, *time = args.sessions
        return Sessions(files, user, item, time[0] if time else None, **options)
    if "walks" not in given:
        return None
    options |= dict(zip(("source", "target", "weight"), options.pop("edge_columns", ()), strict=False))
    options |= {"weight": False} if options.pop("unweighted", False) else {}
    return Walks(files, seed=settings.get("seed", 1), **options)
