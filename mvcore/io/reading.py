"""Reading: the joined data, and what was understood on the way to it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mvcore.data import MultiViewData
from mvcore.data.multiview import missing_rows
from mvcore.errors import InputError, check_integer, name_some
from mvcore.numerics.arrays import label_codes
from mvcore.tables.columns import cautions
from mvcore.tables.contents import Contents
from mvcore.tables.interpret import Meaning
from mvcore.tables.join import DistinctIds, join, no_common_id, spread
from mvcore.tables.matrix_sides import fitted_mask, line_up
from mvcore.tables.table import Block, strings, values_text


@dataclass(frozen=True)
class Reading:
    """The result of ``read``. Every string in it may hold users' text."""

    data: MultiViewData
    views: list[Block]  # how each was read; the values are in ``data``
    by_id: bool
    label_source: str
    unmatched: dict[str, list[str]]  # table: its IDs that no other view has
    notes: list[str]

    @property
    def overlap(self) -> np.ndarray:
        """Views x views: how many samples have both."""
        observed = self.data.observed.astype(np.int64)
        return observed.T @ observed

    @property
    def cautions(self) -> list[str]:
        """All that was left out or given a role unasked."""
        return [*cautions(self.views), *self.notes]

    def describe_labels(self) -> str:
        if self.data.labels is None:
            return "No labels."
        codes, classes = label_codes(self.data.labels)
        unknown = f", unknown for {(codes < 0).sum():,}" if (codes < 0).any() else ""
        return f"Labels from {self.label_source}: {len(classes):,} classes{unknown}."

    def summary(self) -> str:
        """What was understood, as lines of plain text."""
        data = self.data
        lines = [
            f"{_count(data.n_samples, 'sample')} matched by {'ID' if self.by_id else 'position'}, "
            f"{data.missing_rate:.0%} incomplete. {self.describe_labels()}"
        ]
        for view, matrix, seen in zip(self.views, data.views, data.observed.T, strict=True):
            facts = [_count(seen.sum(), "sample"), _count(matrix.shape[1], "feature")]
            facts += [f"IDs in {view.id_column!r}"] if view.id_column else []
            facts += ["samples in columns"] if view.transposed else []
            lines.append(f"  {view.name!r}: {', '.join(facts)}")
        lines += [f"IDs only in {t!r}: {name_some(ids)}." for t, ids in self.unmatched.items()]
        return "\n".join([*lines, *self.cautions])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def assemble(meaning: Meaning, contents: Contents, *, new: bool) -> Reading:
    """Shared samples must link the views, unless they are ``new`` ones for a fitted model."""
    (views, labels, masks), options, notes = meaning, contents.options, contents.notes
    if labels and pd.isna(labels.matrix).all():
        notes.append(f"The labels of {labels.name!r} are all missing.")
        labels = None
    mask = _chosen_mask(masks, views, contents)
    extras = [block for block in (labels, mask) if block]
    views = views if new else line_up(views, [extra.n_rows for extra in extras], options)
    ids, rows = join(views, extras, options.match_ids)
    observed = np.array(rows[: len(views)]) >= 0
    alone = observed & (observed.sum(axis=0) == 1) & (not new)
    for lone in np.flatnonzero((alone == observed).all(axis=1))[::-1]:
        advice = 'Check id_column=, or use orientation="columns" if the columns are the samples.'
        raise InputError(f"{no_common_id(views[lone], views[0 if lone else 1])} {advice}")
    for view, found, seen in zip(views, rows, observed, strict=False):
        gained = (len(found) - view.n_rows) * view.matrix.shape[1]  # as rows of NaN
        contents.budget.spend("cells", gained * isinstance(view.matrix, np.ndarray), view.name)
        seen &= ~missing_rows(view.matrix, view.name)[found]
    if mask:
        observed &= mask.matrix[rows[-1]].T > 0
    ids = ids or values_text(pd.RangeIndex(observed.shape[1]))
    if not (kept := observed.any(axis=0)).all():
        empty = name_some(ids.filter(~kept))
        if not (options.skip_empty and kept.any()):
            raise InputError(f"Samples with no view at all: {empty}. skip_empty=True skips them.")
        notes.append(f"Left out for having no view: {empty}.")
    data = MultiViewData(
        [spread(view.matrix, found[kept]) for view, found in zip(views, rows, strict=False)],
        labels=labels and spread(labels.matrix, rows[len(views)][kept]),
        observed=observed.T[kept],
        sample_ids=DistinctIds(strings(ids.filter(kept))),
        view_names=[view.name for view in views],
        feature_names=[view.features for view in views],
    )
    if not new:
        data.require_linked_views()
    unmatched = {view.name: ids.filter(own) for view, own in zip(views, alone, strict=True)}
    if labels and labels.ids:
        unused = np.isin(np.arange(labels.n_rows), rows[len(views)], invert=True)
        unmatched.setdefault(labels.name, labels.ids.filter(unused))
    column = labels and labels.features and f"{labels.features[0]!r} in {labels.name!r}"
    described = [replace(view, matrix=None, ids=None, blank=None) for view in views]
    unmatched = {name: strings(found) for name, found in unmatched.items() if found}
    by_id, notes = views[0].ids is not None, list(dict.fromkeys(notes))
    return Reading(data, described, by_id, str(column or "an array"), unmatched, notes)


def _chosen_mask(masks: list[Block], views: list[Block], contents: Contents) -> Block | None:
    options, contents.outline.n_folds = contents.options, len(masks)
    if not masks and (options.fold or not (options.mask is None or options.mask is False)):
        raise InputError("No mask was found.")
    fold = check_integer("fold", options.fold or 0, 0, max(0, len(masks) - 1))
    if len(masks) > 1 and options.fold is None:
        contents.notes.append(f"Used the first of {len(masks)} masks; fold= picks another.")
    return fitted_mask(masks[fold], [view.name for view in views]) if masks else None
