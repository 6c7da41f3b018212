"""The mask of observed views, from an array, a variable or a table."""

import numpy as np

from mvcore.errors import InputError, check_integer, name_some
from mvcore.io.contents import Contents
from mvcore.io.formats import read_files
from mvcore.io.options import Options
from mvcore.io.orientation import stand_upright
from mvcore.io.sources import is_file
from mvcore.tables.block import Block, feature_block
from mvcore.tables.table import Table


def read_mask(contents: Contents, views: list[Block]) -> Block | None:
    """The mask as samples x views, from the ``mask`` option or else from the data file."""
    options, names = contents.options, [view.name for view in views]
    masks, ids = contents.masks, None
    if is_file(options.mask):
        plain = Options(encoding=options.encoding)
        found = read_files([options.mask], Contents(plain, contents.budget, "mask"))
        masks = [*found.masks, *(part for part in found.parts if isinstance(part, Table))]
    elif options.mask is not None:
        masks = [np.asarray(options.mask)]
    if not masks:
        if options.mask is not None or options.fold:
            raise InputError("No mask was found.")
        return None
    mask = masks[check_integer("fold", options.fold, 0, len(masks) - 1)]
    if isinstance(mask, Table):
        contents.notes.append(f"Used {mask.name!r} as the mask.")
        mask, ids = _from_table(mask, names)
    if len(masks) > 1:
        contents.notes.append(f"Used mask {options.fold} of {len(masks)} (fold= picks another).")
    if mask.ndim != 2 or len(views) not in mask.shape or not np.isin(mask, (0, 1)).all():
        raise InputError(
            f"The mask must hold 1 (observed) or 0 for each sample and each of the {len(views)} "
            f"views. Its shape is {mask.shape}."
        )
    upright = mask if ids or mask.shape[1] == len(views) else mask.T
    return Block("mask", upright.astype(np.float32), ids)


def _from_table(table: Table, views: list[str]) -> tuple[np.ndarray, list[str] | None]:
    (upright,) = stand_upright([table.take(table.filled_rows)], [True], Options(), views)
    id_places = [] if upright.id_place is None else [upright.id_place]
    block = feature_block(upright.table, upright.ids, [*id_places, *upright.spare_ids])
    columns = block.features or []
    if set(views) <= set(columns):
        return block.matrix[:, [columns.index(view) for view in views]], block.ids
    if set(views) & set(columns) or (block.ids and len(columns or views) != len(views)):
        raise InputError(
            f"The mask has the columns {name_some(columns)}, but the views are {name_some(views)}."
        )
    return block.matrix, block.ids
