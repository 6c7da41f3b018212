"""What the page calls each option of ``mvcore.load`` and its values, in widgets and messages."""

from collections.abc import Mapping
from typing import Any

from mvcore.tables.options import reword

LABELS = {
    "views": "Views",
    "labels": "File of labels",
    "label_column": "Labels",
    "id_column": "Sample IDs",
    "orientation": "Samples",
    "match_ids": "Match IDs",
    "drop": "Leave out",
    "categorical": "Categories",
    "skip_empty": "Samples with no view",
    "mask": "Mask file",
    "fold": "Fold of the mask",
    "header": "First row",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
}
SPLIT = "Split one table"
VALUES: dict[str, dict[Any, str]] = {
    "label_column": {False: "No labels"},
    "id_column": {False: "None: match by position"},
    "orientation": {"rows": "In rows", "columns": "In columns"},
    "match_ids": {"exact": "Exactly", "loose": "Loosely"},
    "skip_empty": {True: "Leave out"},
    "header": {True: "Column names", False: "Data"},
    "separator": {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"},
    "decimal": {".": "Point, 1.5", ",": "Comma, 1,5"},
}


def choice(option: str, value: Any) -> str:
    """A control and its value, such as ``Match IDs: Loosely``."""
    if isinstance(value, Mapping) and option == "views":
        return SPLIT
    values = value.values() if isinstance(value, Mapping) else value
    values = [value] if isinstance(value, str | int) else values or []
    names = " and ".join(VALUES.get(option, {}).get(one, str(one)) for one in values)
    return f"{LABELS[option]}: {names}" if names else LABELS[option]


def in_page_words(message: str) -> str:
    return reword(message, lambda option, value: f"“{choice(option, value)}”")


def suggestions(message: str) -> list[tuple[str, Any]]:
    """The options that a message suggests with a value, which one click can set."""
    found: list[tuple[str, Any]] = []

    def keep(option: str, value: Any) -> str:
        if value is not None and choice(option, value) != SPLIT:
            found.append((option, value))
        return ""

    reword(message, keep)
    return found
