"""Join views, labels and mask into MultiViewData, and report what happened."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.data.multiview import missing_rows
from mvcore.errors import InputError, name_some
from mvcore.io.contents import Contents
from mvcore.io.report import Reading, ViewReport
from mvcore.tables.block import Block
from mvcore.tables.join import Join, join, no_common_id, spread


def assemble(
    views: list[Block],
    labels: Block | None,
    mask: Block | None,
    contents: Contents,
    *,
    linked: bool,
) -> Reading:
    """``linked`` refuses views that shared samples do not connect, as a fit must."""
    options = contents.options
    if labels is not None and pd.isna(labels.matrix).all():
        contents.notes.append(f"The labels of {labels.name!r} are all missing.")
        labels = None
    extras = [block for block in (labels, mask) if block is not None]
    joined = join(views, extras, options.match_ids)
    present = np.column_stack(joined.rows[: len(views)]) >= 0
    if linked and joined.sample_ids:
        _refuse_lone_tables(views, present)
    for view in views:
        if isinstance(view.matrix, np.ndarray) and len(present) > view.n_rows:
            gained = (len(present) - view.n_rows) * view.matrix.shape[1]
            contents.budget.spend("cells", gained, view.name)
    observed = np.column_stack(
        [
            (rows >= 0) & ~missing_rows(view.matrix, view.name)[rows]
            for view, rows in zip(views, joined.rows, strict=False)
        ]
    )
    ids = np.array(joined.sample_ids or [str(i) for i in range(len(present))], dtype=object)
    if mask is not None:
        if len(absent := ids[joined.rows[-1] < 0]):
            raise InputError(f"The mask has no row for the sample {name_some(list(absent))}.")
        observed &= mask.matrix[joined.rows[-1]] > 0
    kept = observed.any(axis=1)
    if not kept.all() and not (options.skip_empty and kept.any()):
        raise InputError(
            f"These samples have no view at all: {name_some(list(ids[~kept]))}. "
            "skip_empty=True leaves them out."
        )
    data = MultiViewData(
        [spread(view.matrix, rows[kept]) for view, rows in zip(views, joined.rows, strict=False)],
        labels=labels and spread(labels.matrix, joined.rows[len(views)][kept]),
        observed=observed[kept],
        sample_ids=ids[kept],
        view_names=[view.name for view in views],
        feature_names=[view.features for view in views],
    )
    if linked:
        data.require_linked_views()
    return Reading(
        data,
        [ViewReport(v.name, v.id_column, v.transposed, v.categorical, v.dropped) for v in views],
        by_id=views[0].ids is not None,
        label_source=None if labels is None else _label_source(labels),
        unmatched=_unmatched(views, labels, joined, present),
        skipped_samples=list(ids[~kept]),
        notes=contents.notes,
    )


def with_distinct_names(views: list[Block]) -> list[Block]:
    """Files of one name in two folders become ``data`` and ``data (2)``."""
    taken: set[str] = set()
    renamed = []
    for view in views:
        names = (view.name if n == 1 else f"{view.name} ({n})" for n in range(1, len(views) + 2))
        taken.add(name := next(name for name in names if name not in taken))
        renamed.append(replace(view, name=name))
    return renamed


def _label_source(labels: Block) -> str:
    return f"{labels.features[0]!r} in {labels.name!r}" if labels.features else "an array"


def _refuse_lone_tables(views: list[Block], present: np.ndarray) -> None:
    shared = present[present.sum(axis=1) > 1].any(axis=0)
    if not shared.all():
        lone = np.flatnonzero(~shared)[-1]
        raise InputError(
            no_common_id(views[lone], views[0 if lone else 1])
            + ' Check id_column=, or use orientation="columns" if the columns are the samples.'
        )


def _unmatched(
    views: list[Block], labels: Block | None, joined: Join, present: np.ndarray
) -> dict[str, list[str]]:
    alone = present & (present.sum(axis=1, keepdims=True) == 1)
    found = {
        view.name: [view.ids[r] for r in rows[only]]
        for view, rows, only in zip(views, joined.rows, alone.T, strict=False)
        if view.ids
    }
    if labels is not None and labels.ids:
        unused = np.setdiff1d(np.arange(labels.n_rows), joined.rows[len(views)])
        found.setdefault(labels.name, [labels.ids[r] for r in unused])
    return {name: ids for name, ids in found.items() if ids}
