"""`Word2Vec`: its constructor, and the questions that its output side answers."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np

from w2v.arrays import Floats, Key
from w2v.compat import old_pickles
from w2v.compat.gensim3_names import OlderModelNames, refuse_unknown_arguments
from w2v.corpus.readers import MAX_WORDS_IN_BATCH, LineSentence, PathLineSentences, Text8Corpus
from w2v.formats.files import File
from w2v.models import with_parts
from w2v.models.front import Model
from w2v.parts.attributes import AttributeSource
from w2v.phrases.frozen import PhrasesArgument
from w2v.settings import Column, Settings, Tokenizer
from w2v.training.scoring import log_probabilities
from w2v.vectors.attribute_vectors import AttributeKeyedVectors
from w2v.vectors.composed import ComposedVectors
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vectors.terms import Ranked
from w2v.vocab import TrimRule

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]

logger = logging.getLogger(__name__)
FAST_VERSION = 1
"""Programs written for gensim check that this is not -1, which there means that the compiled code is missing."""


class Word2Vec(Model, OlderModelNames):
    """Word vectors by CBOW or skip-gram, with gensim 4's parameters. The vectors are in `wv`.

    Given a corpus, the constructor builds the vocabulary and trains; otherwise call `build_vocab` and `train`.

    Args:
        sentences: Any iterable of lists of str or int tokens, a 2-D integer array, a pandas or Arrow column, or
            a data frame with `column`.
        corpus_file: A text file with a sentence a line, or a table with `column`, compressed or not; or a folder, a
            pattern, a zip or tar archive or a list of those.
        vector_size: Numbers in a vector.
        alpha: The learning rate at first. It falls linearly to `min_alpha`. If you give it, every word has that rate,
            as in gensim. If you leave it unset, it is 0.025 times a factor for each word, and rare words learn faster.
        window: How far the context reaches, or (words to the left, words to the right).
        min_count: Rarer words are left out.
        max_vocab_size: The most distinct words to hold while counting; rare ones are dropped on the way.
        sample: A word of frequency f is kept with the chance sqrt(sample / f) + sample / f. 0 keeps all.
        seed: With one worker or `deterministic=True`, a seed gives the same vectors on every run.
        workers: Threads; by default, or with -1, one for each usable core.
        sg: 1 for skip-gram, 0 for CBOW.
        hs: 1 for hierarchical softmax, alone with `negative=0`.
        negative: Noise words for each prediction, drawn by count to the power `ns_exponent`.
        cbow_mean: 1 to average the context, 0 to sum it.
        epochs: Passes over the corpus.
        null_word: 1 adds the word NUL to the vocabulary.
        trim_rule: `rule(word, count, min_count)` gives RULE_KEEP, RULE_DISCARD or RULE_DEFAULT.
        sorted_vocab: 1 orders words by falling count, 0 by first sight.
        compute_loss: Keep the total that `get_latest_training_loss` gives. `history` is always kept.
        callbacks: See `w2v.callbacks`. They also serve later `train` calls.
        comment: Text that is saved with the model.
        max_final_vocab: Raises `min_count` until no more than this many words are left.
        shrink_windows: Draw each window's reach from 1 to `window`.
        full_softmax: Train on the exact cross-entropy instead of negative sampling; for small vocabularies.
        shuffle: Take stretches of whole sentences in a new order in each epoch. False keeps the corpus's order.
        deterministic: The same seed, `workers` and instruction set give the same bits, on any cores under any load.
        tokenizer: Splits raw text: a function from str to tokens, 'simple' or 'jieba'.
        encoding: That of corpus files.
        unicode_errors: What to do with bytes that cannot be decoded: 'strict' raises, 'ignore' or 'replace' go on.
        column: The column of a table that holds the text or the lists of tokens, by name or by position from 0.
            False reads every file as plain text, even one that looks like a table.
        phrases: A `Phrases` or `FrozenPhrases`, the path of one, or a list with one for each pass. They are joined in
            every corpus and saved with the model. Their tokenizer serves if the model is given none.
        attributes: A mapping, or a function, from a token to a list of its attributes, such as a brand and a category.
            Tokens then learn from others with the same attributes, and `wv.vector_from` places a new one.
        own_weight: With `attributes`, the weight of a token's own row in its vector. Its attributes share the rest.
        progress: Whether to show a progress bar; by default, on a terminal or in a notebook.
        hashfxn, batch_words: These tune gensim's internals and have no effect.

    Attributes:
        wv: The words and their vectors. Each setting is an attribute too, and a change to it holds from the next epoch.
        corpus_count, corpus_total_words: The sentences and the tokens in the corpus that was counted last.
        effective_min_count: The count that a word needed, which `max_final_vocab` may have raised above `min_count`.
        stop_training: A callback sets this to end the run after the epoch under way.

    Raises:
        ValueError: A setting is out of range, or no sentence has two words of the vocabulary.
        TypeError: The corpus is not an iterable of lists of tokens, or an argument is unknown.
        RuntimeError: No word reaches `min_count`.
        FloatingPointError: Training diverged, because `alpha` is too high.

    Example:
        >>> from w2v import Word2Vec
        >>> corpus = [["the", "cat", "purrs"], ["the", "kitten", "purrs"], ["a", "car", "honks"]] * 200
        >>> model = Word2Vec(corpus, vector_size=16, sample=0, workers=1)
        >>> model.wv.doesnt_match(["cat", "kitten", "car"])
        'car'
    """

    _pickled_as = "Word2Vec"

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: File | list[File] | None = None,
        vector_size: int = 100,
        alpha: float | None = None,
        window: int | tuple[int, int] = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        full_softmax: bool = False,
        shuffle: bool = True,
        deterministic: bool = False,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        column: Column | None = None,
        phrases: PhrasesArgument | None = None,
        attributes: AttributeSource | None = None,
        own_weight: float = 0.5,
        progress: bool | None = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown_arguments("Word2Vec", unknown)
        self._construct(locals())

    def _start(self, settings: Settings) -> None:
        super()._start(settings)
        self._attributes_of: AttributeSource | None = None  # a function, which is asked about each new word

    def _set_up(self, arguments: Mapping[str, Any]) -> None:
        if (attributes := arguments["attributes"]) is not None:
            self.wv = AttributeKeyedVectors(self.vector_size, arguments["own_weight"])
            self.wv.set_attributes(attributes)
            self._attributes_of = None if hasattr(attributes, "items") else attributes

    def _meet(self, keys: list[Any], update: bool) -> None:
        if isinstance(self.wv, AttributeKeyedVectors):
            with_parts.learn_attributes(self.wv, self._attributes_of, keys, update)

    def __repr__(self) -> str:
        """The class, the number of words, the size of the vectors and the learning rate."""
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    @classmethod
    def from_vectors(cls, vectors: KeyedVectors, **parameters: Any) -> Self:
        """Start a model from pretrained vectors. Call `build_vocab(corpus, update=True)` next, and then `train`.

        Args:
            vectors: The vectors, which are copied. Rows that are reserved and still empty are left out.
            parameters: The constructor's, apart from `vector_size`.

        Returns:
            The model. Its counts are zero, so that subsampling and negatives will follow your corpus.
        """
        model = cls(vector_size=vectors.vector_size, **parameters)
        keys = [key for key in vectors.index_to_key if key is not None]  # reserved rows come last
        rows = np.array(vectors.vectors[: len(keys)], np.float32)
        model._meet(keys, update=True)
        model.wv._fill(keys, rows, {"count": np.zeros(len(keys), np.int64)})
        if isinstance(model.wv, ComposedVectors):
            with_parts.start_from_own_rows(model.wv)
        return model

    @property
    def context_vectors(self) -> KeyedVectors:
        """The output side, `syn1neg`, by key. It shares that memory; take it again after training."""
        context = KeyedVectors(self.vector_size)
        context._fill(list(self.wv.index_to_key), self.syn1neg, {"count": self.wv._counts()})
        return context

    @property
    def combined_vectors(self) -> KeyedVectors:
        """Each word's input and output vectors added, less the mean of those sums. This is a copy, and needs `syn1neg`.

        After CBOW, they usually score some points higher than `wv` on analogies, similarity and recommendations.

        Example:
            >>> from w2v import Word2Vec
            >>> model = Word2Vec([["red", "fox"], ["blue", "whale"]] * 500, sample=0, workers=1)
            >>> model.combined_vectors.most_similar("blue", topn=1)[0][0]
            'whale'
        """
        vectors = np.add(self.wv.vectors, self.syn1neg, dtype=np.float32)
        vectors -= vectors.mean(axis=0, dtype=float).astype(np.float32)
        combined = KeyedVectors(self.vector_size)
        combined._fill(list(self.wv.index_to_key), vectors, {"count": self.wv._counts()})
        return combined

    def predict_output_word(self, context_words_list: Iterable[Key], topn: int = 10) -> Ranked | None:
        """Find the likeliest words for the middle of a context.

        Args:
            context_words_list: The words around it. Unknown ones are passed over.
            topn: How many words to return.

        Returns:
            (word, probability) pairs, the likeliest first, or None if no word of the context is known.

        Raises:
            RuntimeError: The model has only vectors, or only hierarchical softmax.
            TypeError: The context is a str or a mapping, and not a list of words.

        Example:
            >>> from w2v import Word2Vec
            >>> model = Word2Vec([["red", "fox"], ["blue", "whale"]] * 500, sample=0, workers=1)
            >>> model.predict_output_word(["blue"], topn=1)[0][0]
            'whale'
        """
        if "syn1neg" not in self._state.weights.matrices or not len(self.wv):
            raise RuntimeError("predict_output_word needs a model trained with negative > 0 or full_softmax=True")
        context = self.wv[[word for word in _tokens("context_words_list", context_words_list) if word in self.wv]]
        if not len(context):
            logger.warning("none of the context words is in the vocabulary")
            return None
        scores = self.syn1neg @ (context.mean(axis=0) if self.cbow_mean else context.sum(axis=0))
        odds = np.exp(scores - scores.max())
        best = np.argpartition(-odds, min(topn, len(odds)) - 1)[: max(topn, 0)]
        return [(self.wv.index_to_key[row], float(odds[row] / odds.sum())) for row in best[np.argsort(-odds[best])]]

    def score(
        self,
        sentences: Iterable[Iterable[Key]],
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """Find the log probability of sentences. This needs `hs=1` or `full_softmax=True`, and only reads the weights.

        Args:
            sentences: Lists of tokens. Unknown words are passed over.
            total_sentences: How many to score at most; by default, all.
            chunksize, queue_factor, report_delay: These tune gensim's internals and have no effect.

        Returns:
            For each sentence, the sum of the log probabilities of the predictions in all its windows.

        Raises:
            RuntimeError: The model has no vocabulary, or has only negative sampling.
            TypeError: A sentence is a str or a mapping, and not a list of tokens.
        """
        self._require_vocabulary()
        settings, state, rows = self._settings(), self._state, self.wv.key_to_index
        if not (settings.hs or settings.full_softmax):
            raise RuntimeError("score needs true probabilities: train with hs=1 or full_softmax=True")
        known = (
            np.array([rows[word] for word in _tokens("a sentence", sentence) if word in rows], np.int64)
            for sentence in islice(sentences, total_sentences)
        )
        tables = state.tables(state.view(self.wv, settings), settings)
        matrices = {**state.matrices(self.wv, settings), "vectors": self.wv.vectors}  # composed, if words have parts
        return log_probabilities(known, settings, tables, matrices)


def _tokens(name: str, sentence: Iterable[Key]) -> list[Key]:
    """`sentence` as a list. Text and mappings are refused, since letters or field names would pass for words."""
    if isinstance(sentence, str | bytes | Mapping):
        raise TypeError(f"{name} must be a list of tokens, not a {type(sentence).__name__}: {sentence!r:.60}")
    return list(sentence)


old_pickles.provide_modules(Word2Vec)
