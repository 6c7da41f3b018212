"""From settings to a finished run, and from a run to files."""

from mvcore.runs.fitting import (
    data_key,
    fit_run,
    full_data,
    iter_run,
    shown_data,
    values_in_use,
)
from mvcore.runs.record import Run, Samples, Status, Step

__all__ = [
    "Run",
    "Samples",
    "Status",
    "Step",
    "data_key",
    "fit_run",
    "full_data",
    "iter_run",
    "shown_data",
    "values_in_use",
]
