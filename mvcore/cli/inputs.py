"""What the commands do first: check their paths and read the data."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mvcore.cli.console import progress_bar, say, warn
from mvcore.cli.options import flag, reader_arguments
from mvcore.cli.outputs import check_outputs
from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.runs import full_data, tables
from mvcore.spec import RunSpec

if TYPE_CHECKING:
    from mvcore.io import Reading


def check_paths(
    files: list[Path], reader: dict[str, Any], out: Path | None, *others: Path | None
) -> None:
    if out:
        tables.encoder_for(out)
    check_outputs([out, *others], [*files, reader.get("labels"), reader.get("mask")])


def anndata_source(files: list[Path], copy: Path) -> Path:
    """The input of which ``copy`` is to be the copy: the first that has its ending."""
    ending = copy.suffix.lower()
    every = [
        file for path in files for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    sources = [file for file in every if file.suffix.lower() == ending]
    if ending not in (".h5mu", ".h5ad") or not sources:
        raise InputError(
            "--write-back needs the ending of an input that is an .h5mu or .h5ad file."
        )
    return sources[0]


def chosen_data(
    spec: RunSpec, files: list[Path], reader: dict[str, Any], quiet: bool
) -> MultiViewData:
    if bool(files) == (spec.sample is not None):
        raise InputError("Give either your files or --sample NAME, such as --sample handwritten.")
    if files:
        from mvcore.io import read

        return read_files(read, files, reader, quiet)
    if reader:
        raise InputError(f"{flag(next(iter(reader)))} applies to files, not to --sample.")
    return full_data(spec)


def read_files(
    read: Callable[..., Reading], files: list[Path], reader: dict[str, Any], quiet: bool
) -> MultiViewData:
    with progress_bar("Reading", quiet):
        reading = read(*files, **reader_arguments(reader))
    if not quiet:
        say(reading.summary())
    else:
        for caution in reading.cautions:
            warn(caution)
    return reading.data
