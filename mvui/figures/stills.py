"""Moments of a run's film as ordinary figures, for reports and notebooks."""

from typing import Any

import plotly.graph_objects as go

from mvcore.data import MultiViewData
from mvcore.errors import InputError, check_choice, check_integer
from mvcore.layout.pictures import drawn_part, lay_out
from mvcore.layout.projection import SteadyLayout
from mvcore.layout.shift import FullViews
from mvcore.layout.stages import FILM_STAGES, UNMATCHED, UNTRAINED, Slide, Storyboard, stages_of
from mvcore.runs import Run, Step, full_data
from mvui.figures import training
from mvui.figures.narration import caption, moved
from mvui.figures.prototypes import Painter, empty_picture
from mvui.figures.readings import empty_readings, readings_patch


def film_figures(run: Run) -> dict[str, go.Figure]:
    """The figures that need a run's steps, by a name that suits a file."""
    return {
        "matched": prototypes(run, "match"),
        "clustered": prototypes(run),
        "readings": readings(run),
        "losses": losses(run),
    }


def prototypes(
    run: Run, stage: str = "cluster", projection: str = "tsne", data: MultiViewData | None = None
) -> go.Figure:
    """The last picture of a stage. Those before training need the full ``data``, or a sample."""
    check_choice("The stage", stage, FILM_STAGES)
    steps, samples = _steps(run), run.samples
    method = "none" if steps[0].frame.prototypes.shape[2] == 2 else projection
    # Prototypes are matched as they lie at the end of the stage before.
    wanted = set(UNMATCHED if stage == "match" else [stage])
    showing = (i for i, step in enumerate(steps) if wanted & set(stages_of(step.frame, run.model)))
    index = max(showing, default=-1)
    frame = drawn_part(steps[index].frame, len(samples.observed))
    if stage in UNTRAINED:
        full = full_data(run.spec, data) if data is not None or run.spec.missing_rate else run.data
        board = Storyboard(method, run.model, run.spec.seed, samples.observed, full)
        slides = [slide for slide in board.before_training(frame) if slide.stage == stage]
    else:
        layout = SteadyLayout(method, run.spec.seed)
        picture = lay_out(layout, frame, samples.observed, steps[index].full_prototypes)
        slides = [Slide(stage, picture, index)] * (index >= 0)
    if not slides:
        raise InputError(f"This run has no stage {stage!r}.")
    patch = Painter(samples, "stage", method).patch(slides[0], frame, first=True)
    return _titled(patch, caption(slides[0], steps, samples, run.model))


def shift(full: MultiViewData, shown: MultiViewData, k: int) -> go.Figure:
    """How each view's k prototypes move when ``full`` loses the views that ``shown`` lacks."""
    found = FullViews(full, check_integer("k", k, 2)).shift(shown.observed)
    patch = Painter(shown).patch(Slide("shift", found.after, shift=found), None, True)
    return _titled(patch, f"Missing views shift the prototypes {moved(found)}.")


def readings(run: Run) -> go.Figure:
    """Shift, angle, gap and accuracy over the epochs."""
    steps = _steps(run)
    labelled = bool(steps[0].scores)
    patch = readings_patch(steps, len(steps), labelled, run.model)
    return still(empty_readings(labelled), patch)


def losses(run: Run) -> go.Figure:
    return still(training.empty_losses(run.model), training.losses_patch(_steps(run), run.model))


def matching(run: Run, first: int = 0, second: int = 1) -> go.Figure:
    """The distances between two views' prototypes at the end, and the pairs that are matched."""
    names = run.samples.view_names
    first, second = (
        check_integer("A view's number", v, 0, len(names) - 1) for v in (first, second)
    )
    patch = training.matching_patch(_steps(run)[-1].frame, first, second)
    return still(training.empty_matching(names[first], names[second]), patch)


def still(empty: go.Figure, patch: dict[str, Any]) -> go.Figure:
    """What the player shows of one patch."""
    figure = go.Figure(empty)
    for traces in (patch.get("data", {}), patch.get("extend", {})):
        for index, attributes in traces.items():
            for path, value in attributes.items():
                figure.data[index][path] = value
    for path, value in patch.get("layout", {}).items():
        figure.layout[path] = value
    return figure


def _titled(patch: dict[str, Any], words: str) -> go.Figure:
    title = {"text": words, "font": {"size": 14}}
    return still(empty_picture(), patch).update_layout(title=title, margin={"t": 40})


def _steps(run: Run) -> tuple[Step, ...]:
    if not run.steps:
        raise InputError("This run has no frames. Fit it with iter_run to record them.")
    return run.steps
