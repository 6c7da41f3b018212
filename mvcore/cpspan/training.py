"""The training loop of Eq. 13: pre-training, then alignment."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from mvcore.cancel import check_cancelled
from mvcore.cpspan.autoencoders import Layers, Packing, encode, live_units, reconstruction_loss
from mvcore.cpspan.embedder import (
    MOST_DIMENSIONS_WITH_LENGTH,
    Embedder,
    LatentMap,
    half_whitening,
    whitener,
)
from mvcore.cpspan.frames import Losses
from mvcore.cpspan.optimiser import Adam
from mvcore.cpspan.prototypes import Prototypes, find_prototypes, prototype_term
from mvcore.cpspan.sample_alignment import SAMPLE_LOSSES
from mvcore.cpspan.settings import Settings
from mvcore.data import MultiViewData
from mvcore.data.preprocess import Preprocessor
from mvcore.errors import InputError
from mvcore.numerics.kmeans import lloyd, seed_centres
from mvcore.partition import best_partition
from mvcore.partition.mixture import stack_views

_ROWS_FOR_REPORTED_LOSSES = 256
_PRUNING_EPOCHS = (5, 20, 80)  # most units that fall silent do so at once


@dataclass(frozen=True)
class Snapshot:
    """All samples under the weights of one moment."""

    embeddings: Tensor  # (V, n, d)
    latent_map: LatentMap
    prototypes: Prototypes


@dataclass
class Training:
    """All that training has made so far. Tensors other than the weights never change in place."""

    settings: Settings
    rng: np.random.Generator
    preprocessor: Preprocessor
    input_gain: Tensor
    own_columns: Tensor  # (V, 1, width) False in the padding of narrower views
    x: Tensor  # (V, n, width) the encoders' inputs
    present: Tensor  # (V, n)
    encoder: Layers
    decoder: Layers
    seeds: Tensor  # (V, n) the partitions from which each view's next k-means starts
    groups: Tensor | None  # (n,) the starting partition, with anchors="groups"
    view_weights: np.ndarray
    epoch: int = 0
    _snapshot: Snapshot | None = None

    @classmethod
    def start(cls, data: MultiViewData, settings: Settings, rng: np.random.Generator) -> Training:
        device, k = torch.device(settings.device), settings.n_clusters
        preprocessor = Preprocessor(settings.scaling, settings.n_components).fit(data, rng)
        features = preprocessor.transform(data)
        groups, view_weights = None, np.ones(data.n_views, dtype=np.float32)
        if settings.anchors == "groups":
            labels, view_weights = best_partition(features, data.observed, k, rng, device)
            groups = torch.as_tensor(labels, device=device)
        x = stack_views(features).to(device)
        present = torch.as_tensor(data.observed.T.copy(), device=device)
        own_columns = stack_views([np.ones_like(f[:1]) for f in features]).to(device)
        gain = half_whitening(x, present, own_columns) if settings.n_components else own_columns
        sizes = [[f.shape[1], *settings.hidden_sizes, settings.latent_dim] for f in features]
        return cls(
            settings,
            rng,
            preprocessor,
            gain,
            own_columns,
            x * gain,
            present,
            encoder=Layers.random(sizes, rng).copy(device),
            decoder=Layers.random([one[::-1] for one in sizes], rng).copy(device),
            seeds=lloyd(x, seed_centres(x, present, k, rng), present, max_iter=2)[0],
            groups=groups,
            view_weights=view_weights,
        )

    def branch(self, settings: Settings) -> Training:
        """An independent copy that goes on under ``settings``."""
        return replace(
            self,
            settings=settings,
            rng=deepcopy(self.rng),
            encoder=self.encoder.copy(self.x.device),
            decoder=self.decoder.copy(self.x.device),
            _snapshot=None,
        )

    def run(self, aligning: bool) -> Iterator[None]:
        """Train through one stage, pausing after each epoch."""
        settings, n_samples = self.settings, self.x.shape[1]
        alpha, beta = (settings.alpha, settings.beta) if aligning else (0, 0)
        learning_rate = settings.align_learning_rate if aligning else settings.learning_rate
        # Many clusters take more steps to pull apart.
        n_steps = np.clip(settings.n_clusters // 4, 8, 24)
        batch_size = settings.batch_size or int(np.clip(-(-n_samples // n_steps), 16, 512))
        optimiser = Adam(self.encoder, self.decoder)
        for epoch in range(settings.align_epochs if aligning else settings.pretrain_epochs):
            warmth = min(1, (epoch + 1) / (settings.warmup_epochs + 1)) ** 2 if aligning else 1
            prototypes = self.snapshot().prototypes if beta else None
            shuffled = torch.as_tensor(self.rng.permutation(n_samples), device=self.x.device)
            health = self.x.new_zeros(())
            for batch in shuffled.tensor_split(-(-n_samples // batch_size)):
                check_cancelled()
                terms = self._loss_terms(batch, bool(alpha), prototypes)
                loss = terms[0] + alpha * terms[1] + beta * terms[2]
                optimiser.step(loss, warmth * learning_rate)
                health += loss.detach()
            self.epoch += 1
            if not aligning and self.epoch in _PRUNING_EPOCHS:
                units = live_units(self.encoder, self.decoder, self.x, self.present)
                self.encoder, self.decoder = optimiser.keep(units)
            self._snapshot = None
            if self.epoch == settings.pretrain_epochs and settings.normalize:
                self._undo_mirroring()
            if prototypes:
                own = prototypes.members
                self.seeds = own if self.groups is None else prototypes.order[:, self.groups]
            if not (health.isfinite() and optimiser.is_finite()):
                raise InputError(
                    f"The loss stopped being a finite number in epoch {self.epoch}. "
                    "Lower alpha, beta or the learning rate."
                )
            yield

    @torch.no_grad()
    def _undo_mirroring(self) -> None:
        """Flip an axis of each view that mirrors the first; reconstruction is unchanged.

        In two or three dimensions, gradient steps cannot turn a mirror image over without tearing.
        """
        if self.settings.latent_dim <= MOST_DIMENSIONS_WITH_LENGTH:
            codes = encode(self.encoder, self.x, self.present)
            embeddings = LatentMap.fit(codes, self.present, True)(codes, self.present)
            mirrored = torch.linalg.det(embeddings.mT @ embeddings[0]) < 0
            self.encoder.weights[-1][mirrored, :, 0] *= -1
            self.encoder.biases[-1][mirrored, :, 0] *= -1
            self.decoder.weights[0][mirrored, 0] *= -1

    def snapshot(self) -> Snapshot:
        """Computed once an epoch, whether a frame or the next epoch asks first."""
        if self._snapshot is None:
            codes = encode(self.encoder, self.x, self.present)
            if not codes.square().sum().isfinite():
                raise InputError(
                    f"The embeddings stopped being finite numbers in epoch {self.epoch}. "
                    "Lower the learning rate."
                )
            latent_map = LatentMap.fit(codes, self.present, self.settings.normalize)
            embeddings = latent_map(codes, self.present)
            k, matching = self.settings.n_clusters, self.settings.matching
            prototypes = find_prototypes(
                embeddings, self.present, self.seeds, self.groups, k, matching
            )
            self._snapshot = Snapshot(embeddings, latent_map, prototypes)
        return self._snapshot

    def embedder(self) -> Embedder:
        return Embedder(
            self.preprocessor, self.input_gain, self.encoder, self.snapshot().latent_map
        )

    @torch.no_grad()
    def losses(self) -> Losses:
        """The three losses on a fixed batch."""
        batch = torch.arange(min(self.x.shape[1], _ROWS_FOR_REPORTED_LOSSES), device=self.x.device)
        return Losses(*map(float, self._loss_terms(batch, True, self.snapshot().prototypes)))

    def _loss_terms(
        self, batch: Tensor, align_samples: bool, prototypes: Prototypes | None
    ) -> tuple[Tensor, Tensor | float, Tensor | float]:
        """Reconstruction, sample and prototype loss; a term that is not asked for is 0."""
        present = self.present[:, batch]
        packing = Packing.of(present)
        x = packing.pack(self.x, batch)
        codes = self.encoder(x)
        rebuilt = self.decoder(codes)
        reconstruction = reconstruction_loss(x, rebuilt, packing.filled, self.own_columns)
        if not (align_samples or prototypes):
            return reconstruction, 0, 0
        codes = packing.unpack(codes)
        embeddings = LatentMap.fit(codes, present, self.settings.normalize)(codes, present)
        return (
            reconstruction,
            self._sample_term(embeddings, present) if align_samples else 0,
            prototype_term(embeddings, present, prototypes, batch) if prototypes else 0,
        )

    def _sample_term(self, embeddings: Tensor, present: Tensor) -> Tensor:
        if self.settings.normalize:
            # Otherwise the views could agree by collapsing onto a few directions.
            rows = embeddings.flatten(end_dim=1)
            embeddings = embeddings @ whitener(rows.T @ rows / present.sum(), ridge=0.01)
        return SAMPLE_LOSSES[self.settings.sample_loss](embeddings, present)
