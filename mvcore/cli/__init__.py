"""The `mvcore` command."""

import typer

from mvcore.cli.commands.cluster import cluster
from mvcore.cli.commands.predict import predict
from mvcore.cli.commands.serve import serve
from mvcore.cli.commands.sweep import reproduce, sweep
from mvcore.cli.console import OneLineErrors
from mvcore.process import calm_idle_threads, collect_garbage_rarely

app = typer.Typer(
    cls=OneLineErrors,
    help="Cluster multi-view data in which some samples lack some views.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback()
def _set_up_process(context: typer.Context) -> None:
    calm_idle_threads()
    if context.invoked_subcommand != "app":
        collect_garbage_rarely()


app.command()(cluster)
app.command()(predict)
app.command()(sweep)
app.command()(reproduce)
app.command("app", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    serve
)
