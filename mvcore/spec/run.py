"""RunSpec: the settings of one run, as pages, commands and sweeps give them."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mvcore.errors import InputError, name_some
from mvcore.spec.model import MAX_CLUSTERS, MODEL_SETTINGS, RECIPES
from mvcore.spec.setting import declare, settings_of, spell


def _model_setting(name: str, advanced: bool = True) -> Any:
    """A parameter of CPSPAN as it is declared there. None leaves it to the recipe."""
    setting = dataclasses.replace(MODEL_SETTINGS[name], for_model=True, advanced=advanced)
    return dataclasses.field(default=None, metadata={"setting": setting})


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """The data source, missingness, model settings and seed of one run.

    The default hides nothing, finds k itself and leaves every model setting to the recipe.
    """

    sample: str | None = declare(
        None, "Data set", "A data set that comes with mvcore, in place of your own files.", str
    )
    missing_rate: float = declare(
        0.0, "Missing rate", "Hide views until this share of the samples lacks at least one.",
        float, 0, 1, grid=(0.1, 0.3, 0.5, 0.7),
    )  # fmt: skip
    mechanism: str = declare(
        "random", "Mechanism",
        "Which samples lose views: any at random, mostly some classes, or those with high "
        "values. The last two shift the prototypes most.",
        str, choices=("random", "class", "value"),
    )  # fmt: skip
    k: int | None = declare(
        None, "Clusters (k)", "The number of clusters. With 'auto', the bandit finds it.",
        int, 2, MAX_CLUSTERS, grid=(2, 3, 5, 10, 20),
    )  # fmt: skip
    recipe: str = declare(
        "tuned", "Recipe",
        "'tuned' starts from groups found without training, and is the most accurate. 'plain' is "
        "the paper's equations alone, in seconds. 'paper' also has its network sizes and "
        "schedule, and takes minutes.",
        str, choices=tuple(RECIPES),
    )  # fmt: skip
    alpha: float | None = _model_setting("alpha", advanced=False)
    beta: float | None = _model_setting("beta", advanced=False)
    seed: int = declare(
        0, "Seed", "Decides which views are hidden and how training starts.", int, 0, 2**31 - 1
    )
    sample_loss: str | None = _model_setting("sample_loss")
    matching: str | None = _model_setting("matching")
    n_donors: int | None = _model_setting("n_donors")
    donor_rank: int | None = _model_setting("donor_rank")
    latent_dim: int | None = _model_setting("latent_dim")
    pretrain_epochs: int | None = _model_setting("pretrain_epochs")
    align_epochs: int | None = _model_setting("align_epochs")
    view_weights: Any = _model_setting("view_weights", advanced=False)
    view_scaling: Any = _model_setting("view_scaling", advanced=False)

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.check(getattr(self, name)))

    def replace(self, **changes: Any) -> RunSpec:
        """A checked copy with some settings changed."""
        if unknown := [name for name in changes if name not in SETTINGS]:
            raise InputError(
                f"There is no setting {name_some(unknown)}. The settings are {', '.join(SETTINGS)}."
            )
        return dataclasses.replace(self, **changes)

    def changes_from(self, other: RunSpec) -> dict[str, Any]:
        """This spec's value of each setting on which the two differ."""
        mine = dataclasses.asdict(self)
        return {name: value for name, value in mine.items() if value != getattr(other, name)}

    def model_settings(self) -> dict[str, Any]:
        """The CPSPAN parameters that this spec sets."""
        return {
            name: dict(value) if SETTINGS[name].shape == "by view" else value
            for name, value in self.changes_from(RunSpec()).items()
            if SETTINGS[name].for_model
        }

    def to_strings(self, base: RunSpec | None = None) -> dict[str, str]:
        """The settings that differ from ``base``, as text for a URL."""
        return {name: spell(value) for name, value in self.changes_from(base or RunSpec()).items()}

    @staticmethod
    def from_strings(
        texts: Mapping[str, str], base: RunSpec | None = None
    ) -> tuple[RunSpec, list[str]]:
        """Lay a URL's settings over ``base``. Never raises: also returns what it had to ignore.

        Keys that name no setting are passed over, since pages keep state of their own in the URL.
        """
        values, problems = {}, []
        for name in filter(texts.__contains__, SETTINGS):
            try:
                values[name] = SETTINGS[name].parse(str(texts[name]))
            except InputError as error:
                problems.append(str(error))
        return (base or RunSpec()).replace(**values), problems


SETTINGS = settings_of(RunSpec)
