"""A run as the first page shows it: its steps so far, and their pictures in each projection."""

import dataclasses
import threading
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mvcore.layout.pictures import Picture, drawn_part, lay_out
from mvcore.layout.projection import SteadyLayout
from mvcore.runs import Run, Samples, Status, Step
from mvcore.runs.fitting import model_settings
from mvcore.spec import RunSpec
from mvui.shell import warmup
from mvui.shell.queue import Wait


@dataclass(eq=False)
class Film:
    spec: RunSpec
    samples: Samples
    title: str
    """The data set's name, which may be the user's text."""
    steps: list[Step] = field(default_factory=list)
    run: Run | None = None
    method: str = "tsne"
    """The projection in view. The page may change it while :meth:`develop` is at work."""
    showing: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Names one playback from the start."""
    _tracks: dict[str, tuple[SteadyLayout, list[Picture]]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @staticmethod
    def of(run: Run, title: str) -> Film:
        return Film(run.spec, run.samples, title, [_drawn(step) for step in run.steps], run)

    @property
    def flat(self) -> bool:
        """Whether the embedding has two dimensions, and so needs no projection."""
        return model_settings(self.spec).get("latent_dim") == 2

    @property
    def pictures(self) -> list[Picture]:
        return self._track(self.method)[1]

    @property
    def behind(self) -> bool:
        return len(self.pictures) < len(self.steps)

    def rewind(self) -> None:
        self.showing = uuid.uuid4().hex

    def develop(self, fit: Iterable[Status | Step | Run] = ()) -> Iterator[Step | Wait | None]:
        """Take steps from ``fit`` and lay them out. Yields a step whenever all are laid out."""
        yield Wait("Loading PyTorch, once for this server", warmup.training())
        yield Wait("")
        fit = iter(fit)
        while True:
            if self.behind:
                method = self.method
                if method == "umap" and not warmup.umap().done():
                    note = "UMAP is loading. Its first use on a computer takes a minute or two"
                    yield Wait(note, warmup.umap())
                    yield Wait("")
                    continue
                self._lay_out_next(method)
                yield None if self.behind else self.steps[-1]
            elif (item := next(fit, None)) is None:
                return
            elif isinstance(item, Status):
                yield Wait(item.message)
            elif isinstance(item, Step):
                self.steps.append(_drawn(item))
            else:
                # A visitor keeps several runs, so their frames keep only what is drawn.
                self.run = dataclasses.replace(item, steps=tuple(self.steps))

    def _track(self, method: str) -> tuple[SteadyLayout, list[Picture]]:
        return self._tracks.setdefault(method, (SteadyLayout(method, self.spec.seed), []))

    def _lay_out_next(self, method: str) -> None:
        layout, pictures = self._track(method)
        # A job that was stopped may still be finishing a picture when the next one starts.
        with self._lock:
            if len(pictures) < len(self.steps):
                step = self.steps[len(pictures)]
                observed = self.samples.observed
                pictures.append(lay_out(layout, step.frame, observed, step.full_prototypes))


def _drawn(step: Step) -> Step:
    return dataclasses.replace(step, frame=drawn_part(step.frame))
