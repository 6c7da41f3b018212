"""`mvcore.sweep`, and the reading of its arguments that `mvcore sweep` shares."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import InputError, check_choice, name_some
from mvcore.runs.fitting import full_data, has_labels
from mvcore.spec import RunSpec
from mvcore.sweeps.cells import Cell, Outcome, as_table, grid, seeds_from
from mvcore.sweeps.engine import iter_sweep
from mvcore.sweeps.experiments import EXPERIMENTS, Experiment, Point
from mvcore.sweeps.journal import Journal


def sweep(
    data: Any = None,
    *,
    experiment: str | None = None,
    seeds: int | Iterable[int] | None = None,
    baselines: bool | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Fit every combination of ``settings``, and return a table with a row a run.

    Each setting is a field of RunSpec, given as one value or as several. ``experiment`` names one
    of the paper's instead. ``seeds`` is a count or a list. Cells run on ``jobs`` local processes,
    or on the Dask cluster at ``scheduler``. With a ``journal`` file, an interrupted sweep resumes.
    A run that fails leaves its reason in the ``error`` column.
    """
    choices = {name: _listed(value) for name, value in settings.items()}
    full = full_data(base_spec(choices), data)
    cells = plan(choices, full, experiment, seeds, baselines)[0]
    finished = None if journal is None else Journal(journal)
    outcomes: dict[Cell, Outcome] = {}
    for progress in iter_sweep(cells, full, finished=finished, jobs=jobs, scheduler=scheduler):
        outcomes |= progress.outcomes if progress else {}
    if message := describe_failures(outcomes):
        if all(outcome.error for outcome in outcomes.values()):
            raise InputError(message)
        warnings.warn(message, stacklevel=2)
    if message := describe_doubts(outcomes):
        warnings.warn(message, stacklevel=2)
    return as_table(cells, outcomes)


def base_spec(choices: Mapping[str, list[Any]]) -> RunSpec:
    """The spec with the first value of each setting."""
    if empty := [name for name, values in choices.items() if not values]:
        raise InputError(f"Give at least one value of {name_some(empty)}.")
    if len(choices.get("sample", ())) > 1:
        raise InputError("A sweep runs on one data set.")
    return RunSpec().replace(**{name: values[0] for name, values in choices.items()})


def plan(
    choices: Mapping[str, list[Any]],
    data: MultiViewData,
    name: str | None,
    seeds: int | Iterable[int] | None,
    baselines: bool | None,
) -> tuple[list[Cell], list[Point]]:
    """The cells to run and, for a named experiment, their places in it."""
    base = base_spec(choices)
    experiment = (
        None if name is None else EXPERIMENTS[check_choice("experiment", name, EXPERIMENTS)]
    )
    listed = choices.get("seed", [base.seed])
    if len(listed) > 1 and seeds is not None:
        raise InputError("Give either several values of seed, or seeds, not both.")
    if len(listed) == 1:
        usual = experiment.seeds if experiment else 1
        listed = seeds_from(base.seed, usual if seeds is None else seeds)
    if experiment is None:
        return grid(base, {**choices, "seed": listed}, bool(baselines)), []
    _refuse_clashes(experiment, choices)
    require_gaps(experiment, base, data)
    if baselines is None:
        baselines = experiment.baselines and has_labels(data.labels)
    points = experiment.points(base, listed, baselines)
    return list(dict.fromkeys(point.cell for point in points)), points


def require_gaps(experiment: Experiment, base: RunSpec, data: MultiViewData) -> None:
    """Refuse to vary imputation where nothing is imputed: every run would be the same."""
    complete = not (base.missing_rate or data.missing_rate or "missing_rate" in experiment.varied)
    if complete and experiment.varied & {"n_donors", "donor_rank", "mechanism"}:
        raise InputError("No view is missing, so this would change nothing. Set a missing rate.")


def describe_failures(outcomes: Mapping[Cell, Outcome]) -> str:
    errors = [outcome.error for outcome in outcomes.values() if outcome.error]
    return f"{len(errors)} of {len(outcomes)} runs failed. The first: {errors[0]}" if errors else ""


def describe_doubts(outcomes: Mapping[Cell, Outcome]) -> str:
    n_doubtful = sum(outcome.values.get("k_stands_out") == 0 for outcome in outcomes.values())
    if not n_doubtful:
        return ""
    return (
        f"No k stands out in {n_doubtful} of {len(outcomes)} runs: no partition is much better "
        "than those of structureless data, and their k is merely the best of them."
    )


def _refuse_clashes(experiment: Experiment, choices: Mapping[str, list[Any]]) -> None:
    if fixed := sorted(experiment.varied & set(choices)):
        raise InputError(f"This experiment sets {name_some(fixed)} itself.")
    if several := [name for name, values in choices.items() if values[1:] and name != "seed"]:
        raise InputError(f"Beside an experiment, give one value of {name_some(several)}.")


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
