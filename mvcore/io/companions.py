"""Tables that go with data already read: covariates, and the folds of a mask file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.io.contents import Contents
from mvcore.io.formats import read_files
from mvcore.io.limits import Budget
from mvcore.io.masks import read_mask
from mvcore.io.options import Options
from mvcore.tables import roles
from mvcore.tables.block import Block
from mvcore.tables.frames import index_ids
from mvcore.tables.join import join, spread
from mvcore.tables.numbers import TEXT
from mvcore.tables.table import Table, from_frame


def read_covariates(source: Any, sample_ids: Sequence[str], **options: Any) -> pd.DataFrame:
    """A path, ``Upload`` or DataFrame as a row for each of ``sample_ids``, with all its columns."""
    checked, ids = Options.checked(options), list(map(str, sample_ids))
    if isinstance(source, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(source)
        table = from_frame(frame.reset_index(drop=index_ids(frame) is None), "covariates")
    else:
        found = read_files([source], Contents(checked, Budget(checked.limits))).parts
        table = next(part for part in found if isinstance(part, Table))
    key = max(range(table.n_columns), key=lambda c: len(set(ids) & set(table.column(c))))
    own = Block(table.name, table.numbers, table.column(key))
    rows = join([Block("the data", np.empty((len(ids), 0)), ids)], [own]).rows[1]
    columns = {}
    for c, name in enumerate(table.column_names):
        worded = (table.kinds[:, c] == TEXT).any() or name in table.categorical
        if c != key:
            values = roles.categories(table, c) if worded else table.numbers[:, c]
            column = spread(values[:, None], rows)[:, 0]
            columns[name] = pd.Categorical(column) if worded else column
    return pd.DataFrame(columns, index=pd.Index(ids, name="sample_id"))


def read_folds(source: Any, data: MultiViewData) -> list[np.ndarray]:
    """Every mask of a file, as samples x views of ``data`` with True for observed."""
    views = [Block(name, view) for name, view in zip(data.view_names, data.views, strict=True)]
    folds: list[np.ndarray] = []
    while True:
        options = Options(mask=source, fold=len(folds))
        try:
            mask = read_mask(Contents(options, Budget(options.limits)), views)
        except InputError:
            if folds:
                return folds
            raise
        assert mask is not None
        folds.append(mask.matrix > 0)
