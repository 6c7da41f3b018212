"""Scaling and reduction of each view, fitted on observed rows only."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy import sparse

from mvcore.data import MultiViewData, View, row_chunks
from mvcore.neighbors import unit_rows


class Preprocessor:
    def fit(self, data: MultiViewData, rng: np.random.Generator) -> "Preprocessor":
        self.maps = []
        for view, seen in zip(data.views, data.observed.T):
            x = view[seen]
            x = np.nan_to_num(x.toarray() if sparse.issparse(x) else x).astype(np.float32)
            counts = x.min() >= 0 and (x == 0).mean() > 0.8
            idf = np.log((1 + len(x)) / (1 + (x > 0).sum(0))).astype(np.float32) if counts else None
            x = unit_rows(np.log1p(x) * idf) if counts else x
            mean, scale = x.mean(0), 1 if counts else np.where(x.std(0) > 0, x.std(0), 1)
            z = torch.as_tensor((x - mean) / scale)
            axes = torch.linalg.svd(z, full_matrices=False)[2][:64].T.numpy()
            self.maps.append((idf, mean, scale, axes))
        return self

    def transform(self, data: MultiViewData) -> list[np.ndarray]:
        out = []
        for view, seen, (idf, mean, scale, axes) in zip(data.views, data.observed.T, self.maps):
            x = np.nan_to_num(view.toarray() if sparse.issparse(view) else view).astype(np.float32)
            x = x if idf is None else unit_rows(np.log1p(x) * idf)
            out.append(((x - mean) / scale) @ axes * seen[:, None])
        return out
