"""The rows that words are composed from, as an addition to the document of their finished vectors."""

from typing import Any

import numpy as np

from w2v.arrays import Array, Floats
from w2v.formats.native import Document
from w2v.parts.composition import Naming


def kind_of_parts(document: Document) -> Any:
    """The `KIND` of the naming that `document` holds, or None if its words have no parts."""
    return document.fields["parts"]["kind"] if "parts" in document.fields else None


def add_parts(document: Document, naming: Naming, own: Array, part_vectors: Floats) -> None:
    """Put into `document` a `naming`, the words' `own` rows and the `part_vectors`. The arrays are not copied."""
    fields, tensors = naming.packed()
    document.fields["parts"] = {"kind": naming.KIND, **fields}
    document.tensors |= {"parts.own": own, "parts.vectors": part_vectors, **tensors}


def take_parts[Kind: Naming](
    document: Document, kind: type[Kind], shape: tuple[int, ...]
) -> tuple[Kind, Array, Floats]:
    """Take out what `add_parts` put in.

    Args:
        document: The contents of a file.
        kind: The class of its naming.
        shape: The shape of the finished vectors.

    Returns:
        The naming, the own rows and the matrix of parts.

    Raises:
        ValueError: They do not fit each other or `shape`.
    """
    naming = kind.unpacked(document.fields["parts"], document.tensors)
    own, part_vectors = document.tensors["parts.own"], document.tensors["parts.vectors"]
    if own.shape != shape or part_vectors.shape != (naming.row_count, shape[1]) or part_vectors.dtype != np.float32:
        raise ValueError(f"its {naming.KIND} do not fit its vectors")
    return naming, own, part_vectors
