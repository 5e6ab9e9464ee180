"""Run from outside the checkout, to check an installed wheel: every kernel learns, and files round-trip."""

import os
import sys
import sysconfig
import tempfile
from importlib import resources

import numpy as np

import w2v
import w2v.downloader
from w2v import _core

assert "site-packages" in w2v.__file__
assert all(resources.files("w2v").joinpath(name).is_file() for name in ("py.typed", "_core.pyi"))
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    assert sys._is_gil_enabled(), "the module relies on the GIL, so it must not be declared safe without it"
assert w2v.downloader.info("text8")
rng = np.random.default_rng(0)
walks = 10 * rng.integers(5, size=(2000, 1)) + rng.integers(10, size=(2000, 20))
for os.environ["W2V_SIMD"] in _core.INSTRUCTION_SETS:
    with tempfile.TemporaryDirectory() as folder:
        w2v.Word2Vec(walks, sg=1, sample=0, workers=2).save(f"{folder}/model")
        w2v.Word2Vec.load(f"{folder}/model").wv.save_word2vec_format(f"{folder}/vectors.txt.gz")
        vectors = w2v.KeyedVectors.load_word2vec_format(f"{folder}/vectors.txt.gz")
    assert {key for key, _ in vectors.most_similar("10", topn=9)} == {str(word) for word in range(11, 20)}
    print(w2v.simd(), "works with NumPy", np.__version__)
