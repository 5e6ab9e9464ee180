"""The files that the worked guides tell the reader to get, made from the shared data in the same layouts."""

import json
import lzma
import shutil
from itertools import islice
from pathlib import Path

from tests.helpers import SHARED


def lines_of(name, most=None):
    with lzma.open(SHARED / f"{name}.xz", "rt", encoding="utf-8") as stream:
        return list(islice(stream, most))


def text():
    Path("wiki.txt").write_text("".join(lines_of("enwiki-17m.txt", 6000)), "utf-8")
    shutil.copy(SHARED / "eval/questions-words.txt", "questions-words.txt")
    shutil.copy(SHARED / "eval/ws-353-all.tsv", "EN-WS-353-ALL.txt")


def chinese():
    Path("zhwiki.txt").write_text("".join(lines_of("zhwiki-6m.txt", 6000)).replace(" ", ""), "utf-8")
    shutil.copy(SHARED / "eval/wordsim-240.tsv", "240.txt")


def recommendations():
    sessions = enumerate(lines_of("beauty-sessions.txt"), 1)
    Path("Beauty.txt").write_text("".join(f"{user} {items}" for user, items in sessions))
    rows = map(str.split, lines_of("beauty-attributes.txt"))
    attributes = {item: [int(name.removeprefix("a")) for name in names] for item, *names in rows}
    Path("Beauty_item2attributes.json").write_text(json.dumps(attributes))


def graphs():
    shutil.copy(SHARED / "graphs/cora.edgelist", "cora_edgelist.txt")
    shutil.copy(SHARED / "graphs/cora.labels", "cora_labels.txt")


def documents():
    rows = [line.split("\t", 1) for line in lines_of("reuters-r8.tsv")]
    for part in ("train", "test"):
        Path(f"{part}.txt").write_text("".join(rest for first, rest in rows if first == part))


GUIDES = {f"{write.__name__}.md": write for write in (text, chinese, recommendations, graphs, documents)}
"""For each guide, what writes its files into the current folder."""
ABRIDGED = {"text.md", "chinese.md"}
"""These get only the start of their corpus, which saves minutes and lowers their scores."""
