"""gensim's own tests against w2v. gensim_suite/others.tsv lists those that do not count."""

import csv
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.helpers import ROOT

NAMES = ("word2vec", "keyedvectors", "phrases", "doc2vec", "translation_matrix", "fasttext")
MODULES = [f"gensim.test.test_{name}" for name in NAMES]


@pytest.mark.slow
def test_gensims_own_tests_pass(tmp_path):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "tests.gensim_suite.patched",
        "-p",
        "no:cacheprovider",
        "--junitxml=report.xml",
        "-k",
        "not (test_fasttext.py and TestWord2VecModel)",  # that module imports those tests, which would run twice
    ]
    subprocess.run(
        [*command, "--pyargs", *MODULES], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True
    )
    outcomes = {
        f"{case.get('classname').rpartition('.')[2]}.{case.get('name')}": [child.get("message") for child in case]
        for case in ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    }
    with (ROOT / "tests/gensim_suite/others.tsv").open() as lines:
        others = {row["test"] for row in csv.DictReader(lines, delimiter="\t")}
    assert len(outcomes) == 311 and others <= outcomes.keys()
    excused = [[], ["fasttext not in FT_HOME or PATH, skipping test"]]
    assert {test: faults for test, faults in outcomes.items() if faults not in excused and test not in others} == {}
    assert len(outcomes) - len(others) >= 261
