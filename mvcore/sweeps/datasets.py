"""The data that a sweep runs on: named data sets, each perhaps with published masks."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.data import MultiViewData, as_data, catalogue
from mvcore.errors import InputError, name_some
from mvcore.numerics.arrays import label_codes
from mvcore.runs.fitting import has_labels

CLASSES = "classes"
"""As a value of k: each data set's number of classes."""


@dataclass(frozen=True, eq=False)
class Dataset:
    full: MultiViewData
    masks: Sequence[np.ndarray] = ()
    """Samples x views for each fold, True where a view is kept."""

    @property
    def folds(self) -> list[int | None]:
        return list(range(len(self.masks))) or [None]

    @property
    def n_classes(self) -> int:
        labels = self.full.labels
        return len(label_codes(labels)[1]) if labels is not None and has_labels(labels) else 0

    @property
    def least_rate(self) -> float:
        """The share of incomplete samples before any is hidden; of the folds, the greatest."""
        observed = [self.full.observed & mask for mask in self.masks] or [self.full.observed]
        return max(float((~seen.all(axis=1)).mean()) for seen in observed)

    def in_fold(self, fold: int | None) -> MultiViewData:
        return (
            self.full if fold is None else self.full.keeping(self.full.observed & self.masks[fold])
        )

    def reachable(self, rates: Sequence[float]) -> tuple[list[float], str]:
        """The rates that runs can really have, and a sentence on those left out.

        Rate 0 hides nothing, so it becomes the data's own rate. With folds it stays, since theirs
        differ.
        """
        n_samples = self.full.n_samples
        least = round(self.least_rate, len(str(n_samples)))  # Enough digits to hide no sample.
        too_low = [r for r in rates if r and round(r * n_samples) < round(least * n_samples)]
        kept = [r or (0.0 if self.masks else least) for r in rates if r not in too_low]
        reason = (
            f"Missing rate {', '.join(f'{r:g}' for r in too_low)} cannot be reached: "
            f"{self.least_rate:.0%} of the samples are incomplete before any view is hidden."
        )
        return list(dict.fromkeys(kept)), reason if too_low else ""


def gather(data: Any, samples: Sequence[str], masks: Any) -> dict[str, Dataset]:
    """The data sets by name. One that is given alone has the name ""."""
    if isinstance(data, Mapping):
        named = {str(name): _one_of_several(name, views) for name, views in data.items()}
    else:
        named = {} if data is None else {"": as_data(data)}
    if data is None:
        named = {name: catalogue.load_sample(name) for name in samples}
    elif len(samples) > 1 or (samples and isinstance(data, Mapping)):
        raise InputError("Give either your data or the names of samples, not both.")
    if not named:
        raise InputError("Give the data, or name a sample data set.")
    if not isinstance(masks, Mapping):
        if masks is not None and len(named) > 1:
            raise InputError("With several data sets, give masks as {name of a data set: masks}.")
        masks = dict.fromkeys(named, masks)
    require_known("masks", masks, named)
    return {name: Dataset(full, _folds(masks.get(name), full)) for name, full in named.items()}


def require_known(argument: str, given: Mapping[str, Any], datasets: Mapping[str, Any]) -> None:
    if unknown := [name for name in given if name not in datasets]:
        raise InputError(
            f"{argument} names {name_some(unknown)}, but the data sets are "
            f"{name_some(list(datasets), 20)}."
        )


def _one_of_several(name: str, views: Any) -> MultiViewData:
    try:
        return as_data(views)
    except InputError as error:
        raise InputError(f"The data set {name!r}: {error}") from None


def _folds(masks: Any, full: MultiViewData) -> list[np.ndarray]:
    if masks is None:
        return []
    if isinstance(masks, str | os.PathLike):
        from mvcore.io import read_folds

        masks = read_folds(masks, full)
    folds = [np.asarray(mask) for mask in masks] if np.iterable(masks) else []
    shape = full.observed.shape
    if not folds or any(mask.shape != shape or not np.isin(mask, (0, 1)).all() for mask in folds):
        raise InputError(
            f"masks must be a file, or a list of arrays of 0 and 1 for {shape[0]:,} samples x "
            f"{shape[1]} views."
        )
    folds = [mask.astype(bool) for mask in folds]
    for number, mask in enumerate(folds):
        if len(empty := full.sample_ids[~(mask & full.observed).any(axis=1)]):
            raise InputError(
                f"Fold {number} leaves the sample {name_some(list(empty))} with no view. If the "
                "data was loaded with a mask, load it with mask=False."
            )
    used = [number for number, mask in enumerate(folds) if (mask == full.observed).all()]
    if used and any((mask > full.observed).any() for mask in folds):
        raise InputError(f"Fold {used[0]} has been applied already. Load the data with mask=False.")
    return folds
