"""Which columns are sample IDs or labels, judged by their names and their values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvcore.tables.numbers import ABSENT, NUMBER, TEXT
from mvcore.tables.table import Table

_SAMPLE = "sample|patient|subject|participant|specimen|individual|barcode|obs|observation"
SAMPLE_NAME = re.compile(rf"({_SAMPLE})s?( ?(ids?|names?|no|number|code|key|barcode))?|ids?")
_ID_NAME = re.compile(r"(.* )?(id|uuid|identifier)|names?|index|key|row ?names?")
_UNNAMED = re.compile(r"|unnamed 0|index level 0")
_FEATURE_NAME = re.compile(
    r"(gene|feature|probe|protein|variable|metabolite|term|otu|taxon|hugo|ensembl)s?"
    r"( ?(ids?|names?|symbols?))?|symbol|id ref"
)
_LABEL_NAME = re.compile(
    r"((true|class|cluster|gt) ?)?labels?|class(es|id| id| name)?|(ground ?)?truth|targets?"
    r"|y( true)?|gt|gnd|subtype|cell ?type|diagnosis|cluster|species|outcome"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_LONGEST_NAME = 200


def words(name: str) -> str:
    """``SampleID``, ``sample_id`` and ``Sample Id`` all give ``sample id``."""
    return _WORD_BREAK.sub(" ", name[:_LONGEST_NAME]).strip().casefold()


def names_samples(name: str) -> bool:
    return bool(SAMPLE_NAME.fullmatch(words(name)))


def names_features(name: str) -> bool:
    return bool(_FEATURE_NAME.fullmatch(words(name)))


def names_ids(name: str) -> bool:
    return names_samples(name) or bool(_ID_NAME.fullmatch(words(name)))


def names_labels(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(words(name)))


def names_label_table(name: str) -> bool:
    """Is this the name of a file or sheet of labels, such as ``labels`` or ``tcga_labels``?"""
    return names_labels(name) or words(name).endswith((" label", " labels"))


def loose_id(text: str) -> str:
    """An ID without what programs change on the way: case, leading zeros, R's X and dots."""
    text = unicodedata.normalize("NFKC", text).casefold().removesuffix(".0")
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[-_. ]", "-", text))


@dataclass(frozen=True)
class IdColumn:
    """A column that may hold the sample IDs. A lower rank is likelier."""

    place: int
    rank: int
    values: list[str]

    @cached_property
    def keys(self) -> set[str]:
        return set(self.values) - {""}


# Ranks. One that is IF_SHARED holds IDs only if another table has the same values.
NAMED, UNIQUE, UNNAMED, ROW_NUMBERS, IF_SHARED = range(5)


def id_columns(table: Table, features: Collection[str] = ()) -> list[IdColumn]:
    """Every column that may hold IDs, likeliest first, among those not known as ``features``."""
    found = []
    for c in sorted({0, table.n_columns - 1, *table.text_columns.tolist(), *_whole_named(table)}):
        name = table.header[c] if table.header else None
        if table.column_names[c] in features or (name and names_labels(name)):
            continue
        if (rank := _id_rank(table, c, name)) is not None:
            found.append(IdColumn(c, rank, table.column(c)))
    return sorted(found, key=lambda column: column.rank)


def label_columns(table: Table) -> list[int]:
    """Columns that are named like labels and hold text or whole numbers."""
    header = table.header or []
    places = {*table.text_columns.tolist(), *_whole_named(table)}
    found = [c for c in sorted(places) if header and names_labels(header[c])]
    return [c for c in found if words(header[c]) != "y" or not _is_coordinate(table, c)]


def named_id_columns(table: Table) -> list[int]:
    """Columns of whole numbers that are named like IDs."""
    return [c for c in _whole_named(table) if names_ids(table.column_names[c])]


def categories(table: Table, c: int) -> np.ndarray:
    """A column's text, with None for each gap."""
    values = np.array(table.column(c), dtype=object)
    present = table.kinds[:, c] >= NUMBER
    if (table.kinds[:, c] == TEXT).any() or "+" in values:
        # Beside "mild" or "+", these are values in their own right.
        kept = {"none", "-"} if "+" in values else {"none"}
        spelled = np.flatnonzero(table.kinds[:, c] == ABSENT)
        present[spelled] = [values[r].casefold() in kept for r in spelled]
    values[~present] = None
    return values


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _whole_named(table: Table) -> list[int]:
    """Columns that are named like IDs or labels, and hold no fraction."""
    return [
        c
        for c, name in enumerate(table.header or [])
        if not name[-1:].isdigit()  # spares most names of a very wide table the patterns
        and (names_ids(name) or names_labels(name))
        and _is_whole(table.numbers[:, c])
    ]


def _is_coordinate(table: Table, c: int) -> bool:
    return table.find("x") is not None or 2 * len(set(table.column(c))) > table.n_rows


def _is_whole(numbers: np.ndarray) -> bool:
    return not (np.floor(numbers) < numbers).any()


def _id_rank(table: Table, c: int, name: str | None) -> int | None:
    kinds, numbers = table.kinds[table.filled_rows, c], table.numbers[table.filled_rows, c]
    has_text, n_rows = (kinds == TEXT).any(), len(kinds)
    if not (kinds >= NUMBER).any():
        return None
    if name and names_samples(name) and (has_text or _is_whole(numbers) or c == 0):
        return NAMED
    unnamed = name is not None and c == 0 and _UNNAMED.fullmatch(words(name))
    if not (unnamed or _is_whole(numbers)):
        return None
    values = [value for value in table.column(c) if value]
    distinct = len(set(values)) > 0.8 * n_rows
    mostly_text = 2 * (kinds == TEXT).sum() > n_rows
    counts_up = not has_text and n_rows > 1 and (np.diff(numbers) == 1).all()
    if unnamed:
        return ROW_NUMBERS if counts_up else UNNAMED
    if distinct and name and names_ids(name):
        return ROW_NUMBERS if counts_up and words(name) == "index" else UNIQUE
    if distinct and c == 0 and (mostly_text or any(re.fullmatch(r"0\d+", v) for v in values)):
        return UNIQUE
    if c == 0 and counts_up and n_rows >= 10:
        return ROW_NUMBERS
    return IF_SHARED if distinct or (c == 0 and mostly_text) else None
