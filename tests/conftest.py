import io
import sys
from types import SimpleNamespace

import pytest

from tests import without_gensim
from w2v import _core
from w2v.cli import main

without_gensim.stand_in_if_absent()


@pytest.fixture(params=_core.INSTRUCTION_SETS)
def simd(request, monkeypatch):
    """Forces each instruction set that this machine has."""
    monkeypatch.setenv("W2V_SIMD", request.param)
    return request.param


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a w2v command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*args, stdin="", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            code = main(list(map(str, args)))
        except SystemExit as exit:
            code = exit.code
        out, err = capsys.readouterr()
        assert code == status, err
        return SimpleNamespace(out=out, err=err)

    return run
