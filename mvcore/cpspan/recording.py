"""Readings of a training in progress. They draw no random number, and so change no result."""

import numpy as np
import torch

from mvcore.cpspan.algorithm import objective
from mvcore.cpspan.embedder import Moment
from mvcore.cpspan.frames import Frame, Losses, Stage
from mvcore.cpspan.prototypes import prototype_gap, sample_angle
from mvcore.cpspan.schedule import most_epochs
from mvcore.cpspan.state import Training

_ROWS_IN_A_FRAME = 2_000
_ROWS_FOR_LOSSES = 256


def frame(training: Training, stage: Stage, rows: np.ndarray) -> Frame:
    """``rows`` are the training's samples, as rows of the user's data."""
    snapshot, shown = training.snapshot(), slice(_ROWS_IN_A_FRAME)
    most = most_epochs(training, "pretrain") + most_epochs(training, "align")
    embeddings, present = snapshot.embeddings[:, shown], training.present[:, shown]
    prototypes = training.matched_prototypes()
    return Frame(
        stage=stage,
        epoch=training.epoch,
        n_epochs=training.epoch if stage == "done" else most,
        losses=losses(training),
        rows=rows[shown].copy(),
        embeddings=embeddings.where(present[..., None], torch.nan).cpu().numpy(),
        prototypes=prototypes,
        assignments=snapshot.prototypes.matched_members[:, shown].where(present, -1).cpu().numpy(),
        order=snapshot.prototypes.order.cpu().numpy().copy(),
        labels=training.nearest_prototypes()[shown],
        gap=prototype_gap(prototypes),
        angle=sample_angle(embeddings, present),
        groups=None if training.groups is None else training.groups[shown].cpu().numpy().copy(),
    )


def moment(training: Training, rows: np.ndarray) -> Moment:
    prototypes = training.matched_prototypes()
    return Moment(training.embedder(), prototypes, rows[:_ROWS_IN_A_FRAME])


@torch.no_grad()
def losses(training: Training) -> Losses:
    """Every term on a fixed batch, without input noise."""
    batch = torch.arange(training.x.shape[1], device=training.x.device)[:_ROWS_FOR_LOSSES]
    terms = objective(training, batch, True, training.snapshot().prototypes)
    return Losses(**{name: float(value) for name, value in terms.items()})
