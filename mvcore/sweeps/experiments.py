"""Sweeps with a shape that can be drawn: the paper's experiments, and any one or two settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mvcore.errors import InputError, check_choice
from mvcore.spec import SETTINGS, RunSpec, spell
from mvcore.sweeps import published
from mvcore.sweeps.baselines import BASELINES
from mvcore.sweeps.cells import MODEL, Cell, Rival, check_size, rival_cells
from mvcore.sweeps.datasets import Dataset

SWEEPABLE = tuple(
    name for name, one in SETTINGS.items() if one.shape == "one" and name not in ("sample", "seed")
)


@dataclass(frozen=True)
class Point:
    """A cell's place in the picture. The seeds of one place are averaged."""

    series: str
    x: Any
    cell: Cell


@dataclass(frozen=True)
class Experiment:
    """One setting along x, and a series for each set of other changes."""

    title: str
    question: str
    x: str
    values: Sequence[Any]
    series: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"CPSPAN": {}})
    y: str | None = None
    """The setting that the series run through, if they form a heat map."""
    source: str = ""
    """Where the paper has it."""
    baselines: bool = False
    seeds: int = 3
    recipe: str | None = None
    """The recipe that it runs, unless another is asked for."""
    printed: published.Printed = field(default_factory=dict)

    @property
    def varied(self) -> set[str]:
        return {self.x}.union(*self.series.values())

    def rates(self, base: RunSpec) -> list[float]:
        """The missing rates that it asks for."""
        if self.y == "missing_rate":
            return [changes[self.y] for changes in self.series.values()]
        return list(self.values) if self.x == "missing_rate" else [base.missing_rate]

    def at_rates(self, rates: Sequence[float]) -> Experiment:
        """With these in place of the missing rates that it varies, if it does."""
        if self.y == "missing_rate":
            return replace(self, series=_series_over(self.y, rates))
        return replace(self, values=tuple(rates)) if self.x == "missing_rate" else self

    def points(self, base: RunSpec, seeds: Iterable[int], rivals: Sequence[Rival]) -> list[Point]:
        points = []
        for seed in seeds:
            for x in self.values:
                spec = base.replace(seed=seed, **{self.x: x})
                for name, changes in self.series.items():
                    points.append(Point(name, x, Cell(spec.replace(**changes))))
                points += [Point(method_title(c.method), x, c) for c in rival_cells(spec, rivals)]
            check_size(len(points))
        return points

    def printed_for(
        self, dataset: Dataset, base: RunSpec, score: str
    ) -> Mapping[str, Sequence[float]]:
        """The printed figures, if this data and ``base`` pose the problem of the paper."""
        same = base.mechanism == "random" and base.k in (dataset.n_classes, None)
        name = published.recognise(dataset) if same else None
        return self.printed.get(name or "", {}).get(score, {})


def method_title(method: str) -> str:
    return BASELINES[method].title if method in BASELINES else {MODEL: "CPSPAN"}.get(method, method)


def _series_over(setting: str, values: Sequence[Any]) -> dict[str, dict[str, Any]]:
    return {spell(value): {setting: value} for value in values}


def own_experiment(
    x: str, values: Sequence[Any], y: str | None = None, y_values: Sequence[Any] = (), **more: Any
) -> Experiment:
    """A curve over one setting, or a heat map over two."""
    if x == y:
        raise InputError("Choose two different settings.")
    labels = [SETTINGS[name].label for name in (x, y) if name]
    for name, given in ((x, values), (y, y_values)):
        if name and not given:
            raise InputError(f"Give at least one value of {name}.")
    shape: dict[str, Any] = {"title": " × ".join(labels), "question": "", **more}
    if y is not None:
        shape |= {"y": y, "series": _series_over(y, y_values)}
    return Experiment(x=x, values=tuple(dict.fromkeys(values)), **shape)


_OF_THE_PAPER = {
    "missing-rate": Experiment(
        "Missing rate",
        "How fast do the scores fall as more samples lose views?",
        "missing_rate",
        published.RATES,
        source="Table 2",
        baselines=True,
        printed=published.TABLE_2,
    ),
    "ablation": Experiment(
        "Loss ablation",
        "What does each alignment loss add to plain autoencoders?",
        "missing_rate",
        published.RATES,
        {
            "All three losses": {"alpha": None, "beta": None},
            "No prototype alignment": {"alpha": None, "beta": 0},
            "No sample alignment": {"alpha": 0, "beta": None},
            "Reconstruction only": {"alpha": 0, "beta": 0},
        },
        source="Tables 3-4",
        seeds=2,
        printed=published.TABLES_3_AND_4,
    ),
    "alpha-beta": own_experiment(
        "alpha",
        SETTINGS["alpha"].grid,
        "beta",
        SETTINGS["beta"].grid,
        title="Alpha × beta",
        question="How much do the weights of the two alignment losses matter?",
        source="Fig. 7",
        seeds=1,
    ),
    "contrastive": Experiment(
        "Contrastive loss",
        "Does pushing other samples away help, or is aligning each sample's views enough?",
        "missing_rate",
        published.RATES,
        {
            "Sample alignment": {"sample_loss": "cosine"},
            "Contrastive loss": {"sample_loss": "contrastive"},
        },
        source="Fig. 5",
    ),
    "donor-rank": Experiment(
        "Donor rank",
        "How much is lost when missing views come from ever more distant neighbours?",
        "donor_rank",
        SETTINGS["donor_rank"].grid,
        source="Section 4.4",
    ),
}
# The tuned recipe's starting groups would hide what these experiments are about.
PAPER_RECIPE = "plain"
EXPERIMENTS = {name: replace(one, recipe=PAPER_RECIPE) for name, one in _OF_THE_PAPER.items()}


def experiment_named(name: str | None) -> Experiment | None:
    return None if name is None else EXPERIMENTS[check_choice("experiment", name, EXPERIMENTS)]
