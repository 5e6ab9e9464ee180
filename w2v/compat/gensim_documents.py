"""The names that `Doc2Vec` has only because gensim's has them."""

from typing import Any

import numpy as np

from w2v.formats.files import File
from w2v.vectors.keyed_vectors import KeyedVectors


class GensimDocumentNames:
    """A base of `Doc2Vec`."""

    # The model has these.
    wv: Any
    dv: KeyedVectors
    sg: int
    dm_tag_count = 1

    @property
    def dm(self) -> bool:
        """Whether the model is PV-DM."""
        return not self.sg

    @property
    def dbow(self) -> bool:
        """Whether the model is PV-DBOW."""
        return bool(self.sg)

    @property
    def docvecs(self) -> KeyedVectors:
        """gensim's older name for `dv`."""
        return self.dv

    @docvecs.setter
    def docvecs(self, vectors: KeyedVectors) -> None:
        self.dv = vectors

    @property
    def random(self) -> np.random.RandomState:
        """Programs seed gensim's generator to make inference repeatable. Here it always is, so this has no effect."""
        return np.random.RandomState(0)

    @random.setter
    def random(self, _: object) -> None:
        pass

    def __repr__(self) -> str:
        """The class, the architecture and the main settings, in gensim's short form."""
        get = vars(self).get
        architecture = (
            ("dbow+w" if get("dbow_words") else "dbow") if self.sg else "dm/m" if get("cbow_mean") else "dm/s"
        )
        shown = {
            f'"{get("comment")}"': get("comment"),
            architecture: True,
            f"d{get('vector_size')}": True,
            f"n{get('negative')}": get("negative"),
            "hs": get("hs"),
            f"w{get('window')}": architecture != "dbow",
            f"mc{get('min_count')}": get("min_count") not in (0, 1),
            f"s{get('sample'):g}": get("sample"),
            f"t{get('workers')}": get("workers") != 1,
        }
        return f"{type(self).__name__}<{','.join(part for part, wanted in shown.items() if wanted)}>"

    def init_sims(self, replace: bool = False) -> None:
        """The same as `dv.init_sims`, with the same `replace`."""
        self.dv.init_sims(replace)

    def save_word2vec_format(
        self,
        fname: File,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: File | None = None,
        binary: bool = False,
    ) -> None:
        """Write the words' vectors, the tags' vectors or both to one file in word2vec.c's format.

        Args:
            fname: A path, a URL or an open binary file.
            doctag_vec, word_vec: Whether to write the tags, and whether to write the words, which come first.
            prefix: What is put in front of each tag, to tell it from a word.
            fvocab: A file for the counts, if they are wanted. A tag's count is the number of its documents. With it,
                all the keys are written in order of falling count.
            binary: Whether to write the numbers as bytes and not as text.

        Raises:
            ValueError: A tag with its prefix is spelled like another key.
        """
        parts = [(self.wv, "", "count")] * bool(word_vec) + [(self.dv, prefix, "doc_count")] * bool(doctag_vec)
        keys = [f"{start}{key}" for table, start, _ in parts for key in table.index_to_key]
        if len(set(keys)) < len(keys):
            raise ValueError(f"with prefix={prefix!r}, two of the keys to write are spelled alike")
        if parts:
            counts = np.concatenate([table.expandos.get(name, np.zeros(len(table), int)) for table, _, name in parts])
            both = KeyedVectors(self.wv.vector_size)
            both._fill(keys, np.concatenate([table.vectors for table, _, _ in parts]), {"count": counts})
            both.save_word2vec_format(fname, fvocab, binary, sort_attr="" if fvocab is None else "count")
