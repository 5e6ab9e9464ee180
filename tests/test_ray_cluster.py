"""Choosing a Ray cluster, and keeping a private one private. A small program stands in for a Ray that has changed."""

import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

pytest.importorskip("ray")

import ray

from w2v.backends.ray.cluster import connected, offline

SERVER = """if True:
    import socket, sys
    server = socket.create_server((sys.argv[1], 0)) if sys.argv[1] else None
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def stand_in(monkeypatch):
    """Makes `ray.init` start one process, which has the name `script` and listens on `host`."""
    state = SimpleNamespace(host="127.0.0.1", script="gcs_server", process=None)

    def init(address, _temp_dir, **options):
        command = [sys.executable, "-c", SERVER, state.host, state.script, f"--log_dir={_temp_dir}/logs"]
        state.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        state.process.stdout.readline()

    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setattr(ray, "init", init)
    monkeypatch.setattr(ray, "shutdown", lambda: state.process.communicate())
    return state


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"host": "0.0.0.0"}, "listened on 0.0.0.0"),
        ({"script": "ray/dashboard/dashboard.py"}, "API server"),
        ({"host": ""}, "cannot be checked"),
    ],
)
def test_a4_a_ray_that_ignores_the_switches_is_stopped(stand_in, change, message):
    vars(stand_in).update(change)
    with pytest.raises(RuntimeError, match=message), connected(None):
        pass
    assert stand_in.process.returncode == 0


@pytest.mark.parametrize("name", ["ray_constants.ENABLE_RAY_CLUSTER", "node.Node.start_api_server"])
def test_a4_a_ray_without_the_switches_is_not_started(stand_in, monkeypatch, name):
    monkeypatch.delattr(f"ray._private.{name}")
    with pytest.raises(RuntimeError, match=name.rpartition(".")[2]), connected(None):
        pass
    assert stand_in.process is None


def test_a4_offline_puts_everything_back(monkeypatch):
    def state():
        internals = ray._private
        return dict(os.environ), internals.ray_constants.ENABLE_RAY_CLUSTER, internals.node.Node.start_api_server

    monkeypatch.setenv("RAY_ADDRESS", "auto")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "1")
    before = state()
    with pytest.raises(KeyError), offline():
        os.environ["SET_BY_RAY"] = "1"
        os.environ["RAY_ADDRESS"]
    assert state() == before


def test_a4_ray_address_holds_unless_an_address_is_given(stand_in, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_ADDRESS", address := f"127.0.0.1:{closed.getsockname()[1]}")
        for unset in (None, "auto"):
            with pytest.raises(ConnectionError, match=rf"{address} \(from RAY_ADDRESS\)"), connected(unset):
                pass
        with connected("local"):
            assert stand_in.process.poll() is None
    monkeypatch.setenv("RAY_ADDRESS", "local")
    with connected("auto"):
        assert stand_in.process.poll() is None
