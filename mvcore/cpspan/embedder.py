"""From raw views to embeddings: preprocessing, the encoders and the scaling of their codes."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mvcore.cpspan.networks import Network, encode
from mvcore.data import MultiViewData
from mvcore.data.preprocess import Preprocessor
from mvcore.partition.mixture import stack_views

# Unit length would flatten so few dimensions to a circle or a sphere.
MOST_DIMENSIONS_WITH_LENGTH = 3
# Under full whitening, views can agree in faint directions and stay apart in the strong ones.
_DECORRELATION_RIDGE = 0.2


def whitener(covariance: Tensor, ridge: float) -> Tensor:
    """The matrix that decorrelates rows of this covariance, leaving a total variance of 1."""
    d = covariance.shape[-1]
    identity = torch.eye(d).to(covariance)
    total = (covariance * identity).sum(dim=(-2, -1), keepdim=True)
    # No error on NaN: the loss then turns NaN, and training reports that.
    factor = torch.linalg.cholesky_ex(d * covariance + (ridge * total + 1e-8) * identity).L
    return torch.linalg.solve_triangular(factor, identity, upper=False).mT


def decorrelation(embeddings: Tensor, present: Tensor, normalized: bool) -> Tensor:
    """The matrix that whitens the embeddings of all views together; else the identity."""
    if not normalized:
        return torch.eye(embeddings.shape[2]).to(embeddings)
    rows = embeddings.flatten(end_dim=1)
    return whitener(rows.T @ rows / present.sum(), _DECORRELATION_RIDGE)


@dataclass(frozen=True)
class LatentMap:
    """Centres and scales each view's codes, so that no loss can be met by shifting or shrinking."""

    offset: Tensor  # (V, 1, d)
    gain: Tensor | None  # (V, d, d); None scales each embedding to unit length

    @classmethod
    def fit(cls, codes: Tensor, present: Tensor, normalized: bool) -> LatentMap:
        if not normalized:
            identity = torch.eye(codes.shape[2]).to(codes).repeat(len(codes), 1, 1)
            return cls(torch.zeros_like(codes[:, :1]), identity)
        # Mostly the samples that all views share. Under biased missingness each view's own mean
        # is shifted, and centring on it would hold the views apart.
        # The small constant keeps a handful of them from deciding alone.
        completeness = present.float().mean(dim=0)
        weights = (present * (completeness**4 + 4 / len(completeness)))[..., None]
        weights = weights / weights.sum(dim=1, keepdim=True).clamp(min=1e-12)
        offset = weights.mT @ codes
        if codes.shape[2] > MOST_DIMENSIONS_WITH_LENGTH:
            return cls(offset, None)
        centred = codes - offset
        return cls(offset, whitener((centred * weights).mT @ centred, ridge=0.001))

    def __call__(self, codes: Tensor, present: Tensor) -> Tensor:
        centred = (codes - self.offset) * present[..., None]
        return normalize(centred, dim=2, eps=1e-4) if self.gain is None else centred @ self.gain


@torch.no_grad()
def undo_mirroring(encoder: Network, decoder: Network, x: Tensor, present: Tensor) -> None:
    """Flip an axis of each view that mirrors the first; reconstruction is unchanged.

    In two or three dimensions, gradient steps cannot turn a mirror image over without tearing.
    """
    if encoder.biases[-1].shape[2] <= MOST_DIMENSIONS_WITH_LENGTH:
        codes = encode(encoder, x, present)
        embeddings = LatentMap.fit(codes, present, True)(codes, present)
        mirrored = torch.linalg.det(embeddings.mT @ embeddings[0]) < 0
        encoder.weights[-1][mirrored, :, 0] *= -1
        encoder.biases[-1][mirrored, :, 0] *= -1
        decoder.weights[0][mirrored, 0] *= -1


@dataclass(frozen=True)
class Embedder:
    preprocessor: Preprocessor
    input_gain: Tensor  # (V, 1, width); zero in the padding of narrower views
    encoder: Network
    latent_map: LatentMap

    def inputs(self, data: MultiViewData, rows: np.ndarray | None = None) -> tuple[Tensor, Tensor]:
        device = self.input_gain.device
        observed = data.observed if rows is None else data.observed[rows]
        x = stack_views(self.preprocessor.transform(data, rows)).to(device) * self.input_gain
        return x, torch.as_tensor(observed.T.copy(), device=device)

    @torch.no_grad()
    def embed(self, x: Tensor, present: Tensor) -> np.ndarray:
        return self.latent_map(encode(self.encoder, x, present), present).cpu().numpy()

    def to_arrays(self) -> dict[str, np.ndarray]:
        tensors = {
            "input_gain": self.input_gain,
            "latent_offset": self.latent_map.offset,
            "latent_gain": self.latent_map.gain,
            **{f"weight_{i}": weight for i, weight in enumerate(self.encoder.weights)},
            **{f"bias_{i}": bias for i, bias in enumerate(self.encoder.biases)},
        }
        arrays = {name: x.numpy(force=True) for name, x in tensors.items() if x is not None}
        return arrays | self.preprocessor.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Embedder:
        n_layers = sum(name.startswith("weight_") for name in arrays)

        def tensor(name: str) -> Tensor:
            return torch.tensor(arrays[name], dtype=torch.float32)

        return cls(
            Preprocessor.from_arrays(arrays, len(arrays["input_gain"])),
            tensor("input_gain"),
            Network(
                *([tensor(f"{kind}_{i}") for i in range(n_layers)] for kind in ("weight", "bias"))
            ),
            LatentMap(
                tensor("latent_offset"), tensor("latent_gain") if "latent_gain" in arrays else None
            ),
        )


@dataclass(frozen=True)
class Moment:
    """The encoders and their prototypes at one point of a fit, for measurements from outside."""

    embedder: Embedder
    prototypes: np.ndarray  # (V, k, d)
    rows: np.ndarray  # the samples that frames show


def half_whitening(x: Tensor, present: Tensor, own_columns: Tensor) -> Tensor:
    """Gains that even out principal components by half, leaving a mean variance of 1.

    Faint components stay within the encoders' reach without noise outweighing strong ones.
    """
    spread = (x.square().sum(dim=1, keepdim=True) / present.sum(dim=1)[:, None, None]).sqrt()
    mean_spread = spread.sum(dim=2, keepdim=True) / own_columns.sum(dim=2, keepdim=True)
    return torch.where(spread > 0, (spread * mean_spread).rsqrt(), 0)
