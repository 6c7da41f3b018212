"""A run in words and HTML tables, in which users' text stays text."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from mvcore.data.catalogue import CATALOGUE
from mvcore.runs import Run
from mvcore.runs.scoring import SCORE_TITLES
from mvcore.spec import spell
from mvui.figures.theme import short_names

SCORE_NAMES = {
    **SCORE_TITLES,
    "groups_acc": "ACC of the starting groups",
    # Version 1 runs measured these in the trained embedding, where even noise scores well.
    "trained_silhouette": "Silhouette (old: trained space)",
    "trained_davies_bouldin": "Davies-Bouldin (old: trained space)",
    "trained_calinski_harabasz": "Calinski-Harabasz (old: trained space)",
}


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(str(c))}</{tag}>' for c in cells)}</tr>"

    body = "".join(line(row, "td") for row in rows)
    return f'<table class="mv-facts">{line(header, "th")}{body}</table>'


def frame_table(frame: pd.DataFrame) -> str:
    """A DataFrame, with three significant digits and blanks for NaN."""

    def cell(value: object) -> object:
        if not isinstance(value, float):
            return value
        return "" if math.isnan(value) else f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"

    rows = ([cell(value) for value in row] for row in frame.itertuples(index=False))
    return table(list(frame.columns), rows)


def score_text(value: float, sign: str = "") -> str:
    if not math.isfinite(value):
        return "–"
    return f"{value:{sign}.3f}" if abs(value) < 20 else f"{value:{sign},.0f}"


def setting_text(name: str, value: Any) -> str:
    if name == "sample":
        return CATALOGUE[value].title if value else "Your data"
    return spell(value)


def data_name(run: Run) -> str:
    """The sample's title, or the first of the user's own view names."""
    names = run.samples.view_names
    own = ", ".join(short_names(names[:3], 30)) + (", …" if len(names) > 3 else "")
    return CATALOGUE[run.spec.sample].title if run.spec.sample else own
