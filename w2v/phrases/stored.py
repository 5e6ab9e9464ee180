"""Saving, loading and pickling either kind of phrase model."""

from abc import abstractmethod
from typing import Any, ClassVar, Self, cast

from w2v.arrays import Array
from w2v.compat.gensim_idioms import Lifecycle
from w2v.corpus.tokenizers import saved_form
from w2v.formats import native
from w2v.formats.attributes import Ignore, pack_user_attributes, restore_user_attributes
from w2v.formats.files import File, name_of
from w2v.formats.pickling import PickledAsDocument
from w2v.formats.saved import load_document
from w2v.phrases.joining import READING_DEFAULTS, PhraseModel
from w2v.phrases.scoring import NAMED, Scorer, name_of_scorer

_CLASSES: dict[str, type[StoredPhrases]] = {}  # by the kind that a file names


class StoredPhrases(PhraseModel, PickledAsDocument, Lifecycle):
    """A phrase model that can be saved. A subclass names its kind of file, as in `class P(..., kind="phrases")`."""

    min_count: int
    threshold: float
    scoring: Scorer | None
    _kind: ClassVar[str]
    _fields: ClassVar[tuple[str, ...]] = ("min_count", "threshold", "delimiter")  # settings that are saved as they are
    # The other attributes that the class manages. Any attribute beyond these is the user's.
    _state: ClassVar[tuple[str, ...]] = ("scoring", "connector_words", "_joiner_cache", "_spent", *READING_DEFAULTS)

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls._kind, _CLASSES[kind] = kind, cls

    @abstractmethod
    def _tensors(self) -> dict[str, Array]:
        """Return what the model has learned."""

    @abstractmethod
    def _restore(self, document: native.Document) -> None:
        """Take what was learned from a document. One that gensim saved has no tensors, and holds it in its fields."""

    def _own_document(self) -> native.Document:
        """Return this one pass's settings and what it has learned, without the user's attributes."""
        fields = {name: getattr(self, name) for name in self._fields}
        fields |= {"scoring": name_of_scorer(self.scoring), "connector_words": sorted(self.connector_words, key=str)}
        reading = {name: value for name, value in self._chosen_reading().items() if name != "workers"}
        if reading:
            fields["reading"] = reading | (
                {"tokenizer": saved_form(self.tokenizer)} if callable(self.tokenizer) else {}
            )
        return native.Document(self._kind, fields, self._tensors())

    def _document(self, ignore: Ignore = ()) -> native.Document:
        users = pack_user_attributes("phrases", self, self._fields + self._state, ignore)
        document = self._own_document()
        document.tensors |= users
        return document

    def _restore_document(self, document: native.Document) -> None:
        vars(self).update({name: document.fields[name] for name in self._fields})
        reading = document.fields.get("reading", {})
        vars(self).update({name: reading[name] for name in READING_DEFAULTS if name in reading})
        self.scoring = NAMED.get(document.fields["scoring"])
        self.connector_words = frozenset(document.fields["connector_words"])
        self._restore(document)

    @classmethod
    def _from_document(cls, document: native.Document) -> Self:
        loaded = cls.__new__(cls)
        loaded._restore_document(document)
        restore_user_attributes("phrases", loaded, cls._fields + cls._state, document.tensors)
        return loaded

    def _pickled_parts(self) -> tuple[native.Document | None, dict[str, Any]]:
        document, attributes = self._own_document(), self._attributes_except(self._fields + self._state)
        if document.fields["scoring"] is None:  # it is the user's own function, which a document cannot name
            attributes["scoring"] = self.scoring
        return document, attributes | self._chosen_reading()

    def save(self, fname_or_handle: File, *, ignore: Ignore = (), **unused: object) -> None:
        """Write one native file, whole or not at all.

        Attributes that you have set are saved too. A scoring function or a tokenizer of your own is not, so set
        `scoring` or `tokenizer` again after loading a model that had one.

        Args:
            fname_or_handle: A path, or a file that is open for writing bytes.
            ignore: Names of your own attributes to leave out. They come back as None.
            **unused: gensim's options for its pickles, which have no effect.

        Raises:
            TypeError: One of your attributes is neither plain data nor an array, and is not in `ignore`.
            OSError: The file cannot be written.
        """
        native.save(fname_or_handle, self._document(ignore))

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open phrases that w2v or gensim 4 saved. Nothing in the file is run.

        Args:
            fname: A path, or a file that is open for reading bytes.
            mmap: Has no effect.

        Returns:
            A `Phrases` or a `FrozenPhrases`, whichever was saved, through either class's `load`.

        Raises:
            ValueError: The file is damaged, or holds something other than phrases.

        Example:
            >>> import io
            >>> from w2v import FrozenPhrases, Phrases
            >>> file = io.BytesIO()
            >>> Phrases([["new", "york"]] * 10, min_count=1, threshold=0.1).freeze().save(file)
            >>> FrozenPhrases.load(io.BytesIO(file.getvalue()))[["new", "york"]]
            ['new_york']
        """
        document = load_document(fname, _CLASSES)
        chosen = cls if cls._kind == document.kind else _CLASSES[document.kind]
        with native.refusing_damage(name_of(fname)):
            return cast(Self, chosen._from_document(document))
