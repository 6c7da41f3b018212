"""RunSpec -> Run: the one route that pages, the CLI and sweeps take."""

import hashlib
import time
import warnings
from collections.abc import Iterator, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData, as_data, catalogue
from mvcore.data.hiding import hide_views
from mvcore.errors import InputError
from mvcore.numerics.arrays import label_codes
from mvcore.runs.record import Run, Samples, Status, Step
from mvcore.runs.scoring import final_scores, scored_steps
from mvcore.spec import RECIPES, SETTINGS, ModelSettings, RunSpec
from mvcore.spec.search import from_run

if TYPE_CHECKING:
    from mvcore.cpspan.estimator import CPSPAN

type Checkpoints = MutableMapping[str, Any]


def fit_run(
    spec: RunSpec, data: Any = None, *, checkpoints: Checkpoints | None = None, warn: bool = True
) -> Run:
    """Hide views as ``spec`` says, fit and score, without recording frames.

    ``data`` is the full data; it may be left out when ``spec`` names a sample.
    With ``warn=False`` it is for the caller to report the run's ``k_doubt``.
    """
    start = time.perf_counter()
    full = full_data(spec, data)
    shown = shown_data(spec, full)
    k, doubt = find_k(spec, shown, checkpoints)
    if doubt and warn:
        warnings.warn(doubt, stacklevel=2)
    model = build_model(spec, k)
    model.fit(shown, checkpoints=checkpoints)
    scores = final_scores(model, full, shown)
    seconds = time.perf_counter() - start
    return Run(spec, Samples.of(shown), shown, (), model, scores, seconds, doubt)


def iter_run(spec: RunSpec, data: Any = None) -> Iterator[Status | Step | Run]:
    """The same fit as ``fit_run``, yielding a Step a frame and, last of all, the Run."""
    yield Status("Finding k" if spec.k is None else "Preparing the views")
    seconds, resumed = 0.0, time.perf_counter()
    full = full_data(spec, data)
    shown = shown_data(spec, full)
    k, doubt = find_k(spec, shown)
    if doubt:
        warnings.warn(doubt, stacklevel=2)
    model = build_model(spec, k)
    steps = []
    for step in scored_steps(model, full, shown):
        steps.append(step)
        # The time that the caller holds a step, paused or drawing, is not the run's.
        seconds += time.perf_counter() - resumed
        yield step
        resumed = time.perf_counter()
    scores = final_scores(model, full, shown)
    seconds += time.perf_counter() - resumed
    yield Run(spec, Samples.of(shown), shown, tuple(steps), model, scores, seconds, doubt)


def full_data(spec: RunSpec, data: Any = None) -> MultiViewData:
    """``data`` if given, or else the sample that ``spec`` names."""
    if data is not None:
        return as_data(data)
    if spec.sample is None:
        raise InputError("Give the data, or name a sample data set.")
    return catalogue.load_sample(spec.sample)


def shown_data(spec: RunSpec, full: MultiViewData) -> MultiViewData:
    """The data that the model may see."""
    if spec.missing_rate == 0:
        return full
    return hide_views(full, spec.missing_rate, mechanism=spec.mechanism, random_state=spec.seed)


def find_k(
    spec: RunSpec, shown: MultiViewData, checkpoints: Checkpoints | None = None
) -> tuple[int, str]:
    """The spec's k or the bandit's, and the bandit's verdict if no k stands out (else "")."""
    if spec.k is not None:
        return spec.k, ""
    found = {} if checkpoints is None else checkpoints
    key = f"k/{shown.fingerprint}/{from_run(spec)}"
    if (answer := found.get(key)) is None:
        from mvcore.bandit import BanditClustering

        search = BanditClustering(**from_run(spec)).fit(shown)
        doubt = "" if search.evidence_.stands_out else search.evidence_.statement
        answer = found[key] = int(search.n_clusters_), doubt
    return answer


def model_settings(spec: RunSpec) -> dict[str, Any]:
    """The CPSPAN parameters that differ from the recipe's: a scene's own, then the spec's."""
    scene = {} if spec.sample is None else catalogue.CATALOGUE[spec.sample].settings
    return {**scene, **spec.model_settings()}


def build_model(spec: RunSpec, k: int) -> CPSPAN:
    from mvcore.cpspan.estimator import CPSPAN

    return CPSPAN(k, random_state=spec.seed, **(RECIPES[spec.recipe] | model_settings(spec)))


def values_in_use(spec: RunSpec) -> dict[str, Any]:
    """Each model setting as the fit will use it. None stays where the model adapts to the data."""
    settings = recipe_in_use(spec)
    return {name: getattr(settings, name) for name, one in SETTINGS.items() if one.for_model}


def recipe_in_use(spec: RunSpec) -> ModelSettings:
    """All parameters of the model but k and the seed, without importing it."""
    return ModelSettings(**(RECIPES[spec.recipe] | model_settings(spec)))


def data_key(data: MultiViewData) -> str:
    """A digest of all that scores depend on: values, mask and labels."""
    digest = hashlib.sha256(data.fingerprint.encode())
    if data.labels is not None:
        digest.update(label_codes(data.labels)[0].astype(np.int64).tobytes())
    return digest.hexdigest()[:16]


def has_labels(labels: np.ndarray | None) -> bool:
    return labels is not None and not pd.isna(labels).all()
