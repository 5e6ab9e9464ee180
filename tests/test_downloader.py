"""The real download code, against a server on loopback."""

import gzip
import hashlib
import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

import w2v.downloader as api
from tests.helpers import (
    ROOT,
)

FILES = {"tiny": gzip.compress(b"2 2\na 1 2\nb 3 4\n"), "words": gzip.compress(b"a b c")}
CATALOGUE = {
    name: {"file_name": f"{name}.gz", "file_size": len(data), "checksum": hashlib.md5(data).hexdigest()}
    | ({"parameters": {"dimension": 2}} if name == "tiny" else {})
    for name, data in FILES.items()
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    state = SimpleNamespace(requests=[], change=bytes, delay=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            time.sleep(state.delay)
            data = FILES[self.path.split("/")[1]]
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(state.change(data))

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("W2V_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("W2V_DATA_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim-data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(api, "_catalogue", lambda: CATALOGUE)
        yield state
        server.shutdown()


def test_the_second_load_maps_the_converted_file(mirror, monkeypatch):
    assert api.load("tiny")["b"].tolist() == [3, 4]
    monkeypatch.delattr(api, "open_vectors")
    assert api.load("tiny")["b"].tolist() == [3, 4]
    assert Path(api.load("tiny", return_path=True)).read_bytes() == FILES["tiny"]
    assert list(api.load("words")) == [["a", "b", "c"]]
    assert mirror.requests == ["/tiny/tiny.gz", "/words/words.gz"]


@pytest.mark.parametrize(
    ("change", "message"), [(lambda data: data[:9], "cannot download"), (lambda data: data[::-1], "checksum")]
)
def test_a_bad_download_leaves_nothing(mirror, tmp_path, change, message):
    mirror.change = change
    with pytest.raises(OSError, match=message):
        api.load("tiny")
    assert not list((tmp_path / "cache" / "tiny").iterdir())
    mirror.change = bytes
    assert len(api.load("tiny")) == 2


def test_a_damaged_cache_is_converted_again(mirror, tmp_path):
    api.load("tiny")
    (tmp_path / "cache" / "tiny" / "tiny.w2v").write_bytes(b"")
    assert (len(api.load("tiny")), len(mirror.requests)) == (2, 1)


@pytest.mark.parametrize(("content", "downloads"), [(FILES["tiny"], 0), (b"cut", 1)])
def test_gensims_downloads_are_reused_if_whole(mirror, tmp_path, content, downloads):
    (folder := tmp_path / "gensim-data" / "tiny").mkdir(parents=True)
    (folder / "tiny.gz").write_bytes(content)
    assert (len(api.load("tiny")), len(mirror.requests)) == (2, downloads)


def test_two_processes_share_one_download(mirror):
    mirror.delay = 1
    code = """if True:
        import json, sys, w2v.downloader as api
        api._catalogue = lambda: json.loads(sys.argv[1])
        print(len(api.load("tiny")))
    """
    both = [
        subprocess.Popen([sys.executable, "-c", code, json.dumps(CATALOGUE)], cwd=ROOT, stdout=subprocess.PIPE)
        for _ in "12"
    ]
    assert [process.communicate(timeout=60)[0].strip() for process in both] == [b"2", b"2"]
    assert len(mirror.requests) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    "stop",
    [
        "pooch.file_hash = lambda *_: signal.raise_signal(signal.SIGKILL)",
        "pooch.file_hash = signal.default_int_handler",
        "api.KeyedVectors._document = lambda _: signal.raise_signal(signal.SIGKILL)",
        "resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))",
        "resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))",
    ],
)
def test_a_stopped_download_leaves_nothing_behind_the_next(mirror, tmp_path, stop):
    code = f"""if True:
        import json, pooch, resource, signal, sys, w2v.downloader as api
        api._catalogue = lambda: json.loads(sys.argv[1])
        {stop}
        api.load("tiny")
    """
    assert subprocess.run([sys.executable, "-c", code, json.dumps(CATALOGUE)], cwd=ROOT, capture_output=True).returncode
    assert len(mirror.requests) == 1
    assert len(api.load("tiny")) == 2
    assert {entry.name for entry in (tmp_path / "cache" / "tiny").iterdir()} == {"tiny.gz", "tiny.w2v"}


def test_info():
    assert api.info("glove-twitter-25")["parameters"] == {"dimension": 25}
    assert api.info(name_only=True)["corpora"] == ["text8"] and len(api.info()["models"]) == 12
    with pytest.raises(ValueError, match="glove-twitter-25"):
        api.info("glove")
