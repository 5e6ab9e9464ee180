"""Pretrained vectors and corpora from gensim-data, by name.

Two environment variables apply. W2V_DATA_DIR names the folder in which downloads are kept, and W2V_DATA_URL names
a mirror, which must serve each download as NAME/NAME.gz. As in gensim, `BASE_DIR` is that folder, and assigning to it
chooses another.
"""

import csv
import logging
import os
import time
from importlib import resources
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict, overload

from w2v.corpus.readers import Text8Corpus
from w2v.formats.files import replacing, require_writable
from w2v.formats.temporary import workspace
from w2v.training.progress import is_watched
from w2v.vectors.any_format import open_vectors
from w2v.vectors.keyed_vectors import KeyedVectors

logger = logging.getLogger(__name__)
RELEASES = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
_PAUSES = (0, 1, 2, 4)  # the seconds to wait before each new attempt, while a download makes no progress
_CHUNK = 1 << 16  # the bytes read at a time, and so the most that a dropped connection loses
_BUSY = (408, 429)  # the HTTP statuses below 500 that ask for a later attempt
_NO_MORE_BYTES = 416  # the HTTP status for a range that starts past the end of the file


class Entry(TypedDict):
    """The facts about one download, under the names that gensim gives them.

    Attributes:
        file_name: The name of the published file.
        file_size: Its length in bytes.
        checksum: Its MD5, in hexadecimal.
        num_records: The number of vectors in it, or of sentences.
        license: The terms of use, or where to find them.
        description: What it is, in a sentence.
        base_dataset: The text that it was made from.
        preprocessing: What was done to the text or to the keys.
        read_more: The addresses of its makers' pages.
        reader_code: The function that reads the published file.
        parts: How many files it is published as, which is 1.
        parameters: Only vectors have this. Its 'dimension' is the length of one vector.
        record_format: Only a corpus has this. It says what iterating over the corpus gives.
    """

    file_name: str
    file_size: int
    checksum: str
    num_records: int
    license: str
    description: str
    base_dataset: str
    preprocessing: str
    read_more: list[str]
    reader_code: str
    parts: int
    parameters: NotRequired[dict[str, int]]
    record_format: NotRequired[str]


def __getattr__(name: str) -> str:
    """`BASE_DIR` follows the environment until something is assigned to it."""
    if name in ("BASE_DIR", "base_dir"):
        return os.fspath(cache_folder())
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _catalogue() -> dict[str, Entry]:
    """Every download by name, from the table that ships with the package."""
    lines = resources.files("w2v").joinpath("pretrained.tsv").read_text("utf-8").splitlines()
    entries = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        has_vectors = row["dimension"].isdigit()
        entry = entries[row["name"]] = Entry(
            file_name=f"{row['name']}.gz",
            file_size=int(row["file_size"]),
            checksum=row["md5"],
            num_records=int(row["num_records"]),
            license=row["license"],
            description=row["description"],
            base_dataset=row["base_dataset"],
            preprocessing=row["preprocessing"],
            read_more=row["read_more"].split(),
            reader_code="w2v.KeyedVectors.load_word2vec_format" if has_vectors else "w2v.Text8Corpus",
            parts=1,
        )
        if has_vectors:
            entry["parameters"] = {"dimension": int(row["dimension"])}
        else:
            entry["record_format"] = "list of str"
    return entries


@overload
def info(name: str, show_only_latest: bool = True, name_only: bool = False) -> Entry: ...
@overload
def info(
    name: None = None, show_only_latest: bool = True, name_only: Literal[False] = False
) -> dict[str, dict[str, Entry]]: ...
@overload
def info(name: None = None, show_only_latest: bool = True, *, name_only: Literal[True]) -> dict[str, list[str]]: ...
@overload
def info(
    name: str | None = None, show_only_latest: bool = True, name_only: bool = False
) -> Entry | dict[str, dict[str, Entry]] | dict[str, list[str]]: ...
def info(
    name: str | None = None, show_only_latest: bool = True, name_only: bool = False
) -> Entry | dict[str, dict[str, Entry]] | dict[str, list[str]]:
    """Describe what can be downloaded. This needs no network.

    Args:
        name: One download to describe, or None for all.
        show_only_latest: Has no effect, since each download has one version. It is there because gensim has it.
        name_only: Without a `name`, list the names alone.

    Returns:
        With a `name`, its `Entry`. Otherwise a dict with the keys 'corpora' and 'models', each of which holds
        a dict from names to entries, or with `name_only` a list of names.

    Raises:
        ValueError: There is no download called `name`. The message lists those that there are.

    Example:
        >>> info("glove-twitter-25")["parameters"]
        {'dimension': 25}
        >>> info(name_only=True)["corpora"]
        ['text8']
    """
    entries = _catalogue()
    if name is not None:
        if name not in entries:
            raise ValueError(f"there is no download called {name!r}; there are {', '.join(entries)}")
        return entries[name]
    groups = {
        "corpora": {name: entry for name, entry in entries.items() if "parameters" not in entry},
        "models": {name: entry for name, entry in entries.items() if "parameters" in entry},
    }
    return {group: list(members) for group, members in groups.items()} if name_only else groups


def cache_folder() -> Path:
    """Find the folder in which downloads are kept.

    Returns:
        The folder that was assigned to `BASE_DIR`, or else the one that W2V_DATA_DIR names, or else 'w2v' in the
        user's cache folder. It may not exist yet.
    """
    import pooch

    assigned = globals().get("BASE_DIR") or globals().get("base_dir")
    return Path(assigned or os.environ.get("W2V_DATA_DIR") or pooch.os_cache("w2v")).expanduser()


@overload
def load(name: str, return_path: Literal[True]) -> str: ...
@overload
def load(name: Literal["text8"], return_path: Literal[False] = False) -> Text8Corpus: ...  # type: ignore[overload-overlap]
@overload
def load(name: str, return_path: Literal[False] = False) -> KeyedVectors: ...
@overload
def load(name: str, return_path: bool) -> KeyedVectors | Text8Corpus | str: ...
def load(name: str, return_path: bool = False) -> KeyedVectors | Text8Corpus | str:
    """Fetch pretrained vectors or a corpus, or take them from the cache.

    The first call downloads the file and checks its MD5, unless gensim has a whole copy in ~/gensim-data.
    A download goes on after a dropped connection. Vectors are then converted to w2v's own format, which later
    calls map into memory at once. Changing the vectors that you get does not change the cached file.

    Args:
        name: One of the names that `info` lists.
        return_path: Give the path of the .gz file as it was published, instead of reading it.

    Returns:
        `KeyedVectors` for a model, a `Text8Corpus` for a corpus, or the path with `return_path`.

    Raises:
        ValueError: There is no download called `name`.
        OSError: The download failed, it has the wrong checksum, or the cache cannot be written.
            No partial file is kept.

    Example:
        >>> vectors = load("glove-twitter-25")  # doctest: +SKIP
        >>> vectors.vector_size  # doctest: +SKIP
        25
    """
    entry = info(name)
    converted = cache_folder() / name / f"{name}.w2v"
    wants_vectors = "parameters" in entry and not return_path
    if wants_vectors and (vectors := _cached(converted)) is not None:
        return vectors
    converted.parent.mkdir(parents=True, exist_ok=True)
    require_writable(converted)
    with workspace(converted.parent / "download"):  # a second process waits here, then finds the work done
        if not wants_vectors:
            path = os.fspath(_archive(name, entry))
            return path if return_path else Text8Corpus(path)
        if (vectors := _cached(converted)) is not None:
            return vectors
        open_vectors(_archive(name, entry)).save(converted)
    return KeyedVectors.load(converted, mmap="c")


def _cached(path: Path) -> KeyedVectors | None:
    """The vectors that an earlier call converted, or None if their file is absent or damaged."""
    try:
        return KeyedVectors.load(path, mmap="c") if path.exists() else None
    except ValueError as error:
        logger.warning("converting again: %s", error)
        return None


def _archive(name: str, entry: Entry) -> Path:
    """The path of a whole copy of the published file, which is downloaded unless w2v's cache or gensim's has one."""
    import pooch

    def is_whole(path: Path) -> bool:
        return (
            path.is_file()
            and path.stat().st_size == entry["file_size"]
            and pooch.file_hash(path, "md5") == entry["checksum"]
        )

    ours = cache_folder() / name / entry["file_name"]
    gensims = Path(os.environ.get("GENSIM_DATA_DIR", "~/gensim-data")).expanduser() / name / entry["file_name"]
    if found := next(filter(is_whole, (ours, gensims)), None):
        return found
    url = f"{(os.environ.get('W2V_DATA_URL') or RELEASES).rstrip('/')}/{name}/{entry['file_name']}"
    with replacing(ours) as partial:
        try:
            _download(url, partial, entry["file_size"])
        except OSError as error:
            raise OSError(f"cannot download {name} from {url}: {error}. W2V_DATA_URL can name a mirror") from error
        if not is_whole(partial):
            raise OSError(
                f"{url} fails its checksum: {partial.stat().st_size:,} bytes came, "
                f"and {entry['file_size']:,} with the MD5 {entry['checksum']} were expected"
            )
    return ours


def _download(url: str, path: Path, size: int) -> None:
    """Fills the empty file at `path` with the `size` bytes at `url`, going on after a dropped connection.

    pooch's own retries would start from the first byte, and these files have up to 1.7 GB. If the server's file
    is too short, so is the copy, and the caller's checksum refuses it.
    """
    furthest, pauses = 0, iter(_PAUSES)
    while True:
        failure = None
        try:
            _download_the_rest(url, path, size)
        except OSError as error:
            if _status_of(error) == _NO_MORE_BYTES:
                return
            if not _may_pass(error):
                raise
            failure = error
        arrived = path.stat().st_size
        if arrived >= size:
            return
        if arrived > furthest:
            furthest, pauses = arrived, iter(_PAUSES)
        if (pause := next(pauses, None)) is None:
            break
        logger.info("%s stopped after %d of %d bytes; trying again", url, arrived, size)
        time.sleep(pause)
    if failure:
        raise failure


def _may_pass(error: OSError) -> bool:
    """Whether another attempt could succeed: not after a full disk, a malformed URL or a 404."""
    if error.errno is not None or isinstance(error, ValueError):  # requests gives network errors no errno
        return False
    status = _status_of(error)
    return status is None or status >= 500 or status in _BUSY


def _status_of(error: OSError) -> int | None:
    """The HTTP status with which the server refused, if that is what the error is."""
    return getattr(getattr(error, "response", None), "status_code", None)


def _download_the_rest(url: str, path: Path, size: int) -> None:
    """Makes one request for the bytes that the file at `path` lacks, and appends them."""
    import pooch

    def before_the_body(response: Any, **_: object) -> None:
        is_from_the_start = response.status_code == 200  # a server is free to ignore the range
        if is_from_the_start:
            stream.truncate(0)
        # Some servers label a .gz file "Content-Encoding: gzip" and send it as it is, so it must not be unpacked.
        # The label is true only where another length shows that the server has packed the file a second time.
        if not is_from_the_start or response.headers.get("Content-Length", str(size)) == str(size):
            response.raw.headers.pop("Content-Encoding", None)

    start = path.stat().st_size
    download = pooch.HTTPDownloader(
        progressbar=is_watched(),
        chunk_size=_CHUNK,
        headers={"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {}),
        hooks={"response": before_the_body},
    )
    with path.open("ab") as stream:
        download(url, stream, None)
