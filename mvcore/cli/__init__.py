"""The command line. Only declarations live here, so that `--help` imports nothing heavy."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mvcore.cli.console import OneLineErrors
from mvcore.cli.options import READER, setting_options, with_groups
from mvcore.spec import SETTINGS

app = typer.Typer(
    cls=OneLineErrors,
    help="Cluster multi-view data in which some samples lack some views.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Files = Annotated[
    list[Path] | None,
    typer.Argument(
        help="A table a view, or one .mat, .npz, .xlsx, .h5mu or .zip file.", metavar="FILE"
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        "-o",
        help="The table to write: .csv, .tsv, .xlsx or .parquet. Default: CSV on standard output.",
        metavar="FILE",
        callback=lambda path: None if str(path) == "-" else path,
    ),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")]


@app.command()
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
            help="Also write a .zip of the embedding, prototypes, mask and top features.",
            metavar="FILE",
        ),
    ] = None,
    quiet: Quiet = False,
    settings: dict[str, str],
    reader: dict[str, Any],
) -> None:
    """Cluster the samples, and write a row for each.

    The columns are sample_id, cluster, confidence, imputed_views and, if known, label.
    """
    from mvcore.cli import commands

    commands.cluster(files or [], settings, reader, out, save, tables, quiet)


@app.command()
@with_groups(reader=READER)
def predict(
    run: Annotated[Path, typer.Argument(help="A run saved by `mvcore cluster --save` or the app.")],
    files: Files = None,
    *,
    out: Out = None,
    quiet: Quiet = False,
    reader: dict[str, Any],
) -> None:
    """Assign new samples to the clusters of a saved run.

    They may lack views. Columns are lined up with the fitted ones by name.
    """
    from mvcore.cli import commands

    commands.predict(run, files or [], reader, out, quiet)


@app.command()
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
    from mvcore.cli import commands

    commands.sweep(
        files or [], settings, reader, out, quiet, experiment, seeds, baselines, jobs, scheduler
    )


@app.command("app", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def serve(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="Default: the first free one from 8501.", metavar="N"),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Serve the app, to this machine only.

    Further options, such as --theme.base dark, go to `streamlit run`.
    """
    from mvcore.cli.serving import serve_app

    serve_app(port, browser, context.args)
