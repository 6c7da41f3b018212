"""CPSPAN's parameters, and the recipes that set them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from mvcore.spec.setting import declare, settings_of

MAX_CLUSTERS = 1_000
STAGES = ("start", "pretrain", "align", "impute")
SCALINGS = ("auto", "zscore", "log", "counts", "tfidf", "minmax", "none")

_WEIGHTS = (0.0, 0.01, 0.1, 1.0, 10.0)
_EPOCHS = (2, 5, 15, 40)


@dataclass(repr=False, eq=False)
class ModelSettings:
    """The parameters of :class:`mvcore.CPSPAN`. Their defaults are the tuned recipe."""

    n_clusters: int = declare(8, "Clusters (k)", "The number of clusters.", int, 2, MAX_CLUSTERS)
    _: KW_ONLY
    alpha: float = declare(
        0.5, "Alpha",
        "The weight of sample alignment, which draws the views of one sample together.",
        float, 0, 1_000, grid=_WEIGHTS, first_used="align",
    )  # fmt: skip
    beta: float = declare(
        1.0, "Beta",
        "The weight of prototype alignment, which draws matched prototypes together. In the tuned "
        "recipe it also weighs the pull toward the starting groups.",
        float, 0, 1_000, grid=_WEIGHTS, first_used="align",
    )  # fmt: skip
    sample_loss: str = declare(
        "cosine", "Sample loss",
        "'cosine' aligns only the views of one sample (Eq. 6); 'contrastive' also pushes other "
        "samples away (Eq. 4).",
        str, choices=("cosine", "contrastive"), first_used="align",
    )  # fmt: skip
    matching: str = declare(
        "hungarian", "Prototype matching",
        "The exact Hungarian method, or the paper's projections (Eq. 9-11).",
        str, choices=("hungarian", "projection"), first_used="align",
    )  # fmt: skip
    anchors: str = declare(
        "groups", "Anchors",
        "What each view's prototypes are matched to: starting 'groups', which beta also pulls "
        "toward, or the prototypes of the 'first_view'.",
        str, choices=("groups", "first_view"),
    )  # fmt: skip
    n_donors: int = declare(
        5, "Donors", "How many neighbours are averaged to fill in a missing view.",
        int, 1, 100, grid=(1, 3, 5, 10, 20), first_used="impute",
    )  # fmt: skip
    donor_rank: int = declare(
        1, "Donor rank", "Donors start at this nearest neighbour: 1 is the closest.",
        int, 1, 10_000, grid=(1, 2, 5, 10, 20, 50, 100), first_used="impute",
    )  # fmt: skip
    scaling: str = declare(
        "auto", "Scaling",
        "How every view is scaled. 'auto' picks among z-scores, a root or a log first, depth "
        "correction ('counts') and TF-IDF.",
        str, choices=SCALINGS,
    )  # fmt: skip
    view_scaling: Any = declare(
        None, "View scaling", "Another scaling for single views, such as rna=log.",
        str, choices=SCALINGS, shape="by view",
    )  # fmt: skip
    view_weights: Any = declare(
        None, "View weights",
        "How much single views count, such as rna=2,protein=0.5. The others count 1. "
        "In the tuned recipe these multiply the weights that it finds.",
        float, 0, 100, shape="by view",
    )  # fmt: skip
    n_components: int | None = declare(
        64, "Components", "Principal components kept of each view. None keeps the columns.",
        int, 1, 1_000, optional=True,
    )  # fmt: skip
    hidden_sizes: Sequence[int] | None = declare(
        None, "Hidden layers",
        "The encoder's hidden layers, which the decoder mirrors. None is one layer of 96 units, "
        "or of 256 when k is over 20.",
        int, 1, 10_000, shape="list",
    )  # fmt: skip
    latent_dim: int | None = declare(
        None, "Latent dimensions",
        "The width of each view's embedding. Left to itself it is k + 4, within 16 to 48.",
        int, 2, 512, grid=(2, 4, 8, 16, 32),
    )  # fmt: skip
    normalize: bool = declare(
        True, "Normalise",
        "Centre each view's embeddings and fix their scale, so that shrinking meets no loss.",
        bool,
    )  # fmt: skip
    noise: float = declare(
        0.0, "Input noise",
        "The standard deviation of the noise that training adds to the encoders' inputs.",
        float, 0, 10, first_used="pretrain",
    )  # fmt: skip
    pretrain_epochs: int = declare(
        2, "Pre-training epochs", "Passes over the data with the reconstruction loss alone.",
        int, 0, 10_000, grid=_EPOCHS, first_used="pretrain",
    )  # fmt: skip
    align_epochs: int | None = declare(
        None, "Alignment epochs",
        "Passes over the data with all the losses. Left to itself, it ends when nothing moves.",
        int, 0, 10_000, grid=_EPOCHS, first_used="align",
    )  # fmt: skip
    warmup_epochs: int = declare(
        2, "Warm-up epochs",
        "How many alignment epochs run at a lower, rising learning rate. Without starting groups, "
        "prototypes are matched and aligned only after them, or after a third of the epochs.",
        int, 0, 10_000, first_used="align",
    )  # fmt: skip
    learning_rate: float = declare(
        0.01, "Pre-training rate", "Adam's learning rate in pre-training.",
        float, 0, float("inf"), first_used="pretrain",
    )  # fmt: skip
    align_learning_rate: float = declare(
        0.02, "Alignment rate", "Adam's learning rate in alignment.",
        float, 0, float("inf"), first_used="align",
    )  # fmt: skip
    min_batches: int = declare(
        2, "Batches", "Without a batch size, an epoch has this many batches, or more of 512.",
        int, 1, 1_000, first_used="pretrain",
    )  # fmt: skip
    batch_size: int | None = declare(
        None, "Batch size", "The samples in a step. None follows from min_batches.",
        int, 2, 8_192, first_used="pretrain",
    )  # fmt: skip
    max_samples: int | None = declare(
        6_000, "Most samples",
        "Train on at most this many samples, or 20 a cluster, and assign the rest. None: on all.",
        int, 10, 10**9, optional=True,
    )  # fmt: skip
    device: str = "auto"
    random_state: Any = None

    def checked(self) -> ModelSettings:
        """A copy with plain values, or a refusal."""
        values = {name: one.check(getattr(self, name)) for name, one in MODEL_SETTINGS.items()}
        return ModelSettings(**values, device=str(self.device), random_state=self.random_state)

    def unmatched_epochs(self) -> int:
        """The first alignment epochs, in which prototypes are not yet matched and Eq. 12 is off.

        Distances between views mean nothing until their samples have begun to align.
        """
        if self.anchors == "groups":
            return 0
        return min(self.warmup_epochs, (self.align_epochs or 3 * self.warmup_epochs) // 3)

    def layer_widths(self) -> list[int]:
        """Of the encoder's hidden layers, then of its output."""
        k = self.n_clusters
        hidden = [96 if k <= 20 else 256] if self.hidden_sizes is None else self.hidden_sizes
        return [*hidden, self.latent_dim or min(max(k + 4, 16), 48)]


MODEL_SETTINGS = settings_of(ModelSettings)

RECIPES: dict[str, dict[str, Any]] = {
    "tuned": {},
    "plain": {
        "alpha": 0.3,
        "beta": 0.5,
        "anchors": "first_view",
        "noise": 1.0,
        "min_batches": 8,
        "pretrain_epochs": 3,
        "align_epochs": 15,
        "warmup_epochs": 5,
        "align_learning_rate": 0.01,
    },
    "paper": {
        "alpha": 0.001,
        "beta": 0.001,
        "matching": "projection",
        "anchors": "first_view",
        "n_donors": 1,
        "scaling": "minmax",
        "n_components": None,
        "hidden_sizes": (500, 500, 2000),
        "latent_dim": 10,
        "normalize": False,
        "noise": 0.0,
        "warmup_epochs": 0,
        "pretrain_epochs": 200,
        "align_epochs": 50,
        "learning_rate": 5e-4,
        "align_learning_rate": 1e-4,
        "batch_size": 256,
        "max_samples": None,
    },
}
"""What each recipe changes from the defaults."""


def used_after(stage: str) -> list[str]:
    """The settings that only later stages use."""
    later = STAGES[STAGES.index(stage) + 1 :]
    return [name for one in later for name, s in MODEL_SETTINGS.items() if s.first_used == one]
