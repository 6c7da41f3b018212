"""Sweeps with a shape that can be drawn: the paper's experiments, and any one or two settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mvcore.errors import InputError
from mvcore.spec import SETTINGS, RunSpec, spell
from mvcore.sweeps import published
from mvcore.sweeps.baselines import BASELINES
from mvcore.sweeps.cells import Cell, baseline_cells, check_size

SWEEPABLE = tuple(name for name in SETTINGS if name not in ("sample", "seed"))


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
    published: Mapping[str, Mapping[str, Sequence[float]]] = field(default_factory=dict)
    """Printed figures for HandWritten, by score and series."""

    @property
    def varied(self) -> set[str]:
        return {self.x}.union(*self.series.values())

    def points(self, base: RunSpec, seeds: Iterable[int], baselines: bool) -> list[Point]:
        points = []
        for seed in seeds:
            for x in self.values:
                spec = base.replace(seed=seed, **{self.x: x})
                for name, changes in self.series.items():
                    points.append(Point(name, x, Cell(spec.replace(**changes))))
                if baselines:
                    points += [Point(BASELINES[c.method].title, x, c) for c in baseline_cells(spec)]
            check_size(len(points))
        return points

    def published_for(self, base: RunSpec, score: str) -> Mapping[str, Sequence[float]]:
        """The printed figures, if ``base`` poses the problem that they were printed for."""
        same = (base.sample, base.mechanism) == ("handwritten", "random") and base.k in (10, None)
        return self.published.get(score, {}) if same else {}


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
        shape |= {"y": y, "series": {spell(value): {y: value} for value in y_values}}
    return Experiment(x=x, values=tuple(dict.fromkeys(values)), **shape)


EXPERIMENTS = {
    "missing-rate": Experiment(
        "Missing rate",
        "How fast do the scores fall as more samples lose views?",
        "missing_rate",
        published.RATES,
        source="Table 2",
        baselines=True,
        published=published.TABLE_2,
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
        published=published.TABLE_4,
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
