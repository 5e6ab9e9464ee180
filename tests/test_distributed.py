"""Training on Ray, with real processes on loopback."""

import gzip
import math
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

import numpy as np
import psutil
import pytest

pytest.importorskip("ray")

import ray
from ray.cluster_utils import Cluster

from tests.helpers import ROOT, assert_same_model, every_mode, topic_purity, topics, write_corpus
from tests.test_archives import pack
from tests.test_walks import CLIQUES, Stop
from w2v import Phrases, Sessions, Walks, Word2Vec, distributed
from w2v.backends.ray import crew, shares
from w2v.backends.ray.cluster import connected, offline
from w2v.backends.ray.exchange import Timetable, rounds_an_epoch
from w2v.callbacks import Callback, Checkpoint
from w2v.corpus.source import Reading
from w2v.corpus.text_files import TextFiles
from w2v.training import tuning

SETTINGS = {"vector_size": 16, "sample": 0, "epochs": 3, "workers": 1}


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus.txt", topics(4000))


def text_of(share, encoding="utf-8"):
    pieces = TextFiles([extent.to_read() for extent in share], Reading(encoding=encoding)).pieces()
    return b"".join(bytes(piece.words.spell(piece.tokens)) for piece in pieces).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_shares_in_order_are_the_corpus(tmp_path, encoding, newline):
    rng = np.random.default_rng(0)
    for name, lines in (("a.txt", 50), ("b.txt", 0), ("c.gz", 30), ("d.txt", 1), ("e.txt", 200)):
        data = newline.join(" ".join(rng.choice(["词", "a", "上海"], 5)) for _ in range(lines)).encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    files = sorted(tmp_path.iterdir())
    (whole,) = shares.divide(files, 1, encoding)
    for workers in (2, 3, 7, 500):
        texts = [text_of(share, encoding) for share in shares.divide(files, workers, encoding)]
        assert "".join(texts) == text_of(whole, encoding)
        assert encoding == "utf-16" or workers > 3 or max(map(len, texts)) < 1.4 * min(map(len, texts))
    assert text_of(whole, encoding).count("\n") == 281


def test_one_long_line_is_divided_between_words(tmp_path, monkeypatch):
    monkeypatch.setattr(shares, "_REACH", 100)
    path = write_corpus(tmp_path / "line.txt", topics(1, length=3000))
    texts = [text_of(share) for share in shares.divide([path], 4, "utf-8")]
    assert len(texts) == 4
    assert "".join(texts).split() == path.read_text().split()


def test_frequent_rows_go_often_and_rare_rows_once():
    occurrences = np.random.default_rng(0).permutation(100_000 // np.arange(1, 20_001))
    timetable, times = Timetable.of(occurrences, 64, 8), np.zeros(20_000, int)
    for number in range(64):
        times[timetable.order[: timetable.due[number]]] += 1
    assert (times[occurrences > 1000] == 64).all()
    assert (times[occurrences < 16] == 1).all()
    assert (np.diff(times[np.argsort(occurrences)]) >= 0).all()
    assert times.mean() < 3
    assert 3e6 < sum(Timetable.of(10**11 // np.arange(1, 10**6), 64, 8).due) <= 4e6  # however long the corpus


def test_bad_input_is_refused_quickly(corpus, cli):
    started = time.monotonic()
    with pytest.raises(FileNotFoundError, match=r"absent\.txt"):
        distributed.train([corpus, corpus.with_name("absent.txt")])
    with pytest.raises(ValueError, match="num_workers"):
        distributed.train(corpus, num_workers=0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert (
            f"cannot reach a Ray cluster at {address}"
            in cli("train", corpus, "-o", "m", "--ray", address, status=1).err
        )
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as dashboard:
        threading.Thread(target=dashboard.handle_request).start()
        with pytest.raises(ConnectionError, match="something else listens there"):
            distributed.train(corpus, address=f"127.0.0.1:{dashboard.server_port}")
    assert "HOST:PORT" in cli("train", corpus, "-o", "m", "--ray", "head", status=1).err
    assert "must be files" in cli("train", "-", "-o", "m", "--ray", status=1).err
    assert "needs --ray" in cli("train", corpus, "-o", "m", "--num-workers", 2, status=1).err
    assert time.monotonic() - started < 10
    assert not ray.is_initialized()


@pytest.mark.slow
def test_our_own_ray_is_private_and_a_killed_driver_resumes(corpus, cli):
    flags = ["train", corpus, "-o", "model.w2v", "--checkpoint", "run.w2v", "--ray", "--workers", 1, "--epochs", 30]
    flags += ["--vector-size", 16, "--sample", 0]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "RAY_USAGE_STATS_ENABLED": "1"}
    command = [sys.executable, "-m", "w2v", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as driver:
        try:
            assert driver.stdout.readline().startswith(b"epoch 1 ")
            driver.send_signal(signal.SIGSTOP)
            children = psutil.Process(driver.pid).children(recursive=True)
            links = [link for each in (psutil.Process(driver.pid), *children) for link in each.net_connections("inet")]
            assert sum(link.status == psutil.CONN_LISTEN for link in links) > 3
            hosts = {end.ip.removeprefix("::ffff:") for link in links for end in (link.laddr, link.raddr) if end}
            assert hosts <= {"127.0.0.1", "::1"}
            commands = [" ".join(child.cmdline()) for child in children]
            assert not any("dashboard.py" in command for command in commands)
            assert next(c for c in children if c.name() == "gcs_server").environ()["RAY_USAGE_STATS_ENABLED"] == "0"
        finally:
            driver.kill()
    for agent in (child for child, command in zip(children, commands, strict=True) if "Agent" in command):
        with suppress(psutil.NoSuchProcess):
            agent.kill()  # by themselves, Ray's two agents take a minute to give up
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, timeout=20)[1])

    done = len(Word2Vec.load("run.w2v").history)
    assert cli(*flags, "--resume").out.startswith(f"epoch {done + 1} ")
    assert_same_model(Word2Vec.load("model.w2v"), distributed.train(corpus, **SETTINGS | {"epochs": 30}))
    assert not ray.is_initialized()


@pytest.mark.slow
class TestOnTwoNodes:
    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls):
        with offline(), pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", str(ROOT))
            cluster = Cluster()
            try:
                for _ in range(2):
                    cluster.add_node(num_cpus=1, include_dashboard=False)
                yield cluster
            finally:
                cluster.shutdown()

    @pytest.mark.parametrize("form", ["table", "archives"])
    def test_tables_archives_and_phrases(self, cluster, tmp_path, form):
        lines = [" ".join(sentence).upper() + "! New York" for sentence in topics(2000)]
        if form == "table":
            (files := tmp_path / "posts.csv").write_text("id;body\n" + "".join(f"1;{line}\n" for line in lines))
        else:
            for name, part in (("a.zip", lines[:1000]), ("b.zip", lines[1000:])):
                pack(tmp_path / name, {"posts.txt": "\n".join(part).encode() + b"\xff", "picture": bytes(99)})
            files = tmp_path / "*.zip"
        reading = {"column": "body"} if form == "table" else {"unicode_errors": "ignore"}
        reading["phrases"] = Phrases(["new york"] * 9, min_count=1, threshold=0.1, tokenizer="simple")
        model = distributed.train(files, 2, cluster.address, **SETTINGS, **reading)
        assert model.corpus_count == model.wv.get_vecattr("new_york", "count") == 2000
        assert len(model.wv) == 51 and model.corpus_total_words == 42_000

    def test_sessions(self, cluster):
        events = np.random.default_rng(0).integers([9000, 50, 99], size=(300_000, 3))
        model = distributed.train(Sessions(events), 2, cluster.address, **SETTINGS | {"epochs": 1})
        assert (model.corpus_count, model.history[0].words) == (9000, 300_000)

    def test_walks_are_new_in_each_epoch_and_resume(self, cluster):
        walks = Walks([*CLIQUES, *((b, a) for a, b in CLIQUES), (5, "end")], 800, 20, directed=True)
        model = distributed.train(walks, 2, cluster.address, callbacks=[Stop()], **SETTINGS)
        distributed.resume(model, walks, 2, cluster.address, workers=1, callbacks=[Callback()])
        lengths = [sum(map(len, walks.epoch(number))) for number in range(3)]
        assert [epoch.words for epoch in model.history] == lengths and len(set(lengths)) == 3
        assert all(model.wv.most_similar(node)[0][0] // 10 == node // 10 for node in range(21, 30))

    @every_mode
    def test_the_result_is_an_ordinary_model(self, cluster, corpus, mode):
        model = distributed.train(corpus, 2, cluster.address, **SETTINGS, **mode)
        alone = Word2Vec(corpus_file=corpus, **SETTINGS, **mode)
        assert type(model) is Word2Vec
        assert model.wv.index_to_key == alone.wv.index_to_key
        np.testing.assert_array_equal(model.wv.expandos["count"], alone.wv.expandos["count"])
        assert model.corpus_count == 4000
        assert [(e.words, e.alpha) for e in model.history] == [(e.words, e.alpha) for e in alone.history]
        assert model.history[-1].loss < 1.2 * alone.history[-1].loss
        assert topic_purity(model.wv) > 0.985
        assert model.train(corpus_file=corpus, total_words=80_000, epochs=1) == (80_000, 80_000)

    def test_one_worker_gives_the_bits_of_one_process(self, cluster, corpus, monkeypatch):
        settings = SETTINGS | {"hs": 1, "tokenizer": lambda line: line.upper().split(), "max_vocab_size": 100}
        remote = distributed.train(corpus, 1, cluster.address, **settings)
        tokens = remote.corpus_total_words  # the same blocks draw the same negatives
        monkeypatch.setattr(tuning, "LARGEST_BLOCK", math.ceil(tokens / rounds_an_epoch(tokens, 1)))
        assert_same_model(remote, Word2Vec(corpus_file=corpus, **settings))

    @pytest.mark.parametrize("victim", ["worker", "node"])
    def test_a_killed_worker_is_replaced(self, cluster, corpus, monkeypatch, caplog, victim):
        undisturbed = distributed.train(corpus, 2, cluster.address, **SETTINGS)
        train_epoch, parts = crew.Crew.train_epoch, count()

        def with_a_killing(self, spec, matrices, stage, advance):
            def where(_):
                return ray.get_runtime_context().get_node_id(), os.getpid()

            pids = dict(ray.get([actor.__ray_call__.remote(where) for actor in self._actors]))
            assert stage.earlier_epochs > 1 or len(pids) == 2

            def kill_once(tokens):
                if stage.earlier_epochs == 1 and next(parts) == 9:
                    (node,) = cluster.worker_nodes
                    if victim == "worker":
                        os.kill(pids[node.node_id], signal.SIGKILL)
                    else:
                        cluster.remove_node(node, allow_graceful=False)
                        cluster.add_node(num_cpus=1)

            return train_epoch(self, spec, matrices, stage, kill_once)

        monkeypatch.setattr(crew.Crew, "train_epoch", with_a_killing)
        model = distributed.train(corpus, 2, cluster.address, **SETTINGS)
        assert "a worker died" in caplog.text
        assert [epoch.words for epoch in model.history] == [80_000] * 3
        assert_same_model(model, undisturbed)

    def test_a_worker_that_is_back_before_its_next_call_starts_the_epoch_again(
        self, cluster, corpus, monkeypatch, caplog
    ):
        encode, calls = crew.Crew._encode, count()

        def then_restart(self):
            tokens = encode(self)
            if next(calls) == 2:
                os.kill(ray.get(self._actors[0].__ray_call__.remote(lambda _: os.getpid())), signal.SIGKILL)
                self._wait_for_workers(restarting=True)
            return tokens

        monkeypatch.setattr(crew.Crew, "_encode", then_restart)
        model = distributed.train(corpus, 2, cluster.address, **SETTINGS)
        assert "a worker died" in caplog.text
        assert [epoch.words for epoch in model.history] == [80_000] * 3

    def test_a4_ray_address_names_the_cluster(self, cluster, monkeypatch):
        monkeypatch.setenv("RAY_ADDRESS", cluster.address)
        with connected(None):
            assert ray.get_runtime_context().gcs_address == cluster.address

    def test_a_full_cluster_is_an_error(self, cluster, corpus, monkeypatch):
        monkeypatch.setattr(tuning, "RAY_START_SECONDS", 1)
        with ray.init(cluster.address):
            ray.get(ray.util.placement_group([{"CPU": 1}]).ready())
            with pytest.raises(TimeoutError, match="no room for 2 workers"):
                distributed.train(corpus)

    def test_n2_a_corpus_without_context_is_refused(self, cluster, corpus):
        corpus.write_text("fox\nhen\n" * 100)
        with pytest.raises(ValueError, match="no sentence has two words"):
            distributed.train(corpus, 2, cluster.address)

    def test_s4_a_checkpoint_cannot_replace_the_corpus(self, cluster, corpus):
        text = corpus.read_text()
        with pytest.raises(ValueError, match=r"corpus\.txt"):
            distributed.train(corpus, 2, cluster.address, callbacks=[Checkpoint(corpus)])
        assert corpus.read_text() == text

    def test_a_workers_error_comes_back_as_it_is(self, cluster, corpus):
        corpus.write_bytes(corpus.read_bytes() + b"caf\xe9 au lait\n")
        with pytest.raises(UnicodeDecodeError, match=r"corpus\.txt from byte [\d,]+, line \d+"):
            distributed.train(corpus, 2, cluster.address)

    def test_more_workers_than_cores_resume_on_the_programs_connection(self, cluster, corpus, tmp_path):
        class Stop(Callback):
            def on_epoch_end(self, model):
                model.stop_training = True

        with ray.init(cluster.address):
            distributed.train(corpus, 3, callbacks=[Checkpoint(tmp_path / "run"), Stop()], **SETTINGS)
            with pytest.raises(ValueError, match="same corpus"):
                distributed.resume(tmp_path / "run", [corpus, corpus], 1)
            model = distributed.resume(tmp_path / "run", corpus, 3, workers=2)
            assert ray.is_initialized()
        assert len(model.history) == 3
        assert topic_purity(model.wv) > 0.985
