"""The real download code, against a server on loopback."""

import gzip
import hashlib
import io
import json
import os
import random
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
FILES["long"] = gzip.compress(random.Random(0).randbytes(1_000_000))
CATALOGUE = {
    name: {"file_name": f"{name}.gz", "file_size": len(data), "checksum": hashlib.md5(data).hexdigest()}
    | ({"parameters": {"dimension": 2}} if name == "tiny" else {})
    for name, data in FILES.items()
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    state = SimpleNamespace(requests=[], change=bytes, delay=0, pauses=[], sent=0)
    vars(state).update(statuses=[], limit=None, drops=0, ranges=True, lengths=True, encoding=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            time.sleep(state.delay)
            if state.statuses:
                return self.send_error(state.statuses.pop(0))
            if self.path.startswith("/moved"):
                self.send_response(302)
                self.send_header("Location", self.path.removeprefix("/moved"))
                return self.end_headers()
            data = FILES[self.path.split("/")[1]]
            encoding = state.encoding
            if encoding == "if accepted":
                encoding = "gzip" in self.headers["Accept-Encoding"] and "packed again"
            if encoding == "packed again":
                data = gzip.compress(data)
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if state.ranges else 0
            if start >= len(data):
                return self.send_error(416)
            self.send_response(206 if start else 200)
            if start:
                self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
            if state.lengths:
                self.send_header("Content-Length", str(len(data) - start))
            if encoding:
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            is_dropped = len(state.requests) <= state.drops
            body = state.change(data)[start:][: state.limit if is_dropped else None]
            state.sent += len(body)
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("W2V_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("W2V_DATA_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim-data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(api, "_catalogue", lambda: CATALOGUE)
        monkeypatch.setattr(api, "time", SimpleNamespace(sleep=state.pauses.append))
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


def long_file():
    return Path(api.load("long", return_path=True)).read_bytes()


@pytest.mark.parametrize("encoding", [None, "labelled"])
@pytest.mark.parametrize("lengths", [True, False])
@pytest.mark.parametrize("prefix", ["", "moved"])
def test_a6_a_download_goes_on_where_each_connection_dropped(mirror, monkeypatch, prefix, lengths, encoding):
    monkeypatch.setenv("W2V_DATA_URL", os.environ["W2V_DATA_URL"] + prefix)
    vars(mirror).update(drops=99, limit=140_000, lengths=lengths, encoding=encoding)
    assert long_file() == FILES["long"]
    assert mirror.sent < 1.1 * len(FILES["long"])
    assert mirror.pauses == [0] * 7


@pytest.mark.parametrize("limit", [0, 9, 500_000])
def test_a6_a_server_without_ranges_starts_again(mirror, limit):
    vars(mirror).update(drops=2, limit=limit, ranges=False)
    assert (long_file(), len(mirror.requests)) == (FILES["long"], 3)


def test_a6_a_download_that_gets_no_further_ends(mirror):
    vars(mirror).update(drops=99, limit=500_000, ranges=False)
    with pytest.raises(OSError, match="cannot download long"):
        long_file()
    assert mirror.pauses == [0, 1, 2, 4]


@pytest.mark.parametrize("ranges", [True, False])
def test_a6_a_mirror_with_a_shorter_file_fails_the_checksum(mirror, monkeypatch, ranges):
    mirror.ranges = ranges
    monkeypatch.setitem(FILES, "long", b"moved away")
    with pytest.raises(OSError, match="checksum: 10 bytes came"):
        long_file()


def test_a6_a_busy_server_is_asked_again_and_a_missing_file_is_not(mirror):
    mirror.statuses = [503, 429, 404]
    with pytest.raises(OSError, match="404"):
        long_file()
    assert len(mirror.requests) == 3


@pytest.mark.parametrize(
    ("encoding", "lengths"), [("labelled", True), ("labelled", False), ("if accepted", False), ("packed again", True)]
)
def test_a6_content_encoding_leaves_the_file_as_published(mirror, encoding, lengths):
    vars(mirror).update(encoding=encoding, lengths=lengths)
    assert (long_file(), len(mirror.requests)) == (FILES["long"], 1)
    assert api.load("tiny")["b"].tolist() == [3, 4]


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


def test_info_has_the_fields_that_gensims_tutorials_print():
    entries = api.info()
    for entry in (entries["models"] | entries["corpora"]).values():
        assert all(entry[field] for field in ("description", "base_dataset", "read_more", "reader_code", "parts"))


def test_base_dir_tells_and_chooses_the_folder(mirror, tmp_path, monkeypatch):
    assert str(tmp_path / "cache") == api.BASE_DIR == api.base_dir
    monkeypatch.setitem(vars(api), "BASE_DIR", str(tmp_path / "chosen"))
    assert api.load("words", return_path=True) == str(tmp_path / "chosen/words/words.gz")


@pytest.mark.parametrize(("module", "shown"), [("ipykernel.iostream", True), ("logs", False)])
def test_a_notebook_gets_a_progress_bar(mirror, monkeypatch, module, shown):
    monkeypatch.setattr(sys, "stderr", type("OutStream", (io.StringIO,), {"__module__": module})())
    api.load("long", return_path=True)
    assert ("100%" in sys.stderr.getvalue()) == shown
