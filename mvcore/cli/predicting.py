"""What `mvcore predict` does."""

from functools import partial
from pathlib import Path
from typing import Any

import typer

from mvcore.cli.console import FAILED
from mvcore.cli.inputs import check_paths, read_files
from mvcore.cli.outputs import deliver_table
from mvcore.errors import InputError
from mvcore.runs import load_run, tables


def predict(
    saved: Path, files: list[Path], reader: dict[str, Any], out: Path | None, quiet: bool
) -> None:
    from mvcore.io import read_new

    if not files:
        raise InputError("Give the saved run, then the files of the new samples.")
    check_paths([saved, *files], reader, out)
    run = load_run(saved)
    like = (run.samples.view_names, run.samples.feature_names, run.samples.widths)
    new = read_files(partial(read_new, like=like), files, reader, quiet)
    if not deliver_table(tables.predictions(run, new), out):
        raise typer.Exit(FAILED)
