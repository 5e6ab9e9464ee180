"""Opening local, compressed and remote files, and replacing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeGuard

from w2v.formats.temporary import workspace

PathLike: TypeAlias = str | os.PathLike[str]
File: TypeAlias = PathLike | IO[Any]

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4")


def is_path(file: object) -> TypeGuard[PathLike]:
    return isinstance(file, str | os.PathLike)


def is_local(file: object) -> TypeGuard[PathLike]:
    return is_path(file) and "://" not in os.fspath(file).removeprefix("file://")


def local_path(file: PathLike) -> str:
    """The file that smart_open would take this name to mean."""
    return os.path.expanduser(os.fspath(file).removeprefix("file://"))


def is_plain(file: object) -> TypeGuard[PathLike]:
    """Whether this names a local file that is not compressed."""
    return is_local(file) and not os.fspath(file).lower().endswith(COMPRESSED_SUFFIXES)


def name_of(file: File) -> str:
    return os.fspath(file) if is_path(file) else str(getattr(file, "name", "the stream"))


def _open(file: Any, mode: str) -> AbstractContextManager[IO[bytes]]:
    if hasattr(file, "read") or hasattr(file, "write"):
        return nullcontext(file)
    if not is_path(file):
        raise TypeError(f"expected a path or an open file, not {type(file).__name__}")
    if is_plain(file):  # importing smart_open takes longer than most commands
        return open(local_path(file), mode)
    import smart_open

    # Named outright, because a release that does not know a suffix would leave the bytes as they are.
    suffix = next((suffix for suffix in COMPRESSED_SUFFIXES if os.fspath(file).lower().endswith(suffix)), None)
    return smart_open.open(os.fspath(file), mode, compression=suffix or "infer_from_extension")


@contextmanager
def reading(file: File) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed. An open file is left open."""
    with _open(file, "rb") as stream:
        try:
            yield stream
        except Exception as error:
            # Decompressors name no file, and each has its own kinds of error.
            if _from_decompressor(error):
                kind = EOFError if isinstance(error, EOFError) else OSError
                raise kind(f"{name_of(file)} cannot be decompressed: {error}") from error
            raise


def _from_decompressor(error: Exception) -> bool:
    import traceback

    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return any(name in frame.f_globals["__name__"] for name in ("gzip", "bz2", "lzma", "compression", "zstd", "lz4"))


def require_writable(file: File) -> None:
    """Fail now, not after the work whose result is to go there."""
    if not is_local(file):
        return
    target = Path(os.path.realpath(local_path(file)))
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {file}: it is a folder")
    if is_replaceable(file) and not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {file}: there is no folder {target.parent}")
    if is_replaceable(file) and not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {file}: the folder {target.parent} is not writable")


def is_replaceable(file: object) -> TypeGuard[PathLike]:
    """Whether this names a local regular file, or nothing yet; not a pipe, a device or a URL."""
    if not is_local(file) or local_path(file).startswith(("/dev/std", "/dev/fd/")):
        return False
    return os.path.isfile(local_path(file)) or not os.path.exists(local_path(file))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A path to write to, which then takes the place of `path`. Readers that mapped the old file keep it."""
    target = Path(os.path.realpath(local_path(path)))
    require_writable(target)
    with workspace(target) as folder:
        partial = folder / target.name
        partial.touch()
        mode = (target if target.exists() else partial).stat().st_mode
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.chmod(mode)
        partial.replace(target)


@contextmanager
def writing(file: File, append: bool = False) -> Iterator[IO[bytes]]:
    """A stream to the file, compressed as its name says. A local file changes only if the block succeeds."""
    if not is_replaceable(file):
        with _open(file, "ab" if append else "wb") as stream:
            yield stream
        return
    with replacing(file) as partial:
        if append and os.path.exists(local_path(file)):
            shutil.copyfile(local_path(file), partial)
        with _open(partial, "ab" if append else "wb") as stream:
            yield stream
