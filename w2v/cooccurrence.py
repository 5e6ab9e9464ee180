"""The count-based baseline for word2vec: a co-occurrence matrix and its truncated SVD."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from w2v import _core, vocab
from w2v.arrays import Array
from w2v.corpus.census import take_census
from w2v.corpus.epochs import Stored
from w2v.corpus.inputs import open_corpus
from w2v.corpus.source import Reading
from w2v.extras import import_extra
from w2v.formats.files import File
from w2v.phrases.frozen import PhrasesArgument, text_pipeline
from w2v.settings import Column, Settings, Tokenizer, whole_number, worker_count
from w2v.vectors.keyed_vectors import KeyedVectors

_PAIRS_AT_ONCE = 1 << 20


class Cooccurrence:
    """Count how often each two words come up near each other in a sentence.

    Args:
        corpus: Sentences in any form that `Word2Vec` takes, or the path of its files.
        window: The greatest distance, in words, at which two words count as near each other.
        min_count: Words that come up less often are taken out, before distances are measured.
        workers: How many threads read the corpus. The default is one for each usable core.
        tokenizer, encoding, corpus_file, unicode_errors, column, phrases: As for `Word2Vec`.

    Attributes:
        matrix: The counts, as a symmetric SciPy sparse matrix with a row and a column for each word.
        index_to_key: The word of each row, the most frequent first.
        key_to_index: The row of each word.
        counts: How often each word comes up in the corpus.

    Raises:
        ImportError: The `sklearn` extra is not installed.
        RuntimeError: No word comes up `min_count` times.
        ValueError: `window` is below 1.

    Example:
        >>> counted = Cooccurrence([["the", "red", "fox"], ["the", "red", "hen"]], window=1)
        >>> int(counted.matrix[counted.key_to_index["the"], counted.key_to_index["red"]])
        2
        >>> counted.factorize(vector_size=2)["fox"].shape
        (2,)
    """

    def __init__(
        self,
        corpus: Iterable[object] | File | None = None,
        window: int = 2,
        min_count: int = 1,
        workers: int | None = None,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8",
        *,
        corpus_file: File | list[File] | None = None,
        unicode_errors: str = "strict",
        column: Column | None = None,
        phrases: PhrasesArgument | None = None,
    ) -> None:
        sparse = import_extra("scipy.sparse", "sklearn")
        self.window = whole_number("window", window, 1)
        settings = Settings(
            min_count=min_count,
            workers=worker_count(workers),
            encoding=encoding,
            unicode_errors=unicode_errors,
            column=column,
            **text_pipeline(tokenizer, phrases),
        )
        source = open_corpus(corpus, Reading.of(settings), corpus_file)
        census = take_census(source, keep_tokens=True)
        self.index_to_key, self.counts, rows, _ = vocab.choose(census, settings, None)
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key)}
        # Each pair is counted once, under its lower row, so adding the transpose gives the symmetric matrix.
        low, high, counts = self._count(Stored.from_census(source, census, rows)).items()
        upper = sparse.csr_matrix((counts, (low, high)), shape=(len(self.counts),) * 2)
        self.matrix = upper + upper.T

    def _count(self, corpus: Stored) -> _core.PairTable:
        """Count the pairs a part of the corpus at a time. The first `held` of `recent` carry a window across parts."""
        pairs, recent, held = _core.PairTable(), np.empty(min(self.window, corpus.tokens), np.uint32), 0
        step = _PAIRS_AT_ONCE // len(recent) + 1
        for tokens in corpus.read():
            for start in range(0, len(tokens), step):
                held = pairs.count_windows(tokens[start : start + step], recent, held)
        return pairs

    def _ppmi(self) -> Any:
        """The positive pointwise mutual information: the log of each count over what chance would give, if above 0."""
        totals = np.asarray(self.matrix.sum(axis=1), float).ravel()
        weighted = self.matrix.astype(np.float32)
        expected = totals.repeat(np.diff(weighted.indptr)) * totals[weighted.indices] / max(totals.sum(), 1)
        weighted.data = np.maximum(np.log(weighted.data / expected), 0).astype(np.float32)
        weighted.eliminate_zeros()
        return weighted

    def factorize(
        self, vector_size: int = 100, weighting: str = "ppmi", power: float = 0.5, seed: int = 1
    ) -> KeyedVectors:
        """Make word vectors from the counts, by a truncated singular value decomposition U S V'.

        Args:
            vector_size: How many singular values to keep, which is the size of each vector.
            weighting: 'ppmi' replaces each count by its positive pointwise mutual information first, which stops
                frequent words from dominating. 'raw' uses the counts as they are.
            power: The vectors are U * S ** power. With 0 every direction weighs the same.
            seed: The seed of the randomised decomposition.

        Returns:
            A vector for each word, with its frequency as the attribute 'count'.

        Raises:
            ValueError: `weighting` is neither of those, or `vector_size` is below 1 or above the number of words.
        """
        if weighting not in ("ppmi", "raw"):
            raise ValueError(f"weighting must be 'ppmi' or 'raw', not {weighting!r}")
        if whole_number("vector_size", vector_size, 1) > len(self.index_to_key):
            raise ValueError(f"vector_size={vector_size} is more than the {len(self.index_to_key)} words can fill")
        matrix = self._ppmi() if weighting == "ppmi" else self.matrix.astype(np.float32)
        left, singular, _ = import_extra("sklearn.utils.extmath", "sklearn").randomized_svd(
            matrix, vector_size, n_oversamples=30, n_iter=7, random_state=seed
        )
        vectors: Array = np.ascontiguousarray(left * singular**power, np.float32)
        result = KeyedVectors(vector_size)
        result._fill(list(self.index_to_key), vectors, {"count": self.counts.copy()})
        return result
