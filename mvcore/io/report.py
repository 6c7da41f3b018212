"""Reading: the data, and what was understood on the way to it."""

from dataclasses import dataclass

import numpy as np

from mvcore.data import MultiViewData
from mvcore.errors import name_some
from mvcore.numerics.arrays import label_codes
from mvcore.tables.columns import cautions
from mvcore.tables.table import Block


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
