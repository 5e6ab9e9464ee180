"""`KeyedVectors`, which puts together the queries and the file formats, and adds native files and evaluation."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, ClassVar, Self

import numpy as np

from w2v.arrays import Array, Key
from w2v.compat.gensim3_names import OlderVectorNames
from w2v.compat.gensim_idioms import Lifecycle, VectorsAsModel
from w2v.formats import evaluation_sets, exports, native
from w2v.formats.attributes import Ignore, ignored_names, pack_user_attributes, restore_user_attributes
from w2v.formats.files import File, name_of
from w2v.formats.saved import load_document
from w2v.formats.vector_document import vectors_document
from w2v.parts.stored import kind_of_parts
from w2v.vectors import evaluation
from w2v.vectors.alignment import rotation_between
from w2v.vectors.evaluation import Correlation, SectionResult
from w2v.vectors.neighbours import Neighbours
from w2v.vectors.pickling import PickledTable, _own_attributes
from w2v.vectors.word2vec_format import Word2VecFormat, counts_by_rank


class KeyedVectors(Neighbours, Word2VecFormat, PickledTable, OlderVectorNames, Lifecycle, VectorsAsModel):
    """Vectors by key, with gensim 4's methods for queries, files and evaluation. Keys are str or int.

    A trained model's vectors are its `wv`. `load` and `load_word2vec_format` open files, and the constructor makes an
    empty table to fill with `add_vectors`.

    Args:
        vector_size: How many numbers a vector has.
        count: Rows to reserve, which `add_vector` and `add_vectors` fill in order. Queries and files leave out
            those that are not filled.
        dtype: The NumPy type of the vectors.
        mapfile_path: Accepted for gensim's sake, with no effect.

    Attributes:
        vectors: The matrix, with a row for each key.
        index_to_key: The keys, in the order of their rows.
        key_to_index: The row of each key.

    Raises:
        MemoryError: The reserved rows would not fit in memory.

    Example:
        >>> vectors = KeyedVectors(2)
        >>> vectors.add_vectors(["cat", "kitten", "car"], [[1, 0], [1, 0.1], [0, 1]])
        >>> vectors["car"].tolist()
        [0.0, 1.0]
        >>> [key for key, cosine in vectors.most_similar("cat")]
        ['kitten', 'car']
    """

    _pickled_as = "KeyedVectors"
    _kind_of_parts: ClassVar[str]  # set by a subclass whose words are made of parts, to the `KIND` of its naming
    _classes_with_parts: ClassVar[dict[str, type[KeyedVectors]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        """Note a subclass that reads a kind of parts, so that `load` can choose it for a file that has those."""
        super().__init_subclass__(**options)
        if "_kind_of_parts" in vars(cls):
            cls._classes_with_parts[cls._kind_of_parts] = cls

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """Copy the vectors of some keys into a new table.

        Args:
            keys: The keys to take, in the order wanted. Unknown and repeated keys are passed over.
            allow_inference: Whether to include keys that have no row, but for which a subclass's `get_vector` makes a
                vector.
            copy_vecattrs: Whether to copy the keys' attributes, such as 'count'.

        Returns:
            The new table.

        Raises:
            TypeError: `keys` is a single str.

        Example:
            >>> vectors = KeyedVectors(1)
            >>> vectors.add_vectors(["a", "b", "c"], [[1], [2], [3]])
            >>> vectors.vectors_for_all(["c", "unknown", "a"]).index_to_key
            ['c', 'a']
        """
        subset = KeyedVectors(self.vector_size)
        subset._take_keys(self, keys, allow_inference, copy_vecattrs)
        subset.expandos.setdefault("count", counts_by_rank(len(subset)))
        return subset

    def align_to(self, other: KeyedVectors, keys: Iterable[Key] | None = None) -> Self:
        """Rotate a copy of these vectors onto the space of others, such as those of yesterday's model.

        Two runs give unrelated coordinates, even on one corpus. After this, a key's vector can be compared with its
        vector in `other`, and a classifier that was fitted on those can take these. No cosine within the table changes.

        Args:
            other: The vectors to match, of the same size.
            keys: The keys whose meaning is the same in both. By default they are all that both have.

        Returns:
            The rotated copy, with all the keys, and with their n-grams or attributes if they have any.

        Raises:
            ValueError: The sizes differ, or the two have no key in common.

        Example:
            >>> old, new = KeyedVectors(2), KeyedVectors(2)
            >>> old.add_vectors(["cat", "car"], [[1, 0], [0, 1]])
            >>> new.add_vectors(["cat", "car", "kitten"], [[0, 1], [-1, 0], [-1, 4]])
            >>> new.align_to(old)["kitten"].round(3).tolist()
            [4.0, 1.0]
        """
        rotation, aligned = rotation_between(self, other, keys), deepcopy(self)
        aligned._rotate(rotation.astype(np.promote_types(self._dtype, np.float32)))
        return aligned

    def _rotate(self, rotation: Array) -> None:
        self.vectors = (self.vectors @ rotation).astype(self._dtype, copy=False)

    def _snapshot(self) -> KeyedVectors:
        """A table with the keys that are here at this moment. It shares the arrays, and leaves out unfilled rows."""
        with self._lock:
            keys, vectors, columns = self._contents()
            locks, pruned_below = self.vectors_lockf, self._pruned_below
        if np.size(locks) > max(len(keys), 1):  # it has a factor for each reserved row too
            locks = locks[: len(keys)]
        if vectors.ndim != 2:
            raise ValueError(f"there are {len(keys)} keys, but vectors has the shape {vectors.shape}")
        snapshot = KeyedVectors(self.vector_size)
        snapshot._fill(keys, vectors, columns, rows={})  # saving looks up no key, so `key_to_index` is not built
        snapshot.vectors_lockf, snapshot._pruned_below = locks, pruned_below
        return snapshot

    def _document(self, ignore: Ignore = (), snapshot: KeyedVectors | None = None) -> native.Document:
        """What `save` writes. A model passes the `snapshot` to which it has fitted its other weights."""
        table, ignored = self._snapshot() if snapshot is None else snapshot, ignored_names(ignore)
        columns = {name: column for name, column in table.expandos.items() if name == "count" or name not in ignored}
        document = vectors_document(table.index_to_key, table.vectors, columns, table.vectors_lockf)
        document.fields["pruned_below"] = table._pruned_below
        document.tensors |= pack_user_attributes("vectors", self, _own_attributes(), ignored)
        return document

    @classmethod
    def _from_document(cls, document: native.Document) -> Self:
        fitting = cls._classes_with_parts.get(kind_of_parts(document), cls)
        loaded = (fitting if issubclass(fitting, cls) else cls)(document.tensors["vectors"].shape[1])
        loaded._fill_from(document)
        restore_user_attributes("vectors", loaded, _own_attributes(), document.tensors)
        return loaded

    def save(
        self,
        fname_or_handle: File,
        separately: Iterable[str] | None = None,
        sep_limit: int = 0,
        ignore: Ignore = (),
        pickle_protocol: int = 4,
    ) -> None:
        """Write one native file, whole or not at all. Another thread may be training or changing the vectors.

        Attributes that you have set, on this object or with `set_vecattr`, are saved with their types. They must
        be plain data or NumPy arrays; docs/formats.md lists the types.

        Args:
            fname_or_handle: A path, a URL or an open binary file. A name that ends in .gz, .bz2, .xz or .zst is
                compressed.
            ignore: Names of attributes to leave out. As in gensim, an attribute of this object comes back as None.
            separately, sep_limit, pickle_protocol: These tune gensim's pickles and have no effect.

        Raises:
            TypeError: An attribute is not plain data, or a key is neither a str nor an int. Nothing is written.
            PermissionError: The file exists, and is read-only or belongs to another user.
        """
        native.save(fname_or_handle, self._document(ignore))

    def save_npz(self, fname: File) -> None:
        """Write the arrays 'keys', 'vectors' and 'counts', which `numpy.load` opens without w2v or pickle.

        Args:
            fname: A path, a URL or an open binary file. A local file is written whole or not at all.

        Raises:
            ValueError: Keys are written as int64 if all are ints and otherwise as text, and that would confuse two.
        """
        table = self._snapshot()
        exports.write_npz(fname, table.index_to_key, table.vectors, table._counts())

    def save_parquet(self, fname: File) -> None:
        """Write a table with the columns 'key', 'vector' and 'count'. This needs the `arrow` extra.

        Args:
            fname: A path, a URL or an open binary file. A local file is written whole or not at all.

        Raises:
            ValueError: Keys are written as int64 if all are ints and otherwise as text, and that would confuse two.
        """
        table = self._snapshot()
        exports.write_parquet(fname, table.index_to_key, table.vectors, table._counts())

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open the vectors of a file that w2v or gensim saved, whether it holds vectors or a whole model.

        Nothing in the file is run.

        Args:
            fname: A path, a URL or an open binary file.
            mmap: 'r' to read the matrix from the file on demand, so that processes share one copy. With 'c' it can also
                be changed in place, and the changes stay in memory; with 'r+' they go to the file. Each needs a local
                file that is not compressed.

        Returns:
            The vectors, with the attributes that they had when w2v saved them. Those of words made of parts come
            as a `FastTextKeyedVectors` or an `AttributeKeyedVectors`.

        Raises:
            ValueError: The file is damaged, or is in another format.
            OSError: The file cannot be read or mapped.

        Example:
            >>> import io
            >>> vectors = KeyedVectors(2)
            >>> vectors.add_vectors([7], [[1, 2]])
            >>> vectors.item_names = {7: "apple"}
            >>> vectors.save(file := io.BytesIO())
            >>> KeyedVectors.load(io.BytesIO(file.getvalue())).item_names
            {7: 'apple'}
        """
        document = load_document(fname, ["vectors", "model", "fasttext model", "doc2vec model"], mmap)
        with native.refusing_damage(name_of(fname)):
            return cls._from_document(document)

    def evaluate_word_analogies(
        self,
        analogies: File,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        encoding: str = "utf8",
    ) -> tuple[float, list[SectionResult]]:
        """Score the vectors on questions such as "Athens is to Greece as Oslo is to Norway".

        A subclass whose `get_vector` and `__contains__` serve unseen words is scored on those too, unless
        `restrict_vocab` leaves out some of the keys.

        Args:
            analogies: A file like word2vec.c's questions-words.txt: four words a line, in any sections headed `: name`.
            restrict_vocab: Only this many keys, from the first, count as known or can be answers. None admits all.
            case_insensitive: Whether to ignore case. The first key with a given spelling then stands for it.
            dummy4unknown: Whether a question with an unknown word counts as wrong, instead of being left out.
            similarity_function: The name of the method that answers: 'most_similar' or 'most_similar_cosmul'.
            encoding: The encoding of the file.

        Returns:
            The share of questions answered rightly, and a dict for each section with its name under 'section' and
            its questions under 'correct' and 'incorrect'. The last section is the total. Each dict's attribute
            `skipped` counts the questions that were left out, which the log tells too.

        Raises:
            ValueError: The file is malformed, or `similarity_function` is another name.
            OSError: The file cannot be read.
        """
        sections = evaluation_sets.read_analogies(analogies, encoding)
        return evaluation.score_analogies(
            self, sections, restrict_vocab, case_insensitive, dummy4unknown, similarity_function
        )

    def evaluate_word_pairs(
        self,
        pairs: File,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Correlation, Correlation, float]:
        """Compare the cosines of pairs of words with people's ratings of how alike they are.

        A subclass whose `get_vector` and `__contains__` serve unseen words is scored on those too, unless
        `restrict_vocab` leaves out some of the keys.

        Args:
            pairs: A file with two words and a rating on each line, such as WordSim-353. A row number may come
                first. If a header names the rating's column, as SimLex-999's does, there may be other columns.
            delimiter: What separates those three.
            encoding: The encoding of the file.
            restrict_vocab: Only this many keys, from the first, count as known. None admits all.
            case_insensitive: Whether to ignore case. The first key with a given spelling then stands for it.
            dummy4unknown: Whether a pair with an unknown word gets the similarity 0, instead of being left out.

        Returns:
            Pearson's correlation and Spearman's, each with its p-value, and the percentage of pairs with an
            unknown word.

        Raises:
            ValueError: The file is malformed, or no pair has two known words.
            OSError: The file cannot be read.
        """
        rated = evaluation_sets.read_pairs(pairs, delimiter, encoding)
        return evaluation.score_pairs(self, rated, restrict_vocab, case_insensitive, dummy4unknown)
