"""The samples that a search works on, and the graphs over them that all replicas share."""

from functools import cached_property

import numpy as np
from scipy import sparse

from mvcore.bandit.consensus import Edges, mutual_graph, vote
from mvcore.bandit.settings import Settings
from mvcore.data import MultiViewData, row_chunks
from mvcore.errors import InputError
from mvcore.graph import fuse_views, neighbor_graph, shared_neighbor_graph, spectral_embedding
from mvcore.neighbors import nearest, unit_rows
from mvcore.preprocess import Preprocessor
from mvcore.sampling import distinct_rows, landmark_rows

_VOTERS = 15
# Eigenvalues beyond the largest k, for the rewards that look past it.
_LOOKAHEAD = 3


class Spectrum:
    """A graph's leading eigenvectors, and its normalised Laplacian's eigenvalues, ascending."""

    def __init__(self, graph: sparse.csr_array, rng: np.random.Generator) -> None:
        self.graph, self._rng = graph, rng
        self.eigenvalues = np.empty(0)

    def extend(self, k_max: int) -> None:
        wanted = k_max + _LOOKAHEAD
        if len(self.eigenvalues) < wanted:
            count = min(wanted, self.graph.shape[0])
            values, self.vectors = spectral_embedding(self.graph, count, self._rng)
            self.eigenvalues = np.pad(np.maximum(1 - values, 0), (0, wanted - count), mode="edge")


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
        if len(self.rows) < settings.k_min:
            raise InputError(
                f"{settings.k_min} clusters need as many distinct samples to search on; "
                f"there are {len(self.rows):,}."
            )
        chosen = data.subset(self.rows)
        self._observed = chosen.observed
        self.n_neighbors = max(1, min(settings.n_neighbors, len(self.rows) // 5))
        self._preprocessor = Preprocessor().fit(chosen, rng)
        self._views = self._preprocessor.transform(chosen)
        # What the replicas cluster.
        self.points = (
            fuse_views(self._views, self._observed) if embedding is None else embedding[self.rows]
        )

    def __len__(self) -> int:
        return len(self.rows)

    def fused_graph(self) -> sparse.csr_array:
        return neighbor_graph(unit_rows(self.points), self.n_neighbors)

    def view_graphs(self) -> list[tuple[np.ndarray, sparse.csr_array]]:
        """For each view, the landmarks that have it and their neighbour graph."""
        return [(rows, shared_neighbor_graph(found)) for rows, found in self._view_neighbors]

    def consensus(self, min_votes: int) -> Edges:
        graphs = [mutual_graph(found, rows, len(self)) for rows, found in self._view_neighbors]
        return vote(graphs, self._observed, min_votes)

    def spread(
        self, labels: np.ndarray, data: MultiViewData, embedding: np.ndarray | None
    ) -> np.ndarray:
        """A label for every sample. Those that are no landmark follow their nearest landmarks."""
        known = np.full(data.n_samples, -1)
        known[self.rows] = labels
        others = self._distinct[known[self._distinct] < 0]
        n_voters = int(np.clip(np.median(np.bincount(labels)) // 2, 1, _VOTERS))
        references = unit_rows(self.points)
        width = sum(view.size for view in data.views) // data.n_samples + references.shape[1]
        for chunk in row_chunks(len(others), width + labels.max()):
            rows = others[chunk]
            queries = self._place(data.subset(rows)) if embedding is None else embedding[rows]
            voters, _ = nearest(queries, references, n_voters)
            tally = np.zeros((len(voters), labels.max() + 1))
            for rank, column in enumerate(labels[voters].T):
                tally[np.arange(len(voters)), column] += 1 - rank / (2 * n_voters)
            known[rows] = tally.argmax(axis=1)
        return known[self._distinct[self._position]]

    @cached_property
    def _view_neighbors(self) -> list[tuple[np.ndarray, np.ndarray]]:
        found = []
        for view, seen in zip(self._views, self._observed.T, strict=True):
            units = unit_rows(view[seen])
            neighbors, _ = nearest(units, units, self.n_neighbors, exclude_self=True)
            found.append((np.flatnonzero(seen), neighbors))
        return found

    def _place(self, data: MultiViewData) -> np.ndarray:
        """Samples in the space of ``points``. A missing view is zeros and sways no similarity."""
        views = self._preprocessor.transform(data)
        return np.hstack([unit_rows(view) for view in views])
