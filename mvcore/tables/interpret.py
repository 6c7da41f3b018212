"""From raw tables, variables and blocks to views, labels and masks that are ready to join."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mvcore.errors import InputError, name_some
from mvcore.tables import columns, roles
from mvcore.tables.contents import Contents, Names, Part, Raw, Variables
from mvcore.tables.evidence import choose_keys
from mvcore.tables.header import find_table
from mvcore.tables.keys import Key, offer
from mvcore.tables.links import SOLID, link
from mvcore.tables.long import widen
from mvcore.tables.matrix_sides import transposed
from mvcore.tables.numbers import NUMBER, has_fraction
from mvcore.tables.options import PER_TABLE
from mvcore.tables.table import Block, Table, strings, text_array
from mvcore.tables.upright import stand_upright
from mvcore.tables.variables import blocks_of
from mvcore.tables.wide import split_as_asked


class Meaning(NamedTuple):
    views: list[Block]
    labels: Block | None
    masks: list[Block]


def add(raw: Raw, contents: Contents) -> None:
    """Add what a reader has found, in the role that its file was given for or its name shows."""
    if not isinstance(raw, Table):
        contents.parts += blocks_of(raw, contents) if isinstance(raw, Variables) else [raw]
        return
    table = _in_role(raw, contents)
    if any(isinstance(part, Table) and _are_copies(part, table) for part in contents.parts):
        contents.notes.append(f"Skipped a second copy of {table.name!r}.")
    elif table.role == "views" and (parts := widen(table, contents)) is not None:
        contents.parts += parts
    elif contents.wants(table.name) or table.role in ("labels", "mask"):
        contents.parts.append(table)
    elif (asked := contents.options.label_column) and table.find(asked) is not None:
        contents.parts.append(replace(table, role="labels"))


def interpret(contents: Contents, known: Names = ()) -> Meaning:
    """``known`` are the columns of a fitted model, when the parts hold new samples for it."""
    options, outline = contents.options, contents.outline
    contents.role = "views"
    _check_names("views", contents.chosen, outline.views)
    for option, tables in vars(options).items():
        if option in PER_TABLE and isinstance(tables, Mapping):
            _check_names(option, tables, [*outline.views, *outline.columns])
    parts = upright_parts(contents, known)
    for part in parts:
        names = part.column_names if isinstance(part, Table) else part.features
        if part.role == "views" or isinstance(part, Table):
            outline.features[part.name] = outline.features.get(part.name, []) + (names or [])
    outline.turned = {part.name for part in parts if part.transposed}
    for option in ("drop", "categorical"):
        every = [name for names in outline.features.values() for name in names]
        _check_names(option, getattr(options, option), every, str.casefold)
    found: dict[str, list[Block]] = {"views": [], "labels": [], "mask": []}
    # Tables of labels come first, since the views may repeat their column.
    for part in sorted(parts, key=lambda part: part.role != "labels" or isinstance(part, Block)):
        for block in _blocks(part, found["labels"], contents, known):
            found[block.role].append(block)
    views = found["views"]
    if isinstance(options.views, Mapping) and options.views:
        views = split_as_asked(views, options.views)
    for v, view in enumerate(views):  # files of one name in two folders
        free = (view.name if n == 1 else f"{view.name} ({n})" for n in count(1))
        views[v] = replace(view, name=next(n for n in free if all(n != b.name for b in views[:v])))
    return Meaning(views, _labels(found["labels"], contents), found["mask"])


def upright_parts(contents: Contents, known: Names = ()) -> list[Part]:
    """Each part with its samples in rows, and with the IDs that the evidence speaks for."""
    options, notes, parts = contents.options, contents.notes, contents.parts
    offers = [offer(part, options, known) for part in parts if part.role != "notes"]
    keys = choose_keys(offers, options.match_ids, notes)
    if len(offers) < len(parts):
        kept = [p for p in parts if p.role != "notes" or _holds_data(p, keys, contents)]
        contents.parts = [replace(p, role="views") if p.role == "notes" else p for p in kept]
        return upright_parts(contents, known)
    others = [[other for other in keys if other and other is not key] for key in keys]
    return [stand_upright(*chosen, notes) for chosen in zip(offers, keys, others, strict=True)]


def _check_names(option: str, given: Names, names: list[str], fold: Any = str) -> None:
    if unknown := [name for name in given if fold(name.strip()) not in map(fold, names)]:
        there = name_some(list(dict.fromkeys(names)), 12)
        raise InputError(f"{option}= names {name_some(unknown)}, but the files have {there}.")


def _in_role(table: Table, contents: Contents) -> Table:
    name, role, chosen = table.name, contents.role, table.name in contents.chosen
    role = table.role if role == "views" and not chosen else role
    free, notes = role == "views" and not chosen, [] if role == "notes" else contents.notes
    try:
        header = None if role == "mask" else contents.options.of("header", name)
        table = table if table.header else find_table(table, header, notes)
    except InputError:  # of no concern in a table that will not be used
        unchosen = free and contents.chosen and not roles.names_label_table(name)
        if not (role == "notes" or unchosen):
            raise
    contents.outline.columns[name] = table.column_names
    filled = table.take(table.filled_rows) if role == "mask" or roles.names_mask(name) else None
    if free and filled and np.isin(filled.numbers[:, 1:], (0, 1)).all():
        role = "mask"
    elif free and roles.names_label_table(name):
        # Beside x.csv, y.csv may well be a view, and so may label_free.csv.
        narrow = table.n_columns - table.indexed <= 2 or table.n_rows == 1
        classes = (narrow and not has_fraction(table.numbers)) or columns.label_columns(table)
        role = "labels" if classes or roles.words(name).endswith(("label", "labels")) else role
    if free and role != "views" and roles.words(name) not in ("label", "labels"):
        notes.append(f"Used {name!r} as the {role}, because of its name.")
    return replace(filled if filled and role == "mask" else table, role=role)


def _are_copies(a: Table, b: Table) -> bool:
    alike = (a.name, a.header, a.role) == (b.name, b.header, b.role)
    return alike and np.array_equal(a.numbers, b.numbers, True) and a.column(0) == b.column(0)


def _holds_data(sheet: Part, keys: list[Key | None], contents: Contents) -> bool:
    """A sheet that looks like notes is data if it has the samples of the others."""
    assert isinstance(sheet, Table)
    own = offer(sheet, replace(contents.options, id_column=None)).keys
    found = any(link(ours, theirs)[0] == SOLID for ours in own for theirs in keys if theirs)
    if not any(keys) and (sheet.kinds == NUMBER).mean() >= 0.5:
        found = all(part.n_rows == sheet.n_rows for part in contents.parts if part.role == "views")
    if not found:
        contents.notes.append(f"Skipped the sheet {sheet.name!r}: it has none of the samples.")
    return found


def _blocks(part: Part, labels: list[Block], contents: Contents, known: Names) -> list[Block]:
    options, asked = contents.options, contents.options.label_column
    if isinstance(part, Block):
        if part.role != "views":
            return [part]
        if part.features is part.ids is None and options.of("orientation", part.name) == "columns":
            return [transposed(part)]
        dropped = {name: columns.AS_ASKED for name in options.drop if name in (part.features or [])}
        kept = np.flatnonzero([name not in dropped for name in part.features or []])
        return [replace(part.with_features(kept), dropped=dropped) if dropped else part]
    if part.role == "mask":
        return [columns.feature_block(part, dict.fromkeys(part.spare_ids, ""))]
    if part.role == "labels":
        return [] if asked is False else [columns.labels_of(part, asked, contents.notes)]
    names = {name for block in labels for name in block.features or [] if part.header}
    view, *found = columns.view_blocks(part, options, names, known)
    if view.matrix.shape[1]:
        return [view, *found]
    if not found:
        raise InputError(
            f"{view.name!r} has no column that can be a feature: it has "
            f"{name_some(part.column_names)}. Is separator= right?"
        )
    contents.notes += [] if asked else columns.cautions([view])
    return found


def _labels(found: list[Block], contents: Contents) -> Block | None:
    """The first set of labels. Each view may repeat it for its own samples."""
    given, asked = contents.options.labels, contents.options.label_column
    found = [block for block in found if block.name in contents.label_files] or found
    if found and found[0].features is None:  # an array
        return found[0]
    names = {block: (block.features or [""])[0].casefold() for block in found}
    if asked:  # a modality's column is called modality:column, and answers to both
        found = [b for b in found if f":{names[b]}".endswith(f":{asked.casefold()}")]
    if not found and (asked or (asked is None and given is not None)):
        raise InputError(f"Found no labels in a file, column or variable named {asked or given!r}.")
    if not found or asked is False:
        return None
    same = [b for b in found if b.ids and names[b].split(":")[-1] == names[found[0]].split(":")[-1]]
    if len(same) < 2 or found[0].ids is None:
        return found[0]
    labels = pd.concat([pd.Series(b.matrix[:, 0], strings(b.ids)) for b in same]).dropna()
    labels = labels[~labels.reset_index().duplicated().to_numpy()]
    if not len(twice := labels.index[labels.index.duplicated()]):
        matrix = labels.to_numpy()[:, None]
        return replace(found[0], matrix=matrix, ids=text_array(labels.index), blank=None)
    if asked or same[0].features == same[1].features:
        ours, theirs, *_ = labels[twice[0]].tolist()
        raise InputError(
            f"The sample {twice[0]!r} is labelled {ours!r} in one table and {theirs!r} in "
            "another. Correct it, or give the labels with labels=."
        )
    differing = name_some([name for block in same for name in block.features or []])
    contents.notes.append(f"Took no labels, since {differing} differ. Name one in label_column=.")
    return None
