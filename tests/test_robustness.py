"""Nothing that a program or a file holds may crash, hang or leak."""

import gc
import inspect
import io
import os
import pickle
import random
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil
import pytest

from tests.fuzz.targets import TARGETS
from tests.helpers import ROOT, S, built, keyed, python, random_keyed, small, topics, train_once, write_corpus
from w2v import KeyedVectors, Phrases, Word2Vec
from w2v.callbacks import Callback

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and signals")


@pytest.mark.parametrize("name", TARGETS)
def test_parsers_take_mutated_input(name):
    harness, seeds = TARGETS[name]
    rng = random.Random(0)
    for seed in seeds():
        harness(seed)
        for _ in range(100):
            data = bytearray(seed)
            at, source = rng.randrange(len(data)), rng.randrange(len(data))
            data[at : at + rng.randrange(3)] = rng.choice([rng.randbytes(1), data[source : source + rng.randrange(9)]])
            harness(bytes(data))


@pytest.mark.parametrize(
    "body",
    [
        b"Nr\xff\xff\xff\x7f",  # a memo of 32 GB
        b"\x96\0\0\0\0\x08\0\0\0",  # a bytearray as large
        b"B\xff\xff\xff\xff",  # 4 GB of bytes
        b"})" + b"\x85" * 300_000 + b"Ns",  # a key nested deeper than the stack
        b"})" + b"2\x86" * 90 + b"Ns",  # a key of 2 ** 90 parts
        b"\x82\x01",  # a registered name
        b"cgensim.models.keyedvectors\nKeyedVectors\n)\x81}b",  # no keys
    ],
    ids=len,
)
def test_a_crafted_pickle_is_refused_in_little_memory_and_time(body):
    started = time.monotonic()
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="the stream"):
            Word2Vec.load(io.BytesIO(b"\x80\x05" + body + b"."))
        assert tracemalloc.get_traced_memory()[1] < 1e8
    finally:
        tracemalloc.stop()
    assert time.monotonic() - started < 5


def test_a_text_file_may_start_with_a_key_of_control_bytes():
    keyed({"a \1b": [2]}).save_word2vec_format(stream := io.BytesIO())
    assert KeyedVectors.load_word2vec_format(io.BytesIO(stream.getvalue())).index_to_key == ["a \1b"]


def odd_values():
    matrix = np.ones((4, 8), np.float32)
    numbers = [None, 0, -1, 1, 3, 2**40, 1.5, float("nan")]
    arrays = [matrix, matrix.T, matrix[:, ::2], matrix[0], matrix[:0], matrix[:, :0], matrix[None], matrix * np.nan]
    arrays += [np.broadcast_to(matrix[0], (4, 8)), *map(matrix.astype, (">f4", "f2", int, complex, object, str))]
    return [*numbers, *arrays, "a", "", b"a", [], ["a", "b"], [1, 2], [[]], [["a", None]], S[:9], {"a": 3}, len]


def call_with_odd_values(seed):
    """Returns how many calls succeeded, and how many raised."""
    rng, outcomes = random.Random(seed), [0, 0]
    makers = {Word2Vec: lambda: small(S, hs=1), KeyedVectors: lambda: small(S).wv, Phrases: lambda: Phrases(S)}
    for kind, make in makers.items():
        for name in [name for name in dir(kind) if name[0] != "_"] + ["__getitem__", "__init__"]:
            if not inspect.isroutine(getattr(kind, name)):
                continue
            for _ in range(25):
                subject, values = make(), odd_values()
                method = getattr(subject, name)
                parameters = inspect.signature(method).parameters.values()
                arguments = {
                    each.name: rng.choice(values)
                    for each in parameters
                    if each.kind != each.VAR_KEYWORD
                    and each.name != "epochs"
                    and (each.default is each.empty or rng.random() < 2 / len(parameters))
                }
                if name == "train":
                    arguments = {"corpus_iterable": S, "total_examples": 50, "epochs": 1} | arguments
                try:
                    if rng.random() < 0.5:
                        holder = rng.choice([subject, getattr(subject, "wv", subject)])
                        fields = [field for field in [*vars(holder), "vectors", "syn1", "syn1neg"] if field[0] != "_"]
                        setattr(
                            holder, rng.choice([field for field in fields if field != "epochs"]), rng.choice(values)
                        )
                    method(**arguments)
                    outcomes[0] += 1
                except Exception:
                    outcomes[1] += 1
    return outcomes


def test_no_call_with_odd_values_crashes_or_hangs(tmp_path):
    code = "import os, sys, tests.test_robustness as t; os.chdir(sys.argv[1]); print(min(t.call_with_odd_values(0)))"
    assert int(python(code, tmp_path)) > 200


def test_train_from_a_second_thread_is_refused():
    model, errors = built(), []

    class Meddle(Callback):
        def on_epoch_begin(self, model):
            with ThreadPoolExecutor(1) as pool:
                errors.append(pool.submit(train_once, model).exception())

    assert train_once(model, callbacks=[Meddle()]) == (200, 200)
    assert "another thread" in str(errors[0])


def test_phrases_count_right_from_many_threads():
    parts = [np.random.default_rng(seed).integers(20_000, size=(2000, 20)) for seed in range(6)]
    phrases = Phrases()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda part: (phrases.add_vocab(part), phrases.export_phrases()), parts))
    assert pickle.loads(pickle.dumps(phrases)).vocab == Phrases(np.concatenate(parts)).vocab


def test_an_index_of_vectors_in_fortran_order():
    vectors = random_keyed(2000, 16)
    vectors.vectors = np.asfortranarray(vectors.vectors)
    assert vectors.most_similar("w5", indexer=vectors.build_index(recall=1))[0][0] == vectors.most_similar("w5")[0][0]


def test_counts_past_32_bits(tmp_path):
    model = small(hs=1, sample=1e-3)
    model.build_vocab_from_freq({"a": 2**40 + 1, "b": 2**33, "c": 2**32 + 3, "d": 2**32})
    model.build_vocab(S, update=True)
    train_once(model)
    model.save(tmp_path / "m")
    counts = Word2Vec.load(tmp_path / "m").wv.expandos["count"] - 50
    assert counts.tolist() == [2**40 + 1, 2**33, 2**32 + 3, 2**32]


@linux
@pytest.mark.parametrize(
    ("call", "figures"),
    [
        ("Word2Vec(np.arange(50_000).reshape(-1, 10), min_count=1, vector_size=20_000)", "8.0 GB"),
        ("Word2Vec(S, vector_size=10**9)", "65,536"),
        ("Word2Vec(S, negative=10**9)", "65,536"),
        ("Word2Vec(S, window=10**10)", "2,147,483,646"),
        ("Word2Vec(corpus_file=Endless())", "1,048,576"),
        ("KeyedVectors(60_000, count=10**9)", "GB"),
        ("KeyedVectors.load_word2vec_format(io.BytesIO(b'9 999999999\\na 1'))", "65,536"),
    ],
)
def test_limits_are_refused_within_a_second_under_a_memory_cap(call, figures):
    code = f"""if True:
        import io, resource, time
        from tests.helpers import *
        class Endless:
            def read(self, size):
                return b"x" * size
        resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)
        started = time.process_time()
        try:
            {call}
        except (ValueError, MemoryError) as error:
            print(time.process_time() - started < 1, error)
    """
    said = python(code, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert said.startswith("True") and figures in said


@pytest.mark.parametrize("spelling", ["~/v.txt", "file://{}/v.txt"])
def test_every_spelling_of_a_local_file_is_appended_to_and_replaced_safely(tmp_path, monkeypatch, spelling):
    monkeypatch.setenv("USERPROFILE" if sys.platform == "win32" else "HOME", str(tmp_path))
    name = spelling.format(tmp_path)
    keyed(a=[1]).save_word2vec_format(name, write_header=False)
    keyed(b=[2]).save_word2vec_format(name, write_header=False, append=True)
    monkeypatch.setattr("w2v.formats.vector_writer.write_rows", None)
    with pytest.raises(TypeError):
        keyed(c=[3]).save_word2vec_format(name)
    assert (tmp_path / "v.txt").read_text() == "a 1.0\nb 2.0\n"


@linux
def test_another_machines_save_is_left_alone_for_a_day(tmp_path):
    (theirs := tmp_path / ".w2v-0123456789abcdef.partial").mkdir()
    keyed(a=[1]).save(tmp_path / "v")
    assert theirs.exists()
    os.utime(theirs, (0, time.time() - 25 * 3600))
    keyed(a=[1]).save(tmp_path / "v")
    assert not theirs.exists()


_STOPPED = """if True:
    import errno, os, resource, signal, sys
    from w2v.cli import main
    how, left = sys.argv[1], int(sys.argv[2])
    def at_each_file_operation(event, arguments):
        global left
        path = arguments[0] if event == "open" or event.startswith(("os.", "shutil.", "fcntl.")) else "/lib/"
        if "/lib/" not in str(path) and "/w2v/" not in str(path) and (left := left - 1) == 0:
            if how == "full":
                resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
            else:
                signal.raise_signal(getattr(signal, how))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(at_each_file_operation)
    status = main(sys.argv[3:])
    sys.exit(status or (99 if left > 0 else 0))
"""


@linux
@pytest.mark.slow
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT", "full"])
@pytest.mark.parametrize("command", ["train corpus.txt -o out.gz --epochs 1 --checkpoint run", "convert in.gz out.gz"])
def test_a_stop_at_any_file_operation_loses_nothing_and_nothing_piles_up(tmp_path, how, command):
    """TMPDIR is the folder too, so that whatever is left there shows."""
    write_corpus(tmp_path / "corpus.txt", topics(50))
    for name in ("in.gz", "out.gz", "run"):
        small(topics(50)).save(tmp_path / name)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    statuses = []
    while 99 not in statuses:
        arguments = [sys.executable, "-c", _STOPPED, how, str(len(statuses) + 1), *command.split()]
        statuses.append(subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True).returncode)
        assert [len(KeyedVectors.load(tmp_path / name)) for name in ("in.gz", "out.gz", "run")] == [50] * 3
        keyed(a=[1]).save(tmp_path / "another")
        names = {entry.name for entry in tmp_path.iterdir() if entry.is_dir() or entry.stat().st_size > 4}
        assert names == {"corpus.txt", "in.gz", "out.gz", "run", "another"}  # Python tries TMPDIR with 4 bytes
    assert statuses.count({"SIGKILL": -9, "SIGINT": 130, "full": 1}[how]) > 4


def usage_after_rounds(folder, rounds):
    sentences = topics(500)
    for number in range(rounds):
        settings = {"sg": number % 2, "hs": number % 3 == 0, "deterministic": number % 5 == 0}
        model = small(corpus_file=folder / "corpus.txt", workers=2, epochs=1, **settings)
        model.save(path := folder / ("m.gz" if number % 4 == 0 else "m"))
        loaded = Word2Vec.load(path, mmap="r" if number % 4 == 1 else None)
        train_once(loaded, sentences)
        loaded.wv.save_word2vec_format(folder / "v", binary=number % 2)
        KeyedVectors.load_word2vec_format(folder / "v", binary=number % 2).most_similar("w1")
        with suppress(TypeError):
            train_once(loaded, [*sentences, None])
    gc.collect()
    return psutil.Process().memory_info().rss, threading.active_count(), psutil.Process().num_fds()


@linux
@pytest.mark.slow
def test_a_thousand_rounds_leak_nothing(tmp_path):
    write_corpus(tmp_path / "corpus.txt", topics(500))
    memory, *handles = usage_after_rounds(tmp_path, 120)
    later, *later_handles = usage_after_rounds(tmp_path, 1000)
    assert later_handles == handles
    assert later - memory < 4e6
