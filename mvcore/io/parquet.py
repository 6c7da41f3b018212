"""Parquet: a file a table."""

import pyarrow.parquet

from mvcore.errors import InputError
from mvcore.io.contents import Contents
from mvcore.io.sources import Source
from mvcore.tables import roles
from mvcore.tables.frames import index_ids
from mvcore.tables.table import from_frame


def read_parquet(source: Source, contents: Contents) -> None:
    if not (contents.wants(source.stem) or roles.names_label_table(source.stem)):
        return
    file = pyarrow.parquet.ParquetFile(source.stream)
    groups = [file.metadata.row_group(g) for g in range(file.num_row_groups)]
    n_rows = sum(group.num_rows for group in groups)
    contents.budget.spend_array((n_rows, file.metadata.num_columns), source.name)
    contents.budget.spend("unpacked_bytes", sum(g.total_byte_size for g in groups), source.name)
    if nested := [column.name for column in file.schema_arrow if column.type.num_fields]:
        raise InputError(
            f"The column {nested[0]!r} of {source.name!r} holds lists. Give each feature a column."
        )
    frame = file.read(use_pandas_metadata=True).to_pandas(self_destruct=True)
    if frame.empty:
        raise InputError(f"{source.name!r} is empty.")
    if index_ids(frame) is not None:
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    contents.parts.append(from_frame(frame, source.stem))
