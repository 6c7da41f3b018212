"""Give each column of the tables its part: sample ID, label, feature, or none."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.io.contents import Contents
from mvcore.io.matrix_sides import transposed
from mvcore.io.options import Options
from mvcore.io.orientation import Upright, stand_upright
from mvcore.tables import roles
from mvcore.tables.block import Block, feature_block, label_block
from mvcore.tables.table import Table


def make_blocks(
    contents: Contents, label_file: Contents, features: Collection[str] | None = None
) -> tuple[list[Block], list[Block]]:
    """Return the views, and all sets of labels with the preferred one first.

    ``features`` are the columns of a fitted model, when the files hold new samples for it.
    """
    options = contents.options
    given = [part for part in label_file.parts if isinstance(part, Table)]
    tables = [*(part for part in contents.parts if isinstance(part, Table)), *given]
    for_labels = [
        any(table is other for other in given)
        or (roles.holds_labels(table) and table.name not in contents.chosen)
        for table in tables
    ]
    in_rows = [
        (labels and table.n_rows > 2) or _has_features(table, features)
        for table, labels in zip(tables, for_labels, strict=True)
    ]
    uprights = stand_upright(
        tables, in_rows, _sparing_labels(options, tables, for_labels), features or ()
    )
    _check_names(options, [upright.table for upright in uprights], contents.parts)
    labels = list(label_file.labels)
    for upright, only_labels in reversed(list(zip(uprights, for_labels, strict=True))):
        contents.notes += upright.table.notes
        if only_labels and options.label_column is not False:
            labels.append(_from_label_table(upright, options))
    label_names = {name.casefold() for block in labels for name in block.features or []}
    views, pending = [], iter(zip(uprights, for_labels, strict=True))
    for part in contents.parts:
        if isinstance(part, Block):
            views.append(_from_matrix(part, options))
            continue
        upright, only_labels = next(pending)
        if not only_labels and (not contents.chosen or part.name in contents.chosen):
            view, found = _from_view_table(upright, options, label_names, features or ())
            labels += found
            if view.matrix.shape[1]:
                views.append(view)
            elif not found:
                raise InputError(
                    f"{view.name!r} has no column that can be a feature: it has "
                    f"{name_some(upright.table.column_names)}. Is separator= right?"
                )
    return views, labels + contents.labels


def _has_features(table: Table, features: Collection[str] | None) -> bool:
    """Known feature names in the header settle the orientation."""
    if features is None:
        return False
    in_header = sum(name in features for name in table.header or [])
    return in_header >= sum(name in features for name in table.column(0)) and (
        in_header > 0 or not table.header
    )


def _sparing_labels(options: Options, tables: list[Table], for_labels: list[bool]) -> Options:
    """One orientation or ID column for all tables need not fit a table of labels."""
    views = [table for table, labels in zip(tables, for_labels, strict=True) if not labels]
    if isinstance(options.orientation, str):
        options = replace(options, orientation={t.name: options.orientation for t in views})
    if isinstance(name := options.id_column, str):
        having = views + [table for table in tables if table.find(name) is not None]
        options = replace(options, id_column={table.name: name for table in having})
    return options


def _check_names(options: Options, tables: list[Table], parts: list[Table | Block]) -> None:
    named = {name for part in parts if isinstance(part, Block) for name in part.features or []}
    for option in ("drop", "categorical"):
        for name in getattr(options, option):
            if name not in named and all(table.find(name) is None for table in tables):
                raise InputError(f"{option} names the column {name!r}, which no table has.")


def _places(table: Table, names: Collection[str]) -> list[int]:
    return [place for name in names if (place := table.find(name)) is not None]


def _from_matrix(block: Block, options: Options) -> Block:
    if block.ids is None and options.of("orientation", block.name) == "columns":
        return transposed(block)
    if block.features and options.drop:
        dropped = {name: "as asked" for name in options.drop if name in block.features}
        kept = np.flatnonzero(~np.isin(block.features, list(dropped)))
        return replace(block.with_features(kept), dropped=dropped)
    return block


def _from_label_table(upright: Upright, options: Options) -> Block:
    table, ids = upright.table, upright.ids
    if table.n_rows == 1 and ids is None and table.header is None:  # labels on one line
        values = [
            label_block(table.take(columns=[c]), 0, None).matrix for c in range(table.n_columns)
        ]
        return Block(table.name, np.vstack(values), features=["row 1"])
    taken = {upright.id_place, *upright.spare_ids}
    others = [c for c in range(table.n_columns) if c not in taken]
    if not others:  # a single column, whatever it looked like
        return label_block(table, table.n_columns - 1, None)
    asked = _places(table, [options.label_column] if options.label_column else [])
    places = asked or (others if len(others) == 1 else roles.label_columns(table))
    if len(places) != 1:
        raise InputError(
            f"{table.name!r} has several columns that may be the labels: "
            f"{name_some([table.column_names[c] for c in places or others])}. "
            "Name one with label_column=."
        )
    return label_block(table, places[0], ids)


def _from_view_table(
    upright: Upright, options: Options, label_names: set[str], features: Collection[str]
) -> tuple[Block, list[Block]]:
    """A table's features, and its columns of labels. Neither IDs nor labels become features."""
    table, asked = upright.table, options.label_column
    wanted = {table.column_names[c] for c in _places(table, options.categorical)}
    wanted |= {name.partition("=")[0] for name in features if "=" in name}
    label_places = _places(table, [asked] if asked else [])
    if asked is not False:
        label_places += roles.label_columns(table)
        label_places += _places(table, label_names) if table.header else []
    reasons = {
        **dict.fromkeys([*upright.spare_ids, *roles.named_id_columns(table)], "IDs or row numbers"),
        **dict.fromkeys(roles.remark_columns(table), "remarks"),
        **dict.fromkeys(label_places, "labels"),
    }
    reasons = {c: why for c, why in reasons.items() if table.column_names[c] not in wanted}
    reasons |= dict.fromkeys(_places(table, options.drop), "as asked")
    id_places = [] if upright.id_place is None else [upright.id_place]
    block = feature_block(table, upright.ids, [*reasons, *id_places], wanted)
    dropped = {table.column_names[c]: why for c, why in reasons.items() if c not in id_places}
    block = replace(
        block,
        dropped=dropped | block.dropped,
        id_column=next((table.column_names[c] for c in id_places), None),
        transposed=upright.transposed,
    )
    labelled = [c for c in dict.fromkeys(label_places) if reasons.get(c) == "labels"]
    return block, [label_block(table, c, upright.ids) for c in labelled]
