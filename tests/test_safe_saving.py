"""Saving while the object changes, saving over files that belong to others, and stopping a save."""

import gzip
import io
import os
import signal
import sys
import tempfile
import threading
import tracemalloc
import zlib
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.helpers import S, built, keyed, python, random_keyed, small, topics, train_once
from w2v import KeyedVectors, Word2Vec
from w2v.callbacks import Callback, Checkpoint
from w2v.formats import native

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")
as_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can act as other users")
NOBODY, SOMEONE = 65534, 12345


@pytest.mark.parametrize("target", ["m", "m.gz", "m.xz", "m.zst", "open", "appending", "gzip"])
def test_s1_weights_that_change_at_every_step_of_a_save_still_load(tmp_path, monkeypatch, target):
    model = built(hs=1)

    def checksum_and_train(*arguments):
        for matrix in (model.wv.vectors, model.syn1neg, model.syn1):
            matrix += 1
        return zlib.crc32(*arguments)

    path = tmp_path / ("m.gz" if target == "gzip" else target)
    openers = {"open": (open, "wb"), "appending": (open, "ab"), "gzip": (gzip.open, "wb")}
    with monkeypatch.context() as patch:
        patch.setattr(native, "zlib", SimpleNamespace(crc32=checksum_and_train))
        if target in openers:
            with openers[target][0](path, openers[target][1]) as stream:
                model.save(stream)
        else:
            model.save(path)
    assert Word2Vec.load(path).syn1neg.min() > 0
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["v", "v.gz"])
def test_s1_a_save_makes_no_copy_of_the_matrix(tmp_path, name):
    vectors = keyed({key: [0] for key in range(400)})
    vectors.vectors = np.zeros((400, 40_000), np.float32)[:, ::2]
    keyed(a=[1]).save(tmp_path / name)  # imports the compressor
    tracemalloc.start()
    try:
        vectors.save(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < vectors.vectors.nbytes / 4
    finally:
        tracemalloc.stop()


def test_s1_saves_from_another_thread_load_and_resume():
    sentences, wanted, files = topics(2000), threading.Semaphore(0), []
    model = built(sentences, workers=2, hs=1)

    class Ask(Callback):
        def on_epoch_begin(self, model):
            wanted.release()

    def save_in_each_epoch():
        while len(files) < 4 and wanted.acquire(timeout=60):
            model.save(stream := io.BytesIO())
            files.append(stream.getvalue())

    (saver := threading.Thread(target=save_in_each_epoch)).start()
    model.train(sentences, total_examples=2000, epochs=4, callbacks=[Ask()])
    saver.join()
    assert len(files) == 4
    for data in files:
        loaded = Word2Vec.load(io.BytesIO(data))
        loaded.resume(sentences)
        assert [epoch.alpha for epoch in loaded.history] == [epoch.alpha for epoch in model.history]


@posix
def test_s1_a_signal_handler_may_save_in_the_middle_of_a_save_to_the_same_file(tmp_path):
    code = """if True:
        import signal, sys
        from tests.helpers import *
        from w2v.callbacks import Checkpoint
        from w2v.formats import native
        model, write = built(), native._write_tensor
        def save_and_exit(*_):
            model.save(sys.argv[1])
            sys.exit(0)
        def write_when_terminated(*arguments):
            native._write_tensor = write
            signal.raise_signal(signal.SIGTERM)
        signal.signal(signal.SIGTERM, save_and_exit)
        signal.alarm(60)
        native._write_tensor = write_when_terminated
        model.train(S, total_examples=50, epochs=3, callbacks=[Checkpoint(sys.argv[1])])
    """
    python(code, tmp_path / "m")
    assert Word2Vec.load(tmp_path / "m").resume(S) == (400, 400)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


TRACED = ("w2v.models", "w2v.vectors", "w2v.weights", "w2v.training.run", "w2v.training.loop")


def saves_at_each_line(saved, action):
    """The files that a signal handler would write at each line of w2v that `action` runs in this thread."""
    files = set()

    def trace(frame, event, argument):
        if event == "line":
            saved.save(stream := io.BytesIO())
            files.add(stream.getvalue())
        return trace if frame.f_globals["__name__"].startswith(TRACED) else None

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(previous)
    return [type(saved).load(io.BytesIO(data)) for data in files]


def test_s1_a_save_at_any_line_of_an_update_and_its_training_loads():
    model, more = small(S), [["a", "e", "f"]] * 9

    def update():
        model.build_vocab(more, update=True)
        train_once(model, more)

    assert {len(loaded.wv) for loaded in saves_at_each_line(model, update)} == {4, 6}


def test_s1_a_save_at_any_line_of_a_change_to_vectors_gives_no_key_another_vector():
    vectors = keyed(a=[1], b=[2])
    vectors.expandos["count"] = np.array([1, 2])

    def change():
        vectors.sort_by_descending_frequency()
        vectors.add_vectors(["c", "d"], [[3], [4]], extras={"count": [3, 4]})

    loaded = saves_at_each_line(vectors, change)
    assert {(key, each[key][0]) for each in loaded for key in each.index_to_key} == set(
        zip("abcd", [1, 2, 3, 4], strict=True)
    )


def test_s1_a_vector_assigned_during_a_save_is_saved_whole():
    vectors = random_keyed(3000, 100)

    class Meddling(io.BytesIO):
        def write(self, data):
            vectors[vectors.index_to_key] = np.full((3000, 100), self.tell())
            return super().write(data)

    vectors.save(stream := Meddling())
    saved = KeyedVectors.load(io.BytesIO(stream.getvalue())).vectors
    assert len(np.unique(saved)) > 1 and (saved == saved[:, :1]).all()


def test_s1_weights_that_do_not_fit_never_replace_a_good_file(tmp_path):
    model = small(S)
    model.save(tmp_path / "m")
    model.syn1neg = model.syn1neg[:2]
    with pytest.raises(ValueError, match="would not load"):
        model.save(tmp_path / "m")
    assert len(Word2Vec.load(tmp_path / "m").syn1neg) == 4


@pytest.fixture
def open_folder():
    """A folder that every user can write to; pytest's own are private."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        keyed(a=[1]).save(Path(folder, "v"))
        yield Path(folder)


@contextmanager
def unprivileged():
    was_root = os.geteuid() == 0
    if was_root:
        os.setegid(NOBODY)
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        if was_root:
            os.seteuid(0)
            os.setegid(0)


def assert_every_save_is_refused(path):
    model, before = small(S), path.read_bytes()
    for save in (model.save, model.wv.save_word2vec_format, lambda path: Checkpoint(path).on_train_begin(model)):
        with unprivileged(), pytest.raises(PermissionError, match=path.name):
            save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@posix
def test_s2_a_read_only_file_is_not_replaced(open_folder):
    if os.geteuid() == 0:
        os.chown(open_folder / "v", NOBODY, NOBODY)
    (open_folder / "v").chmod(0o444)
    assert_every_save_is_refused(open_folder / "v")


@as_root
@pytest.mark.parametrize(("owner", "mode"), [(SOMEONE, 0o644), (SOMEONE, 0o666), (NOBODY, 0o640)])
def test_s2_a_file_is_not_taken_from_its_owner_or_group(open_folder, owner, mode):
    os.chown(open_folder / "v", owner, SOMEONE)
    (open_folder / "v").chmod(mode)
    assert_every_save_is_refused(open_folder / "v")


@as_root
@pytest.mark.parametrize("method", ["save", "save_word2vec_format"])
def test_s2_a_replaced_file_keeps_its_mode_owner_and_group(open_folder, method):
    os.chown(path := open_folder / "v", SOMEONE, NOBODY)
    path.chmod(0o640)
    os.utime(path, (0, 0))
    getattr(keyed(b=[2]), method)(path)
    status = path.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777, status.st_mtime > 0) == (SOMEONE, NOBODY, 0o640, True)


@posix
@pytest.mark.parametrize("method", ["save", "save_word2vec_format"])
def test_p3_ctrl_c_waits_for_little_compressing(tmp_path, monkeypatch, method):
    """Python handles a signal between calls to the compressor, so the bytes in one call bound the wait."""
    sizes, write = [], gzip.GzipFile.write

    def write_until_interrupted(self, data):
        sizes.append(memoryview(data).nbytes)
        if len(sizes) == 4:
            signal.default_int_handler(signal.SIGINT, None)
        return write(self, data)

    monkeypatch.setattr(gzip.GzipFile, "write", write_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        getattr(random_keyed(2000, 500), method)(tmp_path / "v.gz")
    assert max(sizes) <= 1 << 17 and len(sizes) < 7
    assert list(tmp_path.iterdir()) == []
