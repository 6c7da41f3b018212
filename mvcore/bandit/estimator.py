"""BanditClustering: the scikit-learn estimator over the search."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mvcore.assessment import find_structure
from mvcore.bandit.arms import Arms
from mvcore.bandit.comparison import N_TRIALS, Comparison, compare
from mvcore.bandit.evidence import Evidence
from mvcore.bandit.levels import n_families, n_subgroups
from mvcore.bandit.policies import Policy, contenders, epsilon_greedy, upper_confidence_bound
from mvcore.bandit.problem import Problem
from mvcore.bandit.pulls import Pull
from mvcore.bandit.replicas import size_parameter
from mvcore.bandit.search import search
from mvcore.bandit.trials import Scene
from mvcore.data import as_data
from mvcore.errors import InputError, check_integer
from mvcore.numerics.arrays import make_rng
from mvcore.spec.search import OPTIMISTIC_VALUE, SEARCH_SETTINGS, USUAL_EPSILON, SearchSettings


class BanditClustering(SearchSettings, ClusterMixin, BaseEstimator):
    """Find the number of clusters in multi-view data with a multi-armed bandit (Dai et al., 2024).

    Each k is an arm. A pull clusters two random subsamples into k, and earns more if the clusters
    cut few edges and the two agree. The k with the highest mean reward wins.
    ``reward`` and ``policy`` also take a function, and ``replica`` a clusterer such as
    ``KMeans()``. docs/bandit.md has the formulas.

    Attributes
    ----------
    n_clusters_ : the k found.
    labels_ : a cluster for each sample.
    evidence_ : Q and pulls for each k, the plausible k, and a verdict in words.
    history_ : every pull, as :meth:`iter_fit` yields them.

    Parameters
    ----------
    random_state : the same seed gives the same result, in any order of the rows.
    """

    __doc__ = f"{__doc__}" + "\n".join(f"{n} : {s.help}" for n, s in SEARCH_SETTINGS.items())

    def fit(self, X: Any, y: Any = None, *, embedding: Any = None) -> BanditClustering:
        """Search for k. ``y`` is ignored.

        The replicas cluster ``embedding`` (samples x d, such as CPSPAN's) if one is given. The
        consensus graph always comes from the views of ``X``.
        """
        deque(self.iter_fit(X, embedding=embedding), maxlen=0)
        return self

    def iter_fit(self, X: Any, *, embedding: Any = None) -> Iterator[Pull]:
        """:meth:`fit`, yielding a frame a pull. The results are set once it has run to its end."""
        data, settings = as_data(X), self._checked()
        embedding = _checked_embedding(embedding, data.n_samples)
        graph_rng, policy_rng = make_rng(self.random_state).spawn(2)
        problem = Problem(data, embedding, settings, graph_rng)
        structure = find_structure(data, _seed(self.random_state, graph_rng))

        k_max, k_limit = problem.range_of_k()
        initial_value = _given(settings.initial_value, OPTIMISTIC_VALUE)
        arms = Arms.untried(settings.k_min, k_max, initial_value)
        trials, history = problem.trials(), []
        for pull in search(
            arms,
            _policy(settings),
            trials,
            problem.reward,
            policy_rng,
            budget=settings.budget,
            k_limit=k_limit if structure.clustered else k_max,
        ):
            history.append(pull)
            yield pull

        arms = history[-1].after
        k, k_max = arms.leader, int(arms.ks[-1])
        won = [pull.trial for pull in history if pull.k == k]
        labels = problem.final_partition(won)
        self.labels_ = problem.landmarks.spread(labels, data, embedding)
        self.n_clusters_ = int(labels.max()) + 1
        self._problem, self.history_ = problem, history
        self.evidence_ = Evidence(
            arms,
            structure,
            agreement=float(np.mean([trial.agreement for trial in won])),
            families=n_families(problem.landmarks.means(labels)),
            subgroups=n_subgroups(history, labels, problem.landmarks.observed),
            converged=np.array([trials.converged(k) for k in arms.ks.tolist()]),
            at_edge=settings.k_min < k_max < len(labels) // 2
            and (k == k_max or problem.n_pieces > k_max),
            n_iterations=trials.n_iterations,
        )

    def scene(self, X: Any) -> Scene:
        """The samples and the consensus graph that a search of ``X`` would use, without one."""
        graph_rng = make_rng(self.random_state).spawn(1)[0]
        return Problem(as_data(X), None, self._checked(), graph_rng).scene

    def compare(self, n_trials: int = N_TRIALS) -> Comparison:
        """Try every k equally often, and score each in the classic ways too."""
        check_is_fitted(self)
        n_trials = check_integer("n_trials", n_trials, 1)
        return compare(self._problem, self.evidence_.arms.ks, n_trials)

    def _checked(self) -> SearchSettings:
        values = {name: getattr(self, name) for name in SEARCH_SETTINGS}
        own = {name for name in ("policy", "reward") if callable(values[name])}
        if not isinstance(self.replica, str):
            size_parameter(self.replica)
            own.add("replica")
        for name in values.keys() - own:
            values[name] = SEARCH_SETTINGS[name].check(values[name])
        if values["k_max"] is not None:
            check_integer("k_max", values["k_max"], values["k_min"], SEARCH_SETTINGS["k_max"].most)
        return SearchSettings(**values)


def _policy(settings: SearchSettings) -> Policy:
    policies: dict[str, Policy] = {
        "contenders": contenders,
        "epsilon_greedy": partial(epsilon_greedy, epsilon=_given(settings.epsilon, USUAL_EPSILON)),
        "ucb": upper_confidence_bound,
    }
    chosen = settings.policy_in_use
    return chosen if callable(chosen) else policies[chosen]


def _given(value: float | None, usual: float) -> float:
    return usual if value is None else value


def _seed(random_state: Any, rng: np.random.Generator) -> int:
    """A whole-number seed is passed on as it is, so that ``assess`` reaches the same verdict."""
    return int(random_state if isinstance(random_state, Integral) else rng.integers(2**31))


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
