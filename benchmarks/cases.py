"""Hard cases made from a seed, each aimed at one way in which clustering fails."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter

from mvcore import MultiViewData, load_sample
from mvcore.data.catalogue import make_mixture


def lit_faces(seed: int, n_people: int = 12, n_photos: int = 50, size: int = 24) -> MultiViewData:
    """Rendered reliefs under a moving lamp: light changes the pixels more than identity does."""
    rng = np.random.default_rng(seed)

    def texture(count: int, blur: float) -> np.ndarray:
        noise = gaussian_filter(rng.normal(size=(count, size, size)), (0, blur, blur))
        return noise / noise.std()

    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    depth = 10 * np.sqrt(2.05 - x**2 - y**2) + texture(1, 2) + 0.2 * texture(n_people, 2)
    slopes = np.gradient(depth, axis=(1, 2))
    normals = np.stack([*slopes, np.ones_like(depth)], axis=-1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    albedo = np.exp(0.25 * texture(1, 1) + 0.08 * texture(n_people, 1))
    labels = rng.permutation(n_people * n_photos) % n_people
    lamps = np.column_stack([rng.normal(size=(len(labels), 2)), np.ones(len(labels))])
    lamps /= np.linalg.norm(lamps, axis=1, keepdims=True)
    shading = np.einsum("nyxc,nc->nyx", normals[labels], lamps).clip(0) + 0.1
    images = albedo[labels] * shading + 0.03 * texture(len(labels), 0.7)
    views = [
        images,
        np.hypot(*np.gradient(images, axis=(1, 2))),
        gaussian_filter(images, (0, 1, 1))[:, ::2, ::2],
    ]
    return MultiViewData([view.reshape(len(labels), -1) for view in views], labels=labels)


def tight_clumps(seed: int) -> MultiViewData:
    """Eight clusters, each five clumps of near-duplicates: the graph falls into 40 pieces."""
    rng = np.random.default_rng(seed)
    clumps = rng.permutation(1200) % 40
    views = []
    for width in (30, 20, 40):
        centres = rng.normal(size=(8, width))[np.arange(40) % 8] + 0.45 * rng.normal(
            size=(40, width)
        )
        views.append(centres[clumps] + 0.05 * rng.normal(size=(len(clumps), width)))
    return MultiViewData(views, labels=clumps % 8)


def two_views(seed: int) -> MultiViewData:
    """Two of HandWritten's five wide views."""
    data = load_sample("handwritten")
    pair = [(0, 1), (1, 4), (2, 5), (0, 5), (1, 2), (4, 5)][seed % 6]
    return MultiViewData([data.views[v] for v in pair], labels=data.labels)


def uneven_digits(seed: int) -> MultiViewData:
    """HandWritten thinned so that classes hold from 20 to 200 samples."""
    rng = np.random.default_rng(seed)
    data = load_sample("handwritten")
    shares = rng.permutation(np.geomspace(0.1, 1, 10))
    return data.subset(rng.random(data.n_samples) < shares[data.labels])


def useless_view(seed: int) -> MultiViewData:
    """Two informative narrow views, and a wide one with strong clusters of its own."""
    data = make_mixture(900, 6, (8, 12), separation=5, random_state=seed)
    unrelated = make_mixture(900, 4, (300, 2), separation=12, random_state=seed + 1000)
    return MultiViewData([*data.views, unrelated.views[0]], labels=data.labels)


def wide_noise(seed: int) -> MultiViewData:
    """Two informative narrow views beside 3,000 columns of noise."""
    data = make_mixture(600, 5, (6, 10), separation=5, random_state=seed)
    noise = np.random.default_rng(seed).normal(size=(600, 3000))
    return MultiViewData([*data.views, noise], labels=data.labels)


def faint_mixture(seed: int) -> MultiViewData:
    """Uneven Gaussian clusters whose signal is a small part of the variance."""
    return make_mixture(1500, 8, (200, 100, 150), separation=5, imbalance=5, random_state=seed)


def heavy_tails(seed: int) -> MultiViewData:
    """Student-t noise with three degrees of freedom, in units that differ a millionfold."""
    rng, labels = np.random.default_rng(seed), np.arange(900) % 6
    views = [
        (rng.normal(size=(6, width))[labels] + rng.standard_t(3, (900, width)))
        * 10 ** rng.uniform(-3, 3, width)
        for width in (15, 25, 10)
    ]
    return MultiViewData(views, labels=labels)


def stretched(seed: int) -> MultiViewData:
    """Gaussian clusters, each long in directions of its own."""
    rng, labels = np.random.default_rng(seed), np.arange(1000) % 7
    views = []
    for width in (12, 20):
        along = np.einsum(
            "nj,njd->nd", rng.normal(size=(1000, 2)), rng.normal(size=(7, 2, width))[labels]
        )
        views.append(
            rng.normal(size=(7, width))[labels] + along + 0.5 * rng.normal(size=along.shape)
        )
    return MultiViewData(views, labels=labels)


def cell_counts(seed: int) -> MultiViewData:
    """Poisson counts of six uneven cell types, with a depth that varies from cell to cell."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(6, 1000, p=[0.35, 0.25, 0.15, 0.12, 0.08, 0.05])
    views = []
    for width, level in ((1500, -2.5), (25, 2.5)):
        log_rates = rng.normal(level, 1, width) + 0.45 * rng.normal(size=(6, width))[labels]
        views.append(rng.poisson(np.exp(log_rates + 0.5 * rng.normal(size=(1000, 1)))))
    return MultiViewData(views, labels=labels)


Case = Callable[[int], MultiViewData]

# The defaults were tuned on seeds 0 to 2 of the first list, and never on the second.
TUNING_CASES: list[Case] = [
    lit_faces,
    tight_clumps,
    two_views,
    uneven_digits,
    useless_view,
    wide_noise,
    faint_mixture,
]
HELD_OUT_CASES: list[Case] = [heavy_tails, stretched, cell_counts]
