"""Tokenizers in other processes, and the limits of a container."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from itertools import count, takewhile

import psutil
import pytest

from tests import helpers
from tests.helpers import ROOT, assert_same_model, built, python, small
from w2v import machine, processes
from w2v.corpus import tokenizers


@pytest.fixture
def eager(monkeypatch):
    """Processes start at the first batch, and each line is a batch."""
    monkeypatch.setattr(processes, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(tokenizers, "_BATCH_CHARACTERS", 1)


def lines_until(done, line="a b {}"):
    """Lines for as long as the processes take to start, and then twenty more."""
    deadline = time.monotonic() + 60
    for number in takewhile(lambda _: not done(), count()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
        yield line.format(number)
    yield from map(line.format, range(20))


def noting(split, folder):
    """`split`, which leaves a file in `folder` at each call in another process."""
    parent = os.getpid()

    def tokenizer(line):
        if os.getpid() != parent:
            (folder / f"{os.getpid()}-{time.monotonic_ns()}").touch()
        return split(line)

    return tokenizer


def past_the_trials(folder):
    return lambda: len(os.listdir(folder)) > 2


def test_p1_a_closure_runs_in_processes_that_end_with_the_call(eager, tmp_path):
    lines, threads = [], threading.active_count()
    corpus = (lines.append(line) or line for line in lines_until(past_the_trials(tmp_path)))
    model = built(corpus, tokenizer=noting(str.split, tmp_path), workers=2)
    assert_same_model(model, built([line.split() for line in lines]))
    children = {int(name.split("-")[0]) for name in os.listdir(tmp_path)}
    assert len(children) == 2 and not any(map(psutil.pid_exists, children))
    assert threading.active_count() == threads


@pytest.mark.parametrize(
    ("fail", "error"), [(lambda: 1 / 0, ZeroDivisionError), (lambda: os._exit(1), ChildProcessError)]
)
def test_p1_a_failure_in_a_process_reaches_the_caller(eager, tmp_path, fail, error):
    def corpus():
        yield from lines_until(past_the_trials(tmp_path))
        yield "fail"

    with pytest.raises(error):
        built(corpus(), tokenizer=noting(lambda line: fail() if line == "fail" else [line], tmp_path), workers=2)


def test_a_job_that_ends_before_its_processes_have_started_does_not_hang(eager):
    assert list(processes.process_map(abs, [-1, -2], workers=2)) == [1, 2]


def test_p1_a_tokenizer_that_cannot_be_pickled_trains(eager):
    lock = threading.Lock()

    def split(line):
        with lock:
            return line.split()

    assert_same_model(small(["a b c"] * 50, tokenizer=split, workers=2), small([["a", "b", "c"]] * 50))


def test_p1_a_global_that_other_processes_lack_is_honoured(eager, monkeypatch, caplog):
    monkeypatch.setattr(helpers, "S", ["a"])
    with caplog.at_level(logging.WARNING):
        model = built(
            lines_until(lambda: "same tokens" in caplog.text),
            tokenizer=lambda line: [word for word in line.split() if word not in helpers.S],
            workers=2,
        )
    assert "b" in model.wv and "a" not in model.wv


def test_p1_words_added_to_jieba_reach_other_processes():
    code = """
import sys, cloudpickle, jieba
from w2v.corpus.tokenizers import _Encoder
jieba.add_word("到北京清", 10**9)
print(cloudpickle.dumps(_Encoder(jieba.lcut)).hex())
"""
    load = "import pickle; print(ascii(pickle.loads(bytes.fromhex(input()))(['我来到北京清华']).words.keys()))"
    assert ascii("到北京清") in python(load, input=python(code))


def test_p1_a_small_corpus_starts_no_process():
    code = "import sys, w2v; w2v.Word2Vec(['a b c'] * 30_000, tokenizer=str.split, workers=2, epochs=1)"
    slow_machine = "import w2v.processes as p; p._SECONDS_ALONE *= 100"
    assert python(f"{slow_machine}; {code}; print('joblib' in sys.modules)") == "False"


SCRIPT = """
import ctypes, itertools, os, signal, sys, time
from concurrent.futures import ThreadPoolExecutor
import w2v

signal.signal(signal.SIGINT, signal.default_int_handler)
parent, calls = os.getpid(), []
if sys.argv[1] == "pool":
    pool = ThreadPoolExecutor(1)
    split = lambda line: pool.submit(line.split).result()
    split("warm up")
    w2v.processes._SECONDS_ALONE = 0
    print(len(w2v.Word2Vec(["a b " * 5000] * 20, tokenizer=split, workers=2).wv))
else:
    def hang(line):
        calls.append(os.getpid())
        if os.getpid() != parent and calls.count(os.getpid()) > 1:  # the first call there is the trial
            os.write(1, b"%d\\n" % os.getpid())
            ctypes.PyDLL(None).sleep(600)  # this holds the GIL
        time.sleep(0.01)
        return [line[:1]]

    w2v.Word2Vec(itertools.repeat("x" * 70_000), tokenizer=hang, workers=2)
"""


def test_p1_a_tokenizer_with_a_thread_pool_does_not_hang():
    assert python(SCRIPT, "pool") == "2"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can signal a child that holds the GIL")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_p1_hung_processes_end_with_a_script_that_has_no_guard(tmp_path, name):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    command, environment = [sys.executable, script, "hang"], os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as parent:
        try:
            assert len({int(parent.stdout.readline()) for _ in range(2)}) == 2
            parent.send_signal(getattr(signal, name))
            errors = parent.communicate(timeout=60)[1]  # the pipes close only once every child has ended too
        finally:
            parent.kill()
    assert parent.returncode == -getattr(signal, name)
    assert errors.strip().endswith(b"KeyboardInterrupt") if name == "SIGINT" else not errors


V1 = {"cpu.cfs_quota_us": "150000", "cpu.cfs_period_us": "100000", "memory.limit_in_bytes": "1000000"}
V2 = {"cpu.max": "150000 100000", "memory.max": "1000000"}
NO_LIMITS = V1 | {"cpu.cfs_quota_us": "-1", "memory.limit_in_bytes": str(2**63 - 4096)}
NO_LIMITS |= {"cpu.max": "max 100000", "memory.max": "max"}


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize("limited", ["", "pod", "pod/job", None])
@pytest.mark.parametrize(
    ("membership", "roots", "limits"),
    [("0::/pod/job", [""], V2), ("4:memory:/pod/job\n3:cpuset:/\n2:cpu,cpuacct:/pod/job\n0::/", ["cpu", "memory"], V1)],
    ids=["v2", "v1"],
)
def test_p2_the_tightest_group_limits_cores_and_memory(monkeypatch, tmp_path, membership, roots, limits, limited):
    (tmp_path / "membership").write_text(membership)
    for root in roots:
        for group in ("", "pod", "pod/job"):
            (tmp_path / root / group).mkdir(exist_ok=True)
            for name in limits:
                (tmp_path / root / group / name).write_text((limits if group == limited else NO_LIMITS)[name] + "\n")
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_container_limit", machine._container_limit.__wrapped__)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    assert small(workers=None).workers == (64 if limited is None else 2)
    if limited is not None:
        with pytest.raises(MemoryError):
            built(vector_size=65_536)
