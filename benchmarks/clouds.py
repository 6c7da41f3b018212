"""Single clouds of many shapes: data in which there are no clusters to find."""

from collections.abc import Callable

import numpy as np

from mvcore import MultiViewData, hide_views

type Widths = tuple[int, ...]
type Cloud = Callable[[np.random.Generator, int, Widths], list[np.ndarray]]


def _mixed(rng: np.random.Generator, factors: np.ndarray, widths: Widths) -> list[np.ndarray]:
    """Views that mix the same factors, each with noise of its own."""
    noise = rng.choice([0.3, 1.0])
    return [
        factors @ rng.normal(size=(factors.shape[1], d))
        + noise * rng.normal(size=(len(factors), d))
        for d in widths
    ]


def _shape(rng: np.random.Generator, n: int) -> tuple[int, int]:
    return n, int(rng.choice([1, 2, 3, 5, 10]))


def independent(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return [rng.normal(size=(n, d)) for d in widths]


def correlated(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return _mixed(rng, rng.normal(size=_shape(rng, n)), widths)


def skewed(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return [np.exp(x / x.std()) for x in correlated(rng, n, widths)]


def heavy_tailed(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    scale = np.sqrt(3 / rng.chisquare(3, (n, 1)))
    return [x * scale for x in correlated(rng, n, widths)]


def flat(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return _mixed(rng, rng.uniform(-2, 2, _shape(rng, n)), widths)


def box(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return [rng.random((n, d)) for d in widths]


def counts(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    level = rng.choice([0, 3])
    return [
        rng.poisson(np.exp(rng.normal(level, 1, x.shape[1]) + 0.6 * x / x.std())).astype(float)
        for x in correlated(rng, n, widths)
    ]


def skewed_factors(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return _mixed(rng, rng.exponential(size=_shape(rng, n)), widths)


def heavy_factors(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return _mixed(rng, rng.standard_t(3, _shape(rng, n)), widths)


def binary(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return [(x > 0).astype(float) for x in _mixed(rng, rng.normal(size=(n, 5)), widths)]


def with_clinic(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    """A cloud beside an age, two yes/no answers and a site, all unrelated."""
    answers, site = rng.integers(2, size=(n, 2)), np.eye(3)[rng.integers(3, size=n)]
    return [*correlated(rng, n, widths)[1:], np.c_[rng.normal(50, 10, n), answers, site]]


def with_mutations(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    rates = rng.beta(0.5, 12, 3 * widths[0])
    return [*correlated(rng, n, widths)[1:], (rng.random((n, len(rates))) < rates).astype(float)]


def ball(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    factors = rng.normal(size=_shape(rng, n))
    radius = 3 * rng.random((n, 1)) ** (1 / factors.shape[1])
    return _mixed(rng, factors / np.linalg.norm(factors, axis=1, keepdims=True) * radius, widths)


def ratings(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return [(3 + x / x.std()).round().clip(1, 5) for x in correlated(rng, n, widths)]


def proportions(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return [1 / (1 + np.exp(-x / x.std())) for x in correlated(rng, n, widths)]


def sparse_counts(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    depth = np.exp(0.5 * rng.normal(size=(n, 1)))
    return [rng.poisson(depth * rng.gamma(0.5, 0.4, 10 * d)).astype(float) for d in widths]


def log_normal(rng: np.random.Generator, n: int, widths: Widths) -> list[np.ndarray]:
    return [rng.lognormal(size=(n, d)) for d in widths]


# The test was designed on the first kinds, and first met the others when it was finished.
DESIGN_KINDS = (
    independent, correlated, skewed, heavy_tailed, flat, box, counts, skewed_factors, heavy_factors,
    binary, with_clinic, with_mutations,
)  # fmt: skip
HELD_OUT_KINDS = (ball, ratings, proportions, sparse_counts, log_normal)
SIZES = (70, 200, 600, 5_000)
_WIDTHS = ((3, 2), (10, 8), (20, 15), (40, 30, 20), (200, 100, 50), (12,) * 6)


def draw(kind: Cloud, n_samples: int, seed: int) -> MultiViewData:
    """A cloud with widths and factors drawn by ``seed``; half incomplete if that is odd."""
    rng = np.random.default_rng([seed, n_samples, *kind.__name__.encode()])
    data = MultiViewData(kind(rng, n_samples, _WIDTHS[rng.integers(len(_WIDTHS))]))
    return hide_views(data, 0.5, random_state=seed) if seed % 2 else data
