"""Give each column of an upright table its role: labels, a feature, categories, or none."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.contents import Names
from mvcore.tables.numbers import ABSENT, NUMBER, TEXT, has_fraction
from mvcore.tables.options import Options
from mvcore.tables.table import EXACT_INTEGERS, Block, Table, as_slice, strings

MOST_CATEGORIES = 100
AS_ASKED = "as asked"


def view_blocks(table: Table, options: Options, label_names: Names, known: Names) -> list[Block]:
    """A table's features, and its columns of labels. Neither IDs nor labels become features."""
    asked, names = options.label_column, table.column_names
    declared = {names[c] for c in _places(table, options.categorical)}
    declared |= {name.partition("=")[0] for name in known if "=" in name}
    labels = [] if asked is False else label_columns(table) + _places(table, label_names)
    ids = [c for c in table.named(roles.names_ids) if not has_fraction(table.numbers[:, c])]
    reasons = dict.fromkeys([*table.spare_ids, *ids], "IDs or row numbers")
    reasons |= {c: "remarks" for c in table.named(roles.names_remarks) if c in table.text_columns}
    reasons |= dict.fromkeys(labels, "labels")
    reasons = {c: why for c, why in reasons.items() if names[c] not in {*declared, *known}}
    given, dropped = _places(table, [asked] if asked else []), _places(table, options.drop)
    labels = [c for c in dict.fromkeys(given + labels) if c in given or c in reasons]
    reasons |= dict.fromkeys(given + dropped, AS_ASKED)
    for c in (table.id_place, *range(table.indexed)):
        reasons |= {} if c is None else {c: ""}
    view = feature_block(table, reasons, {*declared, *table.categorical})
    return [view, *(label_block(table, c) for c in labels if c not in dropped)]


def cautions(views: list[Block]) -> Iterator[str]:
    """A sentence on each kind of column that was encoded or left out unasked."""
    for view in views:
        if view.categorical:
            yield (
                f"Text columns of {view.name!r} used as categorical features: "
                f"{name_some(view.categorical)}. If one holds labels, name it in label_column=."
            )
        for reason in sorted(set(view.dropped.values()) - {AS_ASKED}):
            names = name_some([name for name, why in view.dropped.items() if why == reason])
            yield f"Not used as features of {view.name!r} ({reason}): {names}."


def labels_of(table: Table, asked: str | None, notes: list[str]) -> Block:
    """The labels in a table that holds nothing else of use."""
    if table.n_rows == 1 and table.ids is None and table.header is None:  # all on one line
        return label_block(table.turned(), 0)
    others = [c for c in range(table.n_columns) if c not in table.spare_ids]
    if not others:  # a single column, whatever it looked like
        return label_block(replace(table, ids=None), table.n_columns - 1)
    given = _places(table, [asked] if asked else [])
    places = given or (others if len(others) == 1 else label_columns(table))
    names = name_some([table.column_names[c] for c in places or others])
    if len(places) != 1:
        raise InputError(f"The labels in {table.name!r} may be {names}. Name one in label_column=.")
    if len(others) > 1 and not given:
        notes.append(f"Of {table.name!r}, only the labels {names} are used.")
    return label_block(table, places[0])


def label_columns(table: Table) -> list[int]:
    """Columns that are named like labels and hold classes: text or whole numbers that repeat."""
    return [
        c
        for c in table.named(roles.names_labels)
        if not has_fraction(table.numbers[:, c])
        and not (table.column_names[c].lower() == "y" and table.find("x") is not None)
        and roles.are_classes(len(table.column(c).unique()), table.n_rows)
    ]


def label_block(table: Table, c: int) -> Block:
    """One column as labels: numbers if they all are, otherwise text. Gaps are NaN or None."""
    values, numbers, name = categories(table, c), table.numbers[:, c], [table.column_names[c]]
    if c not in table.text_columns and not any(text[0].isalpha() for text in set(values) - {None}):
        exact = (np.abs(numbers) < EXACT_INTEGERS).all() and not has_fraction(numbers)
        values = numbers.astype(np.int64 if exact else np.float64)
    return Block(table.name, values[:, None], table.ids, name, "labels", table.blank_rows)


def feature_block(table: Table, reasons: dict[int, str], declared: Names = ()) -> Block:
    """Make features of all columns but those with a reason. Categories become ``column=value``."""
    names = table.column_names
    worded = {c for c, n in enumerate(names) if n in declared and table.kinds[:, c].max() > ABSENT}
    worded = {*worded, *table.text_columns} - reasons.keys()
    numeric = np.setdiff1d(np.arange(table.n_columns), [*reasons, *worded])
    parts, encoded = [table.numbers[:, as_slice(numeric)]], []
    features = [names[c] for c in numeric.tolist()]
    dropped = {names[c]: why for c, why in reasons.items() if why}
    for c in sorted(worded):
        if names[c] not in declared:
            _refuse_stray_text(table, c)
        codes, values = pd.factorize(categories(table, c), sort=True)
        n_rows = int((codes >= 0).sum())
        most = min(MOST_CATEGORIES, max(20, n_rows // 2), max(9, n_rows - 1))
        if len(values) > (10 * MOST_CATEGORIES if names[c] in declared else most):
            dropped[names[c]] = "free text"
            continue
        indicators = np.where(codes[:, None] < 0, np.nan, codes[:, None] == range(len(values)))
        parts.append(indicators.astype(table.numbers.dtype))
        features += [f"{names[c]}={value}" for value in values]
        encoded.append(names[c])
    matrix = np.hstack(parts) if encoded else parts[0]
    named = features if table.header or encoded else None
    id_column = None if table.id_place is None else names[table.id_place]
    how = table.role, table.blank_rows, id_column, table.transposed
    return Block(table.name, matrix, table.ids, named, *how, encoded, dropped)


def categories(table: Table, c: int) -> np.ndarray:
    """A column's text, with None for each gap, and each value in its commonest spelling."""
    encoded = table.column(c).dictionary_encode()
    texts, codes = strings(encoded.dictionary), encoded.indices.to_numpy()
    kinds = np.empty(len(texts), dtype=np.uint8)
    kinds[codes] = table.kinds[:, c]
    # Beside "mild" or "+", these are values in their own right.
    kept = {"none", "-"} if "+" in texts else {"none"} if TEXT in kinds else set()
    counts, usual = np.bincount(codes), dict[str, str]()
    values = np.full(len(texts), None)
    for i in sorted(range(len(texts)), key=lambda i: (-counts[i], texts[i])):
        if kinds[i] > ABSENT or texts[i].casefold() in kept:
            values[i] = usual.setdefault(roles.spelling_key(texts[i]), texts[i])
    return values[codes]


def _places(table: Table, names: Names) -> list[int]:
    return [place for name in names if (place := table.find(name)) is not None]


def _refuse_stray_text(table: Table, c: int) -> None:
    """One typing slip must not turn a column of measurements into categories."""
    kinds, ids = table.kinds[:, c], table.ids
    text_rows = np.flatnonzero(kinds == TEXT)
    if (kinds == NUMBER).sum() < len(text_rows) and not has_fraction(table.numbers[:, c]):
        return
    r, name = text_rows[0], table.column_names[c]
    value = table.cell(r, c)
    where = f"data row {r + 1}" if ids is None else f"sample {ids[r].as_py()!r}"
    mark = " check the decimal mark (decimal=)," if "," in value or value.count(".") > 1 else ""
    raise InputError(
        f"The column {name!r} of {table.name!r} holds numbers, but {where} has {value[:60]!r}. "
        f"Correct it,{mark} or name the column in drop= or categorical=."
    )
