"""Kaplan-Meier curves of the clusters, and the log-rank test between them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvcore.errors import InputError, name_some

_HAPPENED = {"1", "true", "yes", "y", "dead", "died", "death", "deceased", "event"}
_CENSORED = {"0", "false", "no", "n", "alive", "living", "censored"}


@dataclass(frozen=True, eq=False, repr=False)
class Survival:
    time: str
    event: str
    """The names of the two columns."""
    curves: pd.DataFrame
    """A row a cluster and time: ``survival``, ``at_risk``, ``events``, ``censored``."""
    clusters: pd.DataFrame
    """A row a cluster: ``samples``, ``events`` and ``median`` time (NaN if it is not reached)."""
    chi_square: float
    degrees_of_freedom: int
    p: float

    @property
    def statement(self) -> str:
        return (
            f"Survival {'differs' if self.p < 0.05 else 'does not differ clearly'} between the "
            f"clusters: log-rank chi-square {self.chi_square:.1f} with {self.degrees_of_freedom} "
            f"d.f., p = {self.p:.2g}, from {self.clusters['events'].sum():,} events in "
            f"{self.clusters['samples'].sum():,} samples."
        )

    def __repr__(self) -> str:
        return f"Survival({self.statement!r})"


def compare_survival(times: pd.Series, events: pd.Series, clusters: np.ndarray) -> Survival:
    """Samples whose time or event is unknown are left out."""
    from scipy import stats
    from statsmodels.duration.survfunc import survdiff

    known = pd.DataFrame({"cluster": clusters, "time": _times(times), "event": _events(events)})
    known = known.dropna().astype({"event": bool})
    if not known["event"].any():
        raise InputError(f"No sample has both a time in {times.name!r} and an event.")
    # A cluster that is gone before the first event adds nothing but a singular covariance.
    last = known.groupby("cluster")["time"].transform("max")
    tested = known[last >= known["time"][known["event"]].min()]
    if not (freedom := tested["cluster"].nunique() - 1):
        raise InputError(
            f"Only one cluster has samples at risk in {times.name!r}, so there is one group and "
            "nothing to compare."
        )
    try:
        chi_square = float(survdiff(tested["time"], tested["event"], tested["cluster"])[0])
    except np.linalg.LinAlgError:
        raise InputError(f"The times in {times.name!r} are too alike to compare.") from None
    by_cluster = known.groupby("cluster")
    curves = by_cluster.apply(_curve).reset_index()
    medians = curves[curves["survival"] <= 0.5 + 1e-12].groupby("cluster")["time"].min()
    summary = by_cluster["event"].agg(samples="size", events="sum").assign(median=medians)
    p = float(stats.chi2.sf(chi_square, freedom))
    return Survival(
        str(times.name), str(events.name), curves, summary.reset_index(), chi_square, freedom, p
    )


def _curve(samples: pd.DataFrame) -> pd.DataFrame:
    from scipy import stats

    counts = samples.groupby("time")["event"].agg(leaving="size", events="sum")
    estimate = stats.ecdf(stats.CensoredData.right_censored(samples["time"], ~samples["event"]))
    return pd.DataFrame(
        {
            "survival": estimate.sf.evaluate(counts.index),
            "at_risk": counts["leaving"].iloc[::-1].cumsum().iloc[::-1],
            "events": counts["events"],
            "censored": counts["leaving"] - counts["events"],
        }
    )


def _times(column: pd.Series) -> pd.Series:
    times = pd.to_numeric(column.astype(object), errors="coerce")
    if len(words := column[column.notna() & ~np.isfinite(times)].unique()):
        raise InputError(f"The times in {column.name!r} must be numbers, not {name_some(words)}.")
    if len(negative := times.index[times < 0]):
        raise InputError(f"{column.name!r} has negative times, for {name_some(negative)}.")
    return times


def _events(column: pd.Series) -> pd.Series:
    # cBioPortal writes 1:DECEASED and 0:LIVING.
    words = column.astype(str).str.lower().str.replace(r"\.0$|:.*", "", regex=True).str.strip()
    if len(others := words[column.notna() & ~words.isin(_HAPPENED | _CENSORED)].unique()):
        raise InputError(
            f"{column.name!r} must hold 1 (or dead, yes) for an event and 0 (or alive, no) for "
            f"none, not {name_some(others)}."
        )
    return words.isin(_HAPPENED).astype(float).where(column.notna())
