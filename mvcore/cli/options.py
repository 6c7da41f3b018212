"""Groups of options that several commands share."""

import inspect
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any

import typer

from mvcore.errors import InputError
from mvcore.spec import AUTO, SETTINGS, spell

_FLAG = bool | None
_TEXT = str | None
_TEXTS = list[str] | None


@dataclass(frozen=True)
class Option:
    kind: Any
    help: str
    metavar: str | None = None
    flag: str | None = None


READER = {
    "labels": Option(_TEXT, "A file or a column of true classes, used for scores only.", "FILE"),
    "mask": Option(_TEXT, "A file of samples x views, with 1 where a view is observed.", "FILE"),
    "fold": Option(int | None, "Which mask to use, from 0, if the file has several.", "N"),
    "view": Option(
        _TEXTS,
        "A table, sheet or variable to use, or NAME=a,b*,c..f for columns of one wide table. "
        "Repeat for each view.",
        "NAME",
    ),
    "id_column": Option(
        _TEXTS,
        "The column of sample IDs, or 'PREFIX *' for columns. For one table: TABLE=NAME.",
        "NAME",
    ),
    "by_position": Option(_FLAG, "Match rows by position, not by ID.", flag="--by-position"),
    "label_column": Option(_TEXT, "The column of labels.", "NAME"),
    "no_labels": Option(_FLAG, "Take no column as labels.", flag="--no-labels"),
    "orientation": Option(
        _TEXTS, "Where the samples are. For one table: TABLE=rows.", "rows|columns"
    ),
    "header": Option(_FLAG, "Whether the first row names the columns."),
    "separator": Option(_TEXT, "The character between cells.", "CHAR"),
    "decimal": Option(_TEXT, "The decimal mark.", "CHAR"),
    "encoding": Option(_TEXT, "The text encoding, such as cp1251.", "NAME"),
    "drop": Option(_TEXTS, "A column to leave out. May be repeated.", "NAME"),
    "categorical": Option(
        _TEXTS, "A column whose numbers are categories. May be repeated.", "NAME"
    ),
    "match_ids": Option(_TEXT, "'loose' ignores case, zeros, prefixes and endings.", "exact|loose"),
    "skip_empty": Option(_FLAG, "Leave out samples that have no view.", flag="--skip-empty"),
}


def reader_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """The options of READER that were given, as ``mvcore.load`` takes them."""
    from mvcore.io import parse_views

    options = dict(given)
    for switch, column in (("by_position", "id_column"), ("no_labels", "label_column")):
        if options.pop(switch, False):
            if column in options:
                raise InputError(f"Give {flag(switch)} or {flag(column)}, not both.")
            options[column] = False
    if "view" in options:
        options["views"] = parse_views(options.pop("view"))
    for name in ("id_column", "orientation"):
        if options.get(name):
            options[name] = _for_all_or_by_table(name, options[name])
    return options


def _for_all_or_by_table(name: str, texts: list[str]) -> str | dict[str, str]:
    if all("=" in text for text in texts):
        return dict(text.split("=", 1) for text in texts)
    if len(texts) > 1:
        raise InputError(f"Give {flag(name)} once for all tables, or as TABLE=VALUE for each.")
    return texts[0]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flags(option: str, value: Any) -> str:
    """An option of ``mvcore.load`` as it is typed in a shell. None stands for any value."""
    name = "--view" if option == "views" else flag(option)
    if isinstance(value, bool):
        opposite = {"id_column": "--by-position", "label_column": "--no-labels"}
        return name if value else opposite.get(option, f"--no-{option}")
    if isinstance(value, dict):
        value = [f"{k}={v if isinstance(v, str) else ','.join(v)}" for k, v in value.items()]
    values = [value] if isinstance(value, str) else value or []
    return " ".join(f"{name} {shlex.quote(text)}" for text in values) or name


def setting_options(names: Iterable[str], several: bool = False) -> dict[str, Option]:
    """An option for each field of RunSpec. They arrive as text, for ``Setting.parse``."""
    options = {}
    for name in names:
        setting = SETTINGS[name]
        metavar = "|".join(setting.choices) or {int: "N", float: "X", str: "NAME"}[setting.kind]
        default = "the recipe's own" if setting.for_model else spell(setting.default)
        if name == "sample":
            options[name] = Option(_TEXT, f"{setting.help} For example: handwritten.", metavar)
        else:
            metavar += f"|{AUTO}" * (name == "k") + ",..." * several
            options[name] = Option(_TEXT, f"{setting.help} Default: {default}.", metavar)
    return options


def with_groups(
    **groups: dict[str, Option],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Show Typer each group's options in place of the parameter that has the group's name.

    That parameter then receives a dict of the options that were given.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def gathered(**values: Any) -> None:
            for group, options in groups.items():
                given = {name: values.pop(name) for name in options}
                values[group] = {k: v for k, v in given.items() if v is not None and v != []}
            command(**values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        added = [_parameter(*item) for options in groups.values() for item in options.items()]
        gathered.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        gathered.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
        return gathered

    return decorate


def _parameter(name: str, option: Option) -> inspect.Parameter:
    flags = [option.flag or flag(name)] if option.flag or option.metavar else []
    described = typer.Option(*flags, help=option.help, metavar=option.metavar, show_default=False)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[option.kind, described],
    )
