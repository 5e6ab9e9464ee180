"""Opening the pickles of models that w2v 0.2.3 wrote, which name its modules and hold its private attributes."""

import sys
from types import ModuleType, SimpleNamespace
from typing import Any

from w2v.training.run import Journal, Standing
from w2v.weights.matrices import Layout, Weights


def provide_modules(word2vec: type) -> None:
    """Let pickle find the classes of 0.2.3 where they were. `word2vec` is today's `Word2Vec`."""
    classes: dict[str, dict[str, type]] = {
        "w2v.model": {"Word2Vec": word2vec},
        "w2v.model.word2vec": {"Word2Vec": word2vec},
        "w2v.training.outputs": {"Outputs": SimpleNamespace},
    }
    for name, contents in classes.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(contents)


def is_old_model(attributes: dict[str, Any]) -> bool:
    """Tell whether `attributes`, the state in a model's pickle, were written by 0.2.3."""
    return "_outputs" in attributes


def take_training(attributes: dict[str, Any], layout: Layout) -> tuple[Weights, Journal]:
    """Remove the weights and the record of training from an old model's `attributes`, and return them in `layout`."""
    outputs, take = vars(attributes.pop("_outputs")), attributes.pop
    matrices = {name: outputs[name] for name in layout if outputs.get(name) is not None}
    standing = Standing(take("_run"), take("train_count"), take("total_train_time"), take("running_training_loss"))
    return Weights(layout, outputs["keys"], matrices, outputs["tree"]), Journal(standing, take("history"))
