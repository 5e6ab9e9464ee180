"""A model in a native file or in a pickle. Both hold the same document, and `docs/formats.md` describes it."""

from dataclasses import astuple
from typing import Any, ClassVar, Self

import numpy as np

from w2v.compat import old_pickles
from w2v.corpus import tokenizers
from w2v.formats import native
from w2v.formats.attributes import Ignore, ignored_names, pack_user_attributes, restore_user_attributes
from w2v.formats.files import File, name_of
from w2v.formats.pickling import PickledAsDocument
from w2v.formats.saved import load_document
from w2v.models.attributes import CORPUS_COUNTERS, Attributes
from w2v.models.state import State
from w2v.phrases.frozen import FrozenPhrases
from w2v.settings import Settings
from w2v.training.run import Epoch, Journal, Run, Standing
from w2v.weights.matrices import Weights

_RUN_COUNTERS = ("train_count", "total_train_time", "running_training_loss")
_RUN_FIELDS = ("epochs", "start_alpha", "end_alpha", "tokens", "done")
_RATES = "rates."
_EARLIER_SETTINGS = {"shuffle": False}
"""How a model was trained if its file does not have these settings."""
_PICKLED = ("wv", "tokenizer", "comment", "raw_vocab", "hashfxn", "batch_words", "progress", "stop_training")
"""The attributes of ours that a pickle holds beside its document."""


class Saved(Attributes, PickledAsDocument):
    """The part of a model that saves, loads and pickles it. Each matrix is saved as a tensor of its name."""

    _KIND: ClassVar[str] = "model"
    _classes_of_kinds: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        """Note a subclass that has its own kind of file, so that its base's `load` can choose it for such a file."""
        super().__init_subclass__(**options)
        if "_KIND" in vars(cls):
            cls._classes_of_kinds[cls._KIND] = cls

    def save(
        self,
        fname_or_handle: File,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Ignore = (),
        pickle_protocol: int = 4,
    ) -> None:
        """Write one native file, whole or not at all.

        A signal handler or another thread may call this while the model trains. The file then holds the weights as
        they are partway through an epoch, and `resume` trains that epoch again from its start.

        `raw_vocab` and the attributes that you have set on the model or on `wv` are saved with their types. They
        must be plain data or NumPy arrays; docs/formats.md lists the types. Callbacks, `trim_rule`, and a
        `tokenizer` that is a function are not saved.

        Args:
            fname_or_handle: A path, a URL or an open binary file. A name that ends in .gz, .bz2, .xz or .zst is
                compressed.
            ignore: Names of attributes to leave out, of the model, of `wv` or of its keys. As in gensim, an attribute
                of the model or of `wv` comes back as None. Weights and settings are always saved.
            separately, sep_limit, pickle_protocol: These tune gensim's pickles and have no effect.

        Raises:
            TypeError: An attribute is not plain data, or a key is neither a str nor an int. Nothing is written.
            ValueError: A setting or a matrix has been given a value with which the file would not load.
            PermissionError: The file exists, and is read-only or belongs to another user.
        """
        native.save(fname_or_handle, self._document(ignore))

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open a model that w2v, or gensim, saved. Nothing in the file is run.

        Args:
            fname: A path, a URL or an open binary file.
            mmap: 'r' to read the weights from the file on demand, so that processes share one copy. Training then
                works on a copy. With 'c' they are changed in place, and the changes stay in memory. With 'r+' the
                changes go to the file.

        Returns:
            The model, which can go on training. A subclass's constructor is not called. As in gensim,
            `Word2Vec.load` gives a `FastText` for the file of one.

        Raises:
            ValueError: The file is damaged, is in another format, or holds something other than such a model.
            OSError: The file cannot be read or mapped.

        Example:
            >>> import io
            >>> from w2v import Word2Vec
            >>> Word2Vec([["red", "fox"]] * 5, epochs=3).save(file := io.BytesIO())
            >>> len(Word2Vec.load(io.BytesIO(file.getvalue())).history)
            3
        """
        classes = {kind: each for kind, each in cls._classes_of_kinds.items() if issubclass(each, cls)}
        classes[cls._KIND] = cls
        document = load_document(fname, classes, mmap)
        with native.refusing_damage(name_of(fname)):
            fitting: type[Self] = classes[document.kind]
            model, wv = fitting.__new__(fitting), fitting._VECTORS._from_document(document)
            model._restore_document(document, list(wv.index_to_key))
            model.wv = wv
            model._state.weights.require_shape(wv.vectors.shape, model.vector_size)
            restore_user_attributes("model", model, cls._own_attributes() - {"raw_vocab", "comment"}, document.tensors)
            return model

    def _document(self, ignore: Ignore = ()) -> native.Document:
        """What `save` writes. It changes nothing, because the model may be training."""
        settings, ignored, own = self._settings(), ignored_names(ignore), self._own_attributes()
        table, weights, journal = self._state.snapshot(self.wv, settings)
        try:
            weights.require_shape(table.vectors.shape, settings.vector_size)
        except ValueError as error:
            raise ValueError(f"cannot save this model, because the file would not load: {error}") from None
        if self.raw_vocab and "raw_vocab" not in ignored:
            own.remove("raw_vocab")
        if not _is_text(settings.comment):
            own.remove("comment")
        vectors, rest = self.wv._document(ignored, table), self._without_vectors(settings, weights, journal)
        tensors = vectors.tensors | rest.tensors | pack_user_attributes("model", self, own, ignored)
        return native.Document(self._KIND, vectors.fields | rest.fields, tensors)

    def _without_vectors(self, settings: Settings, weights: Weights, journal: Journal) -> native.Document:
        """The document of all but `wv` and the user's attributes."""
        # An unset `alpha` is written as the number that it reads as, so that earlier releases can open the file.
        values = vars(settings) | {"alpha": self.alpha}
        del values["phrases"]
        values |= {"tokenizer": tokenizers.saved_form(settings.tokenizer)}
        values |= {} if _is_text(settings.comment) else {"comment": None}  # JSON would change its type
        counters = {name: getattr(self, name) for name in CORPUS_COUNTERS}
        counters |= {name: getattr(journal.standing, name) for name in _RUN_COUNTERS}
        run = journal.standing.run
        fields: dict[str, Any] = {"settings": values, "state": counters, "run": None}
        if run:
            fields |= {"run": {name: getattr(run, name) for name in _RUN_FIELDS}, "run_words": run.words}
        fields |= {"unset": ["alpha"]} if settings.alpha is None else {}
        tensors = {name: np.asarray(weights.matrices[name]) for name in weights.layout if name in weights.matrices}
        tensors |= {} if weights.tree is None else {"tree": weights.tree}
        tensors |= {_RATES + name: rates for name, rates in run.rates.items()} if run and run.rates else {}
        tensors["history"] = np.array([astuple(epoch) for epoch in journal.history], float).ravel()
        if settings.phrases is not None:
            fields["phrases"], packed = settings.phrases._nested("phrases.")
            tensors |= packed
        return native.Document(self._KIND, fields, tensors)

    def _restore_document(self, document: native.Document, keys: list[Any] | None = None) -> None:
        """The reverse of `_without_vectors`. `keys` are the words of the rows, which only a pickle's document lists."""
        fields, tensors, layout = document.fields, document.tensors, self._SPEC.LAYOUT
        phrases = FrozenPhrases._from_nested("phrases.", fields["phrases"], tensors) if "phrases" in fields else None
        unset = dict.fromkeys(fields.get("unset", ()))
        self._start(self._SETTINGS.among(_EARLIER_SETTINGS | fields["settings"] | unset | {"phrases": phrases}))
        vars(self).update({name: fields["state"].get(name) or 0 for name in CORPUS_COUNTERS})
        rates = {name.removeprefix(_RATES): np.array(tensors[name]) for name in tensors if name.startswith(_RATES)}
        run = Run(**fields["run"], words=fields.get("run_words", 0), rates=rates or None) if fields.get("run") else None
        standing = Standing(run, **{name: value for name in _RUN_COUNTERS if (value := fields["state"].get(name))})
        rows = tensors.get("history", np.empty(0)).reshape(-1, 4).tolist()
        history = [Epoch(loss, alpha, int(words), seconds) for loss, alpha, words, seconds in rows]
        matrices = {name: tensors[name] for name in layout if name in tensors}
        weights = Weights(layout, fields["keys"] if keys is None else keys, matrices, tensors.get("tree"))
        self._state = State(self._SPEC, weights, Journal(standing, history))

    def _pickled_parts(self) -> tuple[native.Document, dict[str, Any]]:
        # `wv` is pickled as an object with a document of its own, so that it keeps its class and its identity.
        journal = self._state.journal.snapshot()
        weights = self._state.latest(self.wv.index_to_key)
        document = self._without_vectors(self._settings(), weights, journal)
        document.fields["keys"] = weights.keys
        return document, self._attributes_except(self._own_attributes().difference(_PICKLED))

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        if old_pickles.is_old_model(attributes):
            self._start(self._SETTINGS.among(_EARLIER_SETTINGS | {"workers": 1}))
            self._state.weights, self._state.journal = old_pickles.take_training(attributes, self._SPEC.LAYOUT)
        vars(self).update(attributes)


def _is_text(comment: object) -> bool:
    return comment is None or type(comment) is str
