"""A user's estimator as a method of a sweep: how it is called, sent to workers and versioned."""

import ast
import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import InputError

# cloudpickle's list of modules to send by value belongs to the whole process.
_PICKLING = threading.Lock()


@dataclass(frozen=True)
class Method:
    """An estimator, and a digest of all that decides its results: parameters and code."""

    name: str
    version: str
    estimator: Any = field(compare=False, repr=False)
    pickled: bytes = field(compare=False, repr=False)
    packages: Mapping[str, str] = field(compare=False, repr=False)
    """The digest of each package that a worker must have, since it is not in ``pickled``."""

    @staticmethod
    def of(name: str, estimator: Any) -> Method:
        from sklearn.base import clone

        if not callable(getattr(estimator, "fit_predict", None)):
            raise InputError(
                f"The method {name!r} must be an estimator with fit_predict, not "
                f"{type(estimator).__name__}."
            )
        try:
            estimator = clone(estimator() if isinstance(estimator, type) else estimator, safe=False)
            with _sent_by_value(estimator) as survey:
                pickled = cloudpickle.dumps(estimator)
        except Exception as error:
            raise InputError(f"The method {name!r} cannot be copied: {error}") from error
        sources = _source_digests(survey.homes)
        version = hashlib.sha256(survey.digest + repr(sorted(sources.items())).encode())
        packages = {top: sources[top] for top in survey.homes & sources.keys() if _is_package(top)}
        return Method(name, version.hexdigest()[:12], estimator, pickled, packages)

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpacked only when it runs, so that an import which fails on a worker costs one row.
        return Method, tuple(vars(replace(self, estimator=None)).values())

    def fit_predict(self, data: MultiViewData, k: int, seed: int) -> np.ndarray:
        from sklearn.base import clone

        estimator = self._unpacked() if self.estimator is None else self.estimator
        estimator = clone(estimator, safe=False)
        _set_everywhere(estimator, {"n_clusters": k, "random_state": seed})
        # Copies, since an estimator may fill the gaps in place.
        views = [x.copy() if isinstance(x, np.ndarray) else x.toarray() for x in data.views]
        for view, seen in zip(views, data.observed.T, strict=True):
            view[~seen] = np.nan
        clusters = np.asarray(estimator.fit_predict(views)).squeeze()
        if clusters.shape != (data.n_samples,) or pd.isna(clusters).any():
            raise InputError(
                f"fit_predict of {self.name!r} must return a cluster for each of the "
                f"{data.n_samples:,} samples. It gave the shape {clusters.shape}, with "
                f"{np.sum(pd.isna(clusters))} blank."
            )
        return np.unique(clusters, return_inverse=True)[1]

    def _unpacked(self) -> Any:
        if stale := [top for top, key in self.packages.items() if _digest(_sources(top)) != key]:
            raise InputError(f"A worker lacks this machine's version of the package {stale[0]!r}.")
        return pickle.loads(self.pickled)


def _set_everywhere(estimator: Any, values: Mapping[str, Any]) -> None:
    """Set those of the parameters that it has, also in the steps of a pipeline."""
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        ends = {name: name.rpartition("__")[2] for name in estimator.get_params()}
        estimator.set_params(**{name: values[end] for name, end in ends.items() if end in values})
    else:
        for name in values.keys() & dir(estimator):
            setattr(estimator, name, values[name])


class _Survey(cloudpickle.Pickler):
    """Pickles to bytes that are the same in every process, and notes whose code it meets."""

    def __init__(self, value: Any) -> None:
        self._file, self._texts = io.BytesIO(), hashlib.sha256()
        self.homes: set[str] = set()
        super().__init__(self._file)
        self.dump(value)
        self.digest = self._file.getvalue() + self._texts.digest()

    def persistent_id(self, value: Any) -> int | None:
        if isinstance(value, type | FunctionType | ModuleType):
            home = value.__name__ if isinstance(value, ModuleType) else value.__module__
            self.homes.add((home or "").partition(".")[0])
        if not isinstance(value, str | bytes | set | frozenset):
            return None
        # Pickles depend on which equal texts are one object, and on the order of a set. cloudpickle
        # also names each class that it sends by value with a random token.
        if isinstance(value, set | frozenset):
            value = sorted(map(repr, value))
        elif value in cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID:
            value = None
        self._texts.update(repr(value).encode())
        return 0


@contextmanager
def _sent_by_value(estimator: Any) -> Iterator[_Survey]:
    """Pickle the user's loose modules as they are in memory, so that workers need no files."""
    added: set[str] = set()
    with _PICKLING:
        try:
            while True:
                survey = _Survey(estimator)
                loose = {top for top in survey.homes if _is_own(top) and not _is_package(top)}
                if not (new := loose - cloudpickle.list_registry_pickle_by_value()):
                    break
                for top in new:
                    cloudpickle.register_pickle_by_value(sys.modules[top])
                    added.add(top)
            yield survey
        finally:
            for top in added:
                cloudpickle.unregister_pickle_by_value(sys.modules[top])


def _source_digests(homes: Iterable[str]) -> dict[str, str]:
    """A digest for each of these top-level modules, and for all that the user's own import."""
    digests: dict[str, str] = {}
    waiting = list(homes)
    while waiting:
        if (top := waiting.pop()) not in digests and (files := _sources(top)):
            digests[top] = _digest(files)
            if _is_own(top):
                waiting += [name for file in files for name in _imported_by(file)]
    return digests


def _sources(top: str) -> list[Path]:
    # The code of a script or a notebook is in the pickle, and mvcore's is in every cell's key.
    if top in {"", "__main__", "mvcore", "cloudpickle", *sys.stdlib_module_names}:
        return []
    with suppress(ValueError):  # A module made in memory has no spec.
        if spec := find_spec(top):
            # A package without __init__.py lists its folder as often as the path leads there.
            folders = {Path(folder).resolve() for folder in spec.submodule_search_locations or []}
            files = sorted(file for folder in folders for file in folder.rglob("*.py"))
            return files or ([Path(spec.origin)] if spec.origin and spec.has_location else [])
    return []


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _is_package(top: str) -> bool:
    return hasattr(sys.modules.get(top), "__path__")


def _is_own(top: str) -> bool:
    """Written by the user, not installed."""
    first = next(iter(_sources(top)), Path())
    return first.suffix == ".py" and not {"site-packages", "dist-packages"} & set(first.parts)


def _imported_by(file: Path) -> Iterator[str]:
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
