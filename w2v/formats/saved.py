"""Opening a saved object, whether w2v or gensim saved it."""

from collections.abc import Collection

from w2v.compat import gensim_files
from w2v.formats import fasttext_file, native
from w2v.formats.files import File, local_path, name_of
from w2v.formats.system import open_shared

_LOADERS = {
    "vectors": "KeyedVectors.load",
    "model": "Word2Vec.load",
    "fasttext model": "FastText.load",
    "doc2vec model": "Doc2Vec.load",
    "phrases": "Phrases.load",
    "frozen phrases": "FrozenPhrases.load",
    "index": "KeyedVectors.load_index",
    "recommender": "Recommender.load",
}


def is_saved(head: bytes) -> bool:
    """Tell whether `head`, the first bytes of a file, is the start of a native file or of one of gensim's pickles."""
    return native.is_native(head) or gensim_files.is_pickle(head)


def load_document(file: File, kinds: Collection[str] = _LOADERS, mmap: str | None = None) -> native.Document:
    """Read a file that w2v or gensim saved. Nothing in it is run.

    Args:
        file: A path, a URL or an open binary file.
        kinds: The kinds of document that the caller can use, such as 'model' and 'vectors'. By default, all.
        mmap: 'r' or 'c' to map the large matrices instead of reading them.

    Returns:
        The file's contents. Those of a gensim file are laid out as w2v would have saved them.

    Raises:
        ValueError: The file is damaged, is in another format, or holds another kind of object.
        OSError: The file cannot be read or mapped.
    """
    name = name_of(file)
    with native.local_copy(file, mmap) as path, open_shared(path) as stream:
        head = stream.read(fasttext_file.HEAD_SIZE)
        stream.seek(0)
        if native.is_native(head):
            document = native.load(path, name, mmap)
        elif fasttext_file.is_fasttext(head):  # before pickles, because the oldest of these can start like one
            raise ValueError(f"{name} is a fastText model: use load_facebook_vectors or load_facebook_model")
        elif gensim_files.is_pickle(head):
            document = gensim_files.load(stream, local_path(name), mmap)
        else:
            raise ValueError(
                f"{name} is damaged, or is not a file that w2v or gensim saved. "
                "For word2vec.c's, GloVe's and .vec files, use KeyedVectors.load_word2vec_format"
            )
    if document.kind not in kinds:
        raise ValueError(
            f"{name} is a file of the kind '{document.kind}': use {_LOADERS.get(document.kind, 'a newer w2v')}"
        )
    return document
