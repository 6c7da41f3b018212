"""Write results into a copy of an .h5mu or .h5ad file, as columns of obs and an entry of obsm."""

import shutil
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from mvcore.errors import InputError
from mvcore.io.anndata_files import Reader
from mvcore.io.companions import rows_for
from mvcore.io.hdf5 import member, open_hdf5
from mvcore.io.sources import refusing_damage
from mvcore.runs import Run, tables
from mvcore.tables.contents import Contents
from mvcore.tables.join import spread
from mvcore.tables.options import Options
from mvcore.tables.table import strings


def write_back(
    run: Run, source: str | Path, target: str | Path, match_ids: str | None = None
) -> None:
    """Copy ``source`` to ``target``, with the run's table of clusters and its embedding."""
    table = tables.clusters(run).set_index("sample_id").drop(columns="label", errors="ignore")
    table = table.astype({"cluster": "category"})
    annotate(source, target, table, run.model.embedding_, match_ids)


def annotate(
    source: str | Path,
    target: str | Path,
    columns: pd.DataFrame,
    embedding: np.ndarray,
    match_ids: str | None = None,
) -> None:
    """Add each column as ``obs["mvcore_<name>"]``, and the embedding as ``obsm["X_mvcore"]``.

    The index of ``columns`` holds the sample IDs. Observations that it lacks get gaps.
    """
    source, target = Path(source), Path(target)
    if target.exists() and target.samefile(source):
        raise InputError(
            f"Cannot write {str(target)!r}: results go into a copy, under another name."
        )
    contents = Contents(Options.checked({"match_ids": match_ids}))
    with source.open("rb") as stream, refusing_damage(source.name), open_hdf5(stream) as file:
        names = strings(Reader(contents, source.name).index(member(file, "obs")))
    rows = rows_for(pd.Series(0, columns.index.rename("sample_id")), names, contents)[1]
    table = columns.reset_index(drop=True).reindex(rows)
    partial = target.with_name(f".{target.name}.partial")
    try:
        shutil.copyfile(source, partial)
        with h5py.File(partial, "r+") as file:
            obs, new = member(file, "obs"), [f"mvcore_{name}" for name in table]
            for key, (_, column) in zip(new, table.items(), strict=True):
                _put_column(obs, key, column)
            order = [key for key in obs.attrs["column-order"] if key not in new]
            obs.attrs["column-order"] = np.array([*order, *new], dtype=h5py.string_dtype())
            obsm = member(file, "obsm") if "obsm" in file else _put(file, "obsm", "dict")
            _put(obsm, "X_mvcore", "array", spread(embedding, rows))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _put_column(obs: h5py.Group, key: str, column: pd.Series) -> None:
    if column.dtype.kind in "biuf":
        _put(obs, key, "array", column.to_numpy())
        return
    values = pd.Categorical(column)
    names = np.array(list(map(str, values.categories)), dtype=h5py.string_dtype())
    if obs.attrs.get("encoding-version") == "0.1.0":  # anndata before 0.8
        categories = _put(obs.require_group("__categories"), key, "string-array", names)
        categories.attrs["ordered"] = False
        obs.pop(key, None)
        obs.create_dataset(key, data=values.codes).attrs["categories"] = categories.ref
        return
    group = _put(obs, key, "categorical")
    group.attrs["ordered"] = False
    _put(group, "codes", "array", values.codes)
    _put(group, "categories", "string-array", names)


def _put(group: h5py.Group, key: str, encoding: str, values: np.ndarray | None = None) -> Any:
    """An element of the AnnData format, in place of any of that name."""
    if group.get(key, getlink=True):
        del group[key]
    node = group.create_group(key) if values is None else group.create_dataset(key, data=values)
    version = "0.1.0" if encoding == "dict" else "0.2.0"
    node.attrs.update({"encoding-type": encoding, "encoding-version": version})
    return node
