"""Parquet: a file, or a folder of parts, a table."""

import re
from collections.abc import Iterator
from typing import IO
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from mvcore.errors import InputError
from mvcore.io.sources import Source
from mvcore.tables.contents import Contents
from mvcore.tables.table import Table, from_frame


def read(source: Source, contents: Contents) -> Iterator[Table]:
    parts = [] if source.parts else [_part(source.stream, source.name, contents)]
    for name, opened in source.parts.items():
        with opened() as stream:
            parts.append(_part(stream, source.name, contents))
        for column, value in re.findall(r"([^/=]+)=([^/]*)/", name):
            parts[-1] = parts[-1].append_column(column, pa.repeat(unquote(value), len(parts[-1])))
    if len({frozenset(part.column_names) for part in parts}) > 1:
        raise InputError(f"The parts of {source.name!r} have different columns.")
    frame = pa.concat_tables(parts, promote_options="permissive").to_pandas(split_blocks=True)
    if frame.empty:
        raise InputError(f"{source.name!r} is empty.")
    if frame.index.nlevels > 1:
        frame = frame.reset_index(allow_duplicates=True)
    indexed = frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame)))
    yield from_frame(frame, source.stem, indexed)


def _part(stream: IO[bytes], name: str, contents: Contents) -> pa.Table:
    file = pyarrow.parquet.ParquetFile(stream)
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        contents.budget.spend("unpacked_bytes", group.total_byte_size, name)
        contents.budget.spend_array((group.num_rows, group.num_columns), name)
    contents.budget.spend_array((file.metadata.num_rows,), name, stored=0)
    if nested := [column.name for column in file.schema_arrow if column.type.num_fields]:
        raise InputError(f"{nested[0]!r} in {name!r} holds lists, not one value a row.")
    return file.read(use_pandas_metadata=True)
