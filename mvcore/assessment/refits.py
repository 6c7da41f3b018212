"""Clustering a part of the data again, in the way that a model clustered the whole."""

from collections.abc import Generator
from typing import Any

import numpy as np

from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.errors import InputError

type Work[Result] = Generator[float, None, Result]
"""Yields the share that is done, and returns its result."""

_SAMPLES_A_CLUSTER = 20
_MOSTLY = 0.95


class Refitter:
    """Fits copies of a scikit-learn-style ``model``, with the k that it used."""

    def __init__(self, model: Any, data: MultiViewData, rng: np.random.Generator) -> None:
        if not hasattr(model, "get_params"):
            raise InputError("This evidence needs refits, and the model has no get_params().")
        self._model, self._observed = model, data.observed
        self._seed = int(rng.integers(2**31))
        self._distinct, position = distinct_rows(data, rng)
        self.twins = self._distinct[position]
        """For each sample, the row that stands for it and its duplicates."""
        self.labels = np.asarray(model.labels_)
        groups = getattr(model, "groups_", None)
        # Where training only learned the starting groups back, finding those again is enough.
        self.untrained = groups is not None and bool(
            (groups == self.labels)[groups >= 0].mean() >= _MOSTLY
        )

    @property
    def method(self) -> str:
        if self.untrained:
            return "grouped afresh without the training, which had changed few labels"
        return "fitted afresh"

    def pool(self, most: int) -> np.ndarray:
        """A fair sample of distinct rows: ``most`` of them, or more if there are many clusters."""
        most = max(most, _SAMPLES_A_CLUSTER * len(np.unique(self.labels)))
        return landmark_rows(self._distinct, self._observed, most)

    def __call__(self, data: MultiViewData, names: list[str] | None = None) -> np.ndarray:
        """The clusters of ``data``. ``names`` are the model's for its views, if they differ."""
        known_as = dict(zip(data.view_names, names or data.view_names, strict=True))
        parameters = self._model.get_params(deep=False)
        for name in ("view_weights", "view_scaling"):
            if by_view := dict(parameters.get(name) or {}):
                parameters[name] = {a: by_view[b] for a, b in known_as.items() if b in by_view}
        if "random_state" in parameters:
            parameters["random_state"] = self._seed
        if self.untrained:
            parameters |= {"pretrain_epochs": 0, "align_epochs": 0, "max_samples": None}
        fitted = type(self._model)(**parameters).fit(data)
        return np.asarray(fitted.groups_ if self.untrained else fitted.labels_)
