"""What `mvcore cluster` does."""

from functools import partial
from pathlib import Path
from typing import Any

import typer

from mvcore.cli.console import FAILED, progress_bar, say, shows_progress
from mvcore.cli.inputs import check_paths, chosen_data
from mvcore.cli.outputs import deliver, deliver_table
from mvcore.data import MultiViewData
from mvcore.runs import Run, Status, Step, fit_run, iter_run, save_run, tables
from mvcore.runs.files import replacing
from mvcore.spec import SETTINGS, RunSpec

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
    check_paths(files, reader, out, save, archive)
    data = chosen_data(spec, files, reader, quiet)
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
