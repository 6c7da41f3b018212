"""Tables that go with data already read: covariates, and the folds of a mask file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.io.loading import read_file
from mvcore.tables.columns import categories
from mvcore.tables.contents import Contents
from mvcore.tables.interpret import interpret, upright_parts
from mvcore.tables.join import join, spread
from mvcore.tables.matrix_sides import fitted_mask
from mvcore.tables.options import Options
from mvcore.tables.table import Block, Table, text_array


def read_covariates(source: Any, sample_ids: Sequence[str], **options: Any) -> pd.DataFrame:
    """A path, ``Upload`` or DataFrame as a row for each of ``sample_ids``, with all its columns.

    Numbers become floats and text a ``Categorical``. The options are those of ``load``.
    """
    table, rows = rows_for(source, sample_ids, Contents(Options.checked(options)))
    columns = {}
    for c, name in enumerate(table.column_names):
        if c == table.id_place or (c in table.spare_ids and name.startswith("column ")):
            continue
        if c in table.text_columns or name in table.categorical:
            columns[name] = pd.Categorical(spread(categories(table, c), rows))
        else:
            numbers = spread(table.numbers[:, c], rows).astype(float)
            columns[name] = np.where(np.isinf(numbers), np.nan, numbers)
    return pd.DataFrame(columns, index=pd.Index(list(map(str, sample_ids)), name="sample_id"))


def rows_for(source: Any, ids: Sequence[str], contents: Contents) -> tuple[Table, np.ndarray]:
    """The one table of a source, and its row for each of ``ids``, or -1."""
    source = source.to_frame() if isinstance(source, pd.Series) else source
    read_file(source, contents, "covariates")
    if len(contents.parts) != 1 or not isinstance(contents.parts[0], Table):
        raise InputError("Covariates must be one table, with a row or a column for each sample.")
    contents.parts = [given := _samples(ids), replace(contents.parts[0], role="views")]
    samples, table = upright_parts(contents)
    assert isinstance(samples, Block) and isinstance(table, Table)
    own = Block(table.name, table.numbers, table.ids, blank=table.blank_rows)
    return table, join([given if table.ids else samples], [own], contents.options.match_ids)[1][1]


def read_folds(source: Any, data: MultiViewData) -> list[np.ndarray]:
    """Every mask of a file, as samples x views of ``data`` with True for observed."""
    contents = Contents(Options())
    contents.parts.append(_samples(data.sample_ids.tolist()))
    read_file(source, contents, "mask")
    samples, _, masks = interpret(contents)
    masks = [fitted_mask(mask, data.view_names) for mask in masks]
    return [mask.matrix[join(samples, [mask], None)[1][1]] > 0 for mask in masks]


def _samples(ids: Sequence[str]) -> Block:
    """Data that had no IDs has the row numbers 0, 1, 2, ... in their place."""
    numbered = all(str(name) == str(i) for i, name in enumerate(ids))
    nothing = np.empty((len(ids), 0))
    return Block("the data", nothing, text_array(ids), id_column="" if numbered else None)
