"""From what was asked to the cells to run, for Python, the command and the page alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mvcore.errors import InputError, name_some
from mvcore.spec import RunSpec
from mvcore.sweeps.baselines import BASELINES
from mvcore.sweeps.cells import MODEL, Cell, Rival, check_size, grid, seeds_from
from mvcore.sweeps.datasets import CLASSES, Dataset, require_known
from mvcore.sweeps.experiments import Experiment, Point
from mvcore.sweeps.methods import Method

type Choices = Mapping[str, Any]
"""A list of values for each setting. That of k may be a mapping from data sets to lists."""


@dataclass
class Plan:
    datasets: Mapping[str, Dataset]
    cells: list[Cell] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    """The cells' places in the experiment, if there is one."""
    left_out: list[str] = field(default_factory=list)
    """A sentence on each thing that was asked for and cannot be run."""


def plan(
    datasets: Mapping[str, Dataset],
    choices: Choices,
    *,
    experiment: Experiment | None = None,
    seeds: int | Iterable[int] | None = None,
    baselines: bool | None = None,
    methods: Mapping[str, Any] | None = None,
) -> Plan:
    if empty := [name for name, values in choices.items() if not values]:
        raise InputError(f"Give at least one value of {name_some(empty)}.")
    if baselines not in (None, True, False):
        raise InputError(
            "baselines must be True or False. Give your own estimators as "
            'methods={"name": estimator}.'
        )
    if isinstance(choices.get("k"), Mapping):
        require_known("k", choices["k"], datasets)
    own = _own_methods({} if methods is None else methods)
    seeds = list(seeds) if isinstance(seeds, Iterable) else seeds
    with_baselines = experiment and experiment.baselines if baselines is None else baselines
    made = Plan(datasets)
    for name, dataset in datasets.items():
        usable = [key for key, b in BASELINES.items() if dataset.n_classes or not b.needs_labels]
        rivals: list[Rival] = [*own, *(usable if with_baselines else ())]
        _add(made, name, _choices_on(name, dataset, choices), experiment, seeds, rivals)
    if not made.cells and made.left_out:
        raise InputError(f"{' '.join(made.left_out)} Give a higher rate, or 0 to hide nothing.")
    made.cells = list(dict.fromkeys(made.cells))
    check_size(len(made.cells))
    return made


def _add(
    made: Plan,
    name: str,
    choices: Choices,
    experiment: Experiment | None,
    seeds: int | list[int] | None,
    rivals: list[Rival],
) -> None:
    """Add the cells of one data set, in each of its folds."""
    dataset = made.datasets[name]
    base = RunSpec().replace(**{setting: values[0] for setting, values in choices.items()})
    listed = choices.get("seed", [base.seed])
    if len(listed) > 1 and seeds is not None:
        raise InputError("Give either several values of seed, or seeds, not both.")
    if len(listed) == 1:
        usual = experiment.seeds if experiment and not dataset.masks else 1
        listed = seeds_from(base.seed, usual if seeds is None else seeds)
    if experiment is None:
        asked = [base.replace(missing_rate=r).missing_rate for r in choices["missing_rate"]]
    else:
        _refuse_clashes(experiment, choices, dataset)
        if experiment.recipe and "recipe" not in choices:
            base = base.replace(recipe=experiment.recipe)
        asked = experiment.rates(base)
    rates, reason = dataset.reachable(asked)
    if reason:
        made.left_out.append(f"{name}: {reason}" if len(made.datasets) > 1 else reason)
    if not rates:
        return
    if experiment is None:
        cells = list(grid(base, {**choices, "seed": listed, "missing_rate": rates}, rivals))
    else:
        points = experiment.at_rates(rates).points(
            base.replace(missing_rate=rates[0]), listed, rivals
        )
        cells = [point.cell for point in points]
    check_size(len(made.cells) + len(set(cells)) * len(dataset.folds))
    for fold in dataset.folds:
        placed = [replace(cell, data=name, fold=fold) for cell in cells]
        made.cells += placed
        if experiment:
            made.points += [replace(p, cell=cell) for p, cell in zip(points, placed, strict=True)]


def _choices_on(name: str, dataset: Dataset, choices: Choices) -> Choices:
    ks = choices.get("k", [None])
    if isinstance(ks, Mapping):
        if name not in ks:
            raise InputError(f"k has no value for the data set {name!r}.")
        ks = ks[name]
    if CLASSES in ks and dataset.n_classes < 2:
        which = f"the data set {name!r}" if name else "this data"
        raise InputError(f"Taking k from the classes needs labels, and {which} has none.")
    changes = (
        {"k": [dataset.n_classes if k == CLASSES else k for k in ks]} if "k" in choices else {}
    )
    if name in choices.get("sample", ()):
        changes["sample"] = [name]
    return {"missing_rate": [0.0], **choices, **changes}


def _own_methods(methods: Mapping[str, Any]) -> list[Method]:
    if not isinstance(methods, Mapping) or not all(
        name and isinstance(name, str) for name in methods
    ):
        raise InputError('Give methods with their names, as in methods={"mine": estimator}.')
    if taken := [name for name in methods if name in (MODEL, *BASELINES)]:
        raise InputError(f"{name_some(taken)} is the name of a built-in method. Choose another.")
    return [Method.of(name, estimator) for name, estimator in methods.items()]


def _refuse_clashes(experiment: Experiment, choices: Choices, dataset: Dataset) -> None:
    hides = choices["missing_rate"] != [0]
    given = {name for name in choices if hides or name != "missing_rate"}
    if fixed := sorted(experiment.varied & given):
        raise InputError(f"This experiment sets {name_some(fixed)} itself.")
    if several := [name for name, values in choices.items() if values[1:] and name != "seed"]:
        raise InputError(f"Beside an experiment, give one value of {name_some(several)}.")
    complete = not (hides or dataset.least_rate or "missing_rate" in experiment.varied)
    if complete and experiment.varied & {"n_donors", "donor_rank", "mechanism"}:
        raise InputError("No view is missing, so this would change nothing. Set a missing rate.")
