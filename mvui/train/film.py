"""A run as the first page shows it: its steps so far, and their slides in each projection.

Training and drawing are two jobs, so that the scores never wait for a picture.
"""

import dataclasses
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mvcore import runs
from mvcore.data import MultiViewData
from mvcore.layout.pictures import drawn_part
from mvcore.layout.stages import Storyboard
from mvcore.runs import Run, Samples, Status, Step, tables
from mvcore.spec import ModelSettings, RunSpec
from mvui.shell import warmup
from mvui.shell.queue import Wait


@dataclass(eq=False)
class Film:
    spec: RunSpec
    settings: ModelSettings
    samples: Samples
    title: str
    """The data set's name, which may be the user's text."""
    source: str | None
    """``state.source()`` of its data, and with ``full`` None if that data is not at hand."""
    full: MultiViewData | None
    reopened: bool = False
    steps: list[Step] = field(default_factory=list)
    run: Run | None = None
    showing: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Names one playback from the start."""
    began: float = 0
    """When its training got to work, on the monotonic clock."""
    _boards: dict[str, Storyboard] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @staticmethod
    def of(run: Run, title: str, source: str | None, full: MultiViewData | None) -> Film:
        film = Film(run.spec, run.model, run.samples, title, source, full, reopened=True, run=run)
        film.steps += map(film._drawn, run.steps)
        return film

    @property
    def flat(self) -> bool:
        """Whether the embedding has two dimensions, and so needs no projection."""
        return self.settings.latent_dim == 2

    @cached_property
    def labels_csv(self) -> bytes:
        assert self.run is not None
        return tables.to_csv(tables.clusters(self.run))

    def rewind(self) -> None:
        self.showing = uuid.uuid4().hex

    def train(self) -> Iterator[Step | Wait]:
        yield Wait("Loading PyTorch, once for this server", warmup.training())
        self.began = time.monotonic()
        for item in runs.iter_run(self.spec, self.full):
            if isinstance(item, Status):
                yield Wait(item.message)
            elif isinstance(item, Step):
                self.steps.append(self._drawn(item))
                yield self.steps[-1]
            else:
                # A visitor keeps several runs, so their frames keep only what is drawn.
                self.run = dataclasses.replace(item, steps=tuple(self.steps))

    def storyboard(self, method: str) -> Storyboard:
        board = Storyboard(method, self.settings, self.spec.seed, self.samples.observed, self.full)
        return self._boards.setdefault(method, board)

    def behind(self, method: str) -> bool:
        return self.storyboard(method).n_frames < len(self.steps)

    def draw(self, method: str) -> Iterator[Wait]:
        """Lay out the steps that have no slides yet."""
        yield Wait("Loading PyTorch, once for this server", warmup.training())
        if method == "umap":
            yield Wait("Loading UMAP. Its first use on a computer can take a minute", warmup.umap())
        board = self.storyboard(method)
        while self.behind(method):
            yield Wait("")
            # A job that was stopped may still be finishing a picture when the next one starts.
            with self._lock:
                for step in self.steps[board.n_frames :][:1]:
                    board.add(step.frame, step.full_prototypes)

    def _drawn(self, step: Step) -> Step:
        return dataclasses.replace(step, frame=drawn_part(step.frame, len(self.samples.observed)))
