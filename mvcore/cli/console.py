"""What the commands print. All of it goes to standard error, which leaves the output to tables."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperGroup

from mvcore.cli.options import as_flags
from mvcore.errors import InputError
from mvcore.tables.options import reword

REFUSED, FAILED = 2, 1


def say(message: str) -> None:
    """Print text that may quote users' files, whose control characters a terminal would obey."""
    typer.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", reword(message, as_flags)), err=True)


def warn(message: object, *_: object) -> None:
    """Also stands in for ``warnings.showwarning``, which would quote a line of source."""
    say("Warning: " + " ".join(str(message).split()))


def fail(message: str, code: int) -> typer.Exit:
    say("Error: " + " ".join(message.split()))
    return typer.Exit(code)


class OneLineErrors(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = warn  # type: ignore[assignment]
                return super().invoke(ctx)
        except InputError as error:
            raise fail(str(error), REFUSED) from None
        except BrokenPipeError:
            raise  # Typer ends quietly, as a pipe into `head` expects.
        except (OSError, MemoryError) as error:
            raise fail(str(error) or "Out of memory.", FAILED) from None


@contextmanager
def progress_bar(description: str, quiet: bool) -> Iterator[Callable[..., None]]:
    """Yield a function that takes ``description``, ``completed`` and ``total``."""
    if not shows_progress(quiet):
        yield lambda **_: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    console = Console(stderr=True)
    with progress.Progress("{task.description}", *columns, console=console, transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda **state: bar.update(task, **state)


def shows_progress(quiet: bool) -> bool:
    return not quiet and sys.stderr.isatty()
