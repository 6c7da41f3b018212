"""BanditClustering: the scikit-learn estimator over the search."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mvcore.bandit.arena import Arena
from mvcore.bandit.comparison import Comparison, compare
from mvcore.bandit.consensus import Edges
from mvcore.bandit.evidence import Evidence
from mvcore.bandit.frames import Frame, Scene, frozen
from mvcore.bandit.landmarks import Landmarks
from mvcore.bandit.policy import Arms, EpsilonGreedy, Policy, UpperConfidenceBound
from mvcore.bandit.search import Pull, Search
from mvcore.bandit.settings import K_LIMIT, Settings
from mvcore.data import MultiViewData, as_data
from mvcore.errors import InputError
from mvcore.numerics.arrays import make_rng


class BanditClustering(ClusterMixin, BaseEstimator):
    """Find the number of clusters in multi-view data with a multi-armed bandit (Dai et al., 2024).

    Each k is an arm with a clustering of its own. A pull advances that clustering by one iteration
    and earns more the fewer consensus edges it cuts. docs/bandit.md has the formulas.

    Parameters
    ----------
    k_min, k_max : the range of k. Without ``k_max`` it comes from the data, and widens while the
        winner sits at its edge.
    policy : "epsilon_greedy" or "ucb".
    epsilon, initial_value : epsilon-greedy's share of random pulls, and Q before any pull.
        Rewards lie from 0 to 1, so 1 is optimistic.
    reward : "contrast", or "connectivity", which is nearest to the paper's words.
    alpha : how much the "connectivity" reward allows for the cut's growth with k.
    replica : "spectral", the paper's "fusion", or a clusterer such as ``KMeans()``.
    gamma : how strongly "fusion" draws each view's embedding to the consensus.
    n_neighbors : neighbours a sample in every graph; at most a fifth of the samples.
    min_votes : the views that must agree on a consensus edge.
    n_landmarks : larger data is searched on this many samples, which the others then follow.
    random_state : a seed, for the same result every time.

    Attributes
    ----------
    n_clusters_ : the k found.
    labels_ : a cluster for each sample.
    evidence_ : Q and pulls for each k, the runner-up, the margin and a verdict in words.
    """

    def __init__(
        self,
        k_min: int = 2,
        k_max: int | None = None,
        *,
        policy: str = "epsilon_greedy",
        epsilon: float = 0.1,
        initial_value: float = 1.0,
        reward: str = "contrast",
        alpha: float = 10.0,
        replica: Any = "spectral",
        gamma: float = 0.05,
        n_neighbors: int = 10,
        min_votes: int = 1,
        n_landmarks: int = 5000,
        random_state: Any = None,
    ) -> None:
        self.k_min = k_min
        self.k_max = k_max
        self.policy = policy
        self.epsilon = epsilon
        self.initial_value = initial_value
        self.reward = reward
        self.alpha = alpha
        self.replica = replica
        self.gamma = gamma
        self.n_neighbors = n_neighbors
        self.min_votes = min_votes
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, embedding: Any = None) -> BanditClustering:
        """Search for k. ``y`` is ignored.

        The replicas cluster ``embedding`` (samples x d, such as CPSPAN's) if one is given. The
        consensus graph always comes from the views of ``X``.
        """
        for _ in self._pulls(as_data(X), embedding):
            pass
        return self

    def iter_fit(self, X: Any, *, embedding: Any = None) -> Iterator[Frame]:
        """:meth:`fit`, yielding a frame a pull. The results are set once it has run to its end."""
        scene = None
        for step, (pull, search) in enumerate(self._pulls(as_data(X), embedding), start=1):
            arms, scene = search.arms, scene or _scene(search.arena)
            yield Frame(
                step=step,
                k=pull.k,
                explored=pull.explored,
                iterated=pull.iterated,
                reward=pull.reward,
                labels=frozen(search.replicas[pull.k].labels.astype(np.int16)),
                ks=frozen(arms.ks),
                values=frozen(arms.values),
                initial_value=arms.initial_value,
                rewards=frozen(arms.rewards),
                pulls=frozen(arms.pulls),
                leader=int(arms.ks[arms.leader]),
                scene=scene,
            )

    def compare(self) -> Comparison:
        """Run every replica to convergence, and score each k in the classic ways too."""
        check_is_fitted(self)
        return compare(self._search)

    def _pulls(self, data: MultiViewData, embedding: Any) -> Iterator[tuple[Pull, Search]]:
        parameters = self.get_params(deep=False)
        graph_rng, policy_rng = make_rng(parameters.pop("random_state")).spawn(2)
        settings = Settings(**parameters)
        data.require_linked_views()
        embedding = _checked_embedding(embedding, data.n_samples)
        landmarks = Landmarks(data, embedding, settings, graph_rng)
        arena = Arena(landmarks, settings, graph_rng)
        k_max, k_limit = _range_of_k(arena, settings)
        arms = Arms(range(settings.k_min, k_max + 1), settings.initial_value)
        search = Search(arms, _policy(settings, policy_rng), arena, k_limit)
        for pull in search.run():
            yield pull, search

        k = int(arms.ks[arms.leader])
        found, labels = np.unique(search.replicas[k].labels, return_inverse=True)
        self._search = search
        self.n_clusters_ = len(found)
        self.labels_ = landmarks.spread(arena.polished(labels), data, embedding)
        self.evidence_ = Evidence.of(
            arms,
            search.n_iterations,
            stands_out=arena.shows_structure(labels),
            at_edge=settings.k_min < k == arms.ks[-1] < len(landmarks) // 2,
        )


def _range_of_k(arena: Arena, settings: Settings) -> tuple[int, int]:
    """The largest k to begin with, and the largest that widening may reach."""
    n_distinct = len(arena.landmarks)
    if settings.k_max is not None:
        k_max = max(settings.k_min, min(settings.k_max, n_distinct - 1))
        return k_max, k_max
    limit = max(settings.k_min, min(K_LIMIT, n_distinct // 3))
    n_pieces = connected_components(arena.spectrum.graph, directed=False)[0]
    start = max(20, 2 * settings.k_min, math.isqrt(n_distinct) // 2, math.ceil(1.25 * n_pieces))
    return min(start, limit), limit


def _policy(settings: Settings, rng: np.random.Generator) -> Policy:
    if settings.policy == "ucb":
        return UpperConfidenceBound()
    return EpsilonGreedy(settings.epsilon, rng)


def _checked_embedding(embedding: Any, n_samples: int) -> np.ndarray | None:
    if embedding is None:
        return None
    try:
        points = check_array(embedding, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError("The embedding must be a dense table of finite numbers.") from error
    if len(points) != n_samples:
        raise InputError(f"The embedding has {len(points):,} rows for {n_samples:,} samples.")
    return points


def _scene(arena: Arena) -> Scene:
    edges = arena.consensus
    return Scene(
        frozen(arena.landmarks.rows),
        frozen(arena.landmarks.points),
        Edges(frozen(edges.heads), frozen(edges.tails), frozen(edges.weights)),
    )
