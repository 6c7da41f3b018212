"""Views and labels given as pandas objects."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.block import Block, feature_block, label_block, with_ids
from mvcore.tables.join import join, spread
from mvcore.tables.table import cell_text, from_frame


@dataclass(frozen=True)
class Aligned:
    """Matrices whose rows are the same samples, with the names that the frames carried."""

    views: list[Any]
    labels: Any
    sample_ids: list[str] | None
    feature_names: list[list[str] | None]


def align_frames(views: Sequence[Any], labels: Any, names: list[str]) -> Aligned:
    """Join DataFrames by their index or ID column, and encode their categories."""
    frames = {v: view for v, view in enumerate(views) if isinstance(view, pd.DataFrame)}
    labels = as_series(labels)
    indexed = [*frames.values(), *([labels] if isinstance(labels, pd.Series) else [])]
    blocks, extras = {}, []
    for v, frame in frames.items():
        blocks[v], found = _frame_block(frame, names[v], index_ids(frame, indexed))
        extras += found
    if isinstance(labels, pd.Series):
        ids = index_ids(labels, indexed) if any(b.ids for b in blocks.values()) else None
        extras = [Block("labels", labels.to_numpy()[:, None], ids)]
    elif labels is not None:
        extras = [Block("labels", np.asarray(labels).reshape(-1, 1))]
    matrices, features = (
        list(views),
        [blocks[v].features if v in blocks else None for v in range(len(views))],
    )
    for v, block in blocks.items():
        matrices[v] = block.matrix
    named = {v: block for v, block in blocks.items() if block.ids is not None}
    if not named:
        return Aligned(matrices, extras[0].matrix if extras else None, None, features)
    joined = join(list(named.values()), extras[:1])
    if len(named) < len(views) and any(b.ids != joined.sample_ids for b in named.values()):
        raise InputError(
            f"The view {name_some([n for v, n in enumerate(names) if v not in named])} has no "
            "sample IDs, and the others list different samples or orders. Give it an index of IDs."
        )
    for v, rows in zip(named, joined.rows, strict=False):
        matrices[v] = spread(matrices[v], rows)
    labels = spread(extras[0].matrix, joined.rows[-1]) if extras else None
    return Aligned(matrices, labels, joined.sample_ids, features)


def as_series(labels: Any) -> Any:
    """A DataFrame of labels, perhaps with a column of IDs, as a Series. Anything else as it is."""
    if not isinstance(labels, pd.DataFrame):
        return labels
    ids = [column for column in labels.columns if roles.names_samples(str(column))]
    frame = labels.set_index(ids[0]) if ids else labels
    if frame.shape[1] != 1:
        raise InputError(f"Labels must be one column, not {name_some(list(frame.columns))}.")
    return frame.iloc[:, 0]


def index_ids(item: Any, companions: Sequence[Any] = ()) -> list[str] | None:
    """The index as IDs. 0, 1, 2, ... counts only beside a filtered or shuffled part of itself."""
    index = item.index
    parts = (
        other.index.dtype.kind in "iu"
        and not _is_default(other.index)
        and other.index.isin(index).all()
        for other in companions
    )
    if _is_default(index) and not any(parts):
        return None
    return [cell_text(name) for name in index.tolist()]


def _is_default(index: pd.Index) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _frame_block(
    frame: pd.DataFrame, name: str, ids: list[str] | None
) -> tuple[Block, list[Block]]:
    """The frame's features, and any columns of labels."""
    if frame.empty:
        raise InputError(f"View {name!r} must be samples x features, not of shape {frame.shape}.")
    table = from_frame(frame, name)
    id_columns = [c for c in roles.id_columns(table) if c.rank == roles.NAMED]
    named = [c.place for c in id_columns]
    if named and frame.index.name is None and frame.index.dtype.kind in "iu":
        table, ids = with_ids(table, id_columns[0])
    label_places = roles.label_columns(table)
    others = sorted({*label_places, *roles.named_id_columns(table)} - set(named))
    block = feature_block(table, ids, [*named, *others])
    if left_out := [*(table.column_names[c] for c in others), *block.dropped]:
        message = f"Not used as features of {name!r} (labels, IDs or free text): "
        warnings.warn(message + name_some(left_out), stacklevel=2)
    if isinstance(frame.columns, pd.RangeIndex) and not block.categorical:
        block = replace(block, features=None)
    labels = [label_block(table, c, ids) for c in label_places]
    return replace(block, blank=None), [replace(found, blank=None) for found in labels]
