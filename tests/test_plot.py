"""What the pictures show, and what they and the Projector's files accept."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import keyed
from w2v import KeyedVectors, plot
from w2v.clusters import find_clusters, side_by_side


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


def planted():
    """Nine stop words that are nearly the same, then five topics of nine words among 140 unrelated words."""
    rng = np.random.default_rng(0)
    groups = {"stop": 0.01} | {f"topic{number}": 0.3 for number in range(5)}
    rows = {}
    for name, noise in groups.items():
        centre = rng.normal(size=50)
        rows |= {f"{name}-{word}": centre + noise * rng.normal(size=50) for word in range(9)}
    return keyed(**rows, **{f"other-{word}": rng.normal(size=50) for word in range(140)})


def test_clusters_are_the_topics_and_not_the_stop_words():
    clusters = find_clusters(planted(), 9)
    kinds = [{key.partition("-")[0] for key in cluster} for cluster in clusters]
    assert sorted(map(list, kinds[:5])) == [[f"topic{number}"] for number in range(5)]
    assert not any("stop" in kind for kind in kinds)
    assert len({key for cluster in clusters for key in cluster}) == 9 * len(clusters)


def test_clusters_are_drawn_apart():
    clusters = find_clusters(vectors := planted(), 9)
    points = side_by_side(vectors, clusters).reshape(len(clusters), 9, 2)
    nearest = np.linalg.norm(points[:, :, None] - points.mean(axis=1), axis=3).argmin(axis=2)
    assert (nearest == np.arange(len(clusters))[:, None]).all()


def test_the_command_draws_clusters_when_given_no_words(cli):
    planted().save("v")
    cli("plot", "v", "-o", "words.svg", "--topn", 3)
    assert "topic4" in (picture := Path("words.svg").read_text()) and "stop" not in picture


@pytest.mark.parametrize("rows", [[[1]], [[0, 0]] * 3, [[1, 2]] * 30, [[np.nan, 1], [np.inf, 0], [1, 0]]])
def test_any_few_vectors_can_be_drawn(rows):
    vectors = KeyedVectors(len(rows[0]), count=40)
    vectors.add_vectors(list(range(len(rows))), np.array(rows))
    labels = plot.plot_words(vectors).axes[0].texts
    assert {label.get_text() for label in labels} <= set(map(str, range(len(rows))))
    assert labels and np.isfinite([label.get_position() for label in labels]).all()


def test_no_vectors_are_refused():
    with pytest.raises(ValueError, match="not 0"):
        plot.plot_words(KeyedVectors(2))


def test_a_figure_needs_no_path_and_can_be_pickled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figure = pickle.loads(pickle.dumps(plot.plot_words(keyed(a=[1, 0], b=[0, 1]), ["a"])))
    assert [label.get_text() for label in figure.axes[0].texts] == ["a", "b"]
    assert not list(tmp_path.iterdir())
