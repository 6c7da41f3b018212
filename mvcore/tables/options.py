"""The options of ``load``, their checks, and their spelling in messages, shells and scripts."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from encodings import search_function
from typing import Any, Literal

from mvcore.errors import InputError, check_choice, check_integer, name_some

GIB = 2**30
PER_TABLE = ("id_column", "orientation", "header")
_CHOICES = {"orientation": ("rows", "columns"), "decimal": (".", ",")}
_CHOICES["match_ids"] = ("exact", "loose")


@dataclass(frozen=True)
class Limits:
    """Totals over all files of one call. A sparse matrix counts its stored values as cells."""

    file_bytes: int = 20 * GIB
    unpacked_bytes: int = 20 * GIB
    cells: int = 2_000_000_000
    side: int = 20_000_000  # rows, or columns, of one table
    parts: int = 10_000  # files, sheets and variables


@dataclass(frozen=True)
class Options:
    """See ``load``. None always means automatic."""

    labels: Any = None
    mask: Any = None
    fold: int | None = None
    views: Sequence[str] | Mapping[str, Sequence[str]] | None = None
    id_column: str | Literal[False] | Mapping[str, str | Literal[False]] | None = None
    label_column: str | Literal[False] | None = None
    orientation: str | Mapping[str, str] | None = None
    header: bool | Mapping[str, bool] | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    match_ids: str | None = None
    skip_empty: bool = False
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Options:
        known = [option.name for option in fields(cls)]
        if unknown := sorted(set(given) - set(known)):
            raise InputError(f"Unknown option {name_some(unknown)}. Known: {', '.join(known)}.")
        values = {name: value for name, value in given.items() if value is not None}
        for name in ("views", "drop", "categorical"):
            if isinstance(values.get(name), str):
                values[name] = [values[name]]
        if values.get("separator") in ("\\t", "tab"):
            values["separator"] = "\t"
        for name, value in values.items():
            each = value.values() if name in PER_TABLE and isinstance(value, Mapping) else [value]
            for one in (one for one in each if one is not None):
                cls._check(name, one)
        return cls(**values)

    def of(self, option: str, table: str) -> Any:
        """The value of a per-table option for one table."""
        value = getattr(self, option)
        return value.get(table) if isinstance(value, Mapping) else value

    @staticmethod
    def _check(option: str, value: Any) -> None:
        if option in _CHOICES:
            check_choice(option, value, _CHOICES[option])
        elif option == "fold":
            check_integer(option, value, 0)
        elif option.endswith("_column") and not (value is False or isinstance(value, str)):
            raise InputError(f"{option} must be the name of a column, or False for none.")
        elif option == "header" and not isinstance(value, bool):
            raise InputError("header must be True or False.")
        elif option == "separator" and value not in map(chr, range(128)):
            raise InputError(f"separator must be one ASCII character, not {value!r}.")
        elif option == "encoding" and not search_function(str(value).lower()):
            raise InputError(f"Unknown encoding {value!r}.")


def parse_views(texts: Iterable[str] | None) -> list[str] | dict[str, list[str]] | None:
    """The ``views`` option from texts such as ``mrna``, or ``mrna=gene_*,age``."""
    parts = [text.partition("=") for text in texts or () if text.strip()]
    if not any(equals for _, equals, _ in parts):
        return [name.strip() for name, _, _ in parts] or None
    if bare := [name for name, _, columns in parts if not columns.strip()]:
        raise InputError(f"Give the columns of the view {name_some(bare)} too, as NAME=COLUMNS.")
    return {name.strip(): [c.strip() for c in columns.split(",")] for name, _, columns in parts}


def load_call(names: Iterable[str], options: Mapping[str, Any]) -> str:
    """The Python expression that reads these files with these options."""
    given = (f"{name}={value!r}" for name, value in options.items() if value is not None)
    return f"mvcore.load({', '.join([*map(repr, names), *given])})"


def reword(message: str, spell: Callable[[str, Any], str]) -> str:
    """Put an interface's own words for each ``option=value`` that a message suggests.

    ``spell`` gets the option and its value, which is None if none is suggested.
    """
    options = "|".join(option.name for option in fields(Options))
    quoted = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
    value = rf"{quoted}|True|False|\{{.*?\}}|\[.*?\]|"
    # Quoted text comes first: it is the user's, whatever it looks like.
    pattern = rf"(?<!\w)(?:{quoted}|({options})=({value}))"

    def spelled(found: re.Match[str]) -> str:
        with suppress(ValueError, SyntaxError):
            return spell(found[1], ast.literal_eval(found[2] or "None")) if found[1] else found[0]
        return found[0]

    return re.sub(pattern, spelled, message)
