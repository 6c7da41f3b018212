"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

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
