"""A visitor's current experiment: what was asked, of which data, and what has come in."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from mvcore.errors import InputError
from mvcore.spec import RunSpec
from mvcore.sweeps import Cell, CellResult, Experiment, Progress, iter_sweep, plan
from mvcore.sweeps.cells import MAX_CELLS
from mvcore.sweeps.datasets import Dataset
from mvui.shell import jobs, state, text, warmup

JOB = "what_if"
MOST_RUNS = 1_000

# Results on sample data are the same for everyone, and outlive a reload. An upload's stay private.
_FINISHED_ON_SAMPLES: dict[str, dict[str, float]] = {}


@dataclass
class Inquiry:
    experiment: Experiment
    asked: RunSpec
    """The sidebar's settings when it began."""
    dataset: Dataset
    source: str
    title: str
    results: dict[Cell, CellResult] = field(default_factory=dict)
    """Replaced whole, never changed, since the page reads it while the job runs."""
    seconds_left: float | None = None

    def __post_init__(self) -> None:
        experiment = self.experiment
        # The sidebar may ask for fewer gaps than the data has. Nothing is hidden then.
        rate = (self.dataset.reachable([self.asked.missing_rate])[0] or [0.0])[0]
        fixed = self.asked.replace(missing_rate=rate, recipe=experiment.recipe or self.asked.recipe)
        choices = {name: [x] for name, x in vars(fixed).items() if name not in experiment.varied}
        self.plan = plan({"": self.dataset}, choices, experiment=experiment)
        self.base = fixed.replace(missing_rate=self.plan.cells[0].spec.missing_rate)
        self.drawn = experiment.at_rates(self.dataset.reachable(experiment.rates(self.base))[0])
        self.series = list(dict.fromkeys(point.series for point in self.plan.points))

    def absorb(self, progress: Progress | None) -> None:
        if progress is not None:
            self.results = self.results | progress.results
            self.seconds_left = progress.seconds_left

    def is_outdated(self) -> bool:
        """Have the data, or settings that the experiment holds fixed, changed since it began?"""
        changed = set(state.spec().changes_from(self.asked)) - {"recipe", *self.experiment.varied}
        return bool(changed) or state.source() != self.source


def current() -> Inquiry | None:
    return st.session_state.get("inquiry")


def begin(experiment: Experiment) -> None:
    """Run an experiment on the data and settings in the sidebar."""
    dataset = Dataset(state.full_data())
    _start(experiment, state.spec(), dataset, state.source(), state.data_title())


def change(inquiry: Inquiry, **changes: Any) -> None:
    """Run what an inquiry lacks, on its own data and settings, after changes to its experiment."""
    experiment = replace(inquiry.experiment, **changes)
    _start(experiment, inquiry.asked, inquiry.dataset, inquiry.source, inquiry.title)


def _start(
    experiment: Experiment, base: RunSpec, dataset: Dataset, source: str, title: str
) -> None:
    private = st.session_state.setdefault("finished_cells", {})
    finished = private if base.sample is None else _FINISHED_ON_SAMPLES
    if len(finished) > 2 * MAX_CELLS:
        finished.clear()
    try:
        inquiry = Inquiry(experiment, base, dataset, source, title)
        if (n_runs := len(inquiry.plan.cells)) > MOST_RUNS:
            raise InputError(
                f"That is {n_runs:,} runs, and this page takes {MOST_RUNS:,}. Choose fewer values, "
                "or use the command `mvcore sweep`."
            )
        arrivals = iter_sweep(inquiry.plan, finished=finished)
        # What is known already shows at once, however long the queue is.
        inquiry.absorb(next(arrivals))
    except InputError as error:
        text.error(str(error))
        return
    if len(inquiry.results) == n_runs:
        if job := jobs.get(JOB):
            job.stop()
    elif jobs.start(JOB, _follow(inquiry, arrivals), about=inquiry) is None:
        return
    st.session_state["inquiry"] = inquiry
    st.rerun()


def _follow(inquiry: Inquiry, arrivals: Iterator[Progress | None]) -> Iterator[jobs.Wait | None]:
    yield jobs.Wait("", warmup.training())
    for progress in arrivals:
        inquiry.absorb(progress)
        yield None
