"""The CPSPAN estimator. torch is imported only when a model is fitted or restored."""

from collections import deque
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from mvcore.cpspan.frames import Frame
from mvcore.cpspan.settings import PAPER, Settings
from mvcore.data import MultiViewData, as_data

if TYPE_CHECKING:
    from mvcore.cpspan.model import Result

Checkpoints = MutableMapping[str, Any]


@dataclass(repr=False, eq=False)
class CPSPAN(ClusterMixin, BaseEstimator):
    """Cluster incomplete multi-view data by aligning samples and prototypes across views.

    The defaults are a tuned recipe; :meth:`paper` gives the paper's.

    Parameters
    ----------
    n_clusters : the number of clusters, k.
    alpha, beta : weights of sample alignment and of prototype alignment (Eq. 13).
    sample_loss : "cosine" (Eq. 5-6) or "contrastive" (Eq. 3-4).
    matching : "hungarian" (exact) or "projection" (Eq. 9-11).
    anchors : what each view's prototypes are matched to: "groups", a first partition of the
        samples that beta also pulls toward, or the prototypes of the "first_view".
    n_donors, donor_rank : a missing embedding is the mean of ``n_donors`` neighbours' embeddings,
        starting from the ``donor_rank``-th nearest.
    scaling : "auto" or "minmax"; see :class:`mvcore.data.preprocess.Preprocessor`.
    n_components : principal components kept of each view; None keeps the columns as they are.
    hidden_sizes : the encoder's hidden layers, which the decoder mirrors. None is one layer of 96
        units, or of 256 when k is over 20.
    latent_dim : the width of an embedding, d. None is k + 4, within 16 to 48.
    normalize : centre each view's embeddings and scale them to unit length (with d of 2 or 3:
        decorrelate them), and decorrelate them for the sample loss.
    pretrain_epochs, learning_rate : the stage that only reconstructs.
    align_epochs, align_learning_rate : the stage that also aligns.
    warmup_epochs : how many of its epochs run at a lower, rising learning rate.
    batch_size : None gives 8 to 24 batches an epoch, more for a large k, of 16 to 512 samples.
    max_samples : train on at most this many samples (at least 20 a cluster), then assign the
        rest. None trains on all.
    device : "auto" (CUDA when present), "cpu", "cuda" or "cuda:N".
    random_state : the same seed gives the same result, in any order of the rows.

    Attributes
    ----------
    labels_, confidence_ : each sample's cluster, and that cluster's share of its vote.
    view_embeddings_ : (V, n, d), with missing views imputed.
    embedding_ : (n, V * d), their weighted concatenation, on which k-means runs.
    view_weights_ : (V,) how much each view counts; near 0 if it says nothing about the clusters.
    prototypes_ : (V, k, d); row j of every view is matched to cluster j.
    prototype_gap_ : distance between matched prototypes over their spread within a view.
    donors_ : (n, V, n_donors) the rows that a missing view was imputed from; -1 for none.
    losses_ : the three losses at the end of training.
    """

    n_clusters: int = 8
    _: KW_ONLY
    alpha: float = 0.5
    beta: float = 1.0
    sample_loss: str = "cosine"
    matching: str = "hungarian"
    anchors: str = "groups"
    n_donors: int = 5
    donor_rank: int = 1
    scaling: str = "auto"
    n_components: int | None = 64
    hidden_sizes: Sequence[int] | None = None
    latent_dim: int | None = None
    normalize: bool = True
    pretrain_epochs: int = 3
    align_epochs: int = 10
    warmup_epochs: int = 5
    learning_rate: float = 0.01
    align_learning_rate: float = 0.02
    batch_size: int | None = None
    max_samples: int | None = 6_000
    device: str = "auto"
    random_state: Any = None

    @classmethod
    def paper(cls, n_clusters: int = 8, **overrides: Any) -> CPSPAN:
        """The paper's network sizes, schedule and weights."""
        return cls(n_clusters, **(PAPER | overrides))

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
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each cluster's share of each new sample's vote, (n, k)."""
        data = self._conform(X)
        return self._result.model.shares(self.transform(data), data.observed)

    def transform(self, X: Any) -> np.ndarray:
        """New samples in the space of ``embedding_``, imputed from the training samples."""
        data = self._conform(X)
        return self._result.model.join(self._result.model.complete(data)[0])

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_

    def view_encoder(self, X: Any) -> Callable[[], np.ndarray]:
        """A function that embeds ``X`` as (V, n, d), with NaN where a view is missing.

        Between the frames of :meth:`iter_fit` it uses the weights of the moment.
        """
        if not (running := getattr(self, "_fit", None)):
            check_is_fitted(self)
        source = running or self._result.model
        data = source.schema.conform(as_data(X))
        inputs = source.embedder.inputs(data)
        return lambda: np.where(data.observed.T[..., None], source.embedder.embed(*inputs), np.nan)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The fitted model as plain arrays, which :meth:`from_arrays` restores."""
        check_is_fitted(self)
        return self._result.to_arrays()

    @classmethod
    def from_arrays(cls, parameters: dict[str, Any], arrays: dict[str, np.ndarray]) -> CPSPAN:
        from mvcore.cpspan.model import Result

        restored = cls(**parameters)
        settings = Settings.check(restored.get_params())
        if restored.hidden_sizes is not None:
            restored.hidden_sizes = settings.hidden_sizes
        restored._adopt(Result.from_arrays(arrays, settings))
        return restored

    def _conform(self, X: Any) -> MultiViewData:
        check_is_fitted(self)
        return self._result.model.schema.conform(as_data(X))

    def _steps(self, X: Any, checkpoints: Checkpoints | None, record: bool) -> Iterator[Frame]:
        from mvcore.cpspan.fitting import Fit

        fit = Fit(as_data(X), Settings.check(self.get_params()), self.random_state, checkpoints)
        self._fit: Fit | None = fit
        try:
            yield from fit.train(record)
            self._adopt(fit.finish())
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
        self.donors_ = result.donors
        self.losses_ = result.losses
