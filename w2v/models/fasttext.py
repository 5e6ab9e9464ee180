"""`FastText`, and whole models in fastText's .bin files. As in gensim, this module also has the n-gram functions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from w2v.arrays import Array
from w2v.compat.gensim3_names import refuse_unknown_arguments
from w2v.formats import fasttext_file
from w2v.formats.files import File, name_of
from w2v.formats.native import refusing_damage
from w2v.models.word2vec import Word2Vec
from w2v.parts.ngrams import compute_ngrams, compute_ngrams_bytes, ft_hash_bytes, ft_ngram_hashes
from w2v.phrases.frozen import PhrasesArgument
from w2v.settings import MOST_SOFTMAX_WORDS, Column, Tokenizer
from w2v.vectors.fasttext_vectors import FastTextKeyedVectors, load_facebook_vectors
from w2v.vocab import TrimRule

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "compute_ngrams",
    "compute_ngrams_bytes",
    "ft_hash_bytes",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]


class FastText(Word2Vec):
    """Word vectors that are made from character n-grams, with gensim 4's parameters. `wv` has a vector for any word.

    A word's vector is the mean of its own row and the rows of its n-grams. So a typo or a rare inflection lands near
    the words that are spelled like it. The model has every method of `Word2Vec`.

    Args:
        min_n: The fewest characters in an n-gram, counting the '<' and '>' that are put around a word.
        max_n: The most. With 0, words have no n-grams.
        bucket: The number of buckets that n-grams are hashed into. Only those that some word uses take memory.
        word_ngrams: This must be 1, as in gensim.
        sentences, corpus_file, sg, hs, vector_size, alpha, window, min_count, max_vocab_size: As for `Word2Vec`.
        sample, seed, workers, min_alpha, negative, ns_exponent, cbow_mean, hashfxn, epochs: As for `Word2Vec`.
        null_word, sorted_vocab, trim_rule, batch_words, callbacks, max_final_vocab, shrink_windows: As for `Word2Vec`.
        compute_loss, comment, full_softmax, shuffle, deterministic, tokenizer, encoding: As for `Word2Vec`.
        unicode_errors, column, phrases, progress: As for `Word2Vec`.
        unknown: Any other argument is refused, with its name in gensim 4 if it has one.

    Attributes:
        wv: The vectors. As in gensim, it also holds `min_n`, `max_n` and `bucket`.

    Raises:
        ValueError, TypeError, RuntimeError, FloatingPointError: As for `Word2Vec`.
        NotImplementedError: `word_ngrams` is not 1.

    Example:
        >>> from w2v import FastText
        >>> corpus = [["the", "kitten", "purrs"], ["a", "lorry", "honks"]] * 200
        >>> model = FastText(corpus, vector_size=16, sample=0, workers=1)
        >>> model.wv.most_similar_to_given("kittens", ["kitten", "lorry"])
        'kitten'
    """

    _VECTORS = FastTextKeyedVectors
    _KIND = "fasttext model"
    _pickled_as = "FastText"
    wv: FastTextKeyedVectors
    word_ngrams = 1

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: File | list[File] | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float | None = None,
        window: int | tuple[int, int] = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = 10_000,
        callbacks: Sequence[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        compute_loss: bool = False,
        comment: str | None = None,
        full_softmax: bool = False,
        shuffle: bool = True,
        deterministic: bool = False,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        column: Column | None = None,
        phrases: PhrasesArgument | None = None,
        progress: bool | None = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown_arguments("FastText", unknown)
        self._construct(locals())

    def _set_up(self, arguments: Mapping[str, Any]) -> None:
        if arguments["word_ngrams"] != 1:
            raise NotImplementedError("word_ngrams must be 1: only fastText's classifiers use runs of words")
        self.wv = FastTextKeyedVectors(self.vector_size, arguments["min_n"], arguments["max_n"], arguments["bucket"])
        if self.wv.max_n < self.wv.min_n:  # as in gensim, unseen words then have no vectors
            self.wv.bucket = 0

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Estimate how much memory the model takes, with the buckets that are in use now.

        Args:
            vocab_size: The number of words; by default, as many as there are.
            report: Further parts to list and to count in the total.

        Returns:
            The bytes of each part by name, and their 'total'.
        """
        own = 4 * (vocab_size or len(self.wv)) * self.vector_size
        parts = {"syn0_vocab": own, "syn0_ngrams": self.wv.part_vectors.nbytes}
        return super().estimate_memory(vocab_size, (report or {}) | parts | {"buckets_word": self.wv.parts.rows.nbytes})


def _other_branch(nodes: Array) -> Array:
    """fastText and word2vec.c build the same tree, but a positive score takes the opposite branch in each."""
    return -nodes


@fasttext_file.unmapping_on_refusal()
def load_facebook_model(path: File, encoding: str = "utf-8") -> FastText:
    """Open a .bin file that fastText, gensim or w2v wrote, as a model that can go on training.

    The file is mapped, as by `load_facebook_vectors`. Training works on a copy of the weights in memory.

    Args:
        path: A path, a URL or an open binary file.
        encoding: The encoding of the words. Bytes that are not in it become escapes such as '\\xe9'.

    Returns:
        The model, with the file's settings. Call `build_vocab(corpus, update=True)` before training on new words.

    Raises:
        ValueError: The file is cut short, damaged or in another format, or is a classifier or quantised.
        OSError: The file cannot be read.
    """
    contents = fasttext_file.read(path, encoding, mmap="c")
    stored = contents.settings
    hs = stored.loss == fasttext_file.HIERARCHICAL_SOFTMAX
    with refusing_damage(name_of(path)):
        model = FastText(
            sg=stored.architecture == fasttext_file.SKIP_GRAM,
            hs=hs,
            negative=max(stored.negative, not hs),
            full_softmax=stored.loss == fasttext_file.SOFTMAX and len(contents.words) <= MOST_SOFTMAX_WORDS,
            **{name: getattr(stored, name) for name in ("vector_size", "window", "epochs", "min_count", "sample")},
        )
        model.wv = FastTextKeyedVectors._from_fasttext(contents)
    if hs:
        model.syn1 = _other_branch(contents.output_rows[:])
    else:
        model.syn1neg = contents.output_rows[:]
    model.corpus_total_words, model.effective_min_count = contents.tokens, stored.min_count
    return model


def save_facebook_model(
    model: FastText, path: File, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """Write a model as a .bin file that fastText and gensim can open, whole or not at all.

    The format has a row for every bucket, so the file is far larger than the one that `model.save` writes.

    Args:
        model: The model. If it has both objectives, only the output weights of hierarchical softmax are written.
        path: A path, a URL or an open binary file.
        encoding: The encoding of the words. With any but UTF-8, fastText finds the same n-grams only in ASCII words.
        lr_update_rate, word_ngrams: Settings of fastText's own, which are only recorded.

    Raises:
        TypeError: `model` is not a `FastText`.
        RuntimeError: It has no vocabulary.
        ValueError: The format cannot hold one of its words or settings. Nothing is written.
    """
    if not isinstance(model, FastText):
        raise TypeError(f"only a FastText model can be saved in fastText's format, not a {type(model).__name__}")
    model._require_vocabulary()
    settings = model._settings()
    if settings.hs:
        loss, outputs = fasttext_file.HIERARCHICAL_SOFTMAX, _other_branch(model.syn1)
    else:
        loss = fasttext_file.SOFTMAX if settings.full_softmax else fasttext_file.NEGATIVE_SAMPLING
        outputs = model.syn1neg
    stored = fasttext_file.Settings(
        **{name: getattr(settings, name) for name in ("vector_size", "epochs", "min_count", "negative", "sample")},
        window=max(settings.window_sides),
        word_ngrams=word_ngrams,
        loss=loss,
        architecture=fasttext_file.SKIP_GRAM if settings.sg else fasttext_file.CBOW,
        lr_update_rate=lr_update_rate,
    )
    fasttext_file.write(path, model.wv._to_fasttext(stored, model.corpus_total_words, outputs), encoding)
