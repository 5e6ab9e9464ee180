"""What the pictures and the Projector's files accept."""

from pathlib import Path

import pytest

from tests.helpers import keyed
from w2v import KeyedVectors, plot


def test_q2_a_str_is_not_a_list_of_words(tmp_path):
    vectors = keyed(a=[1, 0], b=[0, 1], ab=[1, 1])
    for call in (
        lambda: plot.neighbourhoods(vectors, "ab", 1),
        lambda: plot.plot_words(vectors, "ab", tmp_path / "words.svg"),
        lambda: plot.write_projector(vectors, tmp_path / "words", "ab"),
    ):
        with pytest.raises(TypeError, match="list of keys"):
            call()
    assert not list(tmp_path.iterdir())


def test_q3_the_projector_gets_no_reserved_rows(tmp_path):
    vectors = KeyedVectors(2, count=3)
    vectors.add_vector("a", [1, 0])
    tensor, labels = (Path(path).read_text() for path in plot.write_projector(vectors, tmp_path / "words"))
    assert (tensor.count("\n"), labels) == (1, "a\n")
