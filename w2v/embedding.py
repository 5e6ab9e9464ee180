"""`embed`: the best vectors that w2v knows how to make, with settings that follow from the corpus's counts."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from w2v.corpus.encoded import read_once
from w2v.corpus.frames import is_a
from w2v.corpus.sessions import Sessions
from w2v.corpus.walks import Walks
from w2v.kinds import RECIPES, Facts
from w2v.models import FastText, Word2Vec
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vectors.table import unit

logger = logging.getLogger(__name__)
_OF_NGRAMS = {"min_n", "max_n", "bucket"}
_LONGEST_EDGE = 3  # a source, a target and a weight
_NODE_LENGTH = 2
"""A node's length tells mostly its degree, so all get this one. At 1, a classifier's usual penalty is too strong."""


class Plan(NamedTuple):
    """How to train for `embed`.

    Attributes:
        corpus: The corpus, in a form that is quick to read again.
        model_class: The model to train.
        arguments: The constructor's arguments.
        summary: A sentence that says what was chosen.
    """

    corpus: Any
    model_class: type[Word2Vec]
    arguments: dict[str, Any]
    summary: str


def plan(corpus: Any, kind: str, overrides: Mapping[str, Any]) -> Plan:
    """Count `corpus`, and return the plan for its `kind` with these `overrides`. `embed` describes all three."""
    if kind not in tuple(RECIPES):
        raise ValueError(f"kind must be one of {', '.join(map(repr, RECIPES))}, not {kind!r}")
    for name in overrides.keys() & {"sentences", "corpus_file"}:
        raise TypeError(f"embed takes its corpus as the first argument, and not as {name}=")
    asks_for_ngrams = not _OF_NGRAMS.isdisjoint(overrides)
    # A model without a corpus checks the arguments, before any time is spent on reading.
    blank = (FastText if asks_for_ngrams else Word2Vec)(**overrides)
    given = {**overrides, "tokenizer": blank.tokenizer, "phrases": blank.phrases, "seed": blank.seed}
    if kind == "walks" and (hasattr(corpus, "tocoo") or is_a(corpus, "networkx", "Graph")):
        corpus = Walks(corpus, seed=blank.seed)
    encoded, census = read_once(corpus, given)
    facts = Facts.of(census)
    if kind == "walks" and not isinstance(corpus, Walks) and 1 < facts.sentence_length <= _LONGEST_EDGE:
        raise ValueError("this corpus looks like a graph's edges, and not like walks: pass Walks(edges), or --walks")
    left_out = set(given)
    if not {"min_n", "max_n"}.isdisjoint(given) or given.get("attributes") is not None:
        left_out |= _OF_NGRAMS
    chosen = {name: value for name, value in RECIPES[kind](facts).items() if name not in left_out}
    model_class = FastText if asks_for_ngrams or "max_n" in chosen else Word2Vec
    settings = ", ".join(f"{name}={value}" for name, value in chosen.items())
    summary = f"for {kind} of {census.tokens:,} tokens, {len(census.words):,} of them distinct, chose {settings}"
    logger.info("%s", summary)
    return Plan(encoded, model_class, chosen | given, summary)


def best_vectors(model: Word2Vec, kind: str) -> KeyedVectors:
    """Return the vectors that `embed` takes from a `model` that was trained for this `kind`."""
    if not (model.negative or model.full_softmax):
        return model.wv
    best = model.combined_vectors
    vectors = (
        best.vectors if model.sg else best.vectors + model.syn1neg
    )  # CBOW's outputs are short, so they count twice
    # Most words are rare, so a plain mean would be that of the words which were learned least.
    weights = np.sqrt(best.expandos["count"] + 1, dtype=np.float32)
    vectors -= np.einsum("i,ij->j", weights / weights.sum(), vectors)
    best.vectors = _NODE_LENGTH * unit(vectors) if kind == "walks" else vectors
    return best


def embed(corpus: Any, kind: str | None = None, **overrides: Any) -> KeyedVectors:
    """Make the best vectors that w2v knows how to make, with nothing to tune.

    The corpus is read once and counted. The settings follow from its kind and those counts, and are logged at the
    level INFO. They may change from one release to the next.

    Args:
        corpus: A path, a list of `Path` objects, or sentences in any form that `Word2Vec` takes. For 'walks' it may
            also be a SciPy sparse matrix or a NetworkX graph, which gets the default `Walks`.
        kind: 'text'; 'baskets', whose items have no order; 'sessions', whose items have one; or 'walks' on a graph.
            By default it is 'sessions' for a `Sessions`, 'walks' for a `Walks`, and otherwise 'text'.
        overrides: Any arguments of `Word2Vec` or `FastText`, which replace what would be chosen, or say how to read the
            corpus. `max_n=0` keeps words' spelling out of their vectors.

    Returns:
        A vector for each item or node, or for each word that is not rare. It combines the model's input and output.

    Raises:
        ValueError: `kind` is none of those, or is 'walks' for a list of edges, which belongs in a `Walks`. The
            other errors are those of `Word2Vec`.

    Example:
        >>> baskets = [["tea", "cup", "pot"], ["soap", "towel", "brush"]] * 100
        >>> embed(baskets, kind="baskets", workers=1).doesnt_match(["tea", "cup", "soap"])
        'soap'
    """
    if kind is None:
        kind = "sessions" if isinstance(corpus, Sessions) else "walks" if isinstance(corpus, Walks) else "text"
    encoded, model_class, arguments, _ = plan(corpus, kind, overrides)
    return best_vectors(model_class(encoded, **arguments), kind)
