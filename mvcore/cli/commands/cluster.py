"""The arguments of `mvcore cluster`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mvcore.cli.commands.arguments import Files, Out, Quiet
from mvcore.cli.options import READER, setting_options, with_groups
from mvcore.spec import SETTINGS


@with_groups(settings=setting_options(SETTINGS), reader=READER)
def cluster(
    files: Files = None,
    *,
    out: Out = None,
    save: Annotated[
        Path | None,
        typer.Option(help="Also save the run (.mvrun), for predict and replay.", metavar="FILE"),
    ] = None,
    tables: Annotated[
        Path | None,
        typer.Option(
            help="Also write a .zip of the embedding, prototypes, mask and features.",
            metavar="FILE",
        ),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(help="Also write the verdict and its evidence as HTML.", metavar="FILE"),
    ] = None,
    write_back: Annotated[
        Path | None,
        typer.Option(
            help="Also write a copy of the .h5mu or .h5ad input, with the results in obs and obsm.",
            metavar="FILE",
        ),
    ] = None,
    covariates: Annotated[
        Path | None,
        typer.Option(
            help="A table by sample ID to test against the clusters. The fit never sees it.",
            metavar="FILE",
        ),
    ] = None,
    time: Annotated[
        str | None, typer.Option(help="The covariate with survival times.", metavar="COLUMN")
    ] = None,
    event: Annotated[
        str | None,
        typer.Option(help="The covariate that is 1 for an event, 0 if censored.", metavar="COLUMN"),
    ] = None,
    quiet: Quiet = False,
    settings: dict[str, str],
    reader: dict[str, Any],
) -> None:
    """Cluster the samples, and write a row for each.

    The columns are sample_id, cluster, confidence, imputed_views and, if known, label.
    """
    from mvcore.cli import clustering

    outputs = clustering.Outputs(out, save, tables, report, write_back)
    study = clustering.CovariateFile(covariates, time, event)
    clustering.cluster(files or [], settings, reader, outputs, study, quiet)
