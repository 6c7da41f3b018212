"""Which columns are sample IDs or labels, judged by their names and their values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvcore.tables.numbers import ABSENT, NUMBER, TEXT, has_fraction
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
_REMARKS_NAME = re.compile(r"remarks?|notes?|comments?|description")
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_PADDING = re.compile(r"^x?0*(?=\d)")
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


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(words(name)))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def names_labels(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(words(name)))


def names_label_table(name: str) -> bool:
    """Is this the name of a file or sheet of labels, such as ``labels`` or ``tcga_labels``?"""
    return names_labels(name) or words(name).endswith((" label", " labels"))


def holds_labels(table: Table) -> bool:
    """Is this a table of labels, by its name? Beside x.csv, y.csv may well be a view."""
    narrow = table.n_columns <= 2 or table.n_rows == 1
    return names_label_table(table.name) and bool(
        (narrow and not has_fraction(table.numbers))
        or label_columns(table)
        or "label" in words(table.name)
    )


def spelling_key(text: str) -> str:
    """What ``Basal``, ``basal`` and ``Basal.`` share. Codes such as ``Aa`` keep their case."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    word = text.casefold().removesuffix(".")
    return word if len(word) > 3 or word in ("yes", "no") else text


def loose_id(text: str) -> str:
    """An ID without what programs change on the way: case, leading zeros, R's X and dots."""
    text = unicodedata.normalize("NFKC", text).casefold().removesuffix(".0")
    return _PADDING.sub("", text.replace(".", "-").replace("_", "-").replace(" ", "-"))


@dataclass(frozen=True)
class IdColumn:
    """A column that may hold the sample IDs. A lower rank is likelier."""

    place: int
    name: str
    rank: int
    values: list[str]

    @cached_property
    def keys(self) -> set[str]:
        keys = set(self.values)
        keys.discard("")
        return keys


# Ranks. One that is IF_SHARED holds IDs only if another table has the same values.
NAMED, UNIQUE, UNNAMED, ROW_NUMBERS, IF_SHARED = range(5)


def has_named_ids(table: Table) -> bool:
    places = {0, *table.text_columns.tolist(), *_whole_named(table)}
    return any(names_samples(table.column_names[c]) for c in places)


def id_columns(table: Table, features: Collection[str] = ()) -> list[IdColumn]:
    """Every column that may hold IDs, likeliest first, among those not known as ``features``."""
    found = []
    for c in sorted({0, table.n_columns - 1, *table.text_columns.tolist(), *_whole_named(table)}):
        name = table.header[c] if table.header else None
        if table.column_names[c] in features or (name and names_labels(name)):
            continue
        if (rank := _id_rank(table, c, name)) is not None:
            found.append(IdColumn(c, table.column_names[c], rank, table.column(c)))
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


def remark_columns(table: Table) -> list[int]:
    names = table.column_names
    return [c for c in table.text_columns.tolist() if _REMARKS_NAME.fullmatch(words(names[c]))]


def categories(table: Table, c: int) -> np.ndarray:
    """A column's text, with None for each gap, and each value in its commonest spelling."""
    values = np.array(table.column(c), dtype=object)
    present = table.kinds[:, c] >= NUMBER
    if (table.kinds[:, c] == TEXT).any() or "+" in values:
        # Beside "mild" or "+", these are values in their own right.
        kept = {"none", "-"} if "+" in values else {"none"}
        spelled = np.flatnonzero(table.kinds[:, c] == ABSENT)
        present[spelled] = [values[r].casefold() in kept for r in spelled]
    usual: dict[str, str] = {}
    counts = Counter(values[present]).items()
    spelling = {
        value: usual.setdefault(spelling_key(value), value)
        for value, _ in sorted(counts, key=lambda item: (-item[1], item[0]))
    }
    values[present] = [spelling[value] for value in values[present]]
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
        and not has_fraction(table.numbers[:, c])
    ]


def _is_coordinate(table: Table, c: int) -> bool:
    return table.find("x") is not None or 2 * len(set(table.column(c))) > table.n_rows


def _id_rank(table: Table, c: int, name: str | None) -> int | None:
    kinds, numbers = table.kinds[table.filled_rows, c], table.numbers[table.filled_rows, c]
    n_texts, n_rows, whole = (kinds == TEXT).sum(), len(kinds), not has_fraction(numbers)
    if not (kinds >= NUMBER).any():
        return None
    counts_up = n_rows > 1 and numbers[0] in (0, 1) and (numbers[1:] == numbers[:-1] + 1).all()
    if name and names_samples(name) and (n_texts or whole or c == 0):
        return ROW_NUMBERS if counts_up and words(name) == "id" else NAMED
    if name is not None and c == 0 and is_unnamed(name):
        return ROW_NUMBERS if counts_up else UNNAMED
    if not whole:
        return None
    values = [value for value in table.column(c) if value]
    distinct, mostly_text = len(set(values)) > 0.8 * n_rows, 2 * n_texts > n_rows
    if distinct and name and names_ids(name):
        return ROW_NUMBERS if counts_up and words(name) == "index" else UNIQUE
    if distinct and c == 0 and (mostly_text or any(re.fullmatch(r"0\d+", v) for v in values)):
        return UNIQUE
    if c == 0 and counts_up and n_rows >= 10:
        return ROW_NUMBERS
    if mostly_text:
        return IF_SHARED if distinct or c == 0 else None
    return IF_SHARED if len(set(values)) == n_rows and (name or c == 0) else None
