"""The manual's examples run and give the scores that it shows, and the files and headings that it names exist."""

import re
import shlex

import pytest

from tests.guide_data import ABRIDGED, GUIDES
from tests.helpers import ROOT, S, needs_shared, write_corpus

BLOCK = re.compile(r"(?<!<!-- not run -->\n)```(python|sh)\n(.*?)```", re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "csrc/README.md", *sorted(ROOT.glob("docs/*.md"))]
SCORE = re.compile(r"^([\w -]+): (-?0\.\d+)", re.MULTILINE)
SOURCE_PATH = re.compile(r"`([\w./-]+(?:\.(?:py|pyx|pxi|c|h|toml|tsv)|/))`")


def run_examples(page, cli, capsys):
    """Runs a page's blocks in order, and returns what its Python printed."""
    names, printed = {}, ""
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            printed += capsys.readouterr().out
        for command in re.findall(r"^w2v (.*)", code if language == "sh" else "", re.MULTILINE):
            cli(*shlex.split(command, comments=True))
    return printed


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] if page == ROOT / "README.md" else [])
        for page in PAGES
        if page.name not in GUIDES and BLOCK.search(page.read_text("utf-8"))
    ],
)
def test_examples_run(cli, capsys, tmp_path, page):
    write_corpus(tmp_path / "corpus.txt", [*S, ["king", "queen"] * 5])
    run_examples(page, cli, capsys)


@needs_shared
@pytest.mark.slow
@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("name", GUIDES)
def test_worked_guides_give_their_scores(cli, capsys, name):
    GUIDES[name]()
    page = ROOT / "docs" / name
    shown, got = (
        {label: float(score) for label, score in SCORE.findall(text)}
        for text in (page.read_text("utf-8"), run_examples(page, cli, capsys))
    )
    assert shown and got.keys() == shown.keys()
    if name in ABRIDGED:
        assert all(got[label] > shown[label] / 4 for label in shown), got
    else:
        assert got == pytest.approx(shown, rel=0.06, abs=0.003)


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
