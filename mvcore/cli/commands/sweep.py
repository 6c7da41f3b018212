"""The arguments of `mvcore sweep`."""

from typing import Annotated, Any

import typer

from mvcore.cli.commands.arguments import Files, Out, Quiet
from mvcore.cli.options import READER, setting_options, with_groups
from mvcore.spec import SETTINGS


@with_groups(settings=setting_options(SETTINGS, several=True), reader=READER)
def sweep(
    files: Files = None,
    *,
    out: Out = None,
    experiment: Annotated[
        str | None,
        typer.Option(
            help="One of the paper's: missing-rate, ablation, alpha-beta, contrastive, donor-rank.",
            metavar="NAME",
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Repeat with this many seeds, from --seed on.", metavar="N")
    ] = None,
    baselines: Annotated[
        bool | None, typer.Option(help="Also run three simple methods on the same masks.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            help="Local processes. Default: one a core, if the sweep is long.", metavar="N"
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="Run on the Dask cluster at this address.", metavar="ADDRESS")
    ] = None,
    quiet: Quiet = False,
    settings: dict[str, str],
    reader: dict[str, Any],
) -> None:
    """Fit every combination of settings, and write a row a run.

    Give several values with commas: --alpha 0,0.1,1. Finished runs are kept in OUT.journal, so the
    same command resumes an interrupted sweep.
    """
    from mvcore.cli import sweeping

    sweeping.sweep(
        files or [], settings, reader, out, quiet, experiment, seeds, baselines, jobs, scheduler
    )
