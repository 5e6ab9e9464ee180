"""`Word2Vec`: the constructor, files, and questions for the output side."""

import logging
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from w2v import _core
from w2v.arrays import Array, Floats, Key
from w2v.compat.gensim3_names import RemovedFromModels
from w2v.corpus import tokenizers
from w2v.formats import native
from w2v.formats.attributes import Ignore, ignored_names, pack_user_attributes, restore_user_attributes
from w2v.formats.files import File, name_of
from w2v.formats.saved import load_document
from w2v.machine import simd
from w2v.model.state import COUNTERS
from w2v.model.trainer import Trainer
from w2v.settings import Settings, Tokenizer
from w2v.training.network import ALWAYS
from w2v.training.outputs import Outputs
from w2v.training.run import Epoch, Run
from w2v.training.threads import FLOPS_BETWEEN_CHECKS
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vocab import TrimRule

logger = logging.getLogger(__name__)
_RENAMED = {"size": "vector_size", "iter": "epochs"}


class Word2Vec(Trainer, RemovedFromModels):
    """Word vectors by CBOW or skip-gram, with gensim 4's parameters. The vectors are in `wv`.

    Given a corpus, the constructor builds the vocabulary and trains; otherwise call `build_vocab` and `train`.

    Args:
        sentences: Any iterable of lists of str or int tokens, a 2-D integer array, or a pandas or Arrow column.
        corpus_file: A text file with a sentence a line, compressed or not; or a list of them, or a folder.
        vector_size: Numbers in a vector.
        alpha: The learning rate at first. It falls linearly to `min_alpha`.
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
        deterministic: The same seed, `workers` and instruction set give the same bits, on any cores under any load.
        tokenizer: Splits raw text: a function from str to tokens, 'simple' or 'jieba'.
        encoding: That of corpus files.
        progress: Whether to show a progress bar; by default, only on a terminal.
        hashfxn, batch_words: These tune gensim's internals and have no effect.
    """

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: File | list[File] | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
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
        deterministic: bool = False,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8",
        progress: bool | None = None,
        **unknown: Any,
    ) -> None:
        for name in unknown:
            hint = f": gensim 4 and w2v call it {_RENAMED[name]}" if name in _RENAMED else ""
            raise TypeError(f"Word2Vec got an unexpected keyword argument {name!r}{hint}")
        seed = secrets.randbits(32) if seed is None else seed
        arguments = locals()
        super().__init__(**{field.name: arguments[field.name] for field in fields(Settings)})
        self.hashfxn, self.batch_words = hashfxn, batch_words
        self.trim_rule, self.callbacks, self.progress = trim_rule, callbacks or (), progress
        if sentences is not None or corpus_file is not None:
            self._build_and_train(sentences, corpus_file)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    def __getitem__(self, key: Any) -> Any:
        raise TypeError("a Word2Vec is not subscriptable in gensim 4, whose names w2v has: use model.wv[key]")

    @property
    def layer1_size(self) -> int:
        """The same as `vector_size`."""
        return self.vector_size

    def init_sims(self, replace: bool = False) -> None:
        """The same as `wv.init_sims`."""
        self.wv.init_sims(replace)

    @classmethod
    def from_vectors(cls, vectors: KeyedVectors, **parameters: Any) -> Self:
        """A model that starts from a copy of pretrained vectors. Call `build_vocab(corpus, update=True)`, then `train`.

        Counts start at zero, so that subsampling and negatives follow your corpus.
        """
        model = cls(vector_size=vectors.vector_size, **parameters)
        counts = np.zeros(len(vectors), np.int64)
        model.wv._fill(list(vectors.index_to_key), np.array(vectors.vectors, np.float32), {"count": counts})
        return model

    @property
    def context_vectors(self) -> KeyedVectors:
        """The output side, `syn1neg`, by key. It shares that memory; take it again after training."""
        context = KeyedVectors(self.vector_size)
        context._fill(list(self.wv.index_to_key), self.syn1neg, {"count": self._counts().copy()})
        return context

    def predict_output_word(self, context_words_list: Iterable[Key], topn: int = 10) -> list[tuple[Any, float]] | None:
        """The likeliest (word, probability) pairs for the middle of this context; None if none of it is known."""
        if self._outputs.syn1neg is None or not len(self.wv):
            raise RuntimeError("predict_output_word needs a model trained with negative > 0 or full_softmax=True")
        context = self.wv[[word for word in context_words_list if word in self.wv]]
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
        """The log probability of each sentence's windows, for up to `total_sentences`. It needs `hs` or `full_softmax`.

        The other parameters have no effect.
        """
        self._require_vocabulary()
        if not (self.hs or self.full_softmax):
            raise RuntimeError("score needs true probabilities: train with hs=1 or full_softmax=True")
        # Training at a rate of zero, on every word and whole windows, leaves nothing but the loss.
        changes: dict[str, Any] = {"keep": np.full(len(self.wv), ALWAYS, np.uint32), "shrink_windows": False}
        worker = _core.Worker(self._network(**changes, **{"output": None} if self.hs else {}), simd())
        totals, rows = [0.0], self.wv.key_to_index
        for sentence in islice(sentences, total_sentences):
            if isinstance(sentence, str):
                raise TypeError("a sentence must be a list of tokens, not a str")
            tokens = np.array([2 * rows[word] for word in sentence if word in rows], np.uint32)
            worker.load(tokens, 0, len(tokens), 0, 0, 0, 0, 0)
            while worker.run(FLOPS_BETWEEN_CHECKS):
                pass
            totals.append(worker.tally[2])
        return (0 - np.diff(totals)).astype(np.float32)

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
            fname_or_handle: A path, a URL or an open binary file. A name that ends in .gz, .bz2 or .xz is compressed.
            ignore: Names of attributes to leave out, of the model, of `wv` or of its keys. As in gensim, an attribute
                of the model or of `wv` comes back as None. Weights and settings are always saved.
            separately, sep_limit, pickle_protocol: These tune gensim's pickles and have no effect.

        Raises:
            TypeError: An attribute is not plain data, or a key is neither a str nor an int. Nothing is written.
            PermissionError: The file exists, and is read-only or belongs to another user.
        """
        native.save(fname_or_handle, self._document(ignore))

    def _document(self, ignore: Ignore = ()) -> native.Document:
        """What `save` writes. It takes no lock and rearranges no weights, because the model may be training."""
        self._check_settings()
        if not isinstance(self.wv, KeyedVectors):
            raise TypeError(f"wv must be w2v's KeyedVectors, not {type(self.wv).__module__}'s")
        # The record of the run is taken before the weights, so that it never claims an epoch that they lack.
        progress = self._progress()
        while progress != (progress := self._progress()):
            pass  # an epoch ended in another thread while the record was being read
        run, counters, history = progress
        outputs = replace(self._outputs)
        table, ignored = self.wv._snapshot(), ignored_names(ignore)
        keys, counts = table.index_to_key, table._counts()
        if keys != outputs.keys:
            outputs.follow(keys, {key: row for row, key in enumerate(keys)}, counts)
        outputs.provide(self, counts)
        try:
            outputs.check(table.vectors.shape, self.vector_size)
        except ValueError as error:
            raise ValueError(f"cannot save this model, because the file would not load: {error}") from None

        document = self.wv._document(ignored, table)
        settings = self._settings() | ({"tokenizer": tokenizers.UNSAVED} if callable(self.tokenizer) else {})
        own = _own_attributes()
        if self.raw_vocab and "raw_vocab" not in ignored:
            own.remove("raw_vocab")
        if type(self.comment) not in (str, type(None)):  # the settings are JSON, which would change its type
            settings["comment"] = None
            own.remove("comment")
        document.kind = "model"
        document.fields |= {"settings": settings, "state": counters, "run": run}
        arrays: dict[str, Array | None] = {"syn1neg": outputs.syn1neg, "syn1": outputs.syn1, "tree": outputs.tree}
        document.tensors |= {name: np.asarray(array) for name, array in arrays.items() if array is not None}
        document.tensors["history"] = np.array([list(vars(epoch).values()) for epoch in history], float).ravel()
        document.tensors |= pack_user_attributes("model", self, own, ignored)
        return document

    def _progress(self) -> tuple[dict[str, Any] | None, dict[str, Any], list[Epoch]]:
        """Copies of the run, the counters and the history."""
        run = self._run
        return asdict(run) if run else None, {name: getattr(self, name) for name in COUNTERS}, list(self.history)

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open a model that w2v, or gensim 3.3 to 4.x, saved. Nothing in the file is run.

        With `mmap='r'` the weights are read on demand; training then works on a copy.
        """
        document = load_document(fname, ["model"], mmap)
        with native.refusing_damage(name_of(fname)):
            saved, tensors = document.fields, document.tensors
            model = cls.__new__(cls)  # a subclass's constructor may need arguments that are not known here
            names = {field.name for field in fields(Settings)}
            Word2Vec.__init__(model, **{name: value for name, value in saved["settings"].items() if name in names})
            vars(model).update({name: saved["state"].get(name) or blank for name, blank in COUNTERS.items()})
            model.wv = KeyedVectors._from_document(document)
            model._outputs = Outputs(
                list(model.wv.index_to_key), tensors.get("syn1neg"), tensors.get("syn1"), tensors.get("tree")
            )
            model._outputs.check(model.wv.vectors.shape, model.vector_size)
            model._run = Run(**saved["run"]) if saved.get("run") else None
            rows = tensors.get("history", np.empty(0)).reshape(-1, 4).tolist()
            model.history = [Epoch(loss, alpha, int(words), seconds) for loss, alpha, words, seconds in rows]
            restore_user_attributes("model", model, _own_attributes() - {"raw_vocab", "comment"}, tensors)
            return model


def _own_attributes() -> set[str]:
    """The attributes that `Word2Vec` manages itself. Any other is the user's, and is saved as plain data."""
    return set(vars(Word2Vec(workers=1)))
