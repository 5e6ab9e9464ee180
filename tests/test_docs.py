"""The manual's examples run, and the files and headings that it names exist."""

import re
import shlex

import pytest

from tests.helpers import ROOT, S, write_corpus

BLOCK = re.compile(r"(?<!<!-- not run -->\n)```(python|sh)\n(.*?)```", re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "csrc/README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCE_PATH = re.compile(r"`([\w./-]+(?:\.(?:py|pyx|pxi|c|h|toml|tsv)|/))`")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(cli, tmp_path, page):
    write_corpus(tmp_path / "corpus.txt", [*S, ["king", "queen"] * 5])
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
        for command in re.findall(r"^w2v (.*)", code if language == "sh" else "", re.MULTILINE):
            cli(*shlex.split(command, comments=True))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_named_files_exist(page):
    """A path starts at the repository's root, or in one of the two source folders."""
    paths = SOURCE_PATH.findall(page.read_text("utf-8"))
    assert [path for path in paths if not any((ROOT / top / path).exists() for top in ("", "w2v", "csrc"))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
