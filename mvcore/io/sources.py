"""Paths, uploads, folders and archives, opened as a flat series of named streams."""

import gzip
import io
import os
import re
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import IO, Any

from mvcore.errors import InputError
from mvcore.tables.contents import Budget, Contents
from mvcore.tables.options import GIB
from mvcore.tables.roles import natural_order

# A gzip stream does not declare its size reliably, so it may grow only this many times.
_GZIP_GROWTH = 200
_CLUTTER = re.compile(r"(.*/)?(__MACOSX/.*|(\.|_SUCCESS|_(common_)?metadata|~\$)[^/]*/?)")
_PROSE = re.compile(r"(.*/)?(readme|licen[sc]e|changelog)[^/]*|.*/", re.I)
# A part that Spark or Dask wrote: the table's folder, any such as site=north, and the file.
_PART = re.compile(r"(?:(.*?)/)??(?:[^/=]+=[^/]*/)*part[-.]\d[^/]*\.parquet")
_OUR_CODE = str(Path(__file__).parents[1]) + os.sep
# The module that reads each ending. It is imported on first use, with its library.
READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".dat", ".gct"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "excel"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".npz", ".npy"), "numpy_files"),
    **dict.fromkeys((".h5mu", ".h5ad"), "anndata_files"),
    ".mat": "matlab",
}


class DamageError(Exception):
    """What a reader raises on bytes that its format does not allow."""


@dataclass(frozen=True)
class Upload:
    """A file held in memory. The name's ending gives its format."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Source:
    """One open file, unpacked."""

    name: str
    stream: IO[bytes]
    parts: dict[str, Callable[[], IO[bytes]]] = field(default_factory=dict)  # a folder of Parquet

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem


def is_file(value: Any) -> bool:
    return isinstance(value, str | os.PathLike | Upload)


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Parsers raise nearly anything on a damaged file; users get one kind of error."""
    try:
        yield
    except InputError, KeyboardInterrupt, SystemExit, GeneratorExit:
        raise
    except MemoryError as error:
        raise InputError(f"There is not enough memory to read {name!r}.") from error
    except BaseException as error:  # a panic in a Rust library is no Exception
        files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, TypeError):  # compiled code raises it for a wrong call
            files = [file for file in files if file.endswith(".py")]
        if files[-1].startswith(_OUR_CODE) and type(error).__module__ == "builtins":
            raise  # a bug of ours must look like one
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{name!r} is truncated or damaged ({reason}).") from error


def open_sources(file: Any, contents: Contents) -> Iterator[Source]:
    """Yield the file, or each data file of a folder or zip."""
    if not is_file(file):
        raise InputError(f"Expected a path, an Upload or a DataFrame, not {type(file).__name__}.")
    if isinstance(file, Upload):
        contents.budget.spend("file_bytes", len(file.content), file.name)
        yield from _unpack(Source(file.name, io.BytesIO(file.content)), contents)
        return

    def opened(name: str | Path) -> IO[bytes]:
        contents.budget.spend("file_bytes", (path / name).stat().st_size, (path / name).name)
        return (path / name).open("rb")

    path = Path(file).expanduser()
    try:
        if not path.is_dir():
            with opened("") as stream:
                yield from _unpack(Source(path.name, stream), contents)
            return
        parts = [p.relative_to(path).as_posix() for p in path.glob("*/**/part[-.][0-9]*.parquet")]
        names = {p.name + "/" * p.is_dir() for p in path.iterdir()}
        names -= {part.partition("/")[0] + "/" for part in parts}
        yield from _members([*names, *parts], opened, path.resolve().name, contents)
    except OSError as error:
        raise InputError(f"Cannot open {str(path)!r}: {error.strerror}.") from error


def open_zip(source: Source, budget: Budget) -> zipfile.ZipFile:
    """Open a zip, or a format built on one. zipfile never reads past the declared sizes."""
    archive = zipfile.ZipFile(source.stream)
    budget.spend("parts", len(archive.infolist()), source.name)
    budget.spend("unpacked_bytes", sum(m.file_size for m in archive.infolist()), source.name)
    return archive


def _unpack(source: Source, contents: Contents) -> Iterator[Source]:
    contents.budget.spend("parts", 1, source.name)
    with refusing_damage(source.name):
        if source.suffix == ".gz":
            source = _gunzip(source, contents.budget)
        if source.suffix != ".zip":
            yield source
            return
        packed = open_zip(source, contents.budget)
        names = [member.filename for member in packed.infolist() if not member.is_dir()]
        yield from _members(names, lambda n: io.BytesIO(packed.read(n)), source.name, contents)


def _members(
    names: list[str], opened: Callable[[str], IO[bytes]], folder: str, contents: Contents
) -> Iterator[Source]:
    tables: dict[str, list[str]] = {}
    for name in sorted(filterfalse(_CLUTTER.fullmatch, names), key=natural_order):
        ending = PurePosixPath(name.lower().removesuffix(".gz")).suffix
        if part := _PART.fullmatch(name):
            tables.setdefault(PurePosixPath(part[1] or folder).stem + ".parquet", []).append(name)
        elif ending in READERS and not _PROSE.fullmatch(name):
            tables[name] = []
        else:
            contents.notes.append(f"Skipped {name!r} in {folder!r}: not a data file.")
    if not tables:
        raise InputError(f"{folder!r} holds no data file.")
    for name, members in tables.items():
        contents.budget.spend("parts", len(members), name)
        with opened(members[0] if members else name) as stream:
            parts: Any = {member: partial(opened, member) for member in members}
            yield from _unpack(Source(name, stream, parts), contents)


def _gunzip(source: Source, budget: Budget) -> Source:
    packed = source.stream.seek(0, os.SEEK_END)
    most = min(max(GIB, _GZIP_GROWTH * packed), budget.left("unpacked_bytes"))
    source.stream.seek(0)
    with gzip.GzipFile(fileobj=source.stream) as stream:
        size = stream.seek(most + 1)  # counts without keeping anything
        if size > most:
            raise InputError(f"{source.name!r} is too large: it unpacks past {most:,} bytes.")
        budget.spend("unpacked_bytes", size, source.name)
        stream.seek(0)
        return Source(source.name[:-3], io.BytesIO(stream.read(size)))
