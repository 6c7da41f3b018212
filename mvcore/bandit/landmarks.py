"""The samples that a search works on, their neighbours, and how all other samples follow them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from mvcore.bandit.consensus import Edges, mutual_graph, vote
from mvcore.bandit.followers import Followers
from mvcore.data import MultiViewData
from mvcore.data.by_view import given_scalings, given_weights
from mvcore.data.preprocess import Preprocessor
from mvcore.data.shuffling import distinct_rows, landmark_rows
from mvcore.errors import InputError
from mvcore.numerics.algebra import TORCH
from mvcore.numerics.arrays import row_chunks
from mvcore.numerics.graph import tapered_graph
from mvcore.numerics.neighbors import nearest, unit_rows
from mvcore.partition import choose_metric
from mvcore.partition.fusion import directions
from mvcore.partition.mixture import ViewMixture
from mvcore.partition.voting import refine_partition
from mvcore.spec.search import SearchSettings

_MOST_REFINEMENT_COST = 0.02


class Landmarks:
    """Up to ``n_landmarks`` distinct samples, in an order that the seed alone decides."""

    def __init__(
        self,
        data: MultiViewData,
        embedding: np.ndarray | None,
        settings: SearchSettings,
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
        scalings = given_scalings(settings.scaling, settings.view_scaling, data.view_names)
        self._given = given_weights(settings.view_weights, data.view_names)
        self._preprocessor = Preprocessor(scalings).fit(chosen, rng)
        self._floors = self._preprocessor.noise_floors
        components = self._preprocessor.transform(chosen)
        self._metric = choose_metric(
            components, self.observed, rng, weights=self._given, floors=self._floors
        )
        # What the replicas cluster.
        self.points = self._metric.points if embedding is None else embedding[self.rows]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def graph(self) -> sparse.csr_array:
        """The fused graph: each landmark joined to its nearest over all the views."""
        return self._graph(unit_rows(self.points))

    def graph_among(self, rows: np.ndarray, shares: np.ndarray, narrow: bool) -> sparse.csr_array:
        """The fused graph of ``rows`` alone, with each column given only that share of its say.

        A ``narrow`` graph has half the neighbours.
        """
        return self._graph(unit_rows(self.points[rows] * np.sqrt(shares)), 0.5 if narrow else 1)

    def view_neighbors(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each view, which of ``rows`` have it, and their nearest among those."""
        for view, seen in zip(self._metric.views, self.observed.T, strict=True):
            holders = np.flatnonzero(seen[rows])
            if len(holders) > 1:
                units = directions(view, seen)[rows[holders]]
                yield holders, _nearest_others(units, self._count(len(holders)))
            else:
                yield holders[:0], np.empty((0, 1), dtype=int)

    def consensus(self, min_votes: int) -> Edges:
        """The paper's graph G: mutual neighbours in each view, then the views' vote."""
        neighbors = self.view_neighbors(np.arange(len(self)))
        graphs = [mutual_graph(found, holders, len(self)) for holders, found in neighbors]
        return vote(graphs, self.observed, self._metric.weights, min_votes)

    def refined(self, labels: np.ndarray, consensus: Edges) -> np.ndarray:
        """``labels``, with each landmark moved to the cluster that its views vote for.

        The vote favours Gaussian clusters and would cut through rings, so it must not cost much.
        """
        k = int(labels.max()) + 1
        mixture = ViewMixture(self._metric.components, self.observed, k, self._floors)
        refined = refine_partition(mixture, labels, weights=self._given)[0]
        cost = consensus.modularity(labels) - consensus.modularity(refined)
        return refined if cost <= _MOST_REFINEMENT_COST else labels

    def means(self, labels: np.ndarray) -> np.ndarray:
        """The clusters' means before the metric, which may flatten what parts their families."""
        members, parts = np.eye(labels.max() + 1, dtype=np.float32)[labels].T, []
        metric = self._metric
        for x, seen, weight in zip(metric.components, self.observed.T, metric.weights, strict=True):
            scale = np.sqrt(weight * seen.sum() / (np.square(x).sum() + 1e-12))
            parts.append(scale * TORCH.product(members, x) / (members @ seen).clip(min=1)[:, None])
        return np.hstack(parts)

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

    def _graph(self, units: np.ndarray, share: float = 1) -> sparse.csr_array:
        # A tapered list must be longer than a plain one to reach as far. With many samples it is
        # longer still, or the graph would show every ripple inside a cluster.
        reach = share * float(np.clip(len(units) / 400, 1.6, 2.4))
        return tapered_graph(_nearest_others(units, self._count(len(units), reach)))

    def _count(self, n_samples: int, reach: float = 1) -> int:
        return max(1, min(round(reach * self._n_neighbors), n_samples // 5))

    def _joined(self, data: MultiViewData) -> np.ndarray:
        """Samples in the space of ``points``. A missing view is zeros and sways no similarity."""
        seen = np.vstack([self.observed, data.observed])
        parts = []
        for v, view in enumerate(self._metric.rescale(self._preprocessor.transform(data))):
            # Beside the landmarks, so that a few rows are placed as many would be.
            both = directions(np.vstack([self._metric.views[v], view]), seen[:, v])
            parts.append(
                both[len(self) :] * np.sqrt(self._metric.weights[v] / self._metric.weights.sum())
            )
        return np.hstack(parts)


def _nearest_others(units: np.ndarray, count: int) -> np.ndarray:
    return nearest(units, units, count, exclude_self=True)[0]
