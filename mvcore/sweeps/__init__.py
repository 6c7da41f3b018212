"""What-if sweeps: many runs that share their work, on local cores or a Dask cluster."""

from mvcore.sweeps.cells import Cell, CellResult
from mvcore.sweeps.engine import Progress, iter_sweep
from mvcore.sweeps.experiments import EXPERIMENTS, Experiment, Point, own_experiment
from mvcore.sweeps.paper_table import paper_table
from mvcore.sweeps.planning import Plan, plan
from mvcore.sweeps.request import sweep
from mvcore.sweeps.table import as_table

__all__ = [
    "EXPERIMENTS",
    "Cell",
    "CellResult",
    "Experiment",
    "Plan",
    "Point",
    "Progress",
    "as_table",
    "iter_sweep",
    "own_experiment",
    "paper_table",
    "plan",
    "sweep",
]
