"""A sweep as a paper prints it: mean ± s.d., the best marked, and paired differences."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mvcore.errors import InputError, check_choice, name_some
from mvcore.runs.scoring import SCORE_TITLES
from mvcore.runs.tables import to_csv
from mvcore.spec import SETTINGS, spell
from mvcore.sweeps.cells import MODEL
from mvcore.sweeps.experiments import method_title
from mvcore.sweeps.summary import Estimate, shortfall
from mvcore.sweeps.table import LOWER_IS_BETTER
from mvcore.sweeps.typesetting import FORMATS, Bold, TextTable, typeset

PROBLEM = ("data", "mechanism", "missing_rate", "k")
"""What all methods share on a mask. The other settings are CPSPAN's own."""
OF_THE_MODEL = ("recipe", *(name for name, setting in SETTINGS.items() if setting.for_model))


def paper_table(
    table: pd.DataFrame,
    score: str | Sequence[str] | None = None,
    format: str = "markdown",
    *,
    reference: str | None = None,
) -> str:
    """The table of ``mvcore.sweep`` as "markdown", "latex" or "csv".

    It has a row for each method or setting, and a column for each data set or missing rate. Paired
    differences are from the ``reference`` row, by default the first. ``score`` is one column of the
    sweep or several; by default ACC, or the silhouette without labels.
    """
    check_choice("format", format, FORMATS)
    scores = [score or usual_score(table)] if score is None or isinstance(score, str) else score
    summaries = [compare(table, one, reference) for one in scores]
    if format == "csv":
        return to_csv(pd.concat(summaries)).decode()
    return typeset([part for summary in summaries for part in _as_text(summary)], format)


def usual_score(table: pd.DataFrame) -> str:
    _require_sweep(table)
    return "acc" if table["acc"].notna().any() else "silhouette"


def compare(table: pd.DataFrame, score: str, reference: str | None = None) -> pd.DataFrame:
    """The numbers of ``paper_table``, with a row for each entry."""
    runs = as_asked(table, score)
    alone = ["data", "missing_rate"] if runs["data"].notna().all() else ["missing_rate"]
    runs["entry"], runs["problem"] = entries(runs), described(runs, varying(runs, PROBLEM) or alone)
    names = list(runs["entry"].unique())
    reference = names[0] if reference is None else method_title(reference)
    check_choice("reference", reference, names)
    sign = -1 if score in LOWER_IS_BETTER else 1
    rows = []
    for problem, here in runs.groupby("problem", sort=False):
        # Masks x entries. Tables that were joined may repeat a run.
        values = here.groupby(["seed", "fold", "entry"], dropna=False)[score].first().unstack()
        values = values.reindex(columns=names)
        n_masks = values.count().max()
        # Means are comparable only over the same masks.
        fullest = values[values.count().idxmax()].notna()
        means = (sign * values.loc[:, values.notna().eq(fullest, axis=0).all()].mean()).round(3)
        for entry in names:
            own = values[entry]
            is_best = means.count() > 1 and means.get(entry) == means.max()
            numbers = {"mean": own.mean(), "sd": own.std(), "runs": own.count(), "masks": n_masks}
            paired = _paired([] if entry == reference else (own - values[reference]).dropna())
            named = {"score": score, "problem": problem, "method": entry}
            rows.append(named | numbers | {"best": is_best, "reference": reference} | paired)
    return pd.DataFrame(rows)


def as_asked(table: pd.DataFrame, score: str) -> pd.DataFrame:
    """A copy of the runs in which k is blank wherever it was left to the bandit."""
    _require_sweep(table)
    check_choice("score", score, [*SCORE_TITLES, "seconds"])
    if table[score].isna().all():
        raise InputError(f"No run has the score {score!r}.")
    runs = table.reset_index(drop=True)
    return runs.assign(k=runs["k"].astype("Int64").where(runs["k_stands_out"].isna()))


def varying(runs: pd.DataFrame, names: Iterable[str], given: Sequence[str] = ()) -> list[str]:
    """The settings that tell runs apart, leaving out any that follows from those before it."""
    kept: list[str] = []
    for name in names:
        known = list(dict.fromkeys([*given, *kept]))
        n_before = len(runs[known].drop_duplicates()) if known else 1
        if name not in known and len(runs[[*known, name]].drop_duplicates()) > n_before:
            kept.append(name)
    return kept


def _require_sweep(table: pd.DataFrame) -> None:
    needed = ("method", "seed", "fold", "k_stands_out", "acc", *PROBLEM, *OF_THE_MODEL)
    if absent := [name for name in needed if name not in getattr(table, "columns", ())]:
        raise InputError(f"This is not the table of a sweep: it lacks {name_some(absent)}.")


def entries(runs: pd.DataFrame, apart_from: str = "") -> pd.Series:
    """Each run's method, with the settings or the version that set it apart."""
    titles = runs["method"].astype(str).map(method_title)
    for method, own in runs.groupby("method"):
        names = OF_THE_MODEL if method == MODEL else ["method_version"]
        if settings := varying(own, names, given=["data", *filter(None, [apart_from])]):
            titles[own.index] += " (" + described(own, settings) + ")"
    return titles


def described(runs: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    def phrase(name: str, value: object) -> str:
        words = spell(None if pd.isna(value) else value)
        if name == "missing_rate" and pd.isna(value):
            return "published folds"
        return words if name in ("data", "recipe") else f"{name.replace('_', ' ')} {words}"

    columns = [[phrase(name, value) for value in runs[name]] for name in names]
    return pd.Series([", ".join(parts) for parts in zip(*columns, strict=True)], runs.index)


def _paired(differences: Sequence[float]) -> dict[str, float]:
    """The mean difference, half the width of its 95% interval, and the p of the paired t-test."""
    from scipy.special import stdtr, stdtrit

    n_pairs = len(differences)
    mean = float(np.mean(differences)) if n_pairs else np.nan
    error = np.std(differences, ddof=1) / np.sqrt(n_pairs) if n_pairs > 1 else np.nan
    margin = stdtrit(n_pairs - 1, 0.975) * error
    # Runs that repeat one another exactly, as on complete data, are one observation.
    p = 2 * stdtr(n_pairs - 1, -abs(mean) / error) if error > 1e-12 else np.nan
    margin = margin if error > 1e-12 else np.nan
    return {"difference": mean, "margin_95": margin, "p": p, "pairs": n_pairs}


def _as_text(summary: pd.DataFrame) -> list[TextTable]:
    score, reference = summary["score"][0], summary["reference"][0]
    title = SCORE_TITLES.get(score, score)
    header = ["Method", *summary["problem"].unique()]
    by_method = [
        (name, list(own.itertuples())) for name, own in summary.groupby("method", sort=False)
    ]
    fewest, most = summary["masks"].min(), summary["masks"].max()
    count = f"{most}" if fewest == most else f"up to {most}"
    over = f"mean ± s.d. over {count} masks" if most > 1 else "on one mask"
    better = " (lower is better)" if score in LOWER_IS_BETTER else ""
    tables = [
        TextTable(
            f"{title}{better}, {over}. The best is bold.",
            header,
            [[name, *(_mean(entry, most) for entry in row)] for name, row in by_method],
        )
    ]
    if others := [(name, row) for name, row in by_method if name != reference]:
        caption = (
            f"{title} minus that of {reference} on the same masks: the mean, its 95% interval "
            "and the p of a paired t-test, not corrected for the number of tests."
        )
        rows = [[name, *(_difference(entry, most) for entry in row)] for name, row in others]
        tables.append(TextTable(caption, header, rows))
    return tables


def _mean(entry: Any, n_masks: int) -> str:
    if not entry.runs:
        return "n/a"
    text = Estimate("", None, entry.mean, entry.sd, entry.runs).written(n_masks)
    return Bold(text) if entry.best else text


def _difference(entry: Any, n_masks: int) -> str:
    if not entry.pairs:
        return "n/a"
    text = f"{entry.difference:+.3f}".replace("-", "−")
    if np.isfinite(entry.p):
        text += f" ± {entry.margin_95:.3f}, " + (
            "p < 0.001" if entry.p < 0.001 else f"p = {entry.p:.3f}"
        )
    return text + shortfall(entry.pairs, n_masks)
