"""A fitted model, what it found, and both as plain arrays."""

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass, field, fields, replace

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from mvcore.cpspan.confidence import Calibration
from mvcore.cpspan.embedder import Embedder
from mvcore.cpspan.frames import Losses
from mvcore.cpspan.imputation import MOST_DONORS, borrow_values, impute
from mvcore.cpspan.schema import Schema
from mvcore.data import MultiViewData
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.numerics.arrays import row_chunks
from mvcore.numerics.neighbors import join_views
from mvcore.spec import ModelSettings

_MODEL_ARRAYS = ("pool", "pool_observed", "view_weights", "centres")
_RESULT_ARRAYS = ("labels", "confidence", "view_embeddings", "donors", "prototypes")


@dataclass(frozen=True)
class Placed:
    """Where some samples belong."""

    embeddings: np.ndarray  # (V, n, d), with missing views imputed
    donors: np.ndarray  # (n, V, n_donors) positions in the pool; -1 for none
    labels: np.ndarray
    chances: np.ndarray  # (n, k)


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
    calibration: Calibration | None = None  # a version 1 saved run has none

    def place(self, data: MultiViewData, rows: np.ndarray | None = None) -> Iterator[Placed]:
        """Embed, impute and assign, a few rows at a time."""
        rows = np.arange(len(data)) if rows is None else rows
        width = self.embedder.input_gain.numel() + len(self.pool) * len(self.centres)
        for some in (rows[chunk] for chunk in row_chunks(len(rows), width)):
            x, present = self.embedder.inputs(data, some)
            filled, donors = self.impute(self.embedder.embed(x, present), data.observed[some])
            labels = self.assign(filled, data.observed[some])
            yield Placed(filled, donors, labels, self.chances(data, some, x, filled, labels))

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

    def fill_views(self, data: MultiViewData, lenders: MultiViewData) -> MultiViewData:
        """``data`` with its missing views borrowed from the raw values of ``lenders``."""
        shuffled = distinct_rows(lenders, np.random.default_rng(0))[0]
        lenders = lenders.subset(landmark_rows(shuffled, lenders.observed, MOST_DONORS))
        pool = self.embedder.embed(*self.embedder.inputs(lenders))
        lending = replace(self, pool=pool, pool_observed=lenders.observed)
        return borrow_values(data, lenders, np.vstack([x.donors for x in lending.place(data)]))

    def join(self, embeddings: np.ndarray) -> np.ndarray:
        return join_views(embeddings, self.view_weights)

    def assign(self, filled: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """The nearest centre. A view that some cluster lacks counts only where it is observed."""
        blocks = self.centres.reshape(len(self.centres), len(filled), -1)
        ignored = ~observed & ~blocks.any(axis=2).all(axis=0)
        squares = self.distances(filled * ~ignored.T[..., None]) ** 2
        return (squares - ignored @ np.square(blocks).sum(axis=2).T).argmin(axis=1)

    def distances(self, filled: np.ndarray) -> np.ndarray:
        """(n, k), to the centres."""
        points, centres = torch.tensor(self.join(filled)), torch.tensor(self.centres)
        return torch.cdist(points.double(), centres.double()).numpy()

    def chances(
        self,
        data: MultiViewData,
        rows: np.ndarray,
        x: Tensor,
        filled: np.ndarray,
        labels: np.ndarray,
    ) -> np.ndarray:
        observed = data.observed[rows]
        if self.calibration is None:
            return self._version_1_shares(filled, observed)
        remoteness = self.embedder.preprocessor.remoteness(data, rows)
        return self.calibration.chances(x.cpu().numpy(), observed, remoteness, labels)

    def _version_1_shares(self, filled: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """What such a run gave when it was saved: a softmax of distances, and no probability."""
        centres = torch.tensor(self.centres).double()
        spacing = torch.cdist(centres, centres).fill_diagonal_(torch.inf).amin(dim=1).median()
        distances = self.distances(filled) / max(float(spacing), 1e-9)
        sharpness = 7 * (observed @ self.view_weights / min(2, self.view_weights.sum())).clip(max=1)
        return softmax(-sharpness[:, None] * distances**2, axis=1)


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
        calibration = vars(self.model.calibration) if self.model.calibration else {}
        return {
            **self.model.embedder.to_arrays(),
            **{name: np.asarray(getattr(self.model, name)) for name in _MODEL_ARRAYS},
            **{name: getattr(self, name) for name in _RESULT_ARRAYS},
            **{f"calibration_{name}": x for name, x in calibration.items()},
            **({} if self.groups is None else {"groups": self.groups}),
            "schema": np.frombuffer(schema, dtype=np.uint8),
            "gap": np.array(self.gap),
            "losses": np.array(astuple(self.losses)),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], settings: ModelSettings) -> Result:
        calibration = None
        if "calibration_prior" in arrays:
            calibration = Calibration(
                *(arrays[f"calibration_{part.name}"] for part in fields(Calibration))
            )
        model = Model(
            Schema(**json.loads(arrays["schema"].tobytes())),
            Embedder.from_arrays(arrays),
            n_donors=settings.n_donors,
            donor_rank=settings.donor_rank,
            calibration=calibration,
            **{name: arrays[name] for name in _MODEL_ARRAYS},
        )
        return cls(
            model,
            gap=float(arrays["gap"]),
            losses=Losses(*map(float, arrays["losses"])),
            groups=arrays.get("groups"),
            **{name: arrays[name] for name in _RESULT_ARRAYS},
        )
