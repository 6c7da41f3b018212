"""BanditClustering's parameters, checked."""

from dataclasses import dataclass
from typing import Any

from mvcore.bandit.policy import POLICIES
from mvcore.bandit.replicas import REPLICAS, size_parameter
from mvcore.bandit.rewards import REWARDS
from mvcore.errors import check_choice, check_integer, check_number

K_LIMIT = 1000


@dataclass
class Settings:
    k_min: int
    k_max: int | None
    policy: str
    epsilon: float
    initial_value: float
    reward: str
    alpha: float
    replica: Any
    gamma: float
    n_neighbors: int
    min_votes: int
    n_landmarks: int

    def __post_init__(self) -> None:
        self.k_min = check_integer("k_min", self.k_min, 2, K_LIMIT)
        if self.k_max is not None:
            self.k_max = check_integer("k_max", self.k_max, self.k_min, K_LIMIT)
        check_choice("policy", self.policy, POLICIES)
        self.epsilon = check_number("epsilon", self.epsilon, 0, 1)
        self.initial_value = check_number("initial_value", self.initial_value, 0, 100)
        check_choice("reward", self.reward, REWARDS)
        self.alpha = check_number("alpha", self.alpha, 0, 100)
        if isinstance(self.replica, str):
            check_choice("replica", self.replica, REPLICAS)
        else:
            size_parameter(self.replica)
        self.gamma = check_number("gamma", self.gamma, 0)
        self.n_neighbors = check_integer("n_neighbors", self.n_neighbors, 2, 100)
        self.min_votes = check_integer("min_votes", self.min_votes, 1)
        self.n_landmarks = check_integer("n_landmarks", self.n_landmarks, 100)
