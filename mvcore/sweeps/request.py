"""`mvcore.sweep`, and the warnings that the command and the page share with it."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from mvcore.errors import InputError
from mvcore.sweeps.cells import Cell, CellResult
from mvcore.sweeps.datasets import gather
from mvcore.sweeps.engine import iter_sweep
from mvcore.sweeps.experiments import experiment_named
from mvcore.sweeps.journal import Journal
from mvcore.sweeps.planning import plan
from mvcore.sweeps.table import as_table


def sweep(
    data: Any = None,
    *,
    experiment: str | None = None,
    seeds: int | Iterable[int] | None = None,
    baselines: bool | None = None,
    methods: Mapping[str, Any] | None = None,
    masks: Any = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Fit every combination of ``settings``, and return a table with a row a run.

    ``data`` is one data set, or several by name. Each setting is a field of RunSpec, given as one
    value or as several; k may also be "classes", or a value for each data set. ``experiment`` names
    one of the paper's instead. ``seeds`` is a count or a list, and ``masks`` a file or a list of
    masks, each of which is a fold. ``methods`` are scikit-learn-style estimators by name, which run
    on the same masks as CPSPAN and the ``baselines``.

    Cells run on ``jobs`` local processes, or on the Dask cluster at ``scheduler``. With a
    ``journal`` file, an interrupted sweep resumes. A run that fails leaves its reason in the
    ``error`` column.
    """
    choices: dict[str, Any] = {name: _listed(value) for name, value in settings.items()}
    if isinstance(settings.get("k"), Mapping):
        choices["k"] = {name: _listed(value) for name, value in settings["k"].items()}
    planned = plan(
        gather(data, list(filter(None, choices.get("sample", ()))), masks),
        choices,
        experiment=experiment_named(experiment),
        seeds=seeds,
        baselines=baselines,
        methods=methods,
    )
    for reason in planned.left_out:
        warnings.warn(reason, stacklevel=2)
    finished = None if journal is None else Journal(journal)
    results: dict[Cell, CellResult] = {}
    for progress in iter_sweep(planned, finished=finished, jobs=jobs, scheduler=scheduler):
        results |= progress.results if progress else {}
    if all(result.error for result in results.values()):
        raise InputError(describe_failures(results))
    for message in filter(None, (describe_failures(results), describe_doubts(results))):
        warnings.warn(message, stacklevel=2)
    return as_table(planned.cells, results)


def describe_failures(results: Mapping[Cell, CellResult]) -> str:
    if not (failed := [cell for cell, result in results.items() if result.error]):
        return ""
    first = f"The first, of {failed[0].method}: {results[failed[0]].error}"
    return f"{len(failed)} of {len(results)} runs failed. {first}"


def describe_doubts(results: Mapping[Cell, CellResult]) -> str:
    n_doubtful = sum(result.values.get("k_stands_out") == 0 for result in results.values())
    if not n_doubtful:
        return ""
    return (
        f"No k stands out in {n_doubtful} of {len(results)} runs: no partition is much better "
        "than those of structureless data, and their k is merely the best of them."
    )


def _listed(value: Any) -> list[Any]:
    is_one = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)
