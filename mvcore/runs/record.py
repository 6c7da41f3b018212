"""What a run leaves behind: its steps, its model and its scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mvcore.cpspan.frames import Frame
from mvcore.data import MultiViewData
from mvcore.spec import RunSpec

if TYPE_CHECKING:
    from mvcore.assessment import Assessment
    from mvcore.cpspan.estimator import CPSPAN


@dataclass(frozen=True)
class Status:
    """Work that has no picture, such as the search for k."""

    message: str


@dataclass(frozen=True, eq=False)
class Step:
    """A training frame, with what labels and hidden values say about it."""

    frame: Frame
    scores: dict[str, float]
    """Label scores on the frame's rows, and on all samples at the end. Empty without labels."""
    full_prototypes: np.ndarray | None
    """Views x k x d: where the full data would put the prototypes. None if nothing was hidden."""
    shift: float
    """See :mod:`mvcore.runs.shift`. NaN in a version 1 saved run."""


@dataclass(frozen=True, eq=False)
class Samples:
    """All that describes the data of a run, short of its values."""

    sample_ids: np.ndarray
    labels: np.ndarray | None
    observed: np.ndarray
    view_names: list[str]
    feature_names: list[list[str] | None]
    widths: list[int]
    fingerprint: str

    @staticmethod
    def of(data: MultiViewData) -> Samples:
        return Samples(
            data.sample_ids,
            data.labels,
            data.observed,
            data.view_names,
            data.feature_names,
            [view.shape[1] for view in data.views],
            data.fingerprint,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A finished fit, with the settings and the data that produced it."""

    spec: RunSpec
    samples: Samples
    data: MultiViewData | None
    """The data as the model saw it. A saved run does not hold the user's values, hence None."""
    steps: tuple[Step, ...]
    model: CPSPAN
    scores: dict[str, float]
    seconds: float
    k_doubt: str = ""
    """The bandit's verdict, if it chose k and no k stood out."""
    saved_assessment: dict[str, Any] | None = None
    """The verdict that a saved run holds, for when its data is not at hand."""

    @cached_property
    def assessment(self) -> Assessment | None:
        """Are the clusters real? None for a version 1 saved run that is opened without its data."""
        from mvcore.assessment import Assessment, assess

        if self.saved_assessment is not None:
            return Assessment.from_document(self.saved_assessment, self.model, self.data)
        return None if self.data is None else assess(self.model, self.data)

    def __repr__(self) -> str:
        n_samples, n_views = self.samples.observed.shape
        settings = ", ".join(f"{k}={v}" for k, v in self.spec.replace(k=None).to_strings().items())
        scores = ", ".join(f"{name} {value:.3f}" for name, value in self.scores.items())
        return (
            f"<Run of {n_samples:,} samples and {n_views} views in {self.k} clusters\n"
            f"  settings: {settings or 'the defaults'}\n  scores: {scores}>"
        )

    @property
    def k(self) -> int:
        """The number of clusters, also when the spec left it to the bandit."""
        return int(self.model.n_clusters)

    @property
    def frames(self) -> list[Frame]:
        return [step.frame for step in self.steps]
