"""A sweep's results as a table with a row a run."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from mvcore.runs.scoring import SCORE_TITLES
from mvcore.spec import SETTINGS, spell
from mvcore.sweeps.cells import Cell, CellResult, settings_of

LABEL_SCORES = ("acc", "nmi", "f_measure", "ari", "purity")
LOWER_IS_BETTER = ("davies_bouldin", "prototype_gap", "shift_before", "shift_after", "seconds")

_LEADING = ("missing_rate", "alpha", "beta", "seed")
_COLUMNS = (
    *_LEADING,
    *SCORE_TITLES,
    *("method", "data", "fold"),
    *(name for name in SETTINGS if name not in (*_LEADING, "sample")),
    *("clusters_found", "incomplete_samples", "missing_pairs", "k_stands_out"),
    *("method_version", "seconds", "error"),
)


def as_table(cells: Iterable[Cell], results: Mapping[Cell, CellResult]) -> pd.DataFrame:
    """A row for each cell that has a result, in the order of ``cells``."""
    rows = [_row(cell, results[cell]) for cell in cells if cell in results]
    # An integer may be blank, and would then be written as 5.0.
    whole = [name for name, s in SETTINGS.items() if s.kind is int and s.default is None]
    return pd.DataFrame(rows, columns=_COLUMNS).astype(
        dict.fromkeys([*whole, "fold", "clusters_found", "k_stands_out"], "Int64")
        | dict.fromkeys(["missing_rate", "alpha", "beta", *SCORE_TITLES], float)
    )


def _row(cell: Cell, result: CellResult) -> dict[str, Any]:
    row = settings_of(cell) | result.values
    row |= {name: spell(value) for name, value in row.items() if isinstance(value, tuple)}
    if cell.fold is not None and not cell.spec.missing_rate:
        row["missing_rate"] = None  # The fold decides it.
    return row | {"data": cell.data or None, "fold": cell.fold, "error": result.error}
