"""BanditClustering's parameters."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from mvcore.spec.model import MAX_CLUSTERS, MODEL_SETTINGS
from mvcore.spec.run import RunSpec
from mvcore.spec.setting import Setting, declare, settings_of

USUAL_EPSILON = 0.1
OPTIMISTIC_VALUE = 1.0


def _as_in_cpspan(name: str) -> dict[str, Setting]:
    return {"setting": MODEL_SETTINGS[name]}


@dataclass(repr=False, eq=False)
class SearchSettings:
    """The parameters of :class:`mvcore.BanditClustering`."""

    k_min: int = declare(2, "Least k", "The smallest k to try.", int, 2, MAX_CLUSTERS)
    k_max: int | None = declare(
        None, "Most k",
        "The largest k to try. If not given, it comes from the data, and grows while larger k "
        "look promising.",
        int, 2, MAX_CLUSTERS,
    )  # fmt: skip
    _: KW_ONLY
    policy: Any = declare(
        None, "Policy",
        "How the next k is chosen. Contenders pulls the leader or its closest challenger, "
        "whichever is less certain. Epsilon-greedy, the paper's, pulls the highest Q, and UCB the "
        "highest upper bound.",
        str, choices=("contenders", "epsilon_greedy", "ucb"),
    )  # fmt: skip
    epsilon: float | None = declare(
        None, "Epsilon",
        "The share of pulls that go to a random k. Giving it chooses epsilon-greedy.",
        float, 0, 1,
    )  # fmt: skip
    initial_value: float | None = declare(
        None, "Initial Q",
        "Q before any pull. No reward is above 1, so 1 makes every k worth a try. Giving it "
        "chooses epsilon-greedy.",
        float, 0, 100,
    )  # fmt: skip
    budget: int | None = declare(
        None, "Budget",
        "The most pulls that the search may make. If not given, it grows with the range of k.",
        int, 1, 10_000,
    )  # fmt: skip
    trial: str = declare(
        "subsamples", "A pull runs",
        "Either a clustering of two random subsamples, drawn afresh each time, or, as in the "
        "paper, one more iteration of a clustering of all the samples.",
        str, choices=("subsamples", "iteration"),
    )  # fmt: skip
    reward: Any = declare(
        "contrast", "Reward",
        "Contrast pays for clusters that cut fewer edges than chance would, are sharply parted, "
        "and recur. Connectivity, nearest to the paper, counts only the cut.",
        str, choices=("contrast", "connectivity"),
    )  # fmt: skip
    alpha: float = declare(
        10.0, "Alpha", "In the connectivity reward, the allowance for the cut's growth with k.",
        float, 0, 100,
    )  # fmt: skip
    replica: Any = declare(
        "spectral", "Replica",
        "Spectral clustering of one fused graph, or the paper's fusion of one embedding a view.",
        str, choices=("spectral", "fusion"),
    )  # fmt: skip
    gamma: float = declare(
        0.05, "Gamma", "How strongly fusion draws each view's embedding to the consensus.",
        float, 0, float("inf"),
    )  # fmt: skip
    n_neighbors: int = declare(
        10, "Neighbours",
        "How many neighbours a sample has in each view; at most a fifth of the samples.",
        int, 2, 100,
    )  # fmt: skip
    min_votes: int = declare(
        1, "Votes", "How many views must agree on a consensus edge.", int, 1, 1_000
    )
    n_landmarks: int = declare(
        5_000, "Landmarks",
        "Larger data is searched on this many samples, which the others then follow.",
        int, 100, float("inf"),
    )  # fmt: skip
    scaling: str = field(default="auto", metadata=_as_in_cpspan("scaling"))
    view_scaling: Any = field(default=None, metadata=_as_in_cpspan("view_scaling"))
    view_weights: Any = field(default=None, metadata=_as_in_cpspan("view_weights"))
    random_state: Any = None

    @property
    def policy_in_use(self) -> Any:
        if self.policy is not None:
            return self.policy
        tuned = self.epsilon is not None or self.initial_value is not None
        return "epsilon_greedy" if tuned else "contenders"


SHARED_WITH_CPSPAN = ("scaling", "view_scaling", "view_weights")
SEARCH_SETTINGS = settings_of(SearchSettings)


def from_run(spec: RunSpec) -> dict[str, Any]:
    """The parameters that make a search see the data as that run's fit does."""
    shared = {name: x for name, x in spec.model_settings().items() if name in SHARED_WITH_CPSPAN}
    return shared | {"random_state": spec.seed}
