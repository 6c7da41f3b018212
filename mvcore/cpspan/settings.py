"""CPSPAN's parameters, checked and with every automatic value filled in."""

from dataclasses import dataclass
from typing import Any

from mvcore.errors import InputError, check_choice, check_integer, check_number

MAX_CLUSTERS = 1_000

PAPER: dict[str, Any] = {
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
    "warmup_epochs": 0,
    "pretrain_epochs": 200,
    "align_epochs": 50,
    "learning_rate": 5e-4,
    "align_learning_rate": 1e-4,
    "batch_size": 256,
    "max_samples": None,
}

_CHOICES = {
    "sample_loss": ("cosine", "contrastive"),
    "matching": ("hungarian", "projection"),
    "anchors": ("groups", "first_view"),
    "scaling": ("auto", "minmax"),
}
_INTEGER_RANGES = {
    "n_clusters": (2, MAX_CLUSTERS),
    "n_donors": (1, 100),
    "donor_rank": (1, 10_000),
    "n_components": (1, 1_000),
    "latent_dim": (2, 512),
    "pretrain_epochs": (0, 100_000),
    "align_epochs": (0, 100_000),
    "warmup_epochs": (0, 100_000),
    "batch_size": (2, 8_192),
    "max_samples": (10, 10**9),
}
_MAY_BE_NONE = ("n_components", "latent_dim", "batch_size", "max_samples")
_NUMBERS = ("alpha", "beta", "learning_rate", "align_learning_rate")

# The settings that each stage is the first to use. Stages before it can be shared without them.
_FIRST_USED = {
    "pretrain": ("pretrain_epochs", "learning_rate", "batch_size"),
    "align": (
        "alpha",
        "beta",
        "sample_loss",
        "matching",
        "align_epochs",
        "warmup_epochs",
        "align_learning_rate",
    ),
    "impute": ("n_donors", "donor_rank"),
}


@dataclass(frozen=True)
class Settings:
    """See :class:`mvcore.CPSPAN` for the meaning of each."""

    n_clusters: int
    alpha: float
    beta: float
    sample_loss: str
    matching: str
    anchors: str
    n_donors: int
    donor_rank: int
    scaling: str
    n_components: int | None
    hidden_sizes: tuple[int, ...]
    latent_dim: int
    normalize: bool
    warmup_epochs: int
    pretrain_epochs: int
    align_epochs: int
    learning_rate: float
    align_learning_rate: float
    batch_size: int | None
    max_samples: int | None
    device: str

    @classmethod
    def check(cls, parameters: dict[str, Any]) -> Settings:
        values = {name: parameters[name] for name in cls.__dataclass_fields__}
        for name, choices in _CHOICES.items():
            check_choice(name, values[name], choices)
        for name in _NUMBERS:
            values[name] = check_number(name, values[name], 0)
        for name, (least, most) in _INTEGER_RANGES.items():
            if values[name] is not None or name not in _MAY_BE_NONE:
                values[name] = check_integer(name, values[name], least, most)
        k, sizes = values["n_clusters"], values["hidden_sizes"]
        sizes = [96 if k <= 20 else 256] if sizes is None else sizes
        if not isinstance(sizes, list | tuple):
            raise InputError(f"hidden_sizes must be a list of layer widths, not {sizes!r}.")
        values["hidden_sizes"] = tuple(check_integer("A hidden size", n, 1, 10_000) for n in sizes)
        values["latent_dim"] = values["latent_dim"] or min(max(k + 4, 16), 48)
        if values["max_samples"]:
            values["max_samples"] = max(values["max_samples"], 20 * k)
        values["device"] = str(values["device"])
        return cls(**values)

    def up_to(self, stage: str) -> str:
        """The settings on which the state after "start", "pretrain" or "align" depends."""
        later = used_after(stage)
        return repr({name: value for name, value in vars(self).items() if name not in later})


def used_after(stage: str) -> list[str]:
    """The settings that only later stages use."""
    stages = ["start", *_FIRST_USED]
    return [name for one in stages[stages.index(stage) + 1 :] for name in _FIRST_USED[one]]
