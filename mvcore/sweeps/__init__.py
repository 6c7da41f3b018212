"""What-if sweeps: many runs that share their work, on local cores or a Dask cluster."""

from mvcore.sweeps.cells import Cell, Outcome, as_table
from mvcore.sweeps.engine import Progress, iter_sweep
from mvcore.sweeps.experiments import EXPERIMENTS, Experiment, Point, own_experiment
from mvcore.sweeps.request import sweep

__all__ = [
    "EXPERIMENTS",
    "Cell",
    "Experiment",
    "Outcome",
    "Point",
    "Progress",
    "as_table",
    "iter_sweep",
    "own_experiment",
    "sweep",
]
