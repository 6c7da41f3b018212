"""What `mvcore cluster`, `predict` and `sweep` do."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from mvcore.cli.console import FAILED, fail, progress_bar, say, shows_progress, warn
from mvcore.cli.options import flag, reader_arguments
from mvcore.cli.outputs import check_outputs, deliver, deliver_table
from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.runs import Run, Status, Step, fit_run, full_data, iter_run, load_run, save_run, tables
from mvcore.runs.files import is_stream, replacing
from mvcore.spec import SETTINGS, RunSpec

if TYPE_CHECKING:
    from mvcore.io import Reading

_STAGES = {"pretrain": "Pre-training", "align": "Aligning", "done": "Clustering"}


def cluster(
    files: list[Path],
    settings: dict[str, str],
    reader: dict[str, Any],
    out: Path | None,
    save: Path | None,
    archive: Path | None,
    quiet: bool,
) -> None:
    spec = RunSpec(**{name: SETTINGS[name].parse(text) for name, text in settings.items()})
    _check_paths(files, reader, out, save, archive)
    data = _data(spec, files, reader, quiet)
    run = _fit_showing(spec, data, quiet) if save or shows_progress(quiet) else fit_run(spec, data)
    delivered = []
    if save:
        delivered.append(deliver(partial(save_run, run), save, ".mvrun"))
    if archive:
        delivered.append(deliver(partial(_write_bytes, tables.to_zip(run)), archive, ".zip"))
    delivered.append(deliver_table(tables.clusters(run), out))
    if not quiet:
        say(_summary(run))
    if not all(delivered):
        raise typer.Exit(FAILED)


def predict(
    saved: Path, files: list[Path], reader: dict[str, Any], out: Path | None, quiet: bool
) -> None:
    from mvcore.io import read_new

    if not files:
        raise InputError("Give the saved run, then the files of the new samples.")
    _check_paths([saved, *files], reader, out)
    run = load_run(saved)
    like = (run.samples.view_names, run.samples.feature_names, run.samples.widths)
    new = _read(partial(read_new, like=like), files, reader, quiet)
    if not deliver_table(tables.predictions(run, new), out):
        raise typer.Exit(FAILED)


def sweep(
    files: list[Path],
    settings: dict[str, str],
    reader: dict[str, Any],
    out: Path | None,
    quiet: bool,
    experiment: str | None,
    seeds: int | None,
    baselines: bool | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    from mvcore.sweeps import EXPERIMENTS, Cell, Outcome, as_table, iter_sweep, request, summary
    from mvcore.sweeps.journal import Journal

    choices = {name: SETTINGS[name].parse_list(text) for name, text in settings.items()}
    _check_paths(files, reader, out)
    data = _data(request.base_spec(choices), files, reader, quiet)
    cells, points = request.plan(choices, data, experiment, seeds, baselines)
    on_disk = out if out and not is_stream(out) else None
    journal = Journal(f"{on_disk}.journal") if on_disk else None
    outcomes: dict[Cell, Outcome] = {}
    arrivals = iter_sweep(cells, data, finished=journal, jobs=jobs, scheduler=scheduler)
    outcomes |= next(filter(None, arrivals)).outcomes
    if outcomes and not quiet:
        say(f"{len(outcomes)} of {len(cells)} runs are already in {on_disk}.journal.")
    next_write, delivered = 0.0, True
    try:
        with progress_bar("Sweeping", quiet) as show:
            show(completed=len(outcomes), total=len(cells))
            for progress in filter(None, arrivals):
                outcomes |= progress.outcomes
                show(completed=len(outcomes))
                if on_disk and (start := time.monotonic()) > next_write:
                    with suppress(OSError):  # The last write reports it.
                        tables.write(as_table(cells, outcomes), on_disk)
                    # However long the table grows, writing it takes a twentieth of the time.
                    next_write = start + 20 * (time.monotonic() - start)
    finally:
        if outcomes:
            delivered = deliver_table(as_table(cells, outcomes), out)
    if experiment and not quiet:
        score = "acc" if any("acc" in o.values for o in outcomes.values()) else "silhouette"
        found = summary.estimates(points, outcomes, score)
        say(f"By {score}: {summary.verdict(EXPERIMENTS[experiment], found, score)}")
    if message := request.describe_doubts(outcomes):
        warn(message)
    if message := request.describe_failures(outcomes):
        raise fail(message, FAILED)
    if not delivered:
        raise typer.Exit(FAILED)


def _check_paths(
    files: list[Path], reader: dict[str, Any], out: Path | None, *others: Path | None
) -> None:
    if out:
        tables.encoder_for(out)
    check_outputs([out, *others], [*files, reader.get("labels"), reader.get("mask")])


def _data(spec: RunSpec, files: list[Path], reader: dict[str, Any], quiet: bool) -> MultiViewData:
    if bool(files) == (spec.sample is not None):
        raise InputError("Give either your files or --sample NAME, such as --sample handwritten.")
    if files:
        from mvcore.io import read

        return _read(read, files, reader, quiet)
    if reader:
        raise InputError(f"{flag(next(iter(reader)))} applies to files, not to --sample.")
    return full_data(spec)


def _read(
    read: Callable[..., "Reading"], files: list[Path], reader: dict[str, Any], quiet: bool
) -> MultiViewData:
    with progress_bar("Reading", quiet):
        reading = read(*files, **reader_arguments(reader))
    if not quiet:
        say(reading.summary())
    else:
        for caution in reading.cautions:
            warn(caution)
    return reading.data


def _fit_showing(spec: RunSpec, data: MultiViewData, quiet: bool) -> Run:
    with progress_bar("Starting", quiet) as show:
        for event in iter_run(spec, data):
            if isinstance(event, Status):
                show(description=event.message)
            elif isinstance(event, Step):
                frame = event.frame
                show(description=_STAGES[frame.stage], completed=frame.epoch, total=frame.n_epochs)
    assert isinstance(event, Run)
    return event


def _write_bytes(content: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(content)


def _summary(run: Run) -> str:
    observed = run.samples.observed
    shown = [name for name in ("acc", "nmi", "silhouette") if name in run.scores]
    return (
        f"{len(observed):,} samples in {run.k} clusters"
        f"{' (k found by the bandit)' if run.spec.k is None else ''}; "
        f"{(~observed.all(axis=1)).mean():.0%} lack a view. "
        + ", ".join(f"{name} {run.scores[name]:.3f}" for name in shown)
    )
