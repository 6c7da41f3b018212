"""The one exception for refused data and settings, and the checks that raise it."""

import math
from collections.abc import Collection, Sequence
from numbers import Integral, Real


class InputError(ValueError):
    """Data or settings that mvcore refuses. The message names the culprit."""


def name_some(names: Sequence[object], most: int = 5) -> str:
    """List the first few names for a message, such as ``'a', 'b' and 7 more``."""
    shown = ", ".join(repr(str(name)) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def check_integer(name: str, value: object, least: int, most: float = math.inf) -> int:
    """Return ``value`` as an int. NumPy integers pass; booleans and floats do not."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} must be a whole number {_span(least, most)}, not {value!r}.")
    return int(value)


def check_number(name: str, value: object, least: float, most: float = math.inf) -> float:
    """Return ``value`` as a finite float."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and least <= number <= most):
        raise InputError(f"{name} must be a finite number {_span(least, most)}, not {value!r}.")
    return number


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        options = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {options}, not {value!r}.")
    return value


def _span(least: float, most: float) -> str:
    return f"of at least {least:,}" if math.isinf(most) else f"from {least:,} to {most:,}"
