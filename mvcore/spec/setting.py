"""One setting: its type, range and help, and its form as text."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from mvcore.errors import InputError, check_choice, check_integer, check_number

AUTO = "auto"
"""How None is spelled in a URL or on the command line."""

# No valid value is longer, and a refusal quotes the text.
_LONGEST_TEXT = 40


@dataclass(frozen=True)
class Setting:
    """All that is needed to check a value, and to offer a control for it."""

    label: str
    help: str
    kind: type
    least: float = 0
    most: float = 0
    choices: tuple[str, ...] = ()
    grid: tuple[Any, ...] = ()
    """Values worth trying in a sweep."""
    shape: Literal["one", "list", "by view"] = "one"
    """One value; a tuple of them; or a mapping by view, kept as a tuple of (name, value)."""
    optional: bool = False
    """None is a value too. It always is where it is the default."""
    first_used: str = "start"
    """The stage of a fit that first depends on it. Earlier stages are shared between its values."""
    for_model: bool = False
    """In a RunSpec, it sets the CPSPAN parameter of the same name; None leaves the recipe's."""
    advanced: bool = False
    name: str = ""
    default: Any = None

    def check(self, value: Any) -> Any:
        """Return ``value`` as a plain Python value, or refuse it."""
        if (self.optional or self.default is None) and (
            value is None or (isinstance(value, str) and value == AUTO)
        ):
            return None
        if self.shape == "list":
            if not isinstance(value, list | tuple):
                raise InputError(f"{self.name} must be a list, not {value!r}.")
            return tuple(map(self._check_one, value))
        if self.shape == "by view":
            pairs = self._pairs(value)
            return tuple(sorted((str(view), self._check_one(x)) for view, x in pairs)) or None
        return self._check_one(value)

    def parse(self, text: str) -> Any:
        """Read a value from a URL or a command line."""
        if self.shape != "by view" or "=" not in text:
            return self.check(self._read_one(text))
        parts = (part.rpartition("=") for part in text.split(","))
        return self.check({unquote(view.strip()): self._read_one(x) for view, _, x in parts})

    def _read_one(self, text: str) -> Any:
        value = text.strip().lower()[:_LONGEST_TEXT]
        with suppress(ValueError):
            return self.kind(value) if len(value) < _LONGEST_TEXT else value
        return value

    def _check_one(self, value: Any) -> Any:
        if self.kind is int:
            return check_integer(self.name, value, int(self.least), self.most)
        if self.kind is float:
            return check_number(self.name, value, self.least, self.most) + 0.0  # no minus zero
        if self.kind is bool:
            if isinstance(value, str) or value not in (True, False):
                raise InputError(f"{self.name} must be True or False, not {value!r}.")
            return bool(value)
        return str(check_choice(self.name, value, self.choices or _sample_names()))

    def _pairs(self, value: Any) -> Any:
        if isinstance(value, Mapping | list | tuple):
            with suppress(TypeError, ValueError):
                return dict(value).items()
        raise InputError(f"{self.name} needs a view's name with each value; got {value!r}.")


def declare(default: Any, label: str, help: str, kind: type, *limits: Any, **more: Any) -> Any:
    """A dataclass field that carries its :class:`Setting`."""
    setting = Setting(label, help, kind, *limits, **more)
    return dataclasses.field(default=default, metadata={"setting": setting})


def settings_of(declared: type) -> dict[str, Setting]:
    """The setting of each field that was made by :func:`declare`."""
    return {
        field.name: dataclasses.replace(setting, name=field.name, default=field.default)
        for field in dataclasses.fields(declared)
        if (setting := field.metadata.get("setting"))
    }


def spell(value: Any) -> str:
    """A setting's value as the text that ``Setting.parse`` reads back exactly."""
    if isinstance(value, tuple):
        return ",".join(f"{_escaped(view)}={spell(x)}" for view, x in value)
    return AUTO if value is None else str(value).removesuffix(".0")


def _escaped(view: str) -> str:
    return view.replace("%", "%25").replace(",", "%2C")


def _sample_names() -> tuple[str, ...]:
    from mvcore.data.catalogue import CATALOGUE

    return tuple(CATALOGUE)
