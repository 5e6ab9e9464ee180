"""Changing KeyedVectors from several threads, and in long loops."""

import copy
import os
import pickle
import signal
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.helpers import keyed, random_keyed
from w2v import KeyedVectors
from w2v.vectors import search, table


def interrupt_once(monkeypatch, module, name, action, before=False):
    """At the first call of a function, let another thread run `action` until that ends or has to wait."""
    original, thread = getattr(module, name), threading.Thread(target=action)

    def intrude():
        thread.start()
        thread.join(0.1)

    def interrupted(*args):
        monkeypatch.setattr(module, name, original)
        if before:
            intrude()
        result = original(*args)
        if not before:
            intrude()
        return result

    monkeypatch.setattr(module, name, interrupted)
    return thread


def assign(kv):
    kv["b"] = [10, 0]


def replace_the_matrix(kv):
    kv.vectors = np.array([[1, 0], [10, 0]], np.float32)


def change_in_place_as_training_does(kv):
    kv.vectors[1] = [10, 0]
    kv.norms = None


@pytest.mark.parametrize("change", [assign, replace_the_matrix, change_in_place_as_training_does])
def test_q4_a_change_while_norms_are_measured_leaves_none_stale(monkeypatch, change):
    kv = keyed(a=[1, 0], b=[0, 1])
    writer = interrupt_once(monkeypatch, table, "lengths", lambda: change(kv))
    kv.fill_norms()
    writer.join()
    assert kv.most_similar("a") == [("b", 1)]


def test_q4_a_search_that_overlaps_a_change_gives_a_true_cosine(monkeypatch):
    kv = keyed(a=[1, 0], b=[0, 1])
    writer = interrupt_once(monkeypatch, search, "nearest", lambda: assign(kv), before=True)
    assert kv.most_similar("a") in ([("b", 0)], [("b", 1)])
    writer.join()


@pytest.mark.parametrize("count", [0, 700])
def test_q4_threads_that_add_query_and_pickle(count):
    kv = KeyedVectors(2, count=count)
    kv.add_vector(0, [0, 1])

    def add(first):
        for key in range(first, 1500, 3):
            kv.add_vector(key, [key, 1]) if key % 2 else kv.add_vectors([key], [[key, 1]])
            kv.set_vecattr(key, "count", key)

    def read():
        while not all(writer.done() for writer in writers):
            twin = pickle.loads(pickle.dumps(kv))
            for vectors in (kv, twin):
                assert all(score < 1.001 and vectors[key][0] == key for key, score in vectors.most_similar(0))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            writers = [pool.submit(add, first) for first in range(3)]
            for task in [*writers, pool.submit(read)]:
                task.result()
    finally:
        sys.setswitchinterval(interval)
    keys = list(range(1500))
    assert len(kv) == 1500 and kv[keys][:, 0].tolist() == [kv.get_vecattr(key, "count") for key in keys] == keys


def test_q4_the_contents_agree_between_any_two_lines_of_a_change():
    kv, seen = KeyedVectors(1, count=1), set()

    def look_as_a_signal_handler_would(frame, event, argument):
        keys, vectors, columns = kv._contents()
        assert keys == vectors[:, 0].tolist() and len(columns["count"]) == len(keys)
        seen.add(tuple(keys))
        return look_as_a_signal_handler_would

    kv.allocate_vecattrs(["count"], [int])
    tracer = sys.gettrace()
    sys.settrace(look_as_a_signal_handler_would)
    try:
        for key in (5, 6, 7):
            kv.add_vectors([key], [[key]], {"count": [key]})
        kv.sort_by_descending_frequency()
    finally:
        sys.settrace(tracer)
    assert seen == {(), (5,), (5, 6), (5, 6, 7), (7, 6, 5)}


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda kv: pickle.loads(pickle.dumps(kv))])
def test_q4_a_copy_is_independent(clone):
    kv = keyed(a=[1, 0], b=[0, 1])
    kv.most_similar("a")
    twin = clone(kv)
    twin[["b", "c"]] = [[2, 0], [0, 2]]
    assert (kv.most_similar("a"), twin.most_similar("a")) == ([("b", 0)], [("b", 1), ("c", 0)])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_q4_a_forked_child_does_not_wait_for_its_parents_threads():
    kv = keyed(a=[1, 0], b=[0, 1])
    with ThreadPoolExecutor(1) as pool:
        pool.submit(kv._lock.acquire).result()
        if not (child := os.fork()):
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            try:
                os._exit(kv.most_similar("a") != [("b", 0)])
            finally:
                os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_g2_asking_for_int_keys_looks_at_each_key_once():
    class Counting(dict):
        visits = 0

        def visit(self, keys):
            for key in keys:
                self.visits += 1
                yield key

        def __iter__(self):
            return self.visit(super().__iter__())

        def __reversed__(self):
            return self.visit(super().__reversed__())

    for count in (0, 500):
        kv = KeyedVectors(1, count=count)
        kv.key_to_index = Counting()
        for key in reversed(range(500)):
            if key not in kv:
                kv.add_vector(key, [key])
        assert len(kv.key_to_index) == 500 and kv.key_to_index.visits <= 500


def add_by_hand(kv, key):
    kv.key_to_index[key] = len(kv)
    kv.index_to_key.append(key)
    kv.resize_vectors()


STEPS = {
    "add_vector": lambda kv, key: kv.add_vector(key, [1, 2]),
    "assignment": lambda kv, key: kv.__setitem__(key, [1, 2]),
    "extras": lambda kv, key: kv.add_vectors([key], [[1, 2]], {"count": [3], "tag": ["x"]}),
    "set_vecattr": lambda kv, key: (kv.add_vector(key, [1, 2]), kv.set_vecattr(key, "count", 3)),
    "resize_vectors": add_by_hand,
    "candidates": lambda kv, key: (kv.add_vector(key, [1, 2]), kv.most_similar(key, candidates=["w1", "w2"])),
    "restrict_vocab": lambda kv, key: (kv.__setitem__("w1", [1, 2]), kv.most_similar("w2", restrict_vocab=5)),
    "cosmul": lambda kv, key: (kv.add_vector(key, [1, 2]), kv.most_similar_cosmul(key, restrict_vocab=5)),
}


@pytest.mark.parametrize("step", STEPS)
def test_g2_a_small_step_makes_no_array_as_long_as_the_table(step):
    kv = random_keyed(50_000, 2)
    kv.set_vecattr("w0", "count", 9)
    kv.vectors_lockf = np.zeros(len(kv), np.float32)
    for key in ("first", "second"):  # these may make a column, and then room for many more rows
        STEPS[step](kv, key)
    tracemalloc.start()
    try:
        for number in range(20):
            STEPS[step](kv, f"new{number}")
        assert tracemalloc.get_traced_memory()[1] < len(kv)
    finally:
        tracemalloc.stop()
    assert len(kv.vectors) == len(kv.expandos["count"]) == len(kv) and kv.get_vecattr("w0", "count") == 9
    assert kv.vectors_lockf.tolist() == [0] * 50_000 + [1] * (len(kv) - 50_000)


def test_g2_repeated_searches_of_a_part_come_to_share_the_norms():
    kv = random_keyed(100, 3)
    answers = [kv.most_similar("w1", restrict_vocab=40) for _ in range(4)]
    assert kv.norms is not None and answers[0] == answers[-1]


def test_resizing_in_steps_gives_the_same_rows_as_at_once():
    kv = KeyedVectors(3)
    for key in "abcde":
        add_by_hand(kv, key)
    np.testing.assert_array_equal(kv.vectors, (np.random.default_rng(0).random((5, 3), np.float32) * 2 - 1) / 3)
