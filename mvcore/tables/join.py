"""Line up the rows of several blocks: by sample ID where there are IDs, else by position."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mvcore.errors import InputError, name_some
from mvcore.tables.block import Block
from mvcore.tables.roles import loose_id, repeated


@dataclass(frozen=True)
class Join:
    """For each block, the row that holds each sample, or -1."""

    sample_ids: list[str] | None
    rows: list[np.ndarray]


def join(views: list[Block], extras: list[Block], match_ids: str | None = "exact") -> Join:
    """Match the samples of ``views``. ``extras``, such as labels, follow but add no sample.

    With ``match_ids=None``, IDs that only ``"loose"`` would match are refused as ambiguous.
    """
    if all(view.ids is None for view in views):
        ids = next((extra.ids for extra in extras if extra.ids), None)
        rows = _by_position([*views, *extras])
        named = next((i for i, extra in enumerate(extras) if extra.ids), 0)
        return Join(ids and [ids[r] for r in rows[len(views) + named]], rows)
    if any(view.ids is None for view in views):
        named_views = [view.name for view in views if view.ids is not None]
        raise InputError(
            f"There are sample IDs in {name_some(named_views)}, but none were found in "
            f"{name_some([view.name for view in views if view.ids is None])}. Name the column "
            "with id_column=, or match rows by position with id_column=False."
        )
    keys = [_keys(view, match_ids) for view in views]
    samples = keys[0].append(keys[1:])
    first_seen = ~samples.duplicated()
    samples = samples[first_seen]
    rows = [index.get_indexer(samples) for index in keys]
    for extra in extras:
        if extra.ids is None:
            rows.append(_beside(extra, views, keys))
        else:
            rows.append(_keys(extra, match_ids).get_indexer(samples))
    if match_ids is None and any((found < 0).any() for found in rows):
        _refuse_near_misses([*views, *extras])
    _refuse_strangers([*views, *extras], rows, len(views))
    spellings = np.array([name for view in views for name in view.ids or []], dtype=object)
    return Join(spellings[first_seen].tolist(), rows)


def spread(matrix: Any, rows: np.ndarray) -> Any:
    """The given rows of a matrix. Row -1 is NaN, None or, in a sparse matrix, empty."""
    if len(rows) == matrix.shape[0] and (rows == np.arange(len(rows))).all():
        return matrix
    if sparse.issparse(matrix):
        empty_row = sparse.csr_array((1, matrix.shape[1]), dtype=matrix.dtype)
        return sparse.vstack([matrix, empty_row], format="csr")[rows]
    taken = matrix[rows]
    if (rows < 0).any():
        if taken.dtype.kind != "f":
            taken = taken.astype(np.float64 if taken.dtype.kind in "biu" else object)
        taken[rows < 0] = np.nan if taken.dtype.kind == "f" else None
    return taken


def _keys(block: Block, match_ids: str | None) -> pd.Index:
    ids = block.ids or []
    keys = pd.Index([loose_id(name) for name in ids] if match_ids == "loose" else ids, dtype=object)
    if not keys.is_unique:
        twice = [ids[r] for r in np.flatnonzero(keys.duplicated(keep=False))]
        raise InputError(
            f"Duplicate sample IDs in {block.name!r}: {name_some(repeated(twice) or twice)}."
        )
    return keys


def _by_position(blocks: list[Block]) -> list[np.ndarray]:
    """An empty row is a missing view if the tables then line up, and otherwise mere spacing."""
    filled = [np.ones(b.n_rows, dtype=bool) if b.blank is None else ~b.blank for b in blocks]
    places = [np.flatnonzero(rows) for rows in filled]
    length = max(rows.max(initial=-1) for rows in places) + 1
    if all(len(rows) >= length for rows in filled):
        return [np.flatnonzero(np.any([rows[:length] for rows in filled], axis=0))] * len(blocks)
    if len({len(rows) for rows in places}) > 1:
        counts = ", ".join(f"{b.name!r} has {b.n_rows:,}" for b in blocks)
        raise InputError(
            f"Without sample IDs, rows are matched by position, but {counts}. Add IDs, or check "
            "header= and orientation=."
        )
    return places


def _beside(extra: Block, views: list[Block], keys: list[pd.Index]) -> np.ndarray:
    """Rows without IDs can follow tables with IDs only if those all have one order."""
    if not all(index.equals(keys[0]) for index in keys):
        raise InputError(
            f"{extra.name!r} has no sample IDs, and the views list different samples or orders, "
            "so its rows cannot be matched. Give it an ID column."
        )
    return _by_position([views[0], extra])[1]


def _refuse_near_misses(blocks: list[Block]) -> None:
    """0042 here and 42 there would otherwise split one sample in two."""
    seen: dict[str, tuple[str, int]] = {}
    listed = [set(block.ids or []) for block in blocks]
    loose = {name: loose_id(name) for name in set().union(*listed)}
    for b, block in enumerate(blocks):
        for name in block.ids or []:
            other, a = seen.setdefault(loose[name], (name, b))
            if other != name and other not in listed[b] and name not in listed[a]:
                raise InputError(
                    f"{blocks[a].name!r} has the ID {other!r} and {block.name!r} has {name!r}. "
                    'Use match_ids="loose" if they are one sample, or match_ids="exact" if not.'
                )


def _refuse_strangers(blocks: list[Block], rows: list[np.ndarray], n_views: int) -> None:
    for extra, found in zip(blocks[n_views:], rows[n_views:], strict=True):
        if (found < 0).all():
            raise InputError(no_common_id(extra, blocks[0]))


def no_common_id(block: Block, other: Block) -> str:
    return (
        f"{block.name!r} has no sample ID in common with {other.name!r}: its IDs are "
        f"{name_some(block.ids or [], 3)}, against {name_some(other.ids or [], 3)}."
    )
