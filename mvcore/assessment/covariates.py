"""What the clusters go with: facts about the samples that no fit has seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mvcore.assessment.survival import Survival, compare_survival
from mvcore.errors import InputError, name_some

SIGNIFICANT = 0.05
_MOST_LEVELS = 50
# Cochran's rule: with a smaller expected count, chi-square needs random tables for its p-value.
_ENOUGH_EXPECTED = 5
_RANDOM_TABLES = 9_999
_MOST_RANDOM_CELLS = 5_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Covariates:
    table: pd.DataFrame
    """A row for each sample of the data, with NaN where nothing is known."""
    clusters: np.ndarray
    associations: pd.DataFrame
    """A row a column, clearest first: ``test``, ``samples``, ``strength``, ``p`` and ``q``."""
    survival: Survival | None

    @property
    def tested(self) -> list[str]:
        """The columns that were tested on their own, clearest first."""
        return list(self.associations.dropna(subset="strength")["covariate"])

    @property
    def statement(self) -> str:
        tested = self.associations.dropna(subset="q")
        found = list(tested["covariate"][tested["q"] < SIGNIFICANT])
        covered, n_samples = self.table.notna().any(axis=1).sum(), len(self.table)
        coverage = f" The table covers {covered:,} of {n_samples:,} samples." * int(
            covered < n_samples
        )
        return (
            f"The clusters go with {len(found)} of {len(tested)} covariates at a false discovery "
            f"rate of {SIGNIFICANT:.0%}{f': {name_some(found)}' if found else ''}.{coverage}"
        )

    def __repr__(self) -> str:
        return f"Covariates({self.statement!r})"


def relate_covariates(
    source: Any,
    sample_ids: Any,
    clusters: np.ndarray,
    time: str | None = None,
    event: str | None = None,
    **options: Any,
) -> Covariates:
    """Join a file or a DataFrame by sample ID, and test its columns. ``options`` are ``load``'s."""
    from scipy import stats

    from mvcore.io import read_covariates

    table, clusters = read_covariates(source, sample_ids, **options), np.asarray(clusters)
    if table.columns.empty:
        raise InputError("The covariates have no column beside the sample IDs.")
    if len(np.unique(clusters[table.notna().any(axis=1)])) < 2:
        raise InputError("The covariates cover one group only: all their samples share a cluster.")
    survival = _survival(table, clusters, time, event)
    # A censored time is no measurement, so these two columns get the log-rank test alone.
    rows = [
        {"covariate": name, "samples": column.count(), **_test(column, clusters)}
        for name, column in table.items()
        if name not in (time, event)
    ]
    if survival:
        samples = survival.clusters["samples"].sum()
        rows.append({"covariate": time, "samples": samples, "test": "log-rank", "p": survival.p})
    found = pd.DataFrame(rows, columns=["covariate", "test", "samples", "strength", "p", "q"])
    found = found.astype({"strength": float, "p": float, "q": float})
    if not (tested := found["p"].notna()).any():
        first = found.iloc[0]
        raise InputError(f"No covariate can be tested ({first.covariate!r} is {first.test}).")
    found.loc[tested, "q"] = stats.false_discovery_control(found["p"][tested])
    found = found.sort_values(["p", "strength"], ascending=[True, False], ignore_index=True)
    return Covariates(table, clusters, found, survival)


def is_measured(column: pd.Series) -> bool:
    """Numbers are measurements, unless there are only two of them."""
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > 2


def _survival(
    table: pd.DataFrame, clusters: np.ndarray, time: str | None, event: str | None
) -> Survival | None:
    if time is None and event is None:
        return None
    if time is None or event is None or time == event:
        raise InputError("Survival needs two columns: one of times and one of events.")
    for name in (time, event):
        if name not in table:
            raise InputError(
                f"The covariates have no column {name!r}, only {name_some(table.columns, 10)}."
            )
    return compare_survival(table[time], table[event], clusters)


def _test(column: pd.Series, clusters: np.ndarray) -> dict[str, Any]:
    """``strength`` runs from 0 to 1: the correlation ratio of ranks, or Cramér's V."""
    from scipy import stats

    known = column.notna().to_numpy()
    values, clusters = column[known], clusters[known]
    if values.nunique() < 2:
        return {"test": "not tested: one group of values"}
    if len(np.unique(clusters)) < 2:
        return {"test": "not tested: known in one cluster"}
    if is_measured(values):
        h, p = stats.kruskal(*(group for _, group in values.groupby(clusters)))
        return {
            "test": "Kruskal-Wallis",
            "strength": np.sqrt(max(h, 0) / (len(values) - 1)),
            "p": p,
        }
    if values.nunique() > min(_MOST_LEVELS, max(2, len(values) / 2)):
        return {"test": "not tested: too many categories"}
    counts = pd.crosstab(pd.factorize(values)[0], clusters).to_numpy()
    chi_square, p, _, expected = stats.chi2_contingency(counts, correction=False)
    strength = np.sqrt(chi_square / len(values) / (min(counts.shape) - 1))
    if expected.min() >= _ENOUGH_EXPECTED:
        return {"test": "chi-square", "strength": strength, "p": p}
    n_tables = min(_RANDOM_TABLES, _MOST_RANDOM_CELLS // counts.size + 99)
    # Sorted margins draw the same tables in any order of the samples.
    margins = np.sort(counts.sum(axis=1)), np.sort(counts.sum(axis=0))
    shuffled = stats.random_table(*margins, seed=np.random.default_rng(0))
    by_chance = (np.square(shuffled.rvs(n_tables) - shuffled.mean()) / shuffled.mean()).sum((1, 2))
    p = (1 + (by_chance >= chi_square - 1e-9).sum()) / (1 + n_tables)
    return {"test": "chi-square, permuted", "strength": strength, "p": p}
