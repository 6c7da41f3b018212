"""RunSpec: every setting of a run, declared once for widgets, URLs, the CLI and sweeps.

This module imports no numerical library, so that `mvcore --help` can be built from it.
"""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mvcore.errors import InputError, check_choice, check_integer, check_number, name_some

AUTO = "auto"
"""How None is spelled in a URL or on the command line."""


@dataclass(frozen=True)
class Setting:
    """What a control needs to offer one field of RunSpec."""

    label: str
    help: str
    kind: type
    least: float = 0
    most: float = 0
    choices: tuple[str, ...] = ()
    grid: tuple[Any, ...] = ()
    """Values worth trying in a sweep."""
    for_model: bool = False
    """A CPSPAN parameter of the same name. None leaves it at the recipe's own value."""
    advanced: bool = False
    name: str = ""
    default: Any = None

    def check(self, value: Any) -> Any:
        """Return ``value`` as a plain Python value, or refuse it."""
        if self.default is None and (value is None or (isinstance(value, str) and value == AUTO)):
            return None
        if self.kind is int:
            return check_integer(self.name, value, int(self.least), self.most)
        if self.kind is float:
            return check_number(self.name, value, self.least, self.most) + 0.0  # no minus zero
        return str(check_choice(self.name, value, self.choices or _sample_names()))

    def parse(self, text: str) -> Any:
        """Read a value from a URL or a command line."""
        # No valid value is longer, and a refusal quotes the text.
        value = text.strip().lower()[:40]
        with suppress(ValueError):
            value = self.kind(value) if len(value) < 40 else value
        return self.check(value)

    def parse_list(self, text: str) -> list[Any]:
        """Read values separated by commas or spaces, leaving out repeats."""
        return list(dict.fromkeys(map(self.parse, text.replace(",", " ").split())))


def _sample_names() -> tuple[str, ...]:
    from mvcore.data.catalogue import CATALOGUE

    return tuple(CATALOGUE)


def _setting(default: Any, label: str, help: str, kind: type, *limits: float, **more: Any) -> Any:
    setting = Setting(label, help, kind, *limits, **more)  # type: ignore[arg-type]
    return dataclasses.field(default=default, metadata={"setting": setting})


def _folded(label: str, help: str, kind: type, *limits: float, **more: Any) -> Any:
    return _setting(None, label, help, kind, *limits, for_model=True, advanced=True, **more)


_WEIGHTS = (0.0, 0.01, 0.1, 1.0, 10.0)


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """The data source, missingness, model settings and seed of one run.

    The default hides nothing, finds k itself and leaves every model setting to the recipe.
    """

    sample: str | None = _setting(
        None, "Data set", "A data set that comes with mvcore, in place of your own files.", str
    )
    missing_rate: float = _setting(
        0.0,
        "Missing rate",
        "Hide views until this share of the samples lacks at least one.",
        float,
        0,
        1,
        grid=(0.1, 0.3, 0.5, 0.7),
    )
    mechanism: str = _setting(
        "random",
        "Mechanism",
        "Which samples lose views: any at random, mostly some classes, or those with high "
        "values. The last two shift the prototypes.",
        str,
        choices=("random", "class", "value"),
    )
    k: int | None = _setting(
        None,
        "Clusters (k)",
        "The number of clusters. With 'auto', the bandit finds it.",
        int,
        2,
        1000,
        grid=(2, 3, 5, 10, 20),
    )
    recipe: str = _setting(
        "tuned",
        "Recipe",
        "'tuned' is quick and accurate; 'paper' has the paper's network sizes and schedule, "
        "and is far slower.",
        str,
        choices=("tuned", "paper"),
    )
    alpha: float | None = _setting(
        None,
        "Alpha",
        "The weight of sample alignment, which pulls the views of one sample together.",
        float,
        0,
        1000,
        grid=_WEIGHTS,
        for_model=True,
    )
    beta: float | None = _setting(
        None,
        "Beta",
        "The weight of prototype alignment, which pulls matched prototypes together.",
        float,
        0,
        1000,
        grid=_WEIGHTS,
        for_model=True,
    )
    seed: int = _setting(
        0, "Seed", "Decides which views are hidden and how training starts.", int, 0, 2**31 - 1
    )
    sample_loss: str | None = _folded(
        "Sample loss",
        "'cosine' aligns only the views of one sample (Eq. 6); 'contrastive' also pushes other "
        "samples away (Eq. 4).",
        str,
        choices=("cosine", "contrastive"),
    )
    matching: str | None = _folded(
        "Prototype matching",
        "The exact Hungarian method, or the paper's differentiable projections (Eq. 9-11).",
        str,
        choices=("hungarian", "projection"),
    )
    n_donors: int | None = _folded(
        "Donors",
        "How many neighbours are averaged to fill in a missing view.",
        int,
        1,
        100,
        grid=(1, 3, 5, 10, 20),
    )
    donor_rank: int | None = _folded(
        "Donor rank",
        "Donors start at this nearest neighbour: 1 is the closest.",
        int,
        1,
        1000,
        grid=(1, 2, 5, 10, 20, 50, 100),
    )
    latent_dim: int | None = _folded(
        "Latent dimensions",
        "The width of each view's embedding.",
        int,
        2,
        256,
        grid=(2, 4, 8, 16, 32),
    )
    pretrain_epochs: int | None = _folded(
        "Pre-training epochs",
        "Passes over the data with the reconstruction loss alone.",
        int,
        1,
        1000,
        grid=(2, 5, 15, 40),
    )
    align_epochs: int | None = _folded(
        "Alignment epochs",
        "Passes over the data with all three losses.",
        int,
        1,
        1000,
        grid=(2, 5, 15, 40),
    )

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
        return {k: v for k, v in self.changes_from(RunSpec()).items() if SETTINGS[k].for_model}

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


SETTINGS: dict[str, Setting] = {
    field.name: dataclasses.replace(
        field.metadata["setting"], name=field.name, default=field.default
    )
    for field in dataclasses.fields(RunSpec)
}


def spell(value: Any) -> str:
    """A setting's value as the text that ``Setting.parse`` reads back exactly."""
    return AUTO if value is None else str(value).removesuffix(".0")
