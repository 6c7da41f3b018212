"""The CPSPAN estimator. torch is imported only when a model is fitted or restored."""

from collections import deque
from collections.abc import Callable, Iterator, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from mvcore.cpspan.frames import Frame
from mvcore.data import MultiViewData, as_data
from mvcore.spec import MODEL_SETTINGS, RECIPES, ModelSettings

if TYPE_CHECKING:
    from mvcore.cpspan.embedder import Moment
    from mvcore.cpspan.model import Placed, Result

Checkpoints = MutableMapping[str, Any]


class CPSPAN(ModelSettings, ClusterMixin, BaseEstimator):
    """Cluster incomplete multi-view data by aligning samples and prototypes across views.

    The defaults are a tuned recipe. :meth:`plain` has the paper's equations alone, and
    :meth:`paper` its network sizes and schedule too.

    Attributes
    ----------
    labels_, confidence_ : each sample's cluster, and the chance that it is the right one.
    groups_ : the starting groups, -1 beyond ``max_samples``; None if the recipe has none.
    view_embeddings_ : (V, n, d), with missing views imputed.
    embedding_ : (n, V * d), their weighted concatenation, on which k-means runs.
    view_weights_ : (V,) how much each view counts; near 0 if it says nothing about the clusters.
    prototypes_ : (V, k, d); row j of every view is matched to cluster j.
    prototype_gap_ : distance between matched prototypes over their spread within a view.
    donors_ : (n, V, n_donors) the rows that a missing view was imputed from; -1 for none.
    preprocessing_, wild_samples_ : by view, what was done to it, and samples far from all others.
    losses_ : the losses at the end of training.
    moments_ : the encoders and prototypes, "unaligned" and "aligned". They are not saved.

    Parameters
    ----------
    device : "auto" (CUDA when present), "cpu", "cuda" or "cuda:N".
    random_state : the same seed gives the same result, in any order of the rows.
    """

    __doc__ = f"{__doc__}" + "\n".join(f"{n} : {s.help}" for n, s in MODEL_SETTINGS.items())

    @classmethod
    def plain(cls, n_clusters: int = 8, **overrides: Any) -> CPSPAN:
        """The paper's losses, matching and imputation, with no starting groups and no pull."""
        return cls(n_clusters, **(RECIPES["plain"] | overrides))

    @classmethod
    def paper(cls, n_clusters: int = 8, **overrides: Any) -> CPSPAN:
        """The paper's network sizes, schedule and weights."""
        return cls(n_clusters, **(RECIPES["paper"] | overrides))

    def fit(self, X: Any, y: Any = None, *, checkpoints: Checkpoints | None = None) -> CPSPAN:
        """Fit to MultiViewData or a list of views. ``y`` is ignored.

        Seeded fits that are given the same ``checkpoints`` mapping share the stages that they have
        in common, with unchanged results.
        """
        deque(self._steps(X, checkpoints, record=False), maxlen=0)
        return self

    def iter_fit(self, X: Any, *, checkpoints: Checkpoints | None = None) -> Iterator[Frame]:
        """:meth:`fit`, yielding frames. The model is fitted once the "done" frame arrives."""
        return self._steps(X, checkpoints, record=True)

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each new sample, which may lack views."""
        return np.concatenate([some.labels for some in self._place(X)])

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each new sample, the chance that each cluster is the right one, (n, k)."""
        return np.vstack([some.chances for some in self._place(X)])

    def transform(self, X: Any) -> np.ndarray:
        """New samples in the space of ``embedding_``, imputed from the training samples."""
        return np.vstack([self._result.model.join(some.embeddings) for some in self._place(X)])

    def impute(self, X: Any, donors: Any = None) -> MultiViewData:
        """``X`` in its own features and units, each missing view being the mean of its donors.

        They come from ``donors``, such as the training data, or else from ``X``. A model keeps no
        raw values. A view for which no donor can be found stays missing.
        """
        data = self._conform(X)
        return self._result.model.fill_views(
            data, data if donors is None else self._conform(donors)
        )

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_

    def view_encoder(self, X: Any) -> Callable[[], np.ndarray]:
        """A function that embeds ``X`` as (V, n, d), with NaN where a view is missing."""
        data, embedder = self._conform(X), self._result.model.embedder
        inputs = embedder.inputs(data)
        return lambda: np.where(data.observed.T[..., None], embedder.embed(*inputs), np.nan)

    def moment(self) -> Moment:
        """Between the frames of :meth:`iter_fit`: the encoders and prototypes as they are."""
        assert self._fit is not None
        return self._fit.moment()

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The fitted model as plain arrays, which :meth:`from_arrays` restores."""
        check_is_fitted(self)
        return self._result.to_arrays()

    @classmethod
    def from_arrays(cls, parameters: dict[str, Any], arrays: dict[str, np.ndarray]) -> CPSPAN:
        from mvcore.cpspan.model import Result

        restored = cls(**parameters)
        settings = restored.checked()
        if restored.hidden_sizes is not None:
            restored.hidden_sizes = settings.hidden_sizes
        restored._adopt(Result.from_arrays(arrays, settings))
        return restored

    def _place(self, X: Any) -> Iterator[Placed]:
        data = self._conform(X)
        return self._result.model.place(data)

    def _conform(self, X: Any) -> MultiViewData:
        check_is_fitted(self)
        return self._result.model.schema.conform(as_data(X))

    def _steps(self, X: Any, checkpoints: Checkpoints | None, record: bool) -> Iterator[Frame]:
        import torch

        # Gradients are needed even if the caller has turned them off.
        return torch.inference_mode(False)(self._fit_steps)(as_data(X), checkpoints, record)

    def _fit_steps(
        self, data: MultiViewData, checkpoints: Checkpoints | None, record: bool
    ) -> Iterator[Frame]:
        from mvcore.cpspan.fitting import Fit

        fit = Fit(data, self.checked(), checkpoints)
        self._fit: Fit | None = fit
        try:
            yield from fit.train(record)
            self._adopt(fit.finish())
            assert fit.training.unaligned is not None
            self.moments_ = {"unaligned": fit.training.unaligned, "aligned": fit.moment()}
            if record:
                yield fit.last_frame(self._result)
        finally:
            self._fit = None

    def _adopt(self, result: Result) -> None:
        self._result = result
        self.labels_ = result.labels
        self.confidence_ = result.confidence
        self.view_embeddings_ = result.view_embeddings
        self.embedding_ = result.model.join(result.view_embeddings)
        self.view_weights_ = result.model.view_weights
        self.prototypes_ = result.prototypes
        self.prototype_gap_ = result.gap
        self.preprocessing_ = result.model.embedder.preprocessor.notes
        self.wild_samples_ = result.model.embedder.preprocessor.wild_samples
        self.groups_ = result.groups
        self.donors_ = result.donors
        self.losses_ = result.losses
