"""How two runs differ: in their settings, and in the cluster of each sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mvcore.numerics.scores import match_clusters
from mvcore.runs.fitting import values_in_use
from mvcore.runs.record import Run
from mvcore.spec import SETTINGS


@dataclass(frozen=True, eq=False)
class Moves:
    """The samples that both runs have, with the second's clusters renumbered as the first's."""

    rows: tuple[np.ndarray, np.ndarray]
    clusters: tuple[np.ndarray, np.ndarray]

    @property
    def changed(self) -> np.ndarray:
        return self.clusters[0] != self.clusters[1]


def settings_in_use(run: Run) -> dict[str, Any]:
    """Each of ``SETTINGS`` as the fit used it. None is a value that adapts to the data."""
    parameters = run.model.get_params()
    fitted = {name: parameters[name] for name in values_in_use(run.spec)}
    return {name: getattr(run.spec, name) for name in SETTINGS} | fitted | {"k": run.k}


def differing_settings(first: Run, second: Run) -> dict[str, tuple[Any, Any]]:
    a, b = settings_in_use(first), settings_in_use(second)
    return {name: (a[name], b[name]) for name in a if a[name] != b[name]}


def moves(first: Run, second: Run) -> Moves | None:
    """Follow the samples, by ID, from one run to the other. None if the runs share none."""
    ids = first.samples.sample_ids, second.samples.sample_ids
    # Row numbers stand in for IDs in many data sets, and then only link a set to itself.
    numbered = any(np.array_equal(x, np.arange(len(x)).astype(str)) for x in ids)
    shapes = [(len(run.samples.observed), run.samples.widths) for run in (first, second)]
    if first.spec.sample != second.spec.sample or (numbered and shapes[0] != shapes[1]):
        return None
    places = pd.Index(ids[1]).get_indexer(ids[0])
    rows = np.flatnonzero(places >= 0), places[places >= 0]
    if not len(rows[0]):
        return None
    before = first.model.labels_[rows[0]]
    return Moves(rows, (before, match_clusters(before, second.model.labels_[rows[1]])))


def moved_table(first: Run, second: Run, found: Moves) -> pd.DataFrame:
    """A row for each sample that changed cluster, in the first run's numbering."""
    changed = found.changed
    a, b = (rows[changed] for rows in found.rows)
    table = pd.DataFrame(
        {
            "sample_id": first.samples.sample_ids[a],
            "cluster_a": found.clusters[0][changed],
            "cluster_b": found.clusters[1][changed],
            "confidence_a": first.model.confidence_[a].round(3),
            "confidence_b": second.model.confidence_[b].round(3),
            "views_a": first.samples.observed[a].sum(axis=1),
            "views_b": second.samples.observed[b].sum(axis=1),
        }
    )
    if first.samples.labels is not None:
        table.insert(1, "label", pd.Series(first.samples.labels[a]).convert_dtypes())
    return table
