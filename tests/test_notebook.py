"""What a user sees in a real Jupyter kernel."""

import base64
import os

import nbformat
import pytest
from nbclient import NotebookClient

from tests.helpers import ROOT

pytestmark = pytest.mark.slow
CELLS = {
    "setup": "import w2v\ncorpus = [[f'w{n % 50}', f'w{n % 7}'] * 50 for n in range(1100)]",
    "train": "model = w2v.Word2Vec(corpus, vector_size=8, epochs=2, workers=1)",
    "quiet": "_ = w2v.Word2Vec(corpus, vector_size=8, epochs=1, workers=1, progress=False)",
    "tiny": "_ = w2v.Word2Vec(corpus[:10], vector_size=8, workers=1)",
    "tune": "_ = w2v.tune(corpus[:10], lambda model: 1, trials=1, vector_size=8, workers=1)",
    "clusters": "w2v.plot.plot_words(model.wv, topn=2)",
    "assigned": "figure = w2v.plot.plot_loss(model.history)",
    "displayed": "display(figure)",
    "pyplot": "%matplotlib inline\nimport matplotlib.pyplot",
    "beside pyplot": "w2v.plot.plot_words(model.wv, ['w1'], topn=2)",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """Each cell's outputs, by its name."""
    folder = tmp_path_factory.mktemp("notebook")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS.values()])
    with pytest.MonkeyPatch.context() as patch:
        # The user's own kernels and start-up files must not take part.
        patch.setenv("JUPYTER_DATA_DIR", str(folder))
        patch.setenv("IPYTHONDIR", str(folder))
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}}).execute()
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def test_progress_shows_by_default(outputs):
    printed = {name: "".join(output.get("text", "") for output in cell) for name, cell in outputs.items()}
    assert "epoch 1/2" in printed["train"] and "epoch 2/2" in printed["train"]
    assert "\n" not in printed["train"]  # each bar takes the place of the one before
    assert "%|" in printed["tune"]
    assert printed["quiet"] == printed["tiny"] == ""


@pytest.mark.parametrize(("cell", "count"), [("clusters", 1), ("assigned", 0), ("displayed", 1), ("beside pyplot", 1)])
def test_a_picture_shows_once(outputs, cell, count):
    pictures = [base64.b64decode(output.data["image/png"]) for output in outputs[cell] if "data" in output]
    assert [picture[:4] for picture in pictures] == [b"\x89PNG"] * count
