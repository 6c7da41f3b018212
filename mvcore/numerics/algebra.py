"""Large products and decompositions of NumPy arrays, by NumPy's threads or by torch's.

NumPy's BLAS threads spin for a tenth of a second after each call, and torch's then wait for the
cores. So a fit leaves this work to torch, and only what must not load torch uses NumPy.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

import numpy as np

from mvcore.numerics.arrays import View, dense


@dataclass(frozen=True)
class Algebra:
    library: Literal["numpy", "torch"]

    def product(self, a: View, b: View) -> np.ndarray:
        if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
            return dense(a @ b)
        dtype = np.result_type(a, b)
        return np.asarray(self._own(a, dtype) @ self._own(b, dtype))

    def linalg(self, name: str, x: np.ndarray, **options: Any) -> list[np.ndarray]:
        """The factors that a function of ``numpy.linalg`` returns."""
        factors = getattr(import_module(self.library).linalg, name)(self._own(x), **options)
        return [np.asarray(factor) for factor in factors]

    def _own(self, x: np.ndarray, dtype: Any = None) -> Any:
        # torch takes neither read-only nor reversed arrays.
        shareable = x.flags.writeable and min(x.strides) >= 0
        return import_module(self.library).asarray(np.asarray(x if shareable else x.copy(), dtype))


NUMPY, TORCH = Algebra("numpy"), Algebra("torch")
