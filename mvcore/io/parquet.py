"""Parquet: a file, or a folder of parts, a table."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from mvcore.errors import InputError
from mvcore.io.sources import Source
from mvcore.tables.contents import Contents
from mvcore.tables.table import Table, from_frame


def read(source: Source, contents: Contents) -> Iterator[Table]:
    parts = []
    for name, stream in (source.parts or {"": source.stream}).items():
        file = pyarrow.parquet.ParquetFile(stream)
        groups = [file.metadata.row_group(g) for g in range(file.num_row_groups)]
        n_rows = sum(group.num_rows for group in groups)
        contents.budget.spend_array((n_rows, file.metadata.num_columns), source.name)
        contents.budget.spend("unpacked_bytes", sum(g.total_byte_size for g in groups), source.name)
        if nested := [column.name for column in file.schema_arrow if column.type.num_fields]:
            raise InputError(f"{nested[0]!r} in {source.name!r} holds lists, not one value a row.")
        part = file.read(use_pandas_metadata=True)
        for column, value in re.findall(r"([^/=]+)=([^/]*)/", name):
            part = part.append_column(column, pa.repeat(unquote(value), len(part)))
        parts.append(part)
    if len({frozenset(part.column_names) for part in parts}) > 1:
        raise InputError(f"The parts of {source.name!r} have different columns.")
    frame = pa.concat_tables(parts, promote_options="permissive").to_pandas(split_blocks=True)
    if frame.empty:
        raise InputError(f"{source.name!r} is empty.")
    if frame.index.nlevels > 1:
        frame = frame.reset_index(allow_duplicates=True)
    indexed = frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame)))
    yield from_frame(frame, source.stem, indexed)
