"""Paths, uploads, folders and archives, opened as a flat series of named streams."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from mvcore.errors import InputError
from mvcore.io.limits import GIB, Budget

# A gzip stream does not declare its size reliably, so it may grow only this many times.
_GZIP_GROWTH = 200
_CLUTTER = re.compile(r"(.*/)?(__MACOSX/.*|(\.|~\$|readme|licen[sc]e|changelog)[^/]*)", re.I)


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
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{name!r} is truncated or damaged ({reason}).") from error


def open_sources(
    file: Any, suffixes: Collection[str], budget: Budget, notes: list[str]
) -> Iterator[Source]:
    """Yield the file, or each file of a folder or zip that has one of ``suffixes``."""
    if not is_file(file):
        raise InputError(f"Expected a path or an Upload, not {type(file).__name__}.")
    if isinstance(file, Upload):
        budget.spend("file_bytes", len(file.content), file.name)
        yield from _unpack(Source(file.name, io.BytesIO(file.content)), suffixes, budget, notes)
        return
    path = Path(file).expanduser()
    try:
        if path.is_dir():
            names = sorted(member.name for member in path.iterdir() if member.is_file())
            for name in _readable(names, suffixes, path.name, notes):
                yield from open_sources(path / name, suffixes, budget, notes)
            return
        with path.open("rb") as stream:
            budget.spend("file_bytes", path.stat().st_size, path.name)
            yield from _unpack(Source(path.name, stream), suffixes, budget, notes)
    except OSError as error:
        raise InputError(f"Cannot open {str(path)!r}: {error.strerror}.") from error


def open_zip(source: Source, budget: Budget) -> zipfile.ZipFile:
    """Open a zip, or a format built on one. zipfile never reads past the declared sizes."""
    archive = zipfile.ZipFile(source.stream)
    budget.spend("parts", len(archive.infolist()), source.name)
    budget.spend("unpacked_bytes", sum(m.file_size for m in archive.infolist()), source.name)
    return archive


def _unpack(
    source: Source, suffixes: Collection[str], budget: Budget, notes: list[str]
) -> Iterator[Source]:
    budget.spend("parts", 1, source.name)
    with refusing_damage(source.name):
        if source.suffix == ".gz":
            source = _gunzip(source, budget)
        if source.suffix != ".zip":
            yield source
            return
        archive = open_zip(source, budget)
        names = sorted(member.filename for member in archive.infolist() if not member.is_dir())
        for name in _readable(names, suffixes, source.name, notes):
            member = Source(name, io.BytesIO(archive.read(name)))
            yield from _unpack(member, suffixes, budget, notes)


def _gunzip(source: Source, budget: Budget) -> Source:
    packed = source.stream.seek(0, os.SEEK_END)
    most = min(max(GIB, _GZIP_GROWTH * packed), budget.left("unpacked_bytes"))
    source.stream.seek(0)
    with gzip.GzipFile(fileobj=source.stream) as stream:
        size = stream.seek(most + 1)  # counts without keeping anything
        if size > most:
            raise InputError(
                f"{source.name!r} is too large: it unpacks past the limit of {most:,} bytes."
            )
        budget.spend("unpacked_bytes", size, source.name)
        stream.seek(0)
        return Source(source.name[:-3], io.BytesIO(stream.read(size)))


def _readable(
    names: list[str], suffixes: Collection[str], folder: str, notes: list[str]
) -> list[str]:
    wanted = []
    for name in names:
        if _CLUTTER.fullmatch(name):
            continue
        if PurePosixPath(name.lower().removesuffix(".gz")).suffix in suffixes:
            wanted.append(name)
        else:
            notes.append(f"Skipped {name!r} in {folder!r}: not a data format.")
    if not wanted:
        raise InputError(f"{folder!r} holds no data file.")
    return sorted(wanted, key=natural_order)


def natural_order(name: str) -> str:
    """A sort key that puts X2 before X10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)
