"""The settings and the spec of a model of documents, and the inference of vectors for new ones."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats, Key, Tokens
from w2v.machine import simd
from w2v.parallel import ordered_map
from w2v.settings import Settings, _window, _zero_or_one, setting
from w2v.training import tuning
from w2v.training.rates import has_random_start
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices


@dataclass(frozen=True, eq=False)
class DocumentSettings(Settings):
    """The settings of `Doc2Vec`. As in gensim, `sg` is 1 for PV-DBOW and 0 for PV-DM."""

    window: int | tuple[int, int] = setting(5, lambda name, value: 0 if value == 0 else _window(name, value))
    dbow_words: int = setting(0, _zero_or_one)
    dm_concat: int = setting(0, _zero_or_one)  # only a model that gensim saved can have this

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.window == 0 and (self.dbow_words or not self.sg):
            raise ValueError("window=0 leaves words no context, so it needs dm=0 and dbow_words=0")
        if self.column is not None and self.column is not False:
            raise ValueError("Doc2Vec reads no column: pass a TaggedDocument for each row, with that row's tags")

    def require_trainable(self) -> None:
        """Raise a NotImplementedError if these settings ask for concatenation."""
        if self.dm_concat and not self.sg:
            raise NotImplementedError(
                "dm_concat=1 is not supported: w2v neither trains nor infers by concatenating the context. "
                "Use dm=1 for its mean, or dm=0 for PV-DBOW, which is faster and usually better"
            )


@dataclass(frozen=True, eq=False)
class DocumentSpec(Spec):
    """A spec whose matrices include 'tags', with a row for each tag.

    Attributes:
        tag_documents, tag_words: For each tag, the number of its documents and the tokens in them.
        inferring: Whether only the tags learn.
    """

    settings: DocumentSettings
    tag_documents: Array | int = 0
    tag_words: Array | int = 0
    inferring: bool = False

    def first_rates(self, matrices: Matrices, passes: float, even: bool) -> dict[str, Floats]:
        words = np.broadcast_to(self.tag_words, len(matrices["tags"]))
        rates = self.tag_rates(words * passes, words / np.maximum(self.tag_documents, 1))
        rates[~has_random_start(matrices["tags"])] = 1
        factor = np.float32(1 if self.settings.sg else tuning.DM_WORD_RATE)
        others = super().first_rates(matrices, passes, even)
        return {name: factor * each for name, each in others.items()} | {"tags": rates}

    def tag_rates(self, tokens: Array, lengths: Array) -> Floats:
        """Return the rates of new tags, which will be trained on so many `tokens` in documents of these `lengths`."""
        enough, least, most = tuning.DBOW_TAG_RATES if self.settings.sg else tuning.DM_TAG_RATES
        inputs = 1 if self.settings.sg else np.clip(lengths, 1, 1 + sum(self.settings.window_sides) / 2)
        return np.sqrt(enough / np.maximum(tokens, 1)).clip(least, most * inputs).astype(np.float32)

    def network_arguments(self, matrices: Matrices) -> dict[str, Any]:
        arguments = super().network_arguments(matrices)
        if self.settings.sg and not self.settings.dbow_words:
            arguments |= {"left": 0, "right": 0}
        if len(matrices["tags"]):
            arguments |= {"tags": matrices["tags"], "tag_rates": self.rates.get("tags"), "inferring": self.inferring}
        return arguments


class Inference(NamedTuple):
    """How to find the vectors of new documents.

    Attributes:
        spec: The model's spec.
        matrices: Its weights, which are only read.
        epochs: The passes over each document.
        alpha, min_alpha: The learning rate at the start and at the end.
        scaled: Whether each document has a rate of its own, as a factor on those.
    """

    spec: DocumentSpec
    matrices: Matrices
    epochs: int
    alpha: float
    min_alpha: float
    scaled: bool

    def vectors(self, documents: Iterable[Iterable[Key]], rows: Mapping[Key, int]) -> Floats:
        """Return a vector for each of `documents`, whose known words have these `rows`. All the workers share them."""
        settings = self.spec.settings
        batches = _batches(documents, rows, tuning.INFERRED_A_BATCH // self.epochs)
        parts = ordered_map(self._vectors_of, batches, settings.workers, queued=settings.workers)
        return np.concatenate([np.empty((0, settings.vector_size), np.float32), *parts])

    def _vectors_of(self, batch: tuple[Tokens, Counts]) -> Floats:
        (words, lengths), settings = batch, self.spec.settings
        vectors = np.zeros((len(lengths), settings.vector_size), np.float32)
        factor = np.float32(tuning.DBOW_INFERENCE_RATE if settings.sg else 1)
        rates = {"tags": factor * self.spec.tag_rates(lengths * self.epochs, lengths)} if self.scaled else {}
        network = replace(self.spec, rates=rates, inferring=True).network({**self.matrices, "tags": vectors})
        offsets, seed = np.append(0, lengths.cumsum()), settings.seed % 2**64
        _core.infer(network, simd(), words, offsets, seed, self.epochs, self.alpha, self.min_alpha)
        if not (abs(vectors) <= tuning.LARGEST_WEIGHT).all():
            raise FloatingPointError(
                f"inference diverged: alpha={self.alpha:g} is too large, or a weight is not finite"
            )
        return vectors


def _batches(documents: Iterable[Iterable[Key]], rows: Mapping[Key, int], size: int) -> Iterator[tuple[Tokens, Counts]]:
    """The rows of the known words of about `size` tokens of documents, and how many of those each document has."""
    found: list[int] = []
    lengths: list[int] = []
    for document in documents:
        lengths.append(_core.known_rows(document, rows, found))
        if len(found) + len(lengths) >= size:
            yield np.array(found, np.uint32), np.array(lengths, np.int64)
            found, lengths = [], []
    if lengths:
        yield np.array(found, np.uint32), np.array(lengths, np.int64)
