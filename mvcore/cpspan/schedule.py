"""How long each stage of training lasts, at what rate, and in which batches."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from mvcore.cpspan.frames import Stage
from mvcore.cpspan.prototypes import prototype_gap
from mvcore.cpspan.state import Training

# Fewer samples give no usable means and covariances; more give too few steps.
_BATCH_SIZES = (16, 512)
# Left to itself, alignment takes in at most this many (sample, view) pairs, within these epochs.
_MOST_PAIRS_SEEN, _MOST_EPOCHS = 40_000, (8, 24)
_FEWEST_EPOCHS = 6
# It has settled when an epoch moves the gap by less than this, and few samples are astray.
_GAP_MOVE, _ASTRAY = 0.02, 0.02


def most_epochs(training: Training, stage: Stage) -> int:
    settings = training.settings
    if stage == "pretrain":
        return settings.pretrain_epochs
    if settings.align_epochs is not None:
        return settings.align_epochs
    return int(np.clip(_MOST_PAIRS_SEEN // training.present.numel(), *_MOST_EPOCHS))


def learning_rates(training: Training, stage: Stage) -> Iterator[float]:
    """One for each epoch. Without a set number of epochs, alignment ends when nothing moves."""
    settings, gap = training.settings, np.inf
    if stage == "pretrain":
        yield from [settings.learning_rate] * settings.pretrain_epochs
        return
    for epoch in range(most_epochs(training, stage)):
        if settings.align_epochs is None and epoch >= _FEWEST_EPOCHS - 1:
            before, gap = gap, prototype_gap(training.matched_prototypes())
            if abs(gap - before) < _GAP_MOVE and _share_astray(training) <= _ASTRAY:
                return
        yield settings.align_learning_rate * min(1, (epoch + 1) / (settings.warmup_epochs + 1)) ** 2


def batches(training: Training) -> tuple[Tensor, ...]:
    settings, n_samples = training.settings, training.x.shape[1]
    even_share = -(-n_samples // settings.min_batches)
    batch_size = settings.batch_size or int(np.clip(even_share, *_BATCH_SIZES))
    shuffled = torch.as_tensor(training.rng.permutation(n_samples), device=training.x.device)
    return shuffled.tensor_split(-(-n_samples // batch_size))


def _share_astray(training: Training) -> float:
    """Of the samples that the pull has not yet brought to their starting group."""
    if training.groups is None or not training.settings.beta:
        return 0.0
    return float(np.mean(training.nearest_prototypes() != training.groups.cpu().numpy()))
