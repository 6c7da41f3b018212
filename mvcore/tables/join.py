"""Line up the rows of several blocks: by sample ID where there are IDs, else by position."""

from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mvcore.errors import InputError, name_some
from mvcore.tables.table import Block, Text
from mvcore.tables.trimming import loose


class DistinctIds(list[str]):
    """Sample IDs that a join has found to be distinct, so that nothing need check them again."""


def join(
    views: list[Block], extras: list[Block], match_ids: str | None
) -> tuple[Text | None, list[np.ndarray]]:
    """The IDs of the samples, and for each block the row that holds each sample, or -1.

    ``extras``, such as labels, follow but add no sample. With ``match_ids=None``, IDs that only
    ``"loose"`` would match are refused as ambiguous.
    """
    blocks = [*views, *extras]
    named, bare = [b for b in blocks if b.ids], [view.name for view in views if not view.ids]
    if len(bare) == len(views):
        rows = _by_position(blocks)
        return next((b.ids.take(r) for b, r in zip(blocks, rows, strict=True) if b.ids), None), rows
    if bare:
        raise InputError(
            f"There are sample IDs in {named[0].name!r}, but none were found in {name_some(bare)}. "
            "Name the column with id_column=, or match rows by position with id_column=False."
        )
    codes, spellings = _numbered(named, loosely=match_ids == "loose")
    n_samples = max(codes[view].max() for view in views) + 1
    rows = [_rows(b, codes[b], n_samples) if b.ids else _beside(b, views, codes) for b in blocks]
    if match_ids is None:
        _refuse_near_misses(codes, spellings)
    for extra, found in zip(extras, rows[len(views) :], strict=True):
        if (found < 0).all():
            raise InputError(no_common_id(extra, views[0]))
        if extra.role == "mask" and len(absent := spellings[:n_samples].filter(found < 0)):
            raise InputError(f"The mask has no row for the sample {name_some(absent)}.")
    return spellings[:n_samples], rows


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


def no_common_id(block: Block, other: Block) -> str:
    ids = " against ".join(name_some(b.ids or [], 3) for b in (block, other))
    return f"{block.name!r} has no sample ID in common with {other.name!r}: {ids}."


def _numbered(blocks: list[Block], loosely: bool) -> tuple[dict[Block, np.ndarray], Text]:
    """Number the IDs as they are first seen. Return each block's numbers, and each ID once."""
    new = [block for block in blocks if block is blocks[0] or block.ids != blocks[0].ids]
    ids = pa.concat_arrays([block.ids for block in new])
    growth, rising = np.diff(pc.binary_length(ids)), pc.less(ids[:-1], ids[1:])
    if len(new) == 1 and not loosely and np.where(growth, growth > 0, rising).all():
        return dict.fromkeys(blocks, np.arange(len(ids))), ids  # in order, so none comes twice
    encoded = (loose(ids) if loosely else ids).dictionary_encode()
    numbers, spellings = encoded.indices.to_numpy(), encoded.dictionary
    parts = dict(zip(new, np.split(numbers, np.cumsum([b.n_rows for b in new])), strict=False))
    if loosely:
        spellings = ids.take(np.unique(numbers, return_index=True)[1])
    return {block: parts.get(block, parts[blocks[0]]) for block in blocks}, spellings


def _rows(block: Block, codes: np.ndarray, n_samples: int) -> np.ndarray:
    """Invert a block's sample numbers."""
    rows = np.full(max(n_samples, codes.max() + 1), -1)
    rows[codes] = np.arange(len(codes))
    if block.ids is not None and np.count_nonzero(rows >= 0) < len(codes):
        twice = block.ids.filter(np.bincount(codes)[codes] > 1).unique()
        raise InputError(f"Duplicate sample IDs in {block.name!r}: {name_some(twice)}.")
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
            "id_column=, header= and orientation=."
        )
    return places


def _beside(extra: Block, views: list[Block], codes: dict[Block, np.ndarray]) -> np.ndarray:
    """Rows without IDs can follow tables with IDs only if those all have one order."""
    if not all(np.array_equal(codes[view], codes[views[0]]) for view in views):
        raise InputError(
            f"{extra.name!r} has no sample IDs, and the views list different samples or orders, "
            "so its rows cannot be matched. Give it an ID column."
        )
    return _by_position([views[0], extra])[1]


def _refuse_near_misses(codes: dict[Block, np.ndarray], spellings: Text) -> None:
    """0042 here and 42 there would otherwise split one sample in two."""
    listed = {b: np.bincount(found, minlength=len(spellings)) > 0 for b, found in codes.items()}
    for (a, ours), (b, theirs) in combinations(listed.items(), 2):
        here, there = spellings.filter(ours & ~theirs), spellings.filter(theirs & ~ours)
        if here and there and (twins := pc.index_in(loose(here), loose(there))).drop_null():
            name, twin = here.filter(twins.is_valid())[0], there.take(twins.drop_null())[0]
            raise InputError(
                f"{a.name!r} has the ID {str(name)!r} and {b.name!r} has {str(twin)!r}. Use "
                'match_ids="loose" if they are one sample, or match_ids="exact" if not.'
            )
