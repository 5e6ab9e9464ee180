"""Choosing an output's format by its name, and refusing a name that promises a format which w2v does not write."""

import os
from argparse import ArgumentParser, Namespace

from w2v.extras import import_extra
from w2v.formats.files import COMPRESSED_SUFFIXES
from w2v.models import FastText, Word2Vec
from w2v.models.fasttext import save_facebook_model
from w2v.vectors.keyed_vectors import KeyedVectors

MODEL_FORMATS = ("native", "fasttext")
"""The formats that hold a whole model."""
_FORMATS = {"txt": "text", "text": "text", "vec": "text", "bin": "binary", "glove": "glove"}
_FORMATS |= {"npz": "npz", "parquet": "parquet", "parq": "parquet", "pq": "parquet"}
# People end a model's name in anything, as in .model, .kv or .v2, so only endings that name a format are refused.
_OTHER_FORMATS = {
    "a table format": "arrow avro csv dta feather ipc lance ods orc parq parquet pq psv tab tsv xls xlsx",
    "an array format": "h5 hdf hdf5 mat mtx nc npy npz rda rdata rds zarr",
    "a document format": "bson cbor htm html json jsonl md msgpack ndjson pdf toml xml yaml yml",
    "another library's format": "ann annoy bvecs dill faiss fifu ftz fvecs ggml gguf hnsw ivecs joblib keras magnitude "
    "onnx pb pickle pkl pt pth tflite tfrecord torch",
    "a database format": "db duckdb lmdb mdb sql sqlite sqlite3",
    "an archive format": "7z br bzip2 gzip lz lzma rar snappy tar tbz2 tgz txz z zip zstd",
    "a picture format": "gif jpeg jpg png svg",
}


def _ending(path: str) -> str:
    """Return the last suffix of a name that is not a compressor's, in lower case and without its dot."""
    stem, suffix = os.path.splitext(path.lower())
    return (os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix).removeprefix(".")


def refuse_other_formats(path: str, remedy: str) -> None:
    """Raise a ValueError that ends in `remedy` if the name `path` promises one of the formats in `_OTHER_FORMATS`."""
    for kind, endings in _OTHER_FORMATS.items():
        if _ending(path) in endings.split():
            raise ValueError(f"cannot write {path}: .{_ending(path)} is {kind}, and this output is not. {remedy}")


def require_native_name(path: str | None) -> None:
    """Raise ValueError if `path`, which is to receive a native file, is named like text or another format."""
    if path:
        remedy = "This output is in the native format, so end its name in .w2v"
        refuse_other_formats(path, remedy)
        if _FORMATS.get(_ending(path)) in ("text", "glove"):  # .bin, on the other hand, may mean any binary file
            raise ValueError(f"cannot write {path} as text. {remedy}")


def add_format(parser: ArgumentParser) -> None:
    """Add to `parser` the flag that chooses the format of `args.output`."""
    parser.add_argument(
        "--format",
        "--to",
        choices=["native", "text", "binary", "glove", "npz", "parquet", "fasttext"],
        help="of the output (default: text for .txt and .vec, binary for .bin, what .glove, .npz or .parquet "
        "names, and native for a name that is no other format's). fasttext is fastText's .bin, with n-grams",
    )


def add_combined(parser: ArgumentParser) -> None:
    """Add to `parser` the flag that asks for a model's `combined_vectors`."""
    parser.add_argument(
        "--combined", action="store_true", help="write input plus output vectors, centred, which often score higher"
    )


def require_outputs(model: Word2Vec) -> None:
    """Raise a ValueError unless `model` has the output vectors that `--combined` needs."""
    if not (model.negative or model.full_softmax):
        raise ValueError("--combined needs an output vector for each word, and hierarchical softmax alone has none")


def format_of(args: Namespace) -> str:
    """Return the format that `args` asks for by `--format` or the output's name. Raise ValueError if w2v lacks it."""
    chosen = args.format or _FORMATS.get(_ending(args.output))
    if chosen == "fasttext" and args.combined:
        raise ValueError("--combined writes whole words' vectors, and --format fasttext a model with n-grams")
    if not chosen:
        remedy = "End the name in .w2v, .txt, .vec, .bin, .glove, .npz or .parquet, or give --format"
        refuse_other_formats(args.output, remedy)
    if chosen == "parquet":
        import_extra("pyarrow", "arrow")  # so that its lack is reported before the work, and not after
    return chosen or "native"


def save_model(model: Word2Vec, path: str, chosen: str) -> None:
    """Write a whole `model` to `path` in the format `chosen`, which is one of `MODEL_FORMATS`."""
    if chosen == "native":
        model.save(path)
    elif isinstance(model, FastText):
        save_facebook_model(model, path)
    else:
        raise ValueError("--format fasttext needs a model with n-grams, which `w2v train --max-n 6` makes")


def save_vectors(vectors: KeyedVectors, path: str, chosen: str) -> None:
    """Write `vectors` to `path` in the format `chosen`, which is a result of `format_of`."""
    if chosen == "native":
        vectors.save(path)
    elif chosen == "npz":
        vectors.save_npz(path)
    elif chosen == "parquet":
        vectors.save_parquet(path)
    else:
        vectors.save_word2vec_format(path, binary=chosen == "binary", write_header=chosen != "glove")
