"""Reading: the data, and what was understood on the way to it."""

from dataclasses import dataclass

import numpy as np

from mvcore.data import MultiViewData
from mvcore.errors import name_some
from mvcore.numerics.arrays import label_codes


@dataclass(frozen=True)
class ViewReport:
    """How one view was read."""

    name: str
    id_column: str | None  # None where the IDs were the header, or there were none
    transposed: bool
    categorical: list[str]
    dropped: dict[str, str]  # column: reason


@dataclass(frozen=True)
class Reading:
    """The result of ``read``. Every string in it may hold users' text."""

    data: MultiViewData
    views: list[ViewReport]
    by_id: bool
    label_source: str | None
    unmatched: dict[str, list[str]]  # table: its IDs that no other view has
    skipped_samples: list[str]
    notes: list[str]

    @property
    def overlap(self) -> np.ndarray:
        """Views x views: how many samples have both."""
        observed = self.data.observed.astype(np.int64)
        return observed.T @ observed

    @property
    def cautions(self) -> list[str]:
        """The choices that a caller who sees only the data should hear of."""
        lines = []
        for view in self.views:
            if view.categorical:
                lines.append(
                    f"Text columns of {view.name!r} used as categorical features: "
                    f"{name_some(view.categorical)}. If one holds labels, name it in label_column=."
                )
            if text := [name for name, why in view.dropped.items() if why.startswith("text")]:
                lines.append(f"Columns of free text left out of {view.name!r}: {name_some(text)}.")
        if self.skipped_samples:
            lines.append(f"Left out for having no view: {name_some(self.skipped_samples)}.")
        return lines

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
            facts += [f"not features: {name_some(list(view.dropped))}"] if view.dropped else []
            lines.append(f"  {view.name!r}: {', '.join(facts)}")
        lines += [f"IDs only in {t!r}: {name_some(ids)}." for t, ids in self.unmatched.items()]
        return "\n".join([*lines, *self.cautions, *self.notes])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
