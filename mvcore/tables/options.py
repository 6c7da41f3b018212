"""The options of ``load``, their checks, and their spelling in messages, shells and scripts."""

import ast
import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from mvcore.errors import InputError, check_choice, check_integer, name_some
from mvcore.tables.limits import Limits

_PER_TABLE = ("id_column", "orientation", "header")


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
        options = cls(**values)
        options._check()
        return options

    def of(self, option: str, table: str) -> Any:
        """The value of a per-table option for one table."""
        value = getattr(self, option)
        return value.get(table) if isinstance(value, Mapping) else value

    def check_tables(self, names: list[str]) -> None:
        for option in _PER_TABLE:
            if isinstance(value := getattr(self, option), Mapping):
                self.check_names(option, value, names)

    @staticmethod
    def check_names(option: str, given: Iterable[str], names: list[str], fold: Any = str) -> None:
        if unknown := [name for name in given if fold(name.strip()) not in map(fold, names)]:
            there = name_some(list(dict.fromkeys(names)), 12)
            raise InputError(f"{option}= names {name_some(unknown)}, but the files have {there}.")

    def _values(self, option: str) -> list[Any]:
        value = getattr(self, option)
        values = value.values() if option in _PER_TABLE and isinstance(value, Mapping) else [value]
        return [value for value in values if value is not None]

    def _check(self) -> None:
        check_integer("fold", self.fold or 0, 0)
        for option, choices in (
            ("orientation", ("rows", "columns")),
            ("decimal", (".", ",")),
            ("match_ids", ("exact", "loose")),
        ):
            for value in self._values(option):
                check_choice(option, value, choices)
        for option in ("id_column", "label_column"):
            if any(v is not False and not isinstance(v, str) for v in self._values(option)):
                raise InputError(f"{option} must be the name of a column, or False for none.")
        if not all(isinstance(value, bool) for value in self._values("header")):
            raise InputError("header must be True or False.")
        mark = self.separator
        if mark is not None and not (isinstance(mark, str) and len(mark) == 1 and mark.isascii()):
            raise InputError(f"separator must be one ASCII character, not {mark!r}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except (LookupError, TypeError) as error:
            raise InputError(f"Unknown encoding {self.encoding!r}.") from error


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
