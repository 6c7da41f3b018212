"""A visitor's current experiment: what was asked, of which data, and what has come in."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import streamlit as st

from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.runs.fitting import has_labels
from mvcore.spec import RunSpec
from mvcore.sweeps import Cell, Experiment, Outcome, Progress, iter_sweep
from mvcore.sweeps.cells import MAX_CELLS, seeds_from
from mvcore.sweeps.request import require_gaps
from mvui.shell import jobs, state, text, warmup

JOB = "what_if"
MOST_RUNS = 1_000

# Results on sample data are the same for everyone, and outlive a reload. An upload's stay private.
_FINISHED_ON_SAMPLES: dict[str, dict[str, float]] = {}


@dataclass
class Inquiry:
    experiment: Experiment
    base: RunSpec
    data: MultiViewData
    source: str
    title: str
    outcomes: dict[Cell, Outcome] = field(default_factory=dict)
    """Replaced whole, never changed, since the page reads it while the job runs."""
    seconds_left: float | None = None

    def __post_init__(self) -> None:
        seeds = seeds_from(self.base.seed, self.experiment.seeds)
        baselines = self.experiment.baselines and has_labels(self.data.labels)
        self.points = self.experiment.points(self.base, seeds, baselines)
        self.cells = list(dict.fromkeys(point.cell for point in self.points))
        self.series = list(dict.fromkeys(point.series for point in self.points))

    def absorb(self, progress: Progress | None) -> None:
        if progress is not None:
            self.outcomes = self.outcomes | progress.outcomes
            self.seconds_left = progress.seconds_left

    def is_outdated(self) -> bool:
        """Have the data, or settings that the experiment holds fixed, changed since it began?"""
        changed = set(state.spec().changes_from(self.base)) - self.experiment.varied
        return bool(changed) or state.source() != self.source


def current() -> Inquiry | None:
    return st.session_state.get("inquiry")


def begin(experiment: Experiment) -> None:
    """Run an experiment on the data and settings in the sidebar."""
    _start(experiment, state.spec(), state.full_data(), state.source(), state.data_title())


def extend(inquiry: Inquiry, more_seeds: int) -> None:
    """Run what an inquiry still lacks, on its own data and settings."""
    experiment = replace(inquiry.experiment, seeds=inquiry.experiment.seeds + more_seeds)
    _start(experiment, inquiry.base, inquiry.data, inquiry.source, inquiry.title)


def _start(
    experiment: Experiment, base: RunSpec, data: MultiViewData, source: str, title: str
) -> None:
    private = st.session_state.setdefault("finished_cells", {})
    finished = private if base.sample is None else _FINISHED_ON_SAMPLES
    if len(finished) > 2 * MAX_CELLS:
        finished.clear()
    try:
        require_gaps(experiment, base, data)
        inquiry = Inquiry(experiment, base, data, source, title)
        if (n_runs := len(inquiry.cells)) > MOST_RUNS:
            raise InputError(
                f"That is {n_runs:,} runs, and this page takes {MOST_RUNS:,}. Choose fewer values, "
                "or use the command `mvcore sweep`."
            )
        arrivals = iter_sweep(inquiry.cells, data, finished=finished)
        # What is known already shows at once, however long the queue is.
        inquiry.absorb(next(arrivals))
    except InputError as error:
        text.error(str(error))
        return
    if len(inquiry.outcomes) == n_runs:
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
