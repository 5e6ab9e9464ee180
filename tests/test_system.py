"""What Windows does differently with files, pipes and paths. Most of these tests run on every system."""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from tests.helpers import ROOT, keyed, random_keyed
from w2v import KeyedVectors
from w2v.formats.listing import list_files
from w2v.formats.overlap import is_same_file
from w2v.formats.system import can_seek
from w2v.formats.temporary import workspace

windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows behaves so")


def test_a_mapped_file_can_be_replaced_again_and_again_and_nothing_stays_behind(tmp_path):
    path, mapped = tmp_path / "vectors", []
    for number in range(3):
        keyed(a=[number, 1]).save(path)
        mapped.append(KeyedVectors.load(path, mmap="r"))
    mapped[0].save(path)
    assert [vectors["a"][0] for vectors in (*mapped, KeyedVectors.load(path))] == [0, 1, 2, 0]
    mapped.clear()
    assert os.listdir(tmp_path) == ["vectors"]


@windows
def test_a_file_that_another_program_holds_is_refused_and_stays_whole(tmp_path):
    keyed(a=[1]).save(path := tmp_path / "vectors")
    with path.open("rb"), pytest.raises(PermissionError, match="open in a program"):
        keyed(a=[2]).save(path)
    assert KeyedVectors.load(path)["a"] == 1 and os.listdir(tmp_path) == ["vectors"]


def test_an_open_temporary_file_can_be_saved_to_by_its_name(tmp_path):
    with tempfile.NamedTemporaryFile(dir=tmp_path) as file:
        keyed(a=[1]).save(file.name)
        assert KeyedVectors.load(file.name)["a"] == 1


def test_a_second_user_of_a_workspace_waits_and_a_neighbour_leaves_it_alone(tmp_path):
    entered = threading.Event()

    def second():
        with workspace(tmp_path / "target"):
            entered.set()

    with workspace(tmp_path / "target") as folder:
        (folder / "half").touch()
        (neighbour := threading.Thread(target=keyed(a=[1]).save, args=[tmp_path / "other"])).start()
        (thread := threading.Thread(target=second)).start()
        neighbour.join()
        assert not entered.wait(0.3) and (folder / "half").exists()
    thread.join()
    assert entered.is_set() and os.listdir(tmp_path) == ["other"]


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_file_url_and_a_drive_with_two_slashes_are_local(tmp_path, suffix):
    path = tmp_path / f"vectors{suffix}"
    for number, name in enumerate([path.as_uri(), path.as_posix().replace(":/", "://")]):
        keyed(a=[number]).save(name)
        assert KeyedVectors.load(name)["a"] == KeyedVectors.load(path)["a"] == number


def test_pipes_cannot_seek_and_two_of_them_are_not_one_file():
    first, second = os.pipe(), os.pipe()
    with open(first[0], "rb") as a, open(first[1], "wb"), open(second[0], "rb"), open(second[1], "wb") as b:
        assert not can_seek(a) and not can_seek(b)
        assert is_same_file(a, a) and not is_same_file(a, b)


def test_a_folder_is_read_in_the_same_order_everywhere(tmp_path):
    for name in "aBc":
        (tmp_path / name).touch()
    for files in (tmp_path, tmp_path / "*"):
        assert [Path(file).name for file in list_files(files)] == ["B", "a", "c"]


@windows
def test_pipes_carry_utf8(tmp_path):
    keyed({"北京": [1, 0], "上海": [1, 1]}).save(path := tmp_path / "vectors")
    command = [sys.executable, "-m", "w2v", "distance", path]
    done = subprocess.run(command, cwd=ROOT, input="北京\n".encode(), capture_output=True)
    assert "上海" in done.stdout.decode(), done.stderr


@windows
def test_a_reader_that_leaves_early_is_no_error(tmp_path):
    random_keyed(5000, 2).save(path := tmp_path / "vectors")
    command = [sys.executable, "-m", "w2v", "similar", path, "w0", "--topn", "4000"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
