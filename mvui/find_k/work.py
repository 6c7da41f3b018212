"""The page's two background jobs: laying the samples out, and the search."""

from collections.abc import Generator, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvcore.bandit import BanditClustering, Comparison, Evidence, Frame
from mvcore.bandit.frames import Scene
from mvcore.data import MultiViewData
from mvcore.layout.projection import MOST_POINTS, project
from mvui.figures.edges import Network
from mvui.shell import jobs, state
from mvui.shell.jobs import Job


@dataclass(frozen=True)
class Request:
    data: Hashable
    settings: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    evidence: Evidence
    comparison: Comparison


def layout_job(data: MultiViewData) -> Job | None:
    """The job whose items are ever better Networks of the data now chosen."""
    job = jobs.get("find_k_layout")
    if job is None or job.about != _data_key() or job.state == "stopped":
        return jobs.start("find_k_layout", _lay_out(data, state.spec().seed), _data_key())
    return job


def start_search(data: MultiViewData, settings: dict[str, Any]) -> None:
    jobs.start("find_k", _search(data, settings), Request(_data_key(), settings))


def search_job() -> Job | None:
    """The latest search, unless it was on other data."""
    job = jobs.get("find_k")
    if job and job.about.data != _data_key():
        job.stop()
        return None
    return job


def network(scene: Scene, layouts: list[Network]) -> Network:
    """A search's own edges on the best layout so far. One seed gives both jobs the same rows."""
    return Network.of(scene, layouts[-1].positions if layouts else _positions(scene, "pca"))


def _data_key() -> Hashable:
    return state.data_key(), state.spec().seed


def _lay_out(data: MultiViewData, seed: int) -> Iterator[Network]:
    scene = next(BanditClustering(k_max=2, random_state=seed).iter_fit(data)).scene
    for method in ("pca", "tsne"):
        yield Network.of(scene, _positions(scene, method))


def _positions(scene: Scene, method: str) -> np.ndarray:
    return project(scene.points[:MOST_POINTS], method)


def _search(data: MultiViewData, settings: dict[str, Any]) -> Generator[Frame, None, Outcome]:
    model = BanditClustering(**settings)
    yield from model.iter_fit(data)
    return Outcome(model.evidence_, model.compare())
