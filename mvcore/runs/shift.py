"""Prototype shift: how far hiding views has moved each view's prototypes.

A prototype is the mean of its members. Its shift is the distance to the mean that it would have if
the hidden rows joined their nearest prototypes. Both means are taken in the view's untrained
features, so clusters that merely tighten change nothing. No fit sees what is read here.
"""

from typing import TYPE_CHECKING

import numpy as np

from mvcore.data import MultiViewData

if TYPE_CHECKING:
    from mvcore.cpspan.embedder import Moment


class ShiftMeter:
    """Measures the moments of one fit. With ``donors``, the imputed rows count as members."""

    def __init__(
        self,
        first: Moment,
        full: MultiViewData,
        shown: MultiViewData,
        donors: np.ndarray | None = None,
    ) -> None:
        rows = first.rows
        hidden = full.observed[rows] & ~shown.observed[rows]
        lent = np.empty((*hidden.shape, 0), dtype=int) if donors is None else donors[rows]
        valid = hidden[..., None] & (lent >= 0)
        needed = np.union1d(rows, lent[valid])
        self._inputs = first.embedder.inputs(full, needed)
        # How much each row counts in each view (V, rows): in the full data, and for the model.
        asked = np.isin(needed, rows)
        self._in_full, self._in_model = (
            (data.observed[needed].T & asked).astype(np.float32) for data in (full, shown)
        )
        shares = valid / valid.sum(axis=2, keepdims=True).clip(min=1)
        places = np.nonzero(valid)[1], needed.searchsorted(lent[valid])
        np.add.at(self._in_model, places, shares[valid])

    def read(self, moment: Moment) -> tuple[float, np.ndarray]:
        """The shift, and where the full data would put the prototypes in the embedding.

        The unit is the mean distance between two prototypes of a view.
        """
        embeddings, prototypes = moment.embedder.embed(*self._inputs), moment.prototypes
        closeness = embeddings @ prototypes.mT - np.square(prototypes).sum(axis=2)[:, None] / 2
        members = closeness.argmax(axis=2)[:, None] == np.arange(prototypes.shape[1])[:, None]
        weights = [members * counts[:, None] for counts in (self._in_model, self._in_full)]
        has_members, features = weights[0].any(axis=2), self._inputs[0].cpu().numpy()
        by_view = zip(*(_means(x, features) for x in weights), has_members, strict=True)
        shift = np.mean([_relative_distance(now[has], full[has]) for now, full, has in by_view])
        now, in_full = (_means(x, embeddings) for x in weights)
        return float(shift), prototypes + (in_full - now) * has_members[..., None]


def _means(weights: np.ndarray, points: np.ndarray) -> np.ndarray:
    return weights @ points / weights.sum(axis=2, keepdims=True).clip(min=1e-12)


def _relative_distance(now: np.ndarray, in_full: np.ndarray) -> float:
    spread = np.linalg.norm(in_full[:, None] - in_full, axis=2).sum() / max(len(now) - 1, 1)
    return float(np.linalg.norm(now - in_full, axis=1).sum() / spread) if spread else 0.0
