"""Views and labels that are already in memory, on the same path as files."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mvcore.errors import InputError, name_some
from mvcore.tables.columns import cautions
from mvcore.tables.contents import Contents, Part
from mvcore.tables.interpret import interpret
from mvcore.tables.join import join, spread
from mvcore.tables.options import Options
from mvcore.tables.table import Block, cell_text, from_frame, strings, values_text


class Aligned(NamedTuple):
    views: list[Any]
    labels: Any
    sample_ids: list[str] | None
    feature_names: list[list[str] | None]


def as_part(value: Any, name: str, role: str = "views") -> Part:
    """A DataFrame, or else a Series or array of labels or an array that is a mask."""
    if isinstance(value, pd.DataFrame):
        if value.empty:
            raise InputError(f"{name!r} must be samples x features, not of shape {value.shape}.")
        return replace(from_frame(value, name), role=role, samples_in="rows")
    matrix = np.asarray(value).reshape(-1, 1) if role == "labels" else np.asarray(value)
    if isinstance(value, pd.Series):
        ids, index = values_text(value.index), cell_text(value.index.name)
        return Block(name, matrix, ids, role=role, id_column=index)
    return Block(name, matrix, role=role)


def align_frames(views: Sequence[Any], labels: Any, names: list[str]) -> Aligned:
    """Join the DataFrames among the views. Views without IDs follow by position."""
    given = dict(zip(names, views, strict=True))
    frames = {name: view for name, view in given.items() if isinstance(view, pd.DataFrame)}
    contents = Contents(Options())
    contents.parts += [] if labels is None else [as_part(labels, "the labels", "labels")]
    contents.label_files = ["the labels"]
    contents.parts += [as_part(frame, name) for name, frame in frames.items()]
    try:
        blocks, found, _ = interpret(contents)
        named = [view for view in blocks if view.ids] or blocks
        ids, places = join(named, [found] if found else [], None)
    except InputError as error:
        hint = " mvcore.load takes DataFrames with these options." * ("=" in str(error))
        raise InputError(f"{error}{hint}") from None
    for caution in [*cautions(blocks), *contents.notes]:
        warnings.warn(caution, stacklevel=3)
    rows = {view.name: own for view, own in zip(named, places, strict=False)}
    reordered = any((own != np.arange(len(own))).any() for own in rows.values())
    if reordered and (bare := [name for name in names if name not in rows]):
        raise InputError(
            f"The view {name_some(bare)} has no sample IDs, and the others list different "
            "samples or orders. Give it an index of IDs."
        )
    features = dict.fromkeys(names)
    given |= {name: np.empty((len(frame), 0)) for name, frame in frames.items()}
    for view in blocks:
        given[view.name] = spread(view.matrix, rows.get(view.name, np.arange(view.n_rows)))
        unnamed = isinstance(frames[view.name].columns, pd.RangeIndex) and not view.categorical
        features[view.name] = None if unnamed and not view.transposed else view.features
    labels = found and spread(found.matrix, places[-1])
    return Aligned([*given.values()], labels, ids and strings(ids), [*features.values()])
