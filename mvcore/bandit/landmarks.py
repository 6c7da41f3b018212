"""The samples that a search works on, their neighbours, and how all other samples follow them."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mvcore.bandit.consensus import Edges, mutual_graph, vote
from mvcore.bandit.followers import Followers
from mvcore.bandit.settings import Settings
from mvcore.data import MultiViewData
from mvcore.data.preprocess import Preprocessor
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.errors import InputError
from mvcore.numerics.arrays import row_chunks
from mvcore.numerics.graph import directions, fuse_views, tapered_graph
from mvcore.numerics.neighbors import nearest, unit_rows
from mvcore.partition.agreement import view_agreement
from mvcore.partition.groups import refine_partition
from mvcore.partition.mixture import ViewMixture

_REFINED_COMPONENTS = 64


class Landmarks:
    """Up to ``n_landmarks`` distinct samples, in an order that the seed alone decides."""

    def __init__(
        self,
        data: MultiViewData,
        embedding: np.ndarray | None,
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        self._distinct, self._position = distinct_rows(data, rng)
        self.rows = landmark_rows(self._distinct, data.observed, settings.n_landmarks)
        if len(self) < settings.k_min:
            raise InputError(
                f"{settings.k_min} clusters need as many distinct samples to search on; "
                f"there are {len(self):,}."
            )
        self._n_neighbors = settings.n_neighbors
        chosen = data.subset(self.rows)
        self.observed = chosen.observed
        self._preprocessor = Preprocessor(n_components=_components(len(self))).fit(chosen, rng)
        self.views = self._preprocessor.transform(chosen)
        self._weights = view_agreement(self.views, self.observed)
        # What the replicas cluster.
        self.points = (
            fuse_views(self.views, self.observed, self._weights)
            if embedding is None
            else embedding[self.rows]
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def views_per_sample(self) -> float:
        return float(self.observed.sum(axis=1).mean())

    def fused_graph(self) -> sparse.csr_array:
        # A tapered list must be longer than a plain one to reach as far. With many samples it is
        # longer still, or the graph would show every ripple inside a cluster.
        reach = float(np.clip(len(self) / 800, 1.6, 2.4))
        return tapered_graph(self._neighbors(self.points, reach))

    def view_graphs(self) -> list[tuple[np.ndarray, sparse.csr_array]]:
        """For each view, the landmarks that have it and their neighbour graph."""
        return [(rows, tapered_graph(found)) for rows, found in self._view_neighbors if found.size]

    def consensus(self, min_votes: int) -> Edges:
        graphs = [mutual_graph(found, rows, len(self)) for rows, found in self._view_neighbors]
        return vote(graphs, self.observed, self._weights, min_votes)

    def refined(self, labels: np.ndarray, k: int) -> np.ndarray:
        """``labels``, with each landmark moved to the cluster that its views vote for."""
        views = [view[:, :_REFINED_COMPONENTS] for view in self.views]
        return refine_partition(ViewMixture(views, self.observed, k), labels)[0]

    def spread(
        self, labels: np.ndarray, data: MultiViewData, embedding: np.ndarray | None
    ) -> np.ndarray:
        """A label for every sample. Those that are no landmark follow their nearest landmarks."""
        known = np.full(data.n_samples, -1)
        known[self.rows] = labels
        others = self._distinct[known[self._distinct] < 0]
        followers = Followers(unit_rows(self.points), labels)
        stored_width = sum(view.size for view in data.views) // data.n_samples
        for chunk in row_chunks(len(others), stored_width + self.points.shape[1] + labels.max()):
            rows = others[chunk]
            known[rows] = followers.assign(
                self._joined(data.subset(rows)) if embedding is None else unit_rows(embedding[rows])
            )
        return known[self._distinct[self._position]]

    @cached_property
    def _view_neighbors(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [
            (np.flatnonzero(seen), self._neighbors(directions(view, seen)[seen]))
            for view, seen in zip(self.views, self.observed.T, strict=True)
        ]

    def _neighbors(self, points: np.ndarray, reach: float = 1) -> np.ndarray:
        count = max(1, min(round(reach * self._n_neighbors), len(points) // 5))
        units = unit_rows(points)
        return nearest(units, units, count, exclude_self=True)[0]

    def _joined(self, data: MultiViewData) -> np.ndarray:
        """Samples in the space of ``points``. A missing view is zeros and sways no similarity."""
        seen = np.vstack([self.observed, data.observed])
        parts = []
        for v, view in enumerate(self._preprocessor.transform(data)):
            # Beside the landmarks, so that a few rows are placed as many would be.
            both = directions(np.vstack([self.views[v], view]), seen[:, v])
            parts.append(both[len(self) :] * np.sqrt(self._weights[v] / self._weights.sum()))
        return np.hstack(parts)


def _components(n_samples: int) -> int:
    """Few samples cannot tell which directions are noise, so they keep more of them."""
    return 128 if n_samples < 1000 else 48
