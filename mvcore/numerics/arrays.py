"""Small helpers on arrays that every layer uses."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mvcore.errors import check_integer

type View = np.ndarray | sparse.csr_array

_CELLS_PER_CHUNK = 4_000_000


def row_chunks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices of rows small enough that temporary copies stay small."""
    step = max(1, _CELLS_PER_CHUNK // max(width, 1))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def dense(x: View) -> np.ndarray:
    return x if isinstance(x, np.ndarray) else x.toarray()


def label_codes(labels: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return a class index a sample (-1 where the label is unknown) and the class names."""
    codes, classes = pd.factorize(labels, sort=True)
    return codes, [f"{c:.15g}" if isinstance(c, float) else str(c) for c in classes]


def make_rng(random_state: Any) -> np.random.Generator:
    """A generator from None, a seed, or a NumPy generator of either kind."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        random_state = check_integer("The seed", random_state, 0)
    return np.random.default_rng(random_state)
