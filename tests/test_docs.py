"""The manual's examples run, and every public name has a docstring."""

import inspect
import re
import shlex

import pytest

import w2v
from tests.helpers import ROOT, S, write_corpus

BLOCK = re.compile(r"(?<!<!-- not run -->\n)```(python|sh)\n(.*?)```", re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(cli, tmp_path, page):
    write_corpus(tmp_path / "corpus.txt", [*S, ["king", "queen"] * 5])
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
        for command in re.findall(r"^w2v (.*)", code if language == "sh" else "", re.MULTILINE):
            cli(*shlex.split(command, comments=True))


def test_public_names_have_docstrings():
    public = [getattr(w2v, name) for name in w2v.__all__]
    public += [w2v.sklearn.Word2VecVectorizer, w2v.downloader.load, w2v.downloader.info, w2v.callbacks.Checkpoint]
    public += [w2v.distributed.train, w2v.distributed.resume]
    for kind in list(filter(inspect.isclass, public)):
        members = (getattr(kind, name) for name in dir(kind) if not name.startswith("_"))
        public += [member for member in members if callable(member) and member.__module__.startswith("w2v")]
    assert [thing for thing in public if not inspect.getdoc(thing)] == []
