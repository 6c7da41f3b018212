"""A run's results as tables, and as files in which users' text stays text."""

import io
import os
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvcore.assessment.features import distinguishing_features
from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.runs.files import replacing
from mvcore.runs.record import Run, Samples


def clusters(run: Run) -> pd.DataFrame:
    """A row a sample: its ID, cluster, confidence, imputed views and, if known, its label."""
    return _cluster_table(run.samples, run.model.labels_, run.model.confidence_)


def predictions(run: Run, new: MultiViewData) -> pd.DataFrame:
    """The table of ``clusters`` for new samples that have the fitted views, in their order."""
    chances = run.model.predict_proba(new)
    return _cluster_table(Samples.of(new), chances.argmax(axis=1), chances.max(axis=1))


def _cluster_table(samples: Samples, assigned: np.ndarray, confidence: np.ndarray) -> pd.DataFrame:
    patterns, pattern = np.unique(~samples.observed, axis=0, return_inverse=True)
    names = np.array(samples.view_names, dtype=object)
    imputed = np.array(["|".join(names[lacking]) for lacking in patterns], dtype=object)
    table = pd.DataFrame(
        {
            "sample_id": samples.sample_ids,
            "cluster": assigned,
            "confidence": confidence.astype(float).round(4),
            "imputed_views": imputed[pattern.ravel()],
        }
    )
    if samples.labels is not None:
        table["label"] = pd.Series(samples.labels).convert_dtypes()
    return table


def embedding(run: Run) -> pd.DataFrame:
    """A row a sample: the model's ``embedding_``, imputed where a view is missing."""
    dimensions = range(run.model.prototypes_.shape[2])
    columns = [f"{view}_{j}" for view in run.samples.view_names for j in dimensions]
    return _by_sample(run, run.model.embedding_, columns)


def prototypes(run: Run) -> pd.DataFrame:
    """A row for each view and cluster."""
    _, k, d = run.model.prototypes_.shape
    index = pd.MultiIndex.from_product(
        [run.samples.view_names, range(k)], names=["view", "cluster"]
    )
    values = run.model.prototypes_.reshape(-1, d)
    return pd.DataFrame(values, index, [f"z_{j}" for j in range(d)]).reset_index()


def mask(run: Run) -> pd.DataFrame:
    """A row a sample and a column a view: 1 where the model saw it."""
    return _by_sample(run, run.samples.observed.astype(np.int8), run.samples.view_names)


def features(run: Run, most: int | None = None) -> pd.DataFrame:
    """For each cluster and view, all features or the ``most`` strongest, strongest first."""
    if run.data is None:
        raise InputError("A saved run holds no feature values. Reopen it together with its data.")
    return distinguishing_features(run.data, run.model.labels_, most)


TABLES: dict[str, Callable[[Run], pd.DataFrame]] = {
    table.__name__: table for table in (clusters, embedding, prototypes, mask, features)
}


def available(run: Run) -> list[str]:
    """The names in TABLES that this run can fill."""
    return [name for name in TABLES if name != "features" or run.data is not None]


def _by_sample(run: Run, values: np.ndarray, columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(values, columns=columns)
    return pd.concat([pd.Series(run.samples.sample_ids, name="sample_id"), table], axis=1)


# Where a spreadsheet may start a cell: at the start, and after the separator of another locale.
_FORMULA = re.compile(r"(^|[;\t\n])(?=[\s\"]*[=+\-@])")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _defused(value: Any) -> Any:
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    return _FORMULA.sub(r"\1'", value.replace("\r\n", "\n").replace("\r", "\n"))


def to_csv(table: pd.DataFrame, separator: str = ",") -> bytes:
    """UTF-8 text in which an apostrophe precedes whatever a spreadsheet would run as a formula."""
    safe = table.rename(columns=_defused)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, table.iloc[:, position].astype(object).map(_defused))
    return safe.to_csv(index=False, sep=separator, lineterminator="\n").encode(errors="replace")


def to_excel(table: pd.DataFrame) -> bytes:
    """A workbook whose text cells are typed as text, so that 0042 and =A1 stay as they are."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        table.to_excel(writer, index=False)
        for row in writer.book.active.iter_rows():
            for cell in row:
                if isinstance(cell.value, str):
                    cell.data_type = "s"
    return buffer.getvalue()


def to_zip(run: Run) -> bytes:
    """Every available table, a CSV file each."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in available(run):
            archive.writestr(f"{name}.csv", to_csv(TABLES[name](run)))
    return buffer.getvalue()


_ENCODERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    "": to_csv,
    ".csv": to_csv,
    ".txt": to_csv,
    ".tsv": lambda table: to_csv(table, "\t"),
    ".xlsx": to_excel,
    ".parquet": lambda table: table.to_parquet(index=False),
}


def encoder_for(path: str | os.PathLike[str]) -> Callable[[pd.DataFrame], bytes]:
    """The format that the name of ``path`` asks for."""
    if (suffix := Path(path).suffix.lower()) not in _ENCODERS:
        known = ", ".join(filter(None, _ENCODERS))
        raise InputError(f"Cannot write a table to {str(path)!r}: end its name with {known}.")
    return _ENCODERS[suffix]


def write(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table atomically, in the format of its suffix."""
    content = encoder_for(path)(table)
    with replacing(path) as file:
        file.write(content)
