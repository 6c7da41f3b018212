"""What `mvcore sweep` and `mvcore reproduce` do."""

import pkgutil
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from mvcore.cli.console import FAILED, fail, progress_bar, say, warn
from mvcore.cli.inputs import check_paths, chosen_data
from mvcore.cli.options import flag
from mvcore.cli.outputs import deliver, deliver_table
from mvcore.errors import InputError, check_choice, name_some
from mvcore.runs import tables
from mvcore.runs.files import is_stream, replacing
from mvcore.runs.scoring import SCORE_TITLES
from mvcore.spec import RunSpec
from mvcore.sweeps import Cell, CellResult, Plan, as_table, iter_sweep, paper_table, plan, summary
from mvcore.sweeps.datasets import Dataset, gather
from mvcore.sweeps.experiments import Experiment, experiment_named
from mvcore.sweeps.journal import Journal
from mvcore.sweeps.paper_table import usual_score
from mvcore.sweeps.reproduction import Reproduction
from mvcore.sweeps.request import describe_doubts, describe_failures
from mvcore.sweeps.typesetting import FORMATS, typeset
from mvcore.sweeps.values import parse_values


@dataclass(frozen=True)
class Sources:
    """Where the data sets come from."""

    files: list[Path]
    reader: dict[str, Any]
    data: list[Path]
    masks: list[Path]

    def check(self, out: Path | None, *others: Path | None) -> None:
        check_paths([*self.files, *self.data, *self.masks], self.reader, out, *others)

    def read(self, samples: list[str], quiet: bool) -> dict[str, Dataset]:
        if sum(map(bool, (self.files, self.data, samples))) != 1:
            raise InputError(
                "Give either your files, --data PATH for each data set, or --sample NAME, such as "
                "--sample handwritten."
            )
        if self.masks and self.reader.keys() & {"mask", "fold"}:
            raise InputError("--masks runs every fold. Give it without --mask and --fold.")
        if samples and self.reader:
            raise InputError(f"{flag(next(iter(self.reader)))} applies to files, not to --sample.")
        stems = [path.resolve().stem for path in self.data]
        names = stems if len(set(stems)) == len(stems) else list(map(str, self.data))
        groups = {name: [path] for name, path in zip(names, self.data, strict=True)}
        reader = self.reader | ({"mask": False} if self.masks else {})
        data = {
            name: chosen_data(RunSpec(), files, reader, quiet)
            for name, files in ({"": self.files} if self.files else groups).items()
        }
        if self.masks and len(self.masks) != len(data or samples):
            raise InputError("Give --masks once for each data set, in the same order.")
        return gather(data or None, samples, dict(zip(data or samples, self.masks, strict=False)))


def sweep(
    sources: Sources,
    settings: dict[str, str],
    *,
    out: Path | None,
    table: Path | None,
    scores: list[str],
    experiment: str | None,
    seeds: int | None,
    baselines: bool | None,
    methods: list[str],
    where: dict[str, Any],
    quiet: bool,
) -> None:
    choices = {name: parse_values(name, text) for name, text in settings.items()}
    sources.check(out, table)
    format, named = _format_of(table), experiment_named(experiment)
    for score in scores:
        check_choice("--score", score, SCORE_TITLES)
    estimators = _imported(methods)
    planned = plan(
        sources.read(list(filter(None, choices.get("sample", ()))), quiet),
        choices,
        experiment=named,
        seeds=seeds,
        baselines=baselines,
        methods=estimators,
    )
    results: dict[Cell, CellResult] = {}
    delivered = True
    try:
        _run(planned, results, out, where, quiet, lambda: as_table(planned.cells, results))
    finally:
        if results:
            delivered = deliver_table(runs := as_table(planned.cells, results), out)
    if any(result.values for result in results.values()):
        if table:
            delivered &= _deliver_text(paper_table(runs, scores or None, format), table)
        if named and not quiet:
            _say_verdicts(named, planned, results, scores[0] if scores else usual_score(runs))
    _finish(results, delivered)


def reproduce(
    sources: Sources,
    sample: str | None,
    *,
    out: Path | None,
    seeds: int,
    recipe: str,
    where: dict[str, Any],
    quiet: bool,
) -> None:
    sources.check(None, out)
    format = _format_of(out)
    usual = "" if sources.files or sources.data else "handwritten"
    samples = parse_values("sample", sample or usual)
    reproduction = Reproduction.of(sources.read(samples, quiet), seeds, recipe)
    results: dict[Cell, CellResult] = {}
    _run(reproduction.plan, results, out, where, quiet)
    _finish(results, _deliver_text(typeset(list(reproduction.tables(results)), format), out))


def _imported(methods: Iterable[str]) -> dict[str, Any]:
    """The estimators that texts such as "mine=package.module:Name" stand for."""
    estimators = {}
    for text in methods:
        name, _, path = text.rpartition("=")
        name = name or path.replace(":", ".").rpartition(".")[2]
        if name in estimators:
            raise InputError(f"Two methods are called {name!r}. Name them: --method NAME={path}.")
        if "" not in sys.path:
            sys.path.append("")  # The current folder, in which the user's own module lies.
        try:
            found = pkgutil.resolve_name(path)
            is_factory = callable(found) and not hasattr(found, "fit_predict")
            estimators[name] = found() if is_factory else found
        except Exception as error:
            raise InputError(
                f"Cannot import the method {path!r} ({type(error).__name__}: {error}). Give a "
                "class, an estimator or a function that makes one, as in my_module:MyMethod."
            ) from error
    return estimators


def _run(
    planned: Plan,
    results: dict[Cell, CellResult],
    out: Path | None,
    where: dict[str, Any],
    quiet: bool,
    table_so_far: Callable[[], Any] | None = None,
) -> None:
    """Fill ``results``, which thus holds what has finished even after an interruption."""
    for reason in planned.left_out:
        warn(reason)
    on_disk = out if out and not is_stream(out) else None
    journal = Journal(f"{on_disk}.journal") if on_disk else None
    arrivals = filter(None, iter_sweep(planned, finished=journal, **where))
    results |= next(arrivals).results
    if results and not quiet:
        say(f"{len(results)} of {len(planned.cells)} runs are already in {on_disk}.journal.")
    next_write = 0.0
    try:
        with progress_bar("Sweeping", quiet) as show:
            show(completed=len(results), total=len(planned.cells))
            for progress in arrivals:
                results |= progress.results
                show(completed=len(results))
                if on_disk and table_so_far and (start := time.monotonic()) > next_write:
                    with suppress(OSError):  # The last write reports it.
                        tables.write(table_so_far(), on_disk)
                    # However long the table grows, writing it takes a twentieth of the time.
                    next_write = start + 20 * (time.monotonic() - start)
    except KeyboardInterrupt:
        say(summary.stop_notice(planned.cells, results))
        raise


def _say_verdicts(
    experiment: Experiment, planned: Plan, results: summary.Results, score: str
) -> None:
    for name in planned.datasets:
        points = [point for point in planned.points if point.cell.data == name]
        if verdict := summary.verdict(experiment, points, results, score):
            say(f"By {score}{f' on {name}' if len(planned.datasets) > 1 else ''}: {verdict}")


def _format_of(path: Path | None) -> str:
    if path is None or is_stream(path):
        return "markdown"
    by_ending = {ending: format for format, ending in FORMATS.items()}
    if path.suffix.lower() not in by_ending:
        raise InputError(f"End the name {str(path)!r} with one of {name_some(list(by_ending))}.")
    return by_ending[path.suffix.lower()]


def _deliver_text(text: str, path: Path | None) -> bool:
    def write(target: Path) -> None:
        with replacing(target) as file:
            file.write(text.encode())

    if path is None:
        sys.stdout.buffer.write(text.encode())
        return True
    return deliver(write, path, path.suffix)


def _finish(results: summary.Results, delivered: bool) -> None:
    if message := describe_doubts(results):
        warn(message)
    if message := describe_failures(results):
        raise fail(message, FAILED)
    if not delivered:
        raise typer.Exit(FAILED)
