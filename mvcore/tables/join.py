"""Line up the rows of several blocks: by sample ID where there are IDs, else by position."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from mvcore.errors import InputError, name_some
from mvcore.tables.block import Block
from mvcore.tables.roles import loose_id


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
    blocks = [*views, *extras]
    spellings = np.array([name for block in blocks for name in block.ids or []], dtype=object)
    keys = [loose_id(name) for name in spellings] if match_ids == "loose" else spellings
    encoded = pa.array(keys, pa.large_string()).dictionary_encode()  # numbered as first seen
    codes = np.split(encoded.indices.to_numpy(), np.cumsum([len(b.ids or []) for b in blocks]))
    n_samples = max(found.max(initial=-1) for found in codes[: len(views)]) + 1
    rows = [
        _beside(block, views, codes) if block.ids is None else _rows(block, found, n_samples)
        for block, found in zip(blocks, codes, strict=False)
    ]
    if match_ids is None and any((found < 0).any() for found in rows):
        _refuse_near_misses(blocks, rows)
    _refuse_strangers(blocks, rows, len(views))
    sample_ids = np.empty(n_samples, dtype=object)
    for view, found in reversed(list(zip(views, codes, strict=False))):
        sample_ids[found] = view.ids
    return Join(sample_ids.tolist(), rows)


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


def _rows(block: Block, codes: np.ndarray, n_samples: int) -> np.ndarray:
    """Invert a block's sample numbers."""
    counts = np.bincount(codes, minlength=n_samples)
    if (counts > 1).any():
        twice = np.array(block.ids, dtype=object)[counts[codes] > 1]
        raise InputError(
            f"Duplicate sample IDs in {block.name!r}: {name_some(list(dict.fromkeys(twice)))}."
        )
    rows = np.full(len(counts), -1)
    rows[codes] = np.arange(len(codes))
    return rows[:n_samples]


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


def _beside(extra: Block, views: list[Block], codes: list[np.ndarray]) -> np.ndarray:
    """Rows without IDs can follow tables with IDs only if those all have one order."""
    if not all(np.array_equal(found, codes[0]) for found in codes[: len(views)]):
        raise InputError(
            f"{extra.name!r} has no sample IDs, and the views list different samples or orders, "
            "so its rows cannot be matched. Give it an ID column."
        )
    return _by_position([views[0], extra])[1]


def _refuse_near_misses(blocks: list[Block], rows: list[np.ndarray]) -> None:
    """0042 here and 42 there would otherwise split one sample in two."""
    everywhere = (np.array(rows) >= 0).all(axis=0)
    unmatched = [
        [block.ids[r] for r in np.setdiff1d(np.arange(len(block.ids)), found[everywhere])]
        if block.ids
        else []
        for block, found in zip(blocks, rows, strict=True)
    ]
    listed = [set(names) for names in unmatched]
    seen: dict[str, tuple[str, int]] = {}
    for b, block in enumerate(blocks):
        for name in unmatched[b]:
            other, a = seen.setdefault(loose_id(name), (name, b))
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
