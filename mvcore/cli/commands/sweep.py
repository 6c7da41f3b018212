"""The arguments of `mvcore sweep` and `mvcore reproduce`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mvcore.cli.commands.arguments import Files, Out, Quiet
from mvcore.cli.options import READER, Option, setting_options, with_groups
from mvcore.spec import SETTINGS

Data = Annotated[
    list[Path] | None,
    typer.Option(help="A file or folder that holds one data set. Repeat for each.", metavar="PATH"),
]
_WHERE = {
    "jobs": Option(int | None, "Local processes. Default: one a core, if the sweep is long.", "N"),
    "scheduler": Option(str | None, "Run on the Dask cluster at this address.", "ADDRESS"),
}


@with_groups(where=_WHERE, settings=setting_options(SETTINGS, several=True), reader=READER)
def sweep(
    files: Files = None,
    *,
    data: Data = None,
    masks: Annotated[
        list[Path] | None,
        typer.Option(help="Run every fold of this mask file. One a data set.", metavar="FILE"),
    ] = None,
    out: Out = None,
    table: Annotated[
        Path | None,
        typer.Option(help="Also write the table for a paper: .md, .tex or .csv.", metavar="FILE"),
    ] = None,
    score: Annotated[
        list[str] | None,
        typer.Option(help="The score of that table, such as nmi. May be repeated.", metavar="NAME"),
    ] = None,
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
        bool | None, typer.Option(help="Also run four simpler methods on the same masks.")
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help="Also run this estimator, such as my_module:MyMethod. May be repeated.",
            metavar="[NAME=]MODULE:OBJECT",
        ),
    ] = None,
    quiet: Quiet = False,
    where: dict[str, Any],
    settings: dict[str, str],
    reader: dict[str, Any],
) -> None:
    """Fit every combination of settings, and write a row a run.

    Give several values with commas: --alpha 0,0.1,1. --k classes takes each data set's number of
    classes. Finished runs are kept in OUT.journal, so the same command resumes.
    """
    from mvcore.cli import sweeping

    sweeping.sweep(
        sweeping.Sources(files or [], reader, data or [], masks or []),
        settings,
        out=out,
        table=table,
        scores=score or [],
        experiment=experiment,
        seeds=seeds,
        baselines=baselines,
        methods=method or [],
        where=where,
        quiet=quiet,
    )


@with_groups(where=_WHERE, reader=READER)
def reproduce(
    files: Files = None,
    *,
    data: Data = None,
    sample: Annotated[
        str | None,
        typer.Option(help="Bundled data sets. Default: handwritten.", metavar="NAME,..."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            help="The file to write: .md, .tex or .csv. Default: Markdown on standard output.",
            metavar="FILE",
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(help="Masks for each figure.", metavar="N")] = 3,
    recipe: Annotated[
        str, typer.Option(help="CPSPAN's recipe.", metavar="|".join(SETTINGS["recipe"].choices))
    ] = "plain",
    quiet: Quiet = False,
    where: dict[str, Any],
    reader: dict[str, Any],
) -> None:
    """Measure the tables of the two papers, beside the figures that they print.

    Finished runs are kept in OUT.journal, so the same command resumes.
    """
    from mvcore.cli import sweeping

    sources = sweeping.Sources(files or [], reader, data or [], [])
    sweeping.reproduce(
        sources, sample, out=out, seeds=seeds, recipe=recipe, where=where, quiet=quiet
    )
