"""The views and columns that a model was fitted on, and bringing new samples into that shape."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mvcore.data import MultiViewData
from mvcore.errors import InputError, name_some
from mvcore.numerics.arrays import View
from mvcore.tables.fitted import homes
from mvcore.tables.roles import repeated
from mvcore.tables.table import Block


@dataclass(frozen=True)
class Schema:
    view_names: list[str]
    feature_names: list[list[str] | None]
    widths: list[int]

    @classmethod
    def of(cls, data: MultiViewData) -> Schema:
        return cls(data.view_names, data.feature_names, [view.shape[1] for view in data.views])

    def conform(self, data: MultiViewData) -> MultiViewData:
        """``data`` with the fitted views and columns, matched by their names."""
        if Schema.of(data) == self:
            return data
        if data.n_views != len(self.widths):
            raise InputError(
                f"The model has {len(self.widths)} views and the new samples have {data.n_views}. "
                "Give a view that they all lack as rows of NaN."
            )
        given = zip(data.view_names, data.views, data.feature_names, strict=True)
        blocks = [Block(name, view, features=features) for name, view, features in given]
        found = homes(blocks, (self.view_names, self.feature_names, self.widths))
        order = [next(b for b, own in enumerate(found) if v in own) for v in range(data.n_views)]
        return MultiViewData(
            [self._conform_view(v, data, given) for v, given in enumerate(order)],
            observed=data.observed[:, order],
            sample_ids=data.sample_ids,
            view_names=self.view_names,
            feature_names=self.feature_names,
        )

    def _conform_view(self, v: int, data: MultiViewData, given: int) -> View:
        view, names, wanted = data.views[given], data.feature_names[given], self.feature_names[v]
        if not data.observed[:, given].any():
            return sparse.csr_array((data.n_samples, self.widths[v]), dtype=np.float32)
        if names is None or wanted is None or names == wanted:
            if view.shape[1] != self.widths[v]:
                raise InputError(
                    f"View {self.view_names[v]!r} was fitted with {self.widths[v]:,} features; "
                    f"the new samples have {view.shape[1]:,}."
                )
            return view
        if twice := repeated(names) + repeated(wanted):
            raise InputError(
                f"View {self.view_names[v]!r} has other columns than in the fit, and the repeated "
                f"name {name_some(twice)} leaves open which is which."
            )
        place = {name: column for column, name in enumerate(names)}
        # A category that no new sample has is a column of zeros, if its variable is there at all.
        variables = {name.partition("=")[0] for name in names if "=" in name}
        if absent := [n for n in wanted if n not in place and n.partition("=")[0] not in variables]:
            raise InputError(f"View {self.view_names[v]!r} lacks the column {name_some(absent)}.")
        columns = [place.get(name, len(names)) for name in wanted]
        if isinstance(view, np.ndarray):
            return np.pad(view, ((0, 0), (0, 1)))[:, columns]
        return sparse.hstack([view, sparse.csr_array((data.n_samples, 1))], format="csr")[
            :, columns
        ]
