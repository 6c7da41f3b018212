"""The tables of the two papers, measured on the data at hand and set beside the printed figures."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mvcore.errors import InputError
from mvcore.runs.scoring import SCORE_TITLES
from mvcore.spec import RunSpec, spell
from mvcore.sweeps import published
from mvcore.sweeps.datasets import CLASSES, Dataset
from mvcore.sweeps.experiments import EXPERIMENTS, Experiment, Point
from mvcore.sweeps.planning import Plan, plan
from mvcore.sweeps.summary import Results, estimates
from mvcore.sweeps.typesetting import TextTable

_SCORES = {"missing-rate": ("acc", "nmi", "f_measure"), "ablation": ("acc",)}
_BANDIT = "Bandit"
_BANDIT_SCORES = {"nmi": "NMI", "purity": "Purity"}


@dataclass(frozen=True)
class Reproduction:
    plan: Plan
    """All runs. The experiments have some in common, which run once."""
    points: Mapping[str, list[Point]]
    n_seeds: int

    @staticmethod
    def of(datasets: Mapping[str, Dataset], seeds: int, recipe: str) -> Reproduction:
        from mvcore.bandit import BanditClustering

        if unlabelled := [name for name, one in datasets.items() if one.n_classes < 2]:
            raise InputError(
                f"The tables need labels, and {unlabelled[0] or 'this data'} has none."
            )
        choices = {"k": [CLASSES], "recipe": [recipe]}
        whole, points = Plan(datasets), {}
        for name in _SCORES:
            part = plan(datasets, choices, experiment=EXPERIMENTS[name], seeds=seeds)
            points[name], whole.left_out = part.points, part.left_out
        # The bandit has no n_clusters, so the k of these cells never reaches it.
        search = plan(datasets, choices, seeds=seeds, methods={_BANDIT: BanditClustering()})
        points[_BANDIT] = [Point(_BANDIT, None, cell) for cell in search.cells if cell.rival]
        cells = (point.cell for part in points.values() for point in part)
        return Reproduction(replace(whole, cells=list(dict.fromkeys(cells))), points, seeds)

    def tables(self, results: Results) -> Iterator[TextTable]:
        for name, dataset in self.plan.datasets.items():
            known = published.recognise(dataset)
            title = known or name or "Your data"
            if known and name.lower() != known.lower():
                title = f"{name or 'Your data'} (shaped like {known})"
            own = {
                key: [p for p in part if p.cell.data == name] for key, part in self.points.items()
            }
            for key, scores in _SCORES.items():
                for score in scores if own[key] else ():
                    yield self._of_cpspan(title, EXPERIMENTS[key], own[key], results, score)
            yield self._of_bandit(title, known, own[_BANDIT], results)

    def _of_cpspan(
        self, title: str, experiment: Experiment, points: list[Point], results: Results, score: str
    ) -> TextTable:
        cell = points[0].cell
        printed = experiment.printed_for(self.plan.datasets[cell.data], RunSpec(), score)
        rates = list(dict.fromkeys(point.x for point in points))
        found = {
            (e.series, e.x): e.written(self.n_seeds) for e in estimates(points, results, score)
        }
        rows = []
        for series in dict.fromkeys(point.series for point in points):
            rows.append([series, *(found.get((series, rate), "n/a") for rate in rates)])
            if series in printed:
                rows.append([f"{series}, printed", *(f"{x:.3f}" for x in printed[series])])
        caption = (
            f"{title}: {SCORE_TITLES[score]} by missing rate, with CPSPAN's {cell.spec.recipe} "
            f"recipe, as in {experiment.source} of Jin et al. (2023). " + self._spread
        )
        return TextTable(caption, ["Method", *map(spell, rates)], rows)

    def _of_bandit(
        self, title: str, known: str | None, points: list[Point], results: Results
    ) -> TextTable:
        found = [estimates(points, results, score) for score in _BANDIT_SCORES]
        rows = [[_BANDIT, *(e[0].written(self.n_seeds) if e else "n/a" for e in found)]]
        ks = (results[point.cell].values.get("clusters_found") for point in points)
        rows[0].append(", ".join(map(spell, filter(None, ks))))
        if printed := published.BANDIT.get(known or ""):
            rows.append([f"{_BANDIT}, printed", *(f"{x:.3f}" for x in printed.values()), ""])
        caption = (
            f"{title} with no view hidden, as in Tables 1-4 of Dai et al. (2024). {self._spread}"
        )
        return TextTable(caption, ["Method", *_BANDIT_SCORES.values(), "k found"], rows)

    @property
    def _spread(self) -> str:
        return f"Mean ± s.d. of {self.n_seeds} seeds." if self.n_seeds > 1 else "One seed."
