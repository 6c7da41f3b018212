"""The arguments of `mvcore predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mvcore.cli.commands.arguments import Files, Out, Quiet
from mvcore.cli.options import READER, with_groups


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
    from mvcore.cli import predicting

    predicting.predict(run, files or [], reader, out, quiet)
