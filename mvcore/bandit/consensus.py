"""A mutual-nearest-neighbour graph a view, and the consensus graph that the views vote for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Edges:
    """An undirected graph as a list, each edge once."""

    heads: np.ndarray
    tails: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, graph: sparse.sparray) -> Edges:
        upper = sparse.triu(graph, k=1, format="csr").sorted_indices().tocoo()
        return cls(upper.row.astype(np.intp), upper.col.astype(np.intp), upper.data.astype(float))

    def __len__(self) -> int:
        return len(self.weights)

    def select(self, keep: np.ndarray) -> Edges:
        return Edges(self.heads[keep], self.tails[keep], self.weights[keep])

    def crossing(self, labels: np.ndarray) -> np.ndarray:
        """Which edges join different clusters."""
        return labels[self.heads] != labels[self.tails]

    def cut_share(self, labels: np.ndarray) -> float:
        """Inter-cluster connectivity: the share of edge weight that joins different clusters."""
        return float(np.einsum("e,e", self.weights, self.crossing(labels)) / self._total)

    def chance_cut_share(self, labels: np.ndarray) -> float:
        """The cut share expected if the edges were rewired at random, keeping every degree."""
        volumes = np.bincount(labels[: len(self._degrees)], self._degrees) / (2 * self._total)
        return float(volumes @ (1 - volumes))

    def modularity(self, labels: np.ndarray) -> float:
        """How much less than chance a partition cuts (Newman and Girvan, 2004)."""
        return self.chance_cut_share(labels) - self.cut_share(labels)

    @cached_property
    def _degrees(self) -> np.ndarray:
        return np.bincount(np.append(self.heads, self.tails), np.tile(self.weights, 2))

    @cached_property
    def _total(self) -> float:
        return float(self.weights.sum()) or 1.0


def mutual_graph(neighbors: np.ndarray, rows: np.ndarray, n_samples: int) -> sparse.csr_array:
    """1 where two samples are each among the other's neighbours.

    ``rows`` are the samples that have the view; ``neighbors`` holds indices into ``rows``.
    """
    pairs = (np.repeat(rows, neighbors.shape[1]), rows[neighbors.ravel()])
    directed = sparse.csr_array((np.ones(neighbors.size), pairs), shape=(n_samples, n_samples))
    return directed.multiply(directed.T).tocsr()


def vote(
    graphs: list[sparse.csr_array], observed: np.ndarray, trust: np.ndarray, min_votes: int
) -> Edges:
    """The consensus graph. Only views that observe both ends of an edge vote on it.

    An edge needs ``min_votes``, or all its voters if it has fewer. It weighs its votes times the
    share of its voters that they are, so agreement counts for much and dissent against. In that
    weight, each view counts as much as its ``trust``.
    """
    tally = Edges.of(sum(graphs[1:], graphs[0]))
    # Every trust is positive, so this lists the same edges in the same order.
    support = Edges.of(sum(t * graph for t, graph in zip(trust, graphs, strict=True))).weights
    voters = observed[tally.heads] & observed[tally.tails]
    weighted = Edges(tally.heads, tally.tails, support**2 / (voters * trust).sum(axis=1))
    return weighted.select(tally.weights >= np.minimum(min_votes, voters.sum(axis=1)))
