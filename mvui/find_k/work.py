"""The page's background jobs: laying the samples out, the search, and the comparison after it."""

from collections.abc import Generator, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.bandit import BanditClustering, Comparison, Evidence, Pull, Scene
from mvcore.bandit.regret import Replay, replay_policies
from mvcore.data import MultiViewData
from mvcore.layout.projection import MOST_POINTS, project
from mvcore.spec.search import SHARED_WITH_CPSPAN
from mvui.figures.edges import Network
from mvui.shell import jobs, state
from mvui.shell.jobs import Job

_GRAPH_SETTINGS = ("n_neighbors", "min_votes", "n_landmarks", "random_state", *SHARED_WITH_CPSPAN)


@dataclass(frozen=True)
class SearchRequest:
    data: Hashable
    settings: dict[str, Any]


def layout_job(data: MultiViewData, settings: dict[str, Any]) -> Job | None:
    """The job whose items are ever better Networks of the data, under these settings."""
    used = {name: value for name, value in settings.items() if name in _GRAPH_SETTINGS}
    request = SearchRequest(_data_key(), used)
    return jobs.ensure("find_k_layout", request, lambda: _lay_out(data, used))


def start_search(data: MultiViewData, settings: dict[str, Any]) -> None:
    jobs.start("find_k", _search(data, settings), SearchRequest(_data_key(), settings))


def search_job() -> Job | None:
    """The latest search, unless it was on other data. Its result is the fitted estimator."""
    job = jobs.get("find_k")
    if job and job.about.data != _data_key():
        job.stop()
        return None
    return job


def comparison_job(search: Job) -> Job | None:
    """Its items are the Comparison of a finished search, then the replays of each policy."""
    return jobs.ensure("find_k_comparison", search.id, lambda: _compare(search.result))


def network(scene: Scene, layouts: list[Network]) -> Network:
    """A search's own edges on the best layout so far. One seed gives both jobs the same rows."""
    return Network.of(scene, layouts[-1].positions if layouts else _positions(scene, "pca"))


def _data_key() -> Hashable:
    return state.data_key(), state.spec().seed


def _lay_out(data: MultiViewData, settings: dict[str, Any]) -> Iterator[Network]:
    scene = BanditClustering(**settings).scene(data)
    for method in ("pca", "tsne"):
        yield Network.of(scene, _positions(scene, method))


def _positions(scene: Scene, method: str) -> np.ndarray:
    return project(scene.points[:MOST_POINTS], method)


def _search(
    data: MultiViewData, settings: dict[str, Any]
) -> Generator[Pull | Evidence, None, BanditClustering]:
    model = BanditClustering(**settings)
    yield from model.iter_fit(data)
    yield model.evidence_
    return model


def _compare(model: BanditClustering) -> Iterator[Comparison | dict[str, Replay]]:
    comparison = model.compare()
    yield comparison
    yield replay_policies(comparison)
