"""A fitted model, what it found, and both as plain arrays."""

import json
from dataclasses import asdict, astuple, dataclass, field

import numpy as np
import torch

from mvcore.cpspan.embedder import Embedder
from mvcore.cpspan.frames import Losses
from mvcore.cpspan.imputation import impute
from mvcore.cpspan.schema import Schema
from mvcore.data import MultiViewData
from mvcore.numerics.arrays import row_chunks
from mvcore.numerics.neighbors import join_views
from mvcore.spec import ModelSettings

# The log-odds of a cluster against its nearest rival, for a sample at its very centre.
_SHARPNESS = 7


@dataclass(frozen=True)
class Model:
    """All that is needed to place new samples."""

    schema: Schema
    embedder: Embedder
    pool: np.ndarray  # (V, m, d) embeddings of the samples that can be donors
    pool_observed: np.ndarray  # (m, V)
    view_weights: np.ndarray
    n_donors: int
    donor_rank: int
    centres: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # (k, V * d)

    def complete(
        self, data: MultiViewData, rows: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Embed and impute. Returns (V, n, d) embeddings, and donors as positions in the pool."""
        rows = np.arange(data.n_samples) if rows is None else rows
        return self.impute(self.embedder(data, rows), data.observed[rows])

    def impute(self, embeddings: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return impute(
            embeddings,
            observed,
            self.pool,
            self.pool_observed,
            self.view_weights,
            n_donors=self.n_donors,
            donor_rank=self.donor_rank,
            device=self.embedder.input_gain.device,
        )

    def join(self, embeddings: np.ndarray) -> np.ndarray:
        return join_views(embeddings, self.view_weights)

    def shares(self, points: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """A softmax (n, k) of the negative squared distances to the centres.

        It is flatter for a sample that has less than two useful views, since imputed views only
        repeat what the observed ones say.
        """
        centres = torch.tensor(self.centres).double()
        spacing = torch.cdist(centres, centres).fill_diagonal_(torch.inf).amin(dim=1).median()
        distances = torch.cdist(torch.tensor(points).double(), centres) / spacing.clamp(min=1e-9)
        evidence = (observed @ self.view_weights / min(2, self.view_weights.sum())).clip(max=1)
        sharpness = torch.as_tensor(_SHARPNESS * evidence)[:, None]
        return (-sharpness * distances.square()).softmax(dim=1).numpy()

    def assign(self, points: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's cluster and that cluster's share."""
        labels, confidence = np.empty(len(points), dtype=np.int64), np.empty(len(points))
        for rows in row_chunks(len(points), max(self.centres.shape)):
            shares = self.shares(points[rows], observed[rows])
            labels[rows], confidence[rows] = shares.argmax(axis=1), shares.max(axis=1)
        return labels, confidence


@dataclass(frozen=True)
class Result:
    model: Model
    labels: np.ndarray
    confidence: np.ndarray
    view_embeddings: np.ndarray
    donors: np.ndarray
    prototypes: np.ndarray
    gap: float
    losses: Losses
    groups: np.ndarray | None

    def to_arrays(self) -> dict[str, np.ndarray]:
        """These names are part of the saved-run format."""
        schema = json.dumps(asdict(self.model.schema)).encode()
        return {
            **self.model.embedder.to_arrays(),
            **{name: np.asarray(getattr(self.model, name)) for name in _MODEL_ARRAYS},
            **{name: getattr(self, name) for name in _RESULT_ARRAYS},
            "schema": np.frombuffer(schema, dtype=np.uint8),
            "gap": np.array(self.gap),
            "losses": np.array(astuple(self.losses)),
            **({} if self.groups is None else {"groups": self.groups}),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], settings: ModelSettings) -> Result:
        model = Model(
            Schema(**json.loads(arrays["schema"].tobytes())),
            Embedder.from_arrays(arrays, n_layers=sum(n.startswith("weight_") for n in arrays)),
            n_donors=settings.n_donors,
            donor_rank=settings.donor_rank,
            **{name: arrays[name] for name in _MODEL_ARRAYS},
        )
        return cls(
            model,
            gap=float(arrays["gap"]),
            losses=Losses(*map(float, arrays["losses"])),
            groups=arrays.get("groups"),
            **{name: arrays[name] for name in _RESULT_ARRAYS},
        )


_MODEL_ARRAYS = ("pool", "pool_observed", "view_weights", "centres")
_RESULT_ARRAYS = ("labels", "confidence", "view_embeddings", "donors", "prototypes")
