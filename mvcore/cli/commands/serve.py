"""The arguments of `mvcore app`."""

from typing import Annotated

import typer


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
