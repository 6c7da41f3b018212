"""Brings the contents of an older saved run to the current format."""

import math
from typing import Any

import numpy as np

_LABEL_FREE_SCORES = ("silhouette", "davies_bouldin", "calinski_harabasz")


def upgrade(document: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Change both in place. What an older version did not record becomes NaN or None."""
    if document["version"] < 2:
        _from_version_1(document, arrays)


def _from_version_1(document: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    document.setdefault("k_doubt", "")
    document["assessment"] = None
    # These were measured in the trained embedding, which flatters any partition.
    document["scores"] = {
        f"trained_{name}" if name in _LABEL_FREE_SCORES else name: value
        for name, value in document["scores"].items()
    }
    document["parameters"]["noise"] = 0.0
    # The prototype loss included the pull, and the two cannot be told apart any more.
    pull = math.nan if document["parameters"]["anchors"] == "groups" else 0.0
    arrays["model/losses"] = np.append(arrays["model/losses"], pull)
    for step in document["steps"]:
        step["losses"]["pull"] = pull
        step["angle"] = step["shift"] = math.nan
