"""What `mvcore sweep` does."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer

from mvcore.cli.console import FAILED, fail, progress_bar, say, warn
from mvcore.cli.inputs import check_paths, chosen_data
from mvcore.cli.outputs import deliver_table
from mvcore.runs import tables
from mvcore.runs.files import is_stream
from mvcore.spec import SETTINGS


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
    check_paths(files, reader, out)
    data = chosen_data(request.base_spec(choices), files, reader, quiet)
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
