"""`assess`: the verdict on a fitted model's clusters, and the way to the evidence."""

from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mvcore.assessment.cautions import cuts_across, find_cautions
from mvcore.assessment.covariates import Covariates, relate_covariates
from mvcore.assessment.features import distinguishing_features
from mvcore.assessment.space import UntrainedSpace, untrained_space
from mvcore.assessment.stability import Stability, measure_stability
from mvcore.assessment.structure import Structure, structure_of
from mvcore.assessment.views import weigh_views
from mvcore.data import MultiViewData, as_data
from mvcore.errors import InputError, name_some
from mvcore.numerics.arrays import make_rng


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """Whether to believe a clustering. Evidence that takes refits waits until it is asked for."""

    structure: Structure
    cautions: tuple[str, ...]
    seed: int
    model: Any = None
    data: MultiViewData | None = None
    covariates: Covariates | None = None
    _found: dict[str, Any] = field(default_factory=dict)

    @property
    def clustered(self) -> bool:
        return self.structure.clustered

    @property
    def statement(self) -> str:
        return " ".join([self.structure.statement, *self.cautions])

    @property
    def values(self) -> MultiViewData:
        """The data, which all evidence but the verdict needs."""
        if self.data is None:
            raise InputError("A saved run holds no feature values. Reopen it with its data.")
        return self.data

    @property
    def clusters(self) -> np.ndarray:
        return np.asarray(self.model.labels_)

    @property
    def space(self) -> UntrainedSpace:
        return untrained_space(self.values, self.seed)

    @property
    def stability(self) -> Stability:
        deque(self.iter_stability(), maxlen=0)
        return self._found["stability"]

    @property
    def views(self) -> pd.DataFrame:
        """A row a view: how much of it the clusters explain, and what moves without it."""
        deque(self.iter_views(), maxlen=0)
        return self._found["views"]

    @property
    def features(self) -> pd.DataFrame:
        """Every feature's difference between each cluster and the rest."""
        return distinguishing_features(self.values, self.clusters)

    @property
    def has_refits(self) -> bool:
        """Whether ``stability`` and ``views`` are at hand."""
        return {"stability", "views"} <= self._found.keys()

    def iter_stability(self) -> Iterator[float]:
        """Work ``stability`` out, yielding the share that is done."""
        if "stability" not in self._found:
            work = measure_stability(self.model, self.values, make_rng(self.seed))
            self._found["stability"] = yield from work

    def iter_views(self) -> Iterator[float]:
        """Work ``views`` out, yielding the share that is done."""
        if "views" not in self._found:
            work = weigh_views(self.model, self.values, self.space, make_rng(self.seed))
            self._found["views"] = yield from work

    def to_document(self) -> dict[str, Any]:
        """The verdict as plain JSON, which :meth:`from_document` restores."""
        return asdict(self.structure) | {"cautions": list(self.cautions), "seed": self.seed}

    @classmethod
    def from_document(
        cls, document: dict[str, Any], model: Any = None, data: MultiViewData | None = None
    ) -> Assessment:
        """A saved verdict. With its ``model`` and ``data`` it can give the evidence too."""
        structure = Structure(
            bool(document["clustered"]), float(document["contrast"]), str(document["statement"])
        )
        cautions = tuple(map(str, document["cautions"]))
        return cls(structure, cautions, int(document["seed"]), model, data)

    def __repr__(self) -> str:
        return f"Assessment(clustered={self.clustered}, statement={self.statement!r})"


def assess(
    model: Any,
    data: Any,
    covariates: Any = None,
    random_state: Any = 0,
    *,
    time: str | None = None,
    event: str | None = None,
    **options: Any,
) -> Assessment:
    """Judge the clusters that ``model`` found in ``data``, which is the data of its fit.

    ``covariates`` is a DataFrame or a file, joined by sample ID. ``time`` and ``event`` name two
    of its columns for a survival analysis. ``options`` for reading it, such as ``match_ids``, are
    those of ``load``.
    """
    data = as_data(data)
    if (labels := getattr(model, "labels_", None)) is None:
        raise InputError("Fit the model before you assess it.")
    if len(labels) != data.n_samples:
        raise InputError(
            f"The model was fitted to {len(labels):,} samples and this data has "
            f"{data.n_samples:,}. Give the data of the fit."
        )
    related = None
    if covariates is not None:
        related = relate_covariates(covariates, data.sample_ids, labels, time, event, **options)
    elif time or event or options:
        raise InputError(
            f"{name_some([*options] or ['time'])} applies to covariates: give those too."
        )
    rng = make_rng(random_state)
    seed = int(random_state if isinstance(random_state, int | np.integer) else rng.integers(2**31))
    space = untrained_space(data, seed)
    structure = structure_of(space, make_rng(seed))
    cautions = cuts_across(space, labels) if structure.clustered else ()
    cautions += find_cautions(data, space, labels)
    return Assessment(structure, cautions, seed, model, data, related)
