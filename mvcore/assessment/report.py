"""`assess`: the verdict on a fitted model's clusters, and the way to the evidence."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mvcore.assessment.cautions import find_cautions
from mvcore.assessment.space import untrained_space
from mvcore.assessment.structure import Structure, structure_of
from mvcore.data import MultiViewData, as_data
from mvcore.errors import InputError
from mvcore.numerics.arrays import make_rng


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """Whether to believe a clustering."""

    structure: Structure
    cautions: tuple[str, ...]
    seed: int
    model: Any = None
    data: MultiViewData | None = None

    @property
    def clustered(self) -> bool:
        return self.structure.clustered

    @property
    def statement(self) -> str:
        return " ".join([self.structure.statement, *self.cautions])

    def to_document(self) -> dict[str, Any]:
        """The verdict as plain JSON, which :meth:`from_document` restores."""
        return asdict(self.structure) | {"cautions": list(self.cautions), "seed": self.seed}

    @classmethod
    def from_document(
        cls, document: dict[str, Any], model: Any = None, data: MultiViewData | None = None
    ) -> Assessment:
        """A saved verdict. With its ``model`` and ``data`` it can give the evidence too."""
        structure = Structure(
            bool(document["clustered"]), float(document["contrast"]), str(document["statement"])
        )
        cautions = tuple(map(str, document["cautions"]))
        return cls(structure, cautions, int(document["seed"]), model, data)

    def __repr__(self) -> str:
        return f"Assessment(clustered={self.clustered}, statement={self.statement!r})"


def assess(model: Any, data: Any, covariates: Any = None, random_state: Any = 0) -> Assessment:
    """Judge the clusters that ``model`` found in ``data``."""
    data = as_data(data)
    if (labels := getattr(model, "labels_", None)) is None:
        raise InputError("Fit the model before you assess it.")
    if len(labels) != data.n_samples:
        raise InputError(
            f"The model was fitted to {len(labels):,} samples and this data has "
            f"{data.n_samples:,}. Give the data of the fit."
        )
    rng = make_rng(random_state)
    seed = int(random_state if isinstance(random_state, int | np.integer) else rng.integers(2**31))
    space = untrained_space(data, seed)
    cautions = find_cautions(data, space, labels)
    return Assessment(structure_of(space, make_rng(seed)), cautions, seed, model, data)
