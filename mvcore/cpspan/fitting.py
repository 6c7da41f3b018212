"""What surrounds the algorithm: choosing the rows, sharing stages, and assigning every sample."""

from collections.abc import Iterator, MutableMapping
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
import torch

from mvcore.cpspan import algorithm, recording
from mvcore.cpspan.confidence import Calibration
from mvcore.cpspan.embedder import Moment
from mvcore.cpspan.frames import Frame, Stage
from mvcore.cpspan.imputation import MOST_DONORS
from mvcore.cpspan.model import Placed, Result
from mvcore.cpspan.prototypes import prototype_gap
from mvcore.cpspan.schedule import most_epochs
from mvcore.cpspan.schema import Schema
from mvcore.cpspan.state import Training
from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.errors import InputError
from mvcore.numerics.arrays import make_rng
from mvcore.spec import ModelSettings, used_after

_FRAMES_IN_A_STAGE = 25
_SAMPLES_A_CLUSTER = 20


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
        most = max(settings.max_samples or data.n_samples, _SAMPLES_A_CLUSTER * settings.n_clusters)
        self.rows = landmark_rows(self.distinct, data.observed, most)
        if (training := self._recall("start")) is None:
            training = Training.start(data.subset(self.rows), self.settings, rng)
            self._remember("start", training)
        self.training = training

    def moment(self) -> Moment:
        return recording.moment(self.training, self.rows)

    def train(self, record: bool) -> Iterator[Frame]:
        """Run both stages. Recording skips neither, since a replay needs their frames."""
        stages: list[Stage] = ["pretrain", "align"]
        if record:
            yield recording.frame(self.training, "pretrain", self.rows)
        elif (aligned := self._recall("align")) is not None:
            self.training, stages = aligned, []
        elif (pretrained := self._recall("pretrain")) is not None:
            self.training, stages = pretrained, ["align"]
        for stage in stages:
            n_epochs = most_epochs(self.training, stage)
            stride = -(-n_epochs // _FRAMES_IN_A_STAGE)
            if stage == "align":
                self.training.unaligned = self.moment()
            for done, _ in enumerate(algorithm.train(self.training, stage), start=1):
                if record and (done % stride == 0 or done == n_epochs):
                    yield recording.frame(self.training, stage, self.rows)
            self._remember(stage, self.training)

    def finish(self) -> Result:
        """Cluster the training samples, then assign the others and the duplicates."""
        training = self.training
        pool = landmark_rows(np.arange(len(self.rows)), self.data.observed[self.rows], MOST_DONORS)
        model, filled, donors = algorithm.cluster(training, self.schema, pool)
        labels = model.assign(filled, self.data.observed[self.rows])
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
        prototypes, groups = training.matched_prototypes(), None
        if training.groups is not None:
            groups = np.append(training.groups.cpu().numpy(), np.full(len(others), -1))[place]
        return Result(
            model,
            labels,
            confidence,
            filled.swapaxes(0, 1),
            np.where(donors >= 0, self.rows[pool].astype(np.int32)[donors], -1),
            prototypes,
            prototype_gap(prototypes),
            recording.losses(training),
            groups,
        )

    def last_frame(self, result: Result) -> Frame:
        frame = recording.frame(self.training, "done", self.rows)
        return replace(
            frame,
            embeddings=result.view_embeddings[:, frame.rows],
            labels=result.labels[frame.rows],
        )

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
