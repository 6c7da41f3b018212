"""What training works on and has made so far, and how it starts."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from mvcore.cpspan.embedder import Embedder, LatentMap, Moment, half_whitening
from mvcore.cpspan.networks import Network, encode
from mvcore.cpspan.prototypes import Prototypes, find_prototypes
from mvcore.data import MultiViewData
from mvcore.data.by_view import given_scalings, given_weights
from mvcore.data.preprocess import Preprocessor
from mvcore.errors import InputError
from mvcore.numerics.kmeans import lloyd, seed_centres
from mvcore.partition import best_partition
from mvcore.partition.mixture import stack_views
from mvcore.spec import ModelSettings


@dataclass(frozen=True)
class Snapshot:
    """All samples under the weights of one moment."""

    embeddings: Tensor  # (V, n, d)
    latent_map: LatentMap
    prototypes: Prototypes


@dataclass
class Training:
    """Tensors other than the weights never change in place, so copies can share them."""

    settings: ModelSettings
    rng: np.random.Generator
    preprocessor: Preprocessor
    input_gain: Tensor
    own_columns: Tensor  # (V, 1, width) 0 in the padding of narrower views
    x: Tensor  # (V, n, width) the encoders' inputs
    present: Tensor  # (V, n)
    encoder: Network
    decoder: Network
    seeds: Tensor  # (V, n) the partitions from which each view's next k-means starts
    groups: Tensor | None  # (n,) the starting groups, with anchors="groups"
    view_weights: np.ndarray
    epoch: int = 0
    unaligned: Moment | None = None  # as pre-training left it
    _snapshot: Snapshot | None = None

    @classmethod
    def start(
        cls, data: MultiViewData, settings: ModelSettings, rng: np.random.Generator
    ) -> Training:
        device, k = torch.device(settings.device), settings.n_clusters
        given = given_weights(settings.view_weights, data.view_names)
        scalings = given_scalings(settings.scaling, settings.view_scaling, data.view_names)
        preprocessor = Preprocessor(scalings, settings.n_components).fit(data, rng)
        features = preprocessor.transform(data)
        groups, view_weights = (
            None,
            np.ones(data.n_views, dtype=np.float32) if given is None else given,
        )
        if settings.anchors == "groups":
            labels, view_weights = best_partition(
                features,
                data.observed,
                k,
                rng,
                device,
                weights=given,
                floors=preprocessor.noise_floors,
            )
            groups = torch.as_tensor(labels, device=device)
        x = stack_views(features).to(device, torch.float32)
        present = torch.as_tensor(data.observed.T.copy(), device=device)
        own_columns = stack_views([np.ones_like(f[:1]) for f in features]).to(x)
        gain = half_whitening(x, present, own_columns) if settings.n_components else own_columns
        sizes = [[f.shape[1], *settings.layer_widths()] for f in features]
        return cls(
            settings,
            rng,
            preprocessor,
            gain,
            own_columns,
            x * gain,
            present,
            encoder=Network.random(sizes, rng).to(device),
            decoder=Network.random([one[::-1] for one in sizes], rng).to(device),
            seeds=lloyd(x, seed_centres(x, present, k, rng), present, max_iter=2)[0],
            groups=groups,
            view_weights=view_weights,
        )

    def branch(self, settings: ModelSettings) -> Training:
        """An independent copy that goes on under ``settings``."""
        rng, encoder, decoder = deepcopy((self.rng, self.encoder, self.decoder))
        return replace(
            self, settings=settings, rng=rng, encoder=encoder, decoder=decoder, _snapshot=None
        )

    def end_epoch(self) -> None:
        self.epoch += 1
        self._snapshot = None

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

    def matched_prototypes(self) -> np.ndarray:
        return self.snapshot().prototypes.matched.cpu().numpy()

    def nearest_prototypes(self) -> np.ndarray:
        """Each sample's nearest set of matched prototypes, over the views that it has."""
        snapshot = self.snapshot()
        weights = self.present * torch.as_tensor(self.view_weights).to(self.x)[:, None]
        distances = torch.cdist(snapshot.embeddings, snapshot.prototypes.matched)
        return (distances.square() * weights[..., None]).sum(dim=0).min(dim=1).indices.cpu().numpy()

    def embedder(self) -> Embedder:
        """The encoders of this moment, which further training leaves as they are."""
        encoder = deepcopy(self.encoder)
        return Embedder(self.preprocessor, self.input_gain, encoder, self.snapshot().latent_map)
