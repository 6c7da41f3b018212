"""From raw views to features: scale, fill missing cells, and reduce. Fitted on observed rows."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.data.factors import fill_cells, fit_loadings
from mvcore.data.scaling import SCALINGS, Scaler, fit_scaler
from mvcore.errors import InputError, check_choice, name_some
from mvcore.numerics.algebra import TORCH, Algebra
from mvcore.numerics.arrays import View, dense, row_chunks
from mvcore.numerics.pca import principal_axes

MAX_UNREDUCED_CELLS = 1_000_000_000
# A sample is named as wild at this multiple of the distance that 95% of samples stay within.
WILD = 3
# Filling cells makes a sparse view dense. In a larger one, a NaN cell counts as zero.
_MOST_CELLS_TO_FILL = 50_000_000


@dataclass
class ViewMap:
    """The steps that turn one raw view into features. A step that is None is skipped."""

    scaler: Scaler
    mean: np.ndarray | None = None
    loadings: np.ndarray | None = None  # with the next, the model that fills NaN cells
    noise: np.ndarray | None = None
    axes: np.ndarray | None = None  # principal axes, as columns
    centre: np.ndarray | None = None  # the mean, along those axes

    def __call__(self, x: View, algebra: Algebra) -> np.ndarray:
        z = self.filled(self.scaler(x)[0])
        return dense(z) if self.axes is None else algebra.product(z, self.axes) - self.centre

    def filled(self, z: View) -> View:
        if self.loadings is not None and self.noise is not None:
            z = dense(z) - self.mean
            fill_cells(z, self.loadings, self.noise)
            return z + self.mean
        values = z if isinstance(z, np.ndarray) else z.data
        fill = np.float32(0) if self.scaler.fill is None else self.scaler.fill
        np.copyto(values, fill, where=np.isnan(values))
        return z

    def inverse(self, features: np.ndarray) -> np.ndarray:
        if self.axes is not None:
            features = features @ self.axes.T
            features += self.centre @ self.axes.T if self.mean is None else self.mean
        return self.scaler.inverse(features)


class Preprocessor:
    """Scale each view, fill its missing cells and keep its leading principal components.

    ``scaling`` is one of ``SCALINGS``, or maps view names to these, other views getting "auto".
    ``n_components=None`` keeps every column. docs/preprocessing.md has the rules. After ``fit``:

    notes : for each view name, sentences that say what was done.
    wild_samples : for each view name, the IDs of samples far from all others, farthest first.
    noise_floors : for each view, the variance of each feature that discrete columns give it even
        if they are unrelated to all else. It is no evidence of clusters.
    """

    def __init__(
        self,
        scaling: str | Mapping[str, str] = "auto",
        n_components: int | None = 64,
        algebra: Algebra = TORCH,
    ) -> None:
        self.scaling = scaling
        self.n_components = n_components
        self._algebra = algebra
        self.maps: list[ViewMap] = []
        self.notes: dict[str, list[str]] = {}
        self.wild_samples: dict[str, list[str]] = {}
        self.noise_floors: list[np.ndarray] = []

    def fit(self, data: MultiViewData, rng: np.random.Generator) -> Preprocessor:
        self.maps, self.notes, self.wild_samples, self.noise_floors = [], {}, {}, []
        for v, scaling in enumerate(self._scalings(data.view_names)):
            self._fit_view(data, v, scaling, rng)
        return self

    def transform(self, data: MultiViewData, rows: np.ndarray | None = None) -> list[np.ndarray]:
        """A float32 matrix a view for ``rows`` (default: all), zero where the view is missing."""
        features = []
        for v, view_map in enumerate(self.maps):
            width = data.views[v].shape[1] if view_map.axes is None else view_map.axes.shape[1]
            result = np.zeros((len(data if rows is None else rows), width), dtype=np.float32)
            for places, x in self._chunks(data, v, rows):
                result[places] = view_map(x, self._algebra)
            features.append(result)
        return features

    def inverse_transform(self, features: list[np.ndarray]) -> list[np.ndarray]:
        """The views in the user's columns and units, as far as the kept components tell them."""
        return [view_map.inverse(x) for view_map, x in zip(self.maps, features, strict=True)]

    def remoteness(self, data: MultiViewData, rows: np.ndarray | None = None) -> np.ndarray:
        """Distances (rows, views) from the fitted data, before values are held in bounds.

        95% of the fitted samples stay within 1, and beyond ``WILD`` a sample is like none of them.
        It is 0 where a view is missing or gets TF-IDF, whose rows all have one length.
        """
        result = np.zeros((len(data if rows is None else rows), len(self.maps)))
        for v, view_map in enumerate(self.maps):
            for places, x in self._chunks(data, v, rows) if view_map.scaler.idf is None else ():
                result[places, v] = view_map.scaler(x)[1]
        return result

    def to_arrays(self) -> dict[str, np.ndarray]:
        report = json.dumps([self.notes, self.wild_samples]).encode()
        return {"preprocessing_report": np.frombuffer(report, dtype=np.uint8)} | {
            f"view_{v}_{step}": array
            for v, view_map in enumerate(self.maps)
            for step, array in (vars(view_map) | vars(view_map.scaler)).items()
            if isinstance(array, np.ndarray)
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], n_views: int) -> Preprocessor:
        restored = cls()
        for v in range(n_views):
            scaler, rest = (
                [arrays.get(f"view_{v}_{step.name}") for step in steps]
                for steps in (fields(Scaler), fields(ViewMap)[1:])
            )
            restored.maps.append(ViewMap(Scaler(*scaler), *rest))
        if (report := arrays.get("preprocessing_report")) is not None:
            restored.notes, restored.wild_samples = json.loads(report.tobytes())
        return restored

    def _scalings(self, names: list[str]) -> list[str]:
        given = self.scaling
        given = given if isinstance(given, Mapping) else dict.fromkeys(names, given)
        if unknown := [name for name in given if name not in names]:
            raise InputError(
                f"scaling names the view {name_some(unknown)}; the views are {name_some(names)}."
            )
        return [check_choice("scaling", given.get(name, "auto"), SCALINGS) for name in names]

    def _fit_view(
        self, data: MultiViewData, v: int, scaling: str, rng: np.random.Generator
    ) -> None:
        name, seen = data.view_names[v], data.observed[:, v]
        if self.n_components is None and np.prod(data.views[v].shape) > MAX_UNREDUCED_CELLS:
            raise InputError(
                f"View {name!r} has over {MAX_UNREDUCED_CELLS:,} cells, too many to train on "
                "unreduced. Set n_components."
            )
        x = data.views[v][seen]
        scaler, discrete, notes = fit_scaler(x, scaling, name)
        scaler.gap_codes = np.array(codes) if (codes := data.gap_codes.get(name)) else None
        z, remoteness = scaler(x)
        farthest = np.argsort(-remoteness)[: (remoteness > WILD).sum()]
        if wild := list(data.sample_ids[seen][farthest]):
            notes.append(f"Limited the sway of samples far from all others: {name_some(wild)}.")

        view_map = ViewMap(scaler)
        if n_gaps := np.isnan(z if isinstance(z, np.ndarray) else z.data).sum():
            source = "with the column's mean" if scaler.idf is None else "with zero"
            if scaler.fill is None and (
                scaler.idf is None or np.prod(z.shape) <= _MOST_CELLS_TO_FILL
            ):
                z, source = dense(z), "from the rest of their rows"
                view_map.mean = np.nansum(z, axis=0) / (~np.isnan(z)).sum(axis=0, dtype="f").clip(1)
                view_map.loadings, view_map.noise = fit_loadings(z - view_map.mean, rng)
            z = view_map.filled(z)
            notes.append(f"Filled {n_gaps:,} missing cells {source}.")

        mean = np.asarray(z.mean(axis=0), dtype=np.float32)
        floors = discrete * (np.asarray((z * z).mean(axis=0), dtype=np.float32) - mean**2).clip(0)
        if self.n_components is not None:
            axes = principal_axes(z, self.n_components, rng, self._algebra)
            notes.append(f"Kept {axes.shape[1]} principal components of {len(axes):,} columns.")
            axes = axes if axes.size else np.zeros((len(axes), 1), dtype=np.float32)
            view_map.axes, view_map.centre, floors = axes, mean @ axes, floors @ np.square(axes)
            view_map.mean = mean
        self.maps.append(view_map)
        self.notes[name], self.wild_samples[name] = [*data.notes.get(name, []), *notes], wild
        self.noise_floors.append(floors)

    def _chunks(
        self, data: MultiViewData, v: int, rows: np.ndarray | None
    ) -> Iterator[tuple[np.ndarray, View]]:
        """The raw rows that have view ``v``, a few at a time, with their places in ``rows``."""
        rows = np.arange(len(data)) if rows is None else rows
        view, view_map, places = data.views[v], self.maps[v], np.flatnonzero(data.observed[rows, v])
        width = view.shape[1]
        if sparse.issparse(view) and view_map.scaler.idf is not None and view_map.loadings is None:
            width = width if view_map.axes is None else view_map.axes.shape[1]
        for chunk in row_chunks(len(places), width):
            yield places[chunk], view[rows[places[chunk]]]
