"""A training as a film: the stages that it goes through, and a picture for each moment."""

from dataclasses import dataclass

import numpy as np

from mvcore.cpspan.frames import Frame
from mvcore.data import MultiViewData
from mvcore.layout.pictures import Picture, lay_out
from mvcore.layout.projection import SteadyLayout
from mvcore.layout.shift import FullViews, Shift
from mvcore.spec import ModelSettings

UNTRAINED = ("full", "lose", "shift", "group")
UNMATCHED = ("embed", "approach")
FILM_STAGES = (*UNTRAINED, *UNMATCHED, "match", "align", "impute", "cluster")
"""In "approach", a recipe without starting groups aligns samples before it matches prototypes."""


@dataclass(frozen=True, eq=False)
class Slide:
    stage: str
    picture: Picture
    step: int = -1
    """The index of its frame; -1 before training."""
    shift: Shift | None = None


def stages_of(frame: Frame, settings: ModelSettings) -> tuple[str, ...]:
    """The stages that show this frame."""
    if frame.stage != "align":
        return ("embed",) if frame.stage == "pretrain" else ("impute", "cluster")
    matched = frame.epoch > settings.pretrain_epochs + settings.unmatched_epochs()
    return ("align",) if matched or not settings.alpha else ("approach",)


class Storyboard:
    """Turns frames into slides, in one projection. ``full`` is the data before any was hidden."""

    def __init__(
        self,
        method: str,
        settings: ModelSettings,
        seed: int,
        observed: np.ndarray,
        full: MultiViewData | None,
    ) -> None:
        self.slides: list[Slide] = []
        self.n_frames = 0
        self._layout = SteadyLayout(method, seed)
        self._settings = settings
        self._seed = seed
        self._observed = observed
        self._full = full

    def add(self, frame: Frame, full_prototypes: np.ndarray | None) -> None:
        """Append the slides that end with this frame."""
        if not self.slides:
            self.slides += self.before_training(frame)
        picture = lay_out(self._layout, frame, self._observed, full_prototypes)
        earlier = self.slides[-1] if self.n_frames else None
        stages = stages_of(frame, self._settings)
        slides = [Slide(stage, picture, self.n_frames) for stage in stages]
        if earlier and earlier.stage in UNMATCHED and stages[0] not in UNMATCHED:
            slides.insert(0, Slide("match", earlier.picture, earlier.step))
        self.slides += slides
        self.n_frames += 1

    def before_training(self, frame: Frame) -> list[Slide]:
        """Slides of each view's own features. They need the data's values."""
        if self._full is None:
            return []
        hidden = (self._full.observed != self._observed).any()
        stages = ["full", "lose", "shift"] * int(hidden) + ["group"] * (frame.groups is not None)
        if not stages:
            return []
        method = "pca" if self._layout.method == "none" else self._layout.method
        views = FullViews(self._full, frame.prototypes.shape[1], frame.rows, method, self._seed)
        shift = views.shift(self._observed)
        return [
            Slide(stage, shift.before if stage in ("full", "lose") else shift.after, shift=shift)
            for stage in stages
        ]
