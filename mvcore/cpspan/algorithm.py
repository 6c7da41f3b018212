"""CPSPAN (Jin et al., CVPR 2023) in the paper's order. Every recipe is a setting of this loop.

train        for each epoch: find and match prototypes, then step down the objective by batches
objective    Eq. 13: reconstruct, align samples, align prototypes
cluster      section 3.4: impute, concatenate, k-means
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from mvcore.cancel import check_cancelled
from mvcore.cpspan import losses, schedule
from mvcore.cpspan.embedder import LatentMap, decorrelation, undo_mirroring
from mvcore.cpspan.frames import Stage
from mvcore.cpspan.model import Model
from mvcore.cpspan.networks import Packing
from mvcore.cpspan.optimiser import Adam
from mvcore.cpspan.prototypes import Prototypes, live_centres
from mvcore.cpspan.pruning import PRUNING_EPOCHS, prune
from mvcore.cpspan.schema import Schema
from mvcore.cpspan.state import Training
from mvcore.errors import InputError
from mvcore.numerics.kmeans import kmeans, kmeans_from
from mvcore.numerics.scores import match_clusters

# With ten clusters only one start in five finds the best partition. Many clusters get fewer starts.
_CENTRES_TRIED, _RESTARTS = 400, (4, 40)
# A group lacks a view if it has it this seldom, relative to all samples.
_HARDLY_SEEN = 0.2


def train(training: Training, stage: Stage) -> Iterator[None]:
    """Run "pretrain", which only reconstructs, or "align". Pauses after each epoch."""
    settings, aligning = training.settings, stage == "align"
    alpha, beta = (settings.alpha, settings.beta) if aligning else (0, 0)
    weights = {"reconstruction": 1, "sample": alpha, "prototype": beta, "pull": beta}
    optimiser = Adam(training.encoder, training.decoder)
    first_matched = settings.unmatched_epochs()
    for epoch, learning_rate in enumerate(schedule.learning_rates(training, stage)):
        # Eq. 2 and 7-11. Both are constants for the epoch: no gradient passes through them.
        prototypes = training.snapshot().prototypes if beta and epoch >= first_matched else None
        for batch in schedule.batches(training):
            check_cancelled()
            terms = objective(training, batch, bool(alpha), prototypes, settings.noise)
            optimiser.step(_weighted_sum(terms, weights), learning_rate)
        training.end_epoch()
        if not optimiser.is_finite():
            raise InputError(
                f"The loss stopped being a finite number in epoch {training.epoch}. "
                "Lower alpha, beta or the learning rate."
            )
        if prototypes:
            own, groups = prototypes.members, training.groups
            training.seeds = own if groups is None else prototypes.order[:, groups]
        if not aligning:
            _tidy_networks(training, optimiser)
        yield


def objective(
    training: Training,
    batch: Tensor,
    align_samples: bool,
    prototypes: Prototypes | None,
    noise: float = 0,
) -> dict[str, Tensor]:
    """The unweighted terms of Eq. 13 on the samples ``batch``. Those not asked for are left out."""
    settings, present = training.settings, training.present[:, batch]

    # Section 3.1: embed each view, and rebuild it.
    packing = Packing.of(present)
    x = packing.pack(training.x, batch)
    codes = training.encoder(_with_noise(x, noise, training))
    rebuilt = training.decoder(codes)
    terms = {
        "reconstruction": losses.reconstruction_loss(
            x, rebuilt, packing.filled, training.own_columns
        )
    }
    if not (align_samples or prototypes):
        return terms
    codes = packing.unpack(codes)
    embeddings = LatentMap.fit(codes, present, settings.normalize)(codes, present)
    # In plain coordinates, views could agree by collapsing onto a few directions.
    spread_out = decorrelation(embeddings, present, settings.normalize)

    # Section 3.2: align the views of each sample.
    if align_samples:
        sample_loss = losses.SAMPLE_LOSSES[settings.sample_loss]
        terms["sample"] = sample_loss(embeddings @ spread_out, present)

    # Section 3.3: align matched prototypes.
    if prototypes:
        members = prototypes.members[:, batch]
        centres = live_centres(embeddings, present, members, prototypes.centres)
        terms["prototype"] = losses.prototype_loss(centres @ spread_out, prototypes.matching)
        if training.groups is not None and prototypes.anchors is not None:
            groups = training.groups[batch]
            terms["pull"] = losses.pull_loss(embeddings, present, prototypes.anchors, groups)
    return terms


def cluster(
    training: Training, schema: Schema, pool: np.ndarray
) -> tuple[Model, np.ndarray, np.ndarray]:
    """Section 3.4. Returns the model, the imputed embeddings, and their donors in ``pool``."""
    settings, observed = training.settings, training.present.T.cpu().numpy()
    embeddings = training.snapshot().embeddings.cpu().numpy()
    model = Model(
        schema, training.embedder(), embeddings[:, pool], observed[pool],
        training.view_weights, settings.n_donors, settings.donor_rank,
    )  # fmt: skip
    filled, donors = model.impute(embeddings, observed)
    return replace(model, centres=_centres(model.join(filled), training)), filled, donors


def _weighted_sum(terms: dict[str, Tensor], weights: dict[str, float]) -> Tensor:
    """Empties ``terms``: a graph that outlived its step would hold pruned weights' old shapes."""
    return torch.stack([weights[name] * terms.pop(name) for name in [*terms]]).sum()


def _centres(points: np.ndarray, training: Training) -> np.ndarray:
    """The centres that k-means finds, numbered like the prototypes."""
    k = training.settings.n_clusters
    if training.groups is not None:
        groups = training.groups.cpu().numpy()
        if (centres := _centres_with_gaps(points, groups, training)) is not None:
            return centres
        labels, centres = kmeans_from(points, groups, k)
        if len(np.unique(labels)) == k:
            return centres
    restarts = int(np.clip(_CENTRES_TRIED // k, *_RESTARTS))
    labels, centres = kmeans(points, k, training.rng, n_init=restarts)
    everyone = np.arange(k)
    by_prototype = np.append(training.nearest_prototypes(), everyone)
    return centres[np.argsort(match_clusters(by_prototype, np.append(labels, everyone))[-k:])]


def _centres_with_gaps(
    points: np.ndarray, groups: np.ndarray, training: Training
) -> np.ndarray | None:
    """If some group lacks a view: the groups' means, with zeros for that view.

    Such a group borrows the view from other groups, and k-means would follow the donors.
    """
    present = training.present.cpu().numpy()
    members = np.eye(training.settings.n_clusters, dtype=np.float32)[groups]
    members /= members.sum(axis=0).clip(min=1)
    lacks = _HARDLY_SEEN * present.mean(axis=1) > (present @ members).T
    if not (lacks.any() and members.any(axis=0).all()):
        return None
    return members.T @ points * np.repeat(~lacks, points.shape[1] // len(present), axis=1)


def _with_noise(x: Tensor, noise: float, training: Training) -> Tensor:
    if not noise:
        return x
    generator = torch.Generator(x.device).manual_seed(int(training.rng.integers(2**62)))
    draws = torch.empty_like(x).normal_(std=noise, generator=generator)
    return x.addcmul(draws, training.own_columns)


def _tidy_networks(training: Training, optimiser: Adam) -> None:
    """Changes in pre-training that leave every reconstruction as it is."""
    networks, inputs = (training.encoder, training.decoder), (training.x, training.present)
    if training.epoch in PRUNING_EPOCHS:
        prune(*networks, optimiser, *inputs)
    if training.epoch == training.settings.pretrain_epochs and training.settings.normalize:
        undo_mirroring(*networks, *inputs)
