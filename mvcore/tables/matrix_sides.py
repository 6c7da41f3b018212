"""Orient masks, and matrices that have no names, by their shapes."""

from dataclasses import replace

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.tables.options import Options
from mvcore.tables.table import Block


def line_up(blocks: list[Block], lengths: list[int], options: Options) -> list[Block]:
    """Put in rows the one length that all have, or that labels and mask (``lengths``) confirm."""
    free = [b for b in blocks if b.features is None and not b.transposed]
    free = [b for b in free if options.of("orientation", b.name) is None]
    common = set.intersection(*({*b.matrix.shape} if b in free else {b.n_rows} for b in blocks))
    confirmed, undecided = common.intersection(lengths), all(b.either_way for b in blocks)
    common = confirmed or common
    if len(common) > 1 and undecided and not any(block.ids for block in blocks):
        if len(gaps := {_gaps_in_columns(block.matrix) for block in blocks} - {None}) != 1:
            raise InputError(
                f"Every view is {blocks[0].n_rows:,} x {blocks[0].matrix.shape[1]:,}, and nothing "
                'shows where the samples are. Use orientation="rows" or orientation="columns".'
            )
        common = {blocks[0].matrix.shape[True in gaps]}
    if len(common) != 1 or any(block.ids for block in blocks):
        return blocks
    turn = [block for block in free if block.n_rows not in common]
    square = {b: _gaps_in_columns(b.matrix) for b in free if {*b.matrix.shape} == common}
    one_width = len({block.matrix.shape[1] for block in blocks}) == 1
    if (one_width or len(turn) == len(blocks)) and not (confirmed or undecided):
        return blocks  # more likely a table that has lost rows; the join says so
    all_others = turn and len(turn) + len(square) == len(blocks)
    turn = turn + [b for b, gaps in square.items() if (all_others if gaps is None else gaps)]
    return [transposed(block) if block in turn else block for block in blocks]


def transposed(block: Block) -> Block:
    matrix = block.matrix if block.blank is None else block.matrix[~block.blank]
    return replace(block, matrix=matrix.T, blank=None, transposed=True)


def _gaps_in_columns(matrix: object) -> bool | None:
    """Whole NaN columns mark missing samples, as do whole NaN rows. None if neither tells."""
    if not isinstance(matrix, np.ndarray):
        return None
    gaps = np.isnan(matrix)
    in_columns, in_rows = gaps.all(axis=0).any(), gaps.all(axis=1).any()
    return None if in_columns == in_rows else bool(in_columns)


def fitted_mask(mask: Block, views: list[str]) -> Block:
    """The mask as samples x views."""
    matrix, columns = mask.matrix, mask.features or []
    if set(views) <= set(columns):
        matrix = matrix[:, [columns.index(view) for view in views]]
    elif set(views) & set(columns):
        raise InputError(f"The mask's columns {name_some(columns)} are not {name_some(views)}.")
    if matrix.ndim == 2 and matrix.shape[1] != len(views) and mask.ids is None:
        matrix = matrix.T
    if matrix.shape[1:] != (len(views),) or not np.isin(matrix, (0, 1)).all():
        raise InputError(
            f"The mask must hold 1 (observed) or 0 for each sample and each of the {len(views)} "
            f"views. Its shape is {mask.matrix.shape}."
        )
    return replace(mask, matrix=matrix.astype(np.float32), blank=None)
