"""Which of two partitions is better: by the views' support, and by the edges that they cut."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvcore.partition.mixture import ViewMixture

# The weight of the unbounded likelihood beside the bounded information: it decides between
# partitions that the views predict equally well.
_LIKELIHOOD_WEIGHT = 0.3
# A partition follows a gap in the data if it cuts at most the first share of the edges. Another
# slices through clusters if it cuts so many times that, and more than a stray share.
_GAP, _MORE_THAN_A_GAP, _STRAY_EDGES = 0.008, 4, 0.002
# Without a gap it takes this many times the edges, and a lower likelihood as well.
_FAR_MORE = 6
# Setting a few stray samples apart cuts little too, and proves nothing.
_FEWEST_MEMBERS = 4


@dataclass(frozen=True)
class Candidate:
    labels: np.ndarray
    support: np.ndarray  # (views, samples), in nats

    @classmethod
    def of(cls, labels: np.ndarray, mixture: ViewMixture) -> Candidate:
        likelihood = _LIKELIHOOD_WEIGHT * mixture.gains(labels)[:, None]
        return cls(labels, mixture.information(labels) + likelihood)

    def beats(self, other: Candidate, weights: np.ndarray, errors: float) -> bool:
        """Do the views support this more than ``other``, by so many standard errors?"""
        lead = np.einsum("v,vn->n", weights, self.support - other.support)
        return bool(lead.mean() > errors * lead.std() / np.sqrt(len(lead)))


def slices(
    labels: np.ndarray,
    rival: np.ndarray,
    graph: sparse.csr_array,
    mixture: ViewMixture,
    weights: np.ndarray,
) -> bool:
    """Do ``labels`` cut through clusters that ``rival`` leaves whole?

    The views' support favours round clusters of one size. It would slice through rings and
    crescents, and halve a large cluster rather than set a rare one apart.
    """
    edges = graph.tocoo()
    shares = edges.data / max(edges.data.sum(), 1e-12)
    own, least = (shares[x[edges.row] != x[edges.col]].sum() for x in (labels, rival))
    if np.bincount(rival, minlength=mixture.n_clusters).min() < _FEWEST_MEMBERS:
        return False
    if least < _GAP:
        return bool(own > _MORE_THAN_A_GAP * least + _STRAY_EDGES)
    return bool(
        own > _FAR_MORE * least and mixture.gains(rival) @ weights > mixture.gains(labels) @ weights
    )
