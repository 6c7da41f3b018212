"""The player, the shifted and aligned pictures, and the scores under them."""

import math

import streamlit as st

from mvcore.cpspan.frames import Frame
from mvcore.layout.projection import METHODS
from mvcore.runs import Run, values_in_use
from mvcore.spec import SETTINGS
from mvui.figures.markup import SCORE_NAMES, score_text
from mvui.figures.prototypes import COLOURINGS, Painter, empty_picture
from mvui.figures.training import curve_patches, matching_patch
from mvui.shell.charts import chart
from mvui.shell.jobs import Job
from mvui.shell.player import Reel, Shot, player
from mvui.train.film import Film

_PANELS = {
    "shifted": ("Shifted: before alignment", "Each view first trains on its own"),
    "aligned": ("Aligned", "Alignment follows pre-training"),
}
_MECHANISMS = {"random": "at random", "class": "by class", "value": "by value"}


def describe(film: Film) -> str:
    """The settings that made this film, in a line. It holds the user's text."""
    spec, values = film.spec, values_in_use(film.spec)
    k = film.steps[0].frame.prototypes.shape[1] if film.steps else spec.k
    parts = [
        film.title,
        f"{spec.missing_rate:.0%} {_MECHANISMS[spec.mechanism]}" if spec.missing_rate else "",
        f"k = {k}" if spec.k else f"k = {k} (found)" if k else "k automatic",
        f"α = {values['alpha']:g}",
        f"β = {values['beta']:g}",
        f"seed {spec.seed}",
        "paper's recipe" if spec.recipe == "paper" else "",
        *(
            f"{SETTINGS[name].label.lower()} {value}"
            for name, value in spec.model_settings().items()
            if SETTINGS[name].advanced
        ),
    ]
    return " · ".join(filter(None, parts))


def look_controls(film: Film) -> None:
    """The two menus that change how the film is drawn."""
    labelled = film.samples.labels is not None
    colourings = {
        name: f"Colour: {words.lower()}"
        for name, words in COLOURINGS.items()
        if labelled or name != "label"
    }
    _menu("Colour by", "colour", colourings, width=150)
    if not film.flat:
        methods = {method: name for method, name in METHODS.items() if method != "none"}
        _menu("Projection", "projection", methods, width=105)


def _menu(label: str, key: str, options: dict[str, str], width: int) -> None:
    st.selectbox(
        label,
        list(options),
        format_func=options.__getitem__,
        key=key,
        persist_state="session",
        label_visibility="collapsed",
        width=width,
    )


def show(film: Film, job: Job | None, pair: tuple[int, int] | None) -> tuple[Reel, int | None]:
    """Draw the stage. Returns its reel, and the row of a sample that was just clicked."""
    colouring = st.session_state.get("colour", "cluster")
    painter = Painter(film.samples, colouring, film.method)
    pictures = film.pictures

    def draw(i: int) -> Shot:
        step, earlier = film.steps[i], film.steps[max(i - 1, 0)].frame
        panel = _panel(step.frame)
        crossing = _panel(earlier) != panel
        pretraining = [s.frame.epoch for s in film.steps[: i + 1] if s.frame.stage == "pretrain"]
        patches = {
            panel: painter.patch(step.frame, pictures[i], first=i == 0 or crossing),
            **curve_patches(step, max(pretraining, default=0)),
        }
        if crossing:
            patches[panel]["start"] = painter.patch(earlier, pictures[i - 1], first=False)
        if pair:
            patches["matching"] = matching_patch(step.frame, *pair)
        # Most of alignment happens in a few epochs. They get the time that it takes to follow them.
        beats = 1 + min(5, 3 * math.sqrt(10 * abs(step.frame.gap - earlier.gap)))
        return Shot(_caption(step.frame), patches, beats)

    reel = Reel("train", film.showing, pictures, draw, look=(film.method, colouring, pair))
    with st.container():
        player(reel, job=job, fps=7)
    clicked = None
    for column, (key, words) in zip(st.columns(2, gap="small"), _PANELS.items(), strict=True):
        with column:
            figure = empty_picture(*words)
            click = chart(
                figure, key=key, height=410, grow=True, reel=reel, link="samples", clicks=True
            )
            if click and click["customdata"] is not None:
                clicked = int(click["customdata"])
    chart(painter.key(arrows=film.spec.missing_rate > 0), key="key", height=56)
    return reel, clicked


def scores(run: Run) -> None:
    """A line of scores. The gap is left out, since it stands over the pictures."""
    names = [name for name in SCORE_NAMES if name in run.scores and name != "prototype_gap"]
    cells = [
        f"<div><span>{SCORE_NAMES[name]}</span><b>{score_text(run.scores[name])}</b></div>"
        for name in names
    ]
    st.html(f'<div class="mv-scores">{"".join(cells)}</div>')


def _panel(frame: Frame) -> str:
    return "shifted" if frame.stage == "pretrain" else "aligned"


def _caption(frame: Frame) -> str:
    if frame.stage == "done":
        return "Done: missing views imputed, samples clustered"
    stage = "Pre-training" if frame.stage == "pretrain" else "Aligning"
    return f"{stage}: epoch {frame.epoch} of {frame.n_epochs}"
