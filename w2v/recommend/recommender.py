"""`Recommender`: fitting, asking, evaluating and saving."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Key, Tokens
from w2v.corpus.census import take_census
from w2v.corpus.encoded import READING_SETTINGS, Encoded
from w2v.corpus.frames import is_frame
from w2v.corpus.inputs import names_files, open_corpus
from w2v.corpus.readers import decoded_sentences
from w2v.corpus.source import Reading, Source
from w2v.formats import native
from w2v.formats.files import File, PathLike, name_of
from w2v.formats.pickling import PickledAsDocument
from w2v.formats.saved import load_document
from w2v.parts.attributes import Attributes, AttributeSource
from w2v.recommend import held_out
from w2v.recommend.attribute_files import read_attributes
from w2v.recommend.blend import fit_weights, usual_weights
from w2v.recommend.signals import MEANS, SIGNALS, Catalogue, ItemAttributes
from w2v.settings import Settings, whole_number
from w2v.vectors.missing import listed
from w2v.vectors.search import Ranking
from w2v.vectors.terms import Ranked

logger = logging.getLogger(__name__)
_OF_TRAINING = ("vector_size", "epochs", "min_count", "max_final_vocab", "seed", "workers", "deterministic", "progress")
_OFFERED = (*_OF_TRAINING, *READING_SETTINGS)
_FEWEST_CASES = 20  # with fewer held-out items, a second round of training would tell nothing
_LONGEST_CASE = 1000
_MATRICES = ("counts", "inputs", "targets", "rarities", "centres")


def _shuffled_within(tokens: Tokens, seed: int) -> Tokens:
    """The same sessions, each in a random order. A basket's items often come sorted, which is nothing to learn."""
    ends = tokens & np.uint32(_core.ENDS_SENTENCE)
    sessions = ends.cumsum(dtype=float) - ends
    return (tokens - ends)[np.argsort(sessions + np.random.default_rng(seed).random(len(tokens)) / 2)] | ends


class Recommender(PickledAsDocument):
    """Recommends the next items for a history, with nothing to tune. docs/recommendations.md explains how.

    Any number of threads may ask one recommender at once.

    Args:
        ordered: Whether the order within a session means something. Pass False for baskets.
        repeats: Whether a history's own items may be recommended again, as suits groceries or songs.
        settings: Any of these, which `Word2Vec` describes: vector_size (64), min_count (1), epochs (chosen from the
            counts), max_final_vocab, seed, workers, deterministic and progress; and for reading sessions, tokenizer,
            encoding, unicode_errors and column.

    Raises:
        TypeError: A setting is not one of those.
        ValueError: A setting is out of range.

    Example:
        >>> sessions = [["kettle", "tea", "cup"], ["brush", "soap", "towel"]] * 200
        >>> recommender = Recommender(workers=1).fit(sessions)
        >>> [item for item, score in recommender.recommend(["never seen", "kettle", "tea"], topn=1)]
        ['cup']
    """

    _pickled_as = "Recommender"

    def __init__(self, *, ordered: bool = True, repeats: bool = False, **settings: Any) -> None:
        for name in settings.keys() - set(_OFFERED):
            raise TypeError(f"Recommender has no setting {name!r}. It has ordered, repeats, {', '.join(_OFFERED)}")
        Settings.among(settings)
        self._ordered, self._repeats, self._settings = bool(ordered), bool(repeats), settings
        self._fitted: tuple[Catalogue, Array, Counts] | None = None  # with the weights and the held-out items' ranks

    def __repr__(self) -> str:
        """The class and the number of items."""
        return f"{type(self).__name__}<{f'{len(self.items):,} items' if self._fitted else 'not fitted'}>"

    def _state(self) -> tuple[Catalogue, Array, Counts]:
        if self._fitted is None:
            raise RuntimeError("the recommender has not been fitted: call fit, or Recommender.load")
        return self._fitted

    @property
    def items(self) -> list[Key]:
        """The items that can be recommended, the commonest first."""
        return list(self._state()[0].items)

    @property
    def weights(self) -> dict[str, float]:
        """How much 'next', 'similar', 'attributes' and 'popularity' count. 'attributes' is 0 if they did not help."""
        weights = self._state()[1]
        totals = dict(zip(SIGNALS, weights[:-1].reshape(-1, MEANS).sum(axis=1).tolist(), strict=False))
        return dict.fromkeys(SIGNALS, 0.0) | totals | {"popularity": float(weights[-1])}

    def _reading(self) -> Reading:
        return Reading.of(Settings.among(self._settings))

    def _open(self, sessions: Any) -> Source:
        return open_corpus(sessions, self._reading())

    def _learn(self, words: _core.WordTable, tokens: Tokens, epochs: int) -> Catalogue:
        shared = {"vector_size": 64, "min_count": 1, "epochs": epochs, "sample": 0, "ns_exponent": 0.5}
        shared |= {name: value for name, value in self._settings.items() if name in _OF_TRAINING}
        of_next = {"sg": 1, "negative": 40, "window": (0, 8) if self._ordered else 8}
        of_similar = {"sg": 0, "negative": 20, "window": 10}
        return Catalogue.learn(Encoded.of_array(words, tokens), shared | of_next, shared | of_similar)

    def _attributes(self, source: AttributeSource | PathLike | None, items: list[Key]) -> ItemAttributes:
        """Attributes in any form, as a checked mapping. A table's ids become ints if all `items` are such."""
        if names_files(source) or is_frame(source):
            named, as_ints = read_attributes(source, self._reading()), not any(isinstance(one, str) for one in items)
            source = {
                int(item) if as_ints and item.removeprefix("-").isdecimal() else item: names
                for item, names in named.items()
            }
        return Attributes(1).including({} if source is None else source, items).of_item  # type: ignore[arg-type]

    def fit(self, sessions: Any, attributes: AttributeSource | PathLike | None = None) -> Self:
        """Learn from sessions, in place of anything learned before.

        This trains twice. The first time, some sessions' last items are held out, to find how much each signal counts.

        Args:
            sessions: Each user's items in the order of time: a `Sessions`, lists of items, a path, or any other corpus.
            attributes: A mapping from an item to its attributes, such as ['brand:acme', 'soap'], or a function that
                gives them, or a data frame or the path of a file of them. They count only as far as the held-out items
                show that they help. Items that are in no session enter by them, as with `add_items`.

        Returns:
            This recommender.

        Raises:
            TypeError: `sessions` is not a corpus, or an item's attributes are not a list of str and int.
            ValueError: No session has two items, or `attributes` names none of the items.
        """
        census = take_census(self._open(sessions), keep_tokens=True)
        if census.encoded is None or not census.tokens:
            raise ValueError("there are no sessions to learn from")
        words, tokens = census.words, census.encoded.items(0, census.tokens)
        if (tokens & _core.ENDS_SENTENCE).all():
            raise ValueError("no session has two items. A session is a list of items, as in ['kettle', 'tea']")
        seed, items = Settings.among(self._settings).seed, words.keys()
        described = self._attributes(attributes, items)
        if described and described.keys().isdisjoint(items):
            examples = f"It has {next(iter(described))!r}, for example, and the sessions have {items[0]!r}"
            raise ValueError(f"attributes describes none of the sessions' items. {examples}")
        tokens = tokens if self._ordered else _shuffled_within(tokens, seed)
        # The more often the average item comes up, the fewer passes it needs.
        epochs = int(np.clip(round(40 * (len(items) / len(tokens)) ** 0.5), 3, 20))

        rest, cases = held_out.hold_out(words, tokens, seed, _LONGEST_CASE)
        weights, ranks = usual_weights(len(SIGNALS) - 1, self._ordered), np.zeros((2, 0), np.int64)
        if len(cases) >= _FEWEST_CASES and not (rest & _core.ENDS_SENTENCE).all():
            trial = self._learn(words, rest, epochs).with_centres(described)
            trial = trial.with_profiles(described) if described else trial
            asked = held_out.Cases.of(cases, trial)
            weights = fit_weights(trial, asked, self._ordered, self._repeats)
            ranks = held_out.ranks(trial, asked, weights, self._repeats)
            del trial

        catalogue, plain = self._learn(words, tokens, epochs).with_centres(described), (len(SIGNALS) - 1) * MEANS
        if weights[plain:-1].any():
            catalogue = catalogue.with_profiles(described)
        else:
            weights = np.append(weights[:plain], weights[-1])
        self._fitted = catalogue.with_new_items(described), weights, ranks
        shown = ", ".join(f"{name} {weight:.2f}" for name, weight in self.weights.items())
        logger.info("%d held-out items give the weights: %s", ranks.shape[1], shown)
        return self

    def add_items(self, attributes: Mapping[Any, Iterable[Key]] | PathLike) -> list[Key]:
        """Let new items be recommended, and count in histories. Each is placed among the items with its attributes.

        This copies the vectors, so add many items in one call, and from one thread.

        Args:
            attributes: Each new item's attributes, as a mapping, a data frame or a file. Known items do not change.

        Returns:
            The items that were added. One that has no attribute which `fit` saw is left out.

        Raises:
            RuntimeError: The recommender was not fitted, or was fitted without attributes.
            TypeError: An item's attributes are not a list of str and int.
        """
        old, weights, ranks = self._state()
        if not old.attributes:
            raise RuntimeError("new items are placed by their attributes, so fit must be given attributes too")
        described = self._attributes(attributes, old.items)
        old.known_rows(described)
        self._fitted = (new := old.with_new_items(described)), weights, ranks
        return new.items[len(old.items) :]

    def recommend(self, history: Iterable[Key], topn: int = 10, candidates: Iterable[Key] | None = None) -> Ranked:
        """Find the items that are likeliest to come next.

        Args:
            history: A user's items, the oldest first. Unknown ones are passed over. If none is left, the most popular
                items are recommended.
            topn: How many items to return.
            candidates: If given, only these items can be recommended, such as those in stock.

        Returns:
            (item, score) pairs, the best first. Scores compare only within one list.

        Raises:
            RuntimeError: The recommender has not been fitted.
            TypeError: `history` or `candidates` is a str, and not a list.
            ValueError: An item is the int 7 where the sessions had '7', or the reverse. Or `topn` is negative.
        """
        return self.recommend_batch([history], topn, candidates)[0]

    def recommend_batch(
        self, histories: Iterable[Iterable[Key]], topn: int = 10, candidates: Iterable[Key] | None = None
    ) -> list[Ranked]:
        """Do `recommend` for many histories at once, which is several times faster than a loop.

        Args:
            histories: The histories, such as a `Sessions`.
            topn, candidates: As for `recommend`, whose errors this raises too.

        Returns:
            A list of (item, score) pairs for each history.
        """
        (catalogue, weights, _), topn = self._state(), whole_number("topn", topn, 0)
        known = [catalogue.known_rows(listed("a history", history)) for history in listed("histories", histories)]
        among, items = None, catalogue.items
        if candidates is not None:
            among = np.unique(np.array(catalogue.known_rows(listed("candidates", candidates)), np.int64))
            items = [items[row] for row in among.tolist()]
        results = []
        for scores in catalogue.scores(known, weights, self._repeats, among):
            ranking = Ranking(len(scores), min(topn, len(items)))
            ranking.offer(scores, np.ones(len(items), np.float32))
            for rows, best in zip(*(each.tolist() for each in ranking.result()), strict=True):
                results.append([(items[row], score) for row, score in zip(rows, best, strict=True) if score > -np.inf])
        return results

    def evaluate(self, sessions: Any = None, topn: int = 10) -> dict[str, float]:
        """Predict each session's last item from those before it, and compare with recommending the popular items.

        Args:
            sessions: Sessions in any form that `fit` takes, whose last items it has not seen. Those of one item are
                passed over. By default, the result is that for the items which `fit` held out.
            topn: How many items are recommended each time.

        Returns:
            'recall', the share of last items that were recommended, and 'ndcg', which gives less for a lower place;
            'popularity_recall' and 'popularity_ndcg'; and the number of 'cases'. An unknown last item is a miss.

        Raises:
            RuntimeError: The recommender has not been fitted.
            ValueError: There is no item to predict.
        """
        (catalogue, weights, ranks), topn = self._state(), whole_number("topn", topn, 1)
        if sessions is not None:
            cases = [session for session in decoded_sentences(self._open(sessions).pieces()) if len(session) > 1]
            ranks = held_out.ranks(catalogue, held_out.Cases.of(cases, catalogue), weights, self._repeats)
        if not ranks.size:
            cause = "fit had too few events to hold any out" if sessions is None else "no session has two items"
            raise ValueError(f"there is nothing to evaluate: {cause}")
        return held_out.summary(ranks, topn)

    def _document(self) -> native.Document:
        catalogue, weights, ranks = self._state()
        tensors = {name: getattr(catalogue, name) for name in _MATRICES} | {"weights": weights, "ranks": ranks}
        tensors |= native.pack_keys("items", catalogue.items) | native.pack_keys("attributes", catalogue.attributes)
        # A function cannot be saved, and the number of threads is a matter of the machine.
        settings = {name: value for name, value in self._settings.items() if name != "workers" and not callable(value)}
        fields = {"ordered": self._ordered, "repeats": self._repeats, "settings": settings}
        return native.Document("recommender", fields, tensors)

    def _restore_document(self, document: native.Document) -> None:
        fields, tensors = document.fields, document.tensors
        items, attributes = native.unpack_keys("items", tensors), native.unpack_keys("attributes", tensors)
        catalogue = Catalogue(items=items, attributes=attributes, **{name: tensors[name] for name in _MATRICES})
        if not len(catalogue.rows) == len(catalogue.counts) == len(catalogue.inputs) == len(catalogue.targets):
            raise ValueError(f"its arrays do not fit its {len(catalogue.items)} items")
        self._ordered, self._repeats, self._settings = fields["ordered"], fields["repeats"], fields["settings"]
        self._fitted = catalogue, tensors["weights"], tensors["ranks"]

    def _pickled_parts(self) -> tuple[native.Document | None, dict[str, Any]]:
        if self._fitted is None:
            return None, dict(vars(self))
        return self._document(), self._attributes_except(["_fitted"])

    def save(self, fname: File) -> None:
        """Write one native file, whole or not at all.

        Args:
            fname: A path, a URL or an open binary file.

        Raises:
            RuntimeError: The recommender has not been fitted.
            OSError: The file cannot be written.
        """
        native.save(fname, self._document())

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open a file that `save` wrote. Nothing in it is run.

        Args:
            fname: A path, a URL or an open binary file.
            mmap: 'r' to read the vectors from the file on demand, so that processes share one copy.

        Returns:
            The recommender.

        Raises:
            ValueError: The file is damaged, or holds something else.
            OSError: The file cannot be read or mapped.
        """
        document, loaded = load_document(fname, ["recommender"], mmap), cls.__new__(cls)
        with native.refusing_damage(name_of(fname)):
            loaded._restore_document(document)
        return loaded
