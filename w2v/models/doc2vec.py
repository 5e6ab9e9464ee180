"""`Doc2Vec`. As in gensim, this module also has the classes of its corpora."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from w2v.arrays import KEY_TYPES, AnyKey, Array, Floats, Key, Tokens
from w2v.backends.documents import LocalDocuments
from w2v.compat.gensim3_names import refuse_unknown_arguments
from w2v.compat.gensim_documents import GensimDocumentNames
from w2v.corpus.census import Census
from w2v.corpus.documents import DocumentOpener, TaggedDocument, TaggedLineDocument, documents_in
from w2v.corpus.epochs import Epochs
from w2v.corpus.source import Source
from w2v.corpus.tags import DocumentCheck, TagCounts, Tagged, TaggedCensus, count_tags
from w2v.formats.attributes import Ignore
from w2v.formats.files import File
from w2v.formats.native import Document
from w2v.models import tags
from w2v.models.building import Building
from w2v.models.word2vec import FAST_VERSION, Word2Vec
from w2v.settings import Settings, real_number, whole_number
from w2v.training.backend import Backend
from w2v.training.documents import DocumentSettings, DocumentSpec, Inference
from w2v.training.spec import lock_factors
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vectors.table import unit
from w2v.vocab import TrimRule
from w2v.weights.matrices import Matrices, shaped, trainable

__all__ = ["FAST_VERSION", "Doc2Vec", "TaggedDocument", "TaggedLineDocument"]

type Text = str | Iterable[Key]
"""A new document: a list of tokens, or its text if the model has a tokenizer."""
_NO_TAGS = TagCounts([], np.empty(0, np.int64), np.empty(0, np.int64))
_SHARED_ARGUMENTS = {*Settings.declarations(), "hashfxn", "batch_words", "progress"} - {"sg"}


class Doc2Vec(GensimDocumentNames, Word2Vec):
    """Vectors for documents, with gensim 4's parameters. They are in `dv`, by tag, and the words' vectors are in `wv`.

    Given a corpus, the constructor builds the vocabulary and trains. The model has the methods of `Word2Vec`, which
    here take documents where those take sentences.

    Args:
        documents: Any iterable of `TaggedDocument`. Documents may have several tags, and may share them.
        corpus_file: Text files with a document on each line, whose tag is the line's number from 0.
        dm: 1 for PV-DM, in which the tags and the surrounding words together predict each word. 0 for PV-DBOW, in which
            each tag predicts each word by itself.
        dm_mean: For PV-DM, 1 to average the tags and the context, and 0 to sum them. It sets `cbow_mean`.
        dbow_words: For PV-DBOW, 1 to train the word vectors too, by skip-gram. Otherwise they stay random.
        dm_concat: This must be 0.
        dv: An empty `KeyedVectors` to hold the tags, in place of a new one.
        dm_tag_count, dv_mapfile: These have no effect.
        window: As for `Word2Vec`. PV-DBOW without `dbow_words` has no use for it, and there it may be 0.
        vector_size, comment, trim_rule, callbacks, epochs, shrink_windows: As for `Word2Vec`.
        **kwargs: The other parameters of `Word2Vec`, apart from `sg`, `column` and `attributes`.

    Attributes:
        dv: The tags and their vectors. A tag whose documents have no known word has zeros.

    Raises:
        ValueError, TypeError, RuntimeError, FloatingPointError: As for `Word2Vec`.
        NotImplementedError: `dm_concat` is 1.

    Example:
        >>> from w2v import Doc2Vec, TaggedDocument
        >>> documents = [TaggedDocument(["cat", "purrs"], ["pets"]), TaggedDocument(["car", "honks"], ["roads"])] * 200
        >>> model = Doc2Vec(documents, dm=0, vector_size=16, sample=0, workers=1)
        >>> model.dv.most_similar([model.infer_vector(["a", "cat"])], topn=1)[0][0]
        'pets'
    """

    _SETTINGS = DocumentSettings
    _SPEC = DocumentSpec
    _OPENER = DocumentOpener
    _FIT_CHECK = DocumentCheck
    _KIND = "doc2vec model"
    _pickled_as = "Doc2Vec"
    dbow_words: int
    dm_concat: int

    def __init__(
        self,
        documents: Any = None,
        corpus_file: File | list[File] | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: None = None,
        comment: str | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Sequence[Any] = (),
        window: int | tuple[int, int] = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        **kwargs: Any,
    ) -> None:
        refuse_unknown_arguments("Doc2Vec", kwargs.keys() - _SHARED_ARGUMENTS)
        arguments = {"seed": Settings.seed, **locals(), **kwargs, "sentences": documents, "sg": not int(dm)}
        self._construct(arguments | ({} if dm_mean is None else {"cbow_mean": dm_mean}))

    def __getitem__(self, tag: AnyKey | Iterable[AnyKey]) -> Array:  # type: ignore[override]
        """Return the vector of a word or else of a `tag`, or a row for each in a list. Others are a KeyError."""
        if not isinstance(tag, KEY_TYPES):
            return np.vstack([self[each] for each in tag])
        return self.wv[tag] if tag in self.wv.key_to_index else self.dv[tag]

    def infer_vector(
        self, doc_words: Text, alpha: float | None = None, min_alpha: float | None = None, epochs: int | None = None
    ) -> Floats:
        """Find the vector of a new document. The same words always give the same vector, and the model does not change.

        Args:
            doc_words: Its tokens, or its text if the model has a `tokenizer`. Unknown words are passed over.
            alpha, min_alpha, epochs: The learning rate at the start and at the end, and the number of passes over the
                document. By default they are the model's.

        Returns:
            The vector, which is zeros if no word is known.

        Raises:
            TypeError: `doc_words` is a str, and the model has no tokenizer.
            RuntimeError: The model has no vocabulary.
            ValueError: A parameter is out of range.
        """
        return self.infer_vectors([doc_words], alpha, min_alpha, epochs)[0]

    def infer_vectors(
        self,
        documents: Iterable[Text | TaggedDocument],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """Find the vectors of many new documents, with the model's `workers`.

        Args:
            documents: Each is as for `infer_vector`, or is a `TaggedDocument`, whose tags are not looked at.
            alpha, min_alpha, epochs: As for `infer_vector`.

        Returns:
            A matrix with a row for each document, which is exactly what `infer_vector` gives for it.

        Raises:
            TypeError, RuntimeError, ValueError: As for `infer_vector`.
        """
        self._require_vocabulary()
        if isinstance(documents, str):
            raise TypeError("documents must be a list of documents, not a str: use infer_vector for one")
        settings = self._settings()
        inference = Inference(
            self._spec(settings),
            {name: np.require(each, np.float32, "C") for name, each in self._state.matrices(self.wv, settings).items()},
            whole_number("epochs", epochs or self.epochs, 1),
            real_number("alpha", alpha or self.alpha),
            real_number("min_alpha", self.min_alpha if min_alpha is None else min_alpha),
            scaled=not alpha and settings.alpha is None,
        )
        return inference.vectors(map(self._words_of, documents), self.wv.key_to_index)

    def similarity_unseen_docs(
        self,
        doc_words1: Text,
        doc_words2: Text,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> float:
        """Compare two new documents.

        Args:
            doc_words1, doc_words2, alpha, min_alpha, epochs: As for `infer_vector`.

        Returns:
            The cosine of their inferred vectors, or 0 if either has no known word.
        """
        first, second = unit(self.infer_vectors([doc_words1, doc_words2], alpha, min_alpha, epochs))
        return float(first @ second)

    def reset_from(self, other_model: Building) -> None:
        """Take the vocabulary and the tags of `other_model`, with fresh weights. Raises a RuntimeError without one."""
        super().reset_from(other_model)
        counts = tags.tags_of(other_model.dv) if isinstance(other_model, Doc2Vec) else _NO_TAGS
        tags.adopt(self.dv, counts, self._settings(), update=False)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Return what `Word2Vec.estimate_memory` does for `vocab_size` and `report`, with the tags that there are."""
        parts = {"doctag_lookup": tags.BYTES_A_KEY * len(self.dv), "doctag_syn0": 4 * len(self.dv) * self.vector_size}
        return super().estimate_memory(vocab_size, (report or {}) | parts)

    def train_on(self, open_backend: Any, resume: bool = False, callbacks: Sequence[Any] = ()) -> NoReturn:
        """Raise a NotImplementedError, whatever `open_backend`, `resume` and `callbacks` are."""
        raise NotImplementedError("Doc2Vec trains on one machine: use its train method")

    def _words_of(self, document: Any) -> Iterable[Key]:
        words = document if type(document) is list else getattr(document, "words", document)
        if isinstance(words, str) and self.tokenizer is None:
            raise TypeError(f"a document must be a list of tokens, not a str: {words!r:.60}. Split it first")
        return words if type(words) is list and self.phrases is None else self.tokenize(words)

    def _start(self, settings: Settings) -> None:
        super()._start(settings)
        self.dv = KeyedVectors(settings.vector_size)

    def _set_up(self, arguments: Mapping[str, Any]) -> None:
        self._document_settings(self._settings())
        self.dv = self.dv if arguments["dv"] is None else arguments["dv"]

    @staticmethod
    def _document_settings(settings: Settings) -> DocumentSettings:
        assert isinstance(settings, DocumentSettings)
        settings.require_trainable()
        return settings

    def _count(self, source: Source, trim_rule: TrimRule | None = None, keep_tokens: bool = False) -> Census:
        census = super()._count(source, trim_rule, keep_tokens)
        return TaggedCensus(**vars(census), tags=count_tags(documents_in(source).taggings))

    def _adopt(
        self, census: Census, update: bool = False, keep_raw_vocab: bool = False, trim_rule: TrimRule | None = None
    ) -> Tokens:
        rows = super()._adopt(census, update, keep_raw_vocab, trim_rule)
        tags.adopt(self.dv, getattr(census, "tags", _NO_TAGS), self._settings(), update)
        return rows

    def _backend(self, corpus: Epochs, source: Source) -> Backend:
        return LocalDocuments(Tagged(corpus, documents_in(source), self.dv.key_to_index, len(self.dv)))

    def _spec(self, settings: Settings, rates: Matrices | None = None) -> DocumentSpec:
        spec = super()._spec(self._document_settings(settings), rates)
        assert isinstance(spec, DocumentSpec)
        factors = lock_factors(self.dv.vectors_lockf, len(self.dv))
        rates = dict(spec.rates)
        if len(own := rates.pop("tags", ())) == len(self.dv):  # tags may have been added since the run began
            factors = np.asarray(own, np.float32) * (1 if factors is None else factors)
        rates |= {} if factors is None else {"tags": factors}
        documents, words = (self.dv.expandos.get(name, 0) for name in tags.COUNTS)
        return replace(spec, rates=rates, tag_documents=documents, tag_words=words)

    def _matrices(self, settings: Settings) -> Matrices:
        vectors = shaped("dv.vectors", self.dv.vectors, (len(self.dv), settings.vector_size))
        return {**super()._matrices(settings), "tags": vectors}

    @contextmanager
    def _lend(self, settings: Settings) -> Iterator[Matrices]:
        dv = self.dv
        dv.vectors = trainable(self._matrices(settings)["tags"])
        try:
            with super()._lend(settings) as matrices:
                yield {**matrices, "tags": dv.vectors}
        finally:
            dv.norms = None

    def _document(self, ignore: Ignore = ()) -> Document:
        document = super()._document(ignore)
        document.tensors |= {tags.PREFIX + name: each for name, each in self.dv._document(ignore).tensors.items()}
        return document

    def _restore_document(self, document: Document, keys: list[Any] | None = None) -> None:
        super()._restore_document(document, keys)
        if keys is not None:  # a pickle holds `dv` as an object, as it does `wv`
            self.dv = KeyedVectors._from_document(tags.nested_in(document))

    def _pickled_parts(self) -> tuple[Document, dict[str, Any]]:
        document, attributes = super()._pickled_parts()
        return document, attributes | {"dv": self.dv}
