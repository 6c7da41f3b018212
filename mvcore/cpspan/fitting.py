"""One fit from start to end: choose the rows, train, impute, cluster, and make the frames."""

from collections.abc import Iterator, MutableMapping
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import torch

from mvcore.cpspan import algorithm
from mvcore.cpspan.confidence import Calibration
from mvcore.cpspan.embedder import Embedder, Moment
from mvcore.cpspan.frames import Frame, Losses, Stage
from mvcore.cpspan.imputation import MOST_DONORS
from mvcore.cpspan.model import Model, Placed, Result
from mvcore.cpspan.prototypes import prototype_gap, sample_angle
from mvcore.cpspan.schema import Schema
from mvcore.cpspan.state import Training
from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.errors import InputError
from mvcore.numerics.arrays import make_rng
from mvcore.numerics.kmeans import kmeans, kmeans_from
from mvcore.numerics.scores import match_clusters
from mvcore.spec import ModelSettings, used_after

_ROWS_IN_A_FRAME = 2_000
_FRAMES_IN_A_STAGE = 25
_ROWS_FOR_LOSSES = 256


class Fit:
    def __init__(
        self,
        data: MultiViewData,
        settings: ModelSettings,
        checkpoints: MutableMapping[str, Any] | None,
    ) -> None:
        data.require_linked_views()
        self.data = data
        self.schema = Schema.of(data)
        self.settings = replace(settings, device=_usable_device(settings.device))
        self.checkpoints = checkpoints if isinstance(settings.random_state, Integral) else None
        rng = make_rng(settings.random_state)
        self.distinct, self.position = distinct_rows(data, rng)
        if settings.n_clusters > len(self.distinct):
            raise InputError(
                f"k = {settings.n_clusters} is more than the {len(self.distinct):,} distinct "
                "samples in the data."
            )
        most = settings.max_samples or data.n_samples
        self.rows = landmark_rows(self.distinct, data.observed, most)
        if (training := self._recall("start")) is None:
            training = Training.start(data.subset(self.rows), self.settings, rng)
            self._remember("start", training)
        self.training = training

    @property
    def embedder(self) -> Embedder:
        return self.training.embedder()

    @property
    def prototypes(self) -> np.ndarray:
        return self.training.snapshot().prototypes.matched.cpu().numpy()

    def moment(self) -> Moment:
        return Moment(self.embedder, self.prototypes, self.rows[:_ROWS_IN_A_FRAME])

    def train(self, record: bool) -> Iterator[Frame]:
        """Run both stages. Recording skips neither, since a replay needs their frames."""
        stages: list[Stage] = ["pretrain", "align"]
        if record:
            yield self._frame("pretrain")
        elif (aligned := self._recall("align")) is not None:
            self.training, stages = aligned, []
        elif (pretrained := self._recall("pretrain")) is not None:
            self.training, stages = pretrained, ["align"]
        for stage in stages:
            aligning = stage == "align"
            n_epochs = self.settings.align_epochs if aligning else self.settings.pretrain_epochs
            stride = -(-n_epochs // _FRAMES_IN_A_STAGE)
            if aligning:
                self.training.unaligned = self.moment()
            for done, _ in enumerate(algorithm.train(self.training, stage), start=1):
                if record and (done % stride == 0 or done == n_epochs):
                    yield self._frame(stage)
            self._remember(stage, self.training)

    def finish(self) -> Result:
        """Impute, concatenate and run k-means (section 3.4); then assign every sample."""
        training, snapshot = self.training, self.training.snapshot()
        embeddings = snapshot.embeddings.cpu().numpy()
        observed = self.data.observed[self.rows]
        pool = landmark_rows(np.arange(len(self.rows)), observed, MOST_DONORS)
        model = Model(
            self.schema,
            self.embedder,
            embeddings[:, pool],
            observed[pool],
            training.view_weights,
            self.settings.n_donors,
            self.settings.donor_rank,
        )
        filled, donors = model.impute(embeddings, observed)
        model = replace(model, centres=self._centres(model.join(filled)))
        labels = model.distances(filled).argmin(axis=1)
        x, k = training.x, self.settings.n_clusters
        calibration = Calibration.fit(x, training.present, labels, k, model.view_weights)
        model = replace(model, calibration=calibration)
        own = Placed(filled, donors, labels, model.chances(self.data, self.rows, x, filled, labels))

        others = np.setdiff1d(self.distinct, self.rows, assume_unique=True)
        parts = [
            (one.embeddings.swapaxes(0, 1), one.donors, one.labels, one.chances.max(axis=1))
            for one in chain([own], model.place(self.data, others))
        ]
        place = np.empty(self.data.n_samples, dtype=int)
        place[np.concatenate([self.rows, others])] = np.arange(len(self.distinct))
        place = place[self.distinct[self.position]]
        filled, donors, labels, confidence = (
            np.concatenate(pieces)[place] for pieces in zip(*parts, strict=True)
        )
        return Result(
            model,
            labels,
            confidence,
            filled.swapaxes(0, 1),
            np.where(donors >= 0, self.rows[pool].astype(np.int32)[donors], -1),
            self.prototypes,
            prototype_gap(self.prototypes),
            self._losses(),
            self._groups(place),
        )

    def last_frame(self, result: Result) -> Frame:
        frame = self._frame("done")
        return replace(
            frame,
            embeddings=result.view_embeddings[:, frame.rows],
            labels=result.labels[frame.rows],
        )

    def _centres(self, points: np.ndarray) -> np.ndarray:
        """The centres that k-means finds, numbered like the prototypes."""
        k, groups = self.settings.n_clusters, self.training.groups
        if groups is not None:
            labels, centres = kmeans_from(points, groups.cpu().numpy(), k)
            if len(np.unique(labels)) == k:
                return centres
        labels, centres = kmeans(points, k, self.training.rng, n_init=10)
        everyone = np.arange(k)
        by_prototype = np.append(self._nearest_prototypes(len(points)), everyone)
        numbers = match_clusters(by_prototype, np.append(labels, everyone))[-k:]
        return centres[np.argsort(numbers)]

    def _nearest_prototypes(self, n_rows: int) -> np.ndarray:
        """Each sample's nearest set of matched prototypes, over the views that it has."""
        snapshot = self.training.snapshot()
        weights = torch.as_tensor(self.training.view_weights).to(snapshot.embeddings)
        weights = self.training.present[:, :n_rows] * weights[:, None]
        distances = torch.cdist(snapshot.embeddings[:, :n_rows], snapshot.prototypes.matched)
        return (distances.square() * weights[..., None]).sum(dim=0).min(dim=1).indices.cpu().numpy()

    def _frame(self, stage: Stage) -> Frame:
        snapshot = self.training.snapshot()
        shown = slice(_ROWS_IN_A_FRAME)
        present = self.training.present[:, shown]
        prototypes = self.prototypes
        return Frame(
            stage,
            self.training.epoch,
            self.settings.pretrain_epochs + self.settings.align_epochs,
            self._losses(),
            self.rows[shown].copy(),
            snapshot.embeddings[:, shown].where(present[..., None], torch.nan).cpu().numpy(),
            prototypes,
            snapshot.prototypes.matched_members[:, shown].where(present, -1).cpu().numpy(),
            snapshot.prototypes.order.cpu().numpy().copy(),
            self._nearest_prototypes(_ROWS_IN_A_FRAME),
            prototype_gap(prototypes),
            sample_angle(snapshot.embeddings[:, shown], present),
            self._groups(np.arange(present.shape[1])),
        )

    def _groups(self, places: np.ndarray) -> np.ndarray | None:
        """The starting groups at these places of ``rows``; -1 for a place beyond them."""
        if self.training.groups is None:
            return None
        return np.append(self.training.groups.cpu().numpy(), -1)[places.clip(max=len(self.rows))]

    @torch.no_grad()
    def _losses(self) -> Losses:
        training = self.training
        batch = torch.arange(len(self.rows), device=training.x.device)[:_ROWS_FOR_LOSSES]
        terms = algorithm.objective(training, batch, True, training.snapshot().prototypes)
        return Losses(**{name: float(value) for name, value in terms.items()})

    def _key(self, stage: str) -> str:
        later = used_after(stage)
        settings = {name: value for name, value in vars(self.settings).items() if name not in later}
        return f"{stage} {self.data.fingerprint} {self.data.view_names} {settings}"

    def _recall(self, stage: str) -> Training | None:
        found = None if self.checkpoints is None else self.checkpoints.get(self._key(stage))
        return None if found is None else found.branch(self.settings)

    def _remember(self, stage: str, training: Training) -> None:
        if self.checkpoints is not None:
            self.checkpoints[self._key(stage)] = training.branch(self.settings)


def _usable_device(name: str) -> str:
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    usable = ["cpu", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]
    if name not in usable and f"{name}:0" not in usable:
        raise InputError(f"The device {name!r} is not available. Use 'auto' or one of {usable}.")
    return name
