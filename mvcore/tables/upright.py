"""Stand a table with its samples in rows, by the key that was chosen for it."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.contents import Part
from mvcore.tables.keys import HEADER, POSSIBLE, ROW_NUMBERS, Key, Offer
from mvcore.tables.numbers import BLANK, NUMBER, TEXT
from mvcore.tables.table import Block, Table, strings


def stand_upright(offer: Offer, key: Key | None, others: list[Key], notes: list[str]) -> Part:
    """The offer's part with its IDs. ``others`` are the keys of the other tables."""
    table = offer.part
    if isinstance(table, Block):
        return replace(table, ids=key and key.values)
    if key.place == HEADER if key else offer.leaning == "columns":
        return _turned(table, offer.columns, key, others, notes)
    spare = {k.place for k in offer.columns if k.rank != POSSIBLE} | set(range(table.indexed))
    if key is None:
        return replace(table, spare_ids=spare)
    ids = key.values
    if len(key.filled) < len(ids):
        kept = (table.kinds[:, key.place] != BLANK) | (table.kinds.max(axis=1) >= NUMBER)
        table, ids = table.take(kept), ids.filter(kept)
        if (r := pc.index(ids, "").as_py()) >= 0:
            raise InputError(
                f"Data row {r + 1} of {table.name!r} has no ID in the column "
                f"{table.column_names[key.place]!r}. It reads {name_some(table.row(r))}."
            )
    return replace(table, ids=ids, id_place=key.place, spare_ids=spare | {key.place})


def _turned(
    table: Table, columns: list[Key], key: Key | None, others: list[Key], notes: list[str]
) -> Table:
    """The columns become samples, and the first column that describes them names the features."""
    table = table.take(table.kinds.max(axis=1) >= NUMBER)
    about = (table.kinds[:1_000] == TEXT).sum(axis=0) > (table.kinds[:1_000] == NUMBER).sum(axis=0)
    about[1:] &= about.mean() <= 0.5  # else it is the samples that hold text
    about[0] |= any(k.place == 0 and k.rank != POSSIBLE for k in columns)
    about[table.named(roles.names_annotation)] = True
    if key:  # among codes, a word that no other table has is no sample either
        shared = np.any([pc.is_in(key.values, other.filled) for other in others], axis=0)
        words = ~np.asarray(pc.match_substring_regex(key.values, r"\d|^$"))
        about |= words & ~shared & shared.any() & ~(words & shared & ~about).any()
        about |= np.asarray(pc.equal(key.values, "")) & (np.array(table.header) != "")
    places = np.flatnonzero(about).tolist()
    numbering = [k.place for k in columns if k.rank == ROW_NUMBERS and k.start is not None]
    naming = sorted(places, key=lambda c: c in numbering)[:1]
    if extra := [table.column_names[c] for c in places if c not in naming and c >= table.indexed]:
        notes.append(f"Not samples in {table.name!r}: {name_some(extra, 8)}.")
    if about.all() or not table.n_rows:
        raise InputError(f"{table.name!r} has no column of values, so they cannot be samples.")
    if (ids := key and key.values.filter(~about)) and "" in strings(ids):
        raise InputError(f"A sample in the columns of {table.name!r} has no ID.")
    header = strings(table.column(*naming)) if naming else None
    return replace(table.take(columns=~about).turned(), header=header, ids=ids)
