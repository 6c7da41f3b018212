"""The shape in which to draw a sweep's table, where no experiment says so."""

from typing import Any

import pandas as pd

from mvcore.errors import check_choice
from mvcore.spec import spell
from mvcore.sweeps.cells import MODEL
from mvcore.sweeps.experiments import Experiment
from mvcore.sweeps.paper_table import OF_THE_MODEL, PROBLEM, as_asked, described, entries, varying
from mvcore.sweeps.summary import Estimate


def outline(
    table: pd.DataFrame, score: str, x: str | None = None
) -> tuple[Experiment, list[Estimate]]:
    """Curves along ``x``, by default the first thing that varies; a heat map for two settings."""
    runs = as_asked(table, score)
    own = runs[runs["method"] == MODEL]
    problems, settings = varying(runs, PROBLEM), varying(own, OF_THE_MODEL, given=["data"])
    is_grid = x is None and not problems and len(settings) == 2 and len(own) == len(runs)
    x = x or next(iter(problems + settings), "missing_rate")
    check_choice("x", x, (*PROBLEM, *OF_THE_MODEL))
    if x in OF_THE_MODEL:
        # Other methods do not depend on it, so each of their runs stands at every value.
        others = runs.drop(index=own.index, columns=x).merge(own[[x]].drop_duplicates(), "cross")
        runs = pd.concat([own, others], ignore_index=True)
    series = entries(runs, apart_from=x)
    if is_grid:
        series = runs[settings[1]].map(lambda value: spell(_plain(value)))
    elif rest := [name for name in varying(runs, [x, *PROBLEM]) if name != x]:
        series += ", " + described(runs, rest)
    places = runs[score].groupby([series, runs[x]], sort=False, dropna=False)
    found = [
        Estimate.of(name, _plain(value), scores.dropna().tolist())
        for (name, value), scores in places
        if scores.count()
    ]
    experiment = Experiment(
        title="",
        question="",
        x="sample" if x == "data" else x,
        values=tuple(map(_plain, runs[x].unique())),
        series={name: {} for name in series.unique()},
        y=settings[1] if is_grid else None,
        seeds=max(estimate.n_seeds for estimate in found),
    )
    return experiment, found


def _plain(value: Any) -> Any:
    return None if pd.isna(value) else value
