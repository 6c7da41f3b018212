"""From settings to a finished run, and from a run to files."""

from mvcore.runs.fitting import (
    data_key,
    fit_run,
    full_data,
    iter_run,
    recipe_in_use,
    shown_data,
    values_in_use,
)
from mvcore.runs.record import Run, Samples, Status, Step
from mvcore.runs.saving import load_run, save_run
from mvcore.runs.script import as_python

__all__ = [
    "Run",
    "Samples",
    "Status",
    "Step",
    "as_python",
    "data_key",
    "fit_run",
    "full_data",
    "iter_run",
    "load_run",
    "recipe_in_use",
    "save_run",
    "shown_data",
    "values_in_use",
]
