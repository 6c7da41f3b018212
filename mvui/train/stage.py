"""The film's player, its picture and readings, and the scores under them."""

import math

import streamlit as st

from mvcore.layout.projection import METHODS
from mvcore.layout.stages import FILM_STAGES, Slide
from mvcore.runs import Run
from mvcore.spec import SETTINGS, spell
from mvui.figures import training
from mvui.figures.markup import SCORE_NAMES, score_text
from mvui.figures.narration import caption
from mvui.figures.prototypes import COLOURINGS, Painter, empty_picture
from mvui.figures.readings import empty_readings, readings_patch
from mvui.shell.charts import chart
from mvui.shell.player import Reel, Shot, player
from mvui.train import opening, selection, session
from mvui.train.film import Film

_MECHANISMS = {"random": "at random", "class": "by class", "value": "by value"}
_CHAPTERS = {stage: stage.capitalize() for stage in FILM_STAGES} | {
    "full": "Lose",
    "approach": "Embed",
}
_AMONG_THE_READINGS = ("prototype_gap", "shift_before", "shift_after", "groups_acc")
_HEIGHT = 410
_FPS = 7
# In frames: how long a new stage takes to arrive, and to be read.
_ARRIVAL, _READING = 5, 11


def describe(film: Film) -> str:
    """The settings that made this film, in a line. It holds the user's text."""
    spec = film.spec
    k = film.steps[0].frame.prototypes.shape[1] if film.steps else spec.k
    parts = [
        film.title,
        f"{spec.missing_rate:.0%} {_MECHANISMS[spec.mechanism]}" if spec.missing_rate else "",
        f"k = {k}" if spec.k else f"k = {k} (found)" if k else "k automatic",
        spec.recipe,
        f"α = {film.settings.alpha:g}",
        f"β = {film.settings.beta:g}",
        f"seed {spec.seed}",
        *(
            f"{SETTINGS[name].label.lower()} {spell(value)}"
            for name, value in spec.model_settings().items()
            if name not in ("alpha", "beta")
        ),
    ]
    return " · ".join(filter(None, parts))


def look_controls(film: Film) -> None:
    """The two menus that change how the film is drawn."""
    labelled = film.samples.labels is not None
    colourings = {name: f"Colour: {name}" for name in COLOURINGS if labelled or name != "label"}
    _menu("Colour by", "colour", colourings, width=145)
    if not film.flat:
        methods = {method: name for method, name in METHODS.items() if method != "none"}
        _menu("Projection", "projection", methods, width=100)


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


def show(film: Film, pair: tuple[int, int] | None) -> Reel:
    """Draw the stage. Its reel also drives the losses, and the matching of ``pair``."""
    method = "none" if film.flat else st.session_state.get("projection", "tsne")
    colouring = st.session_state.get("colour", COLOURINGS[0])
    painter = Painter(film.samples, colouring, method)
    slides, steps = film.storyboard(method).slides, film.steps
    labelled = film.samples.labels is not None

    def draw(i: int) -> Shot:
        slide = slides[i]
        frame = steps[max(slide.step, 0)].frame
        patches = {
            "film": painter.patch(slide, frame, first=i == 0),
            "readings": readings_patch(steps, slide.step + 1, labelled, film.settings),
            "losses": training.losses_patch(steps[: slide.step + 1], film.settings),
        }
        if pair:
            patches["matching"] = training.matching_patch(frame, *pair)
        words = caption(slide, steps, film.samples, film.settings)
        pace = _pace(film, slide, slides[i - 1] if i else None)
        return Shot(words, patches, *pace, chapter=_CHAPTERS[slide.stage])

    chapters = tuple(dict.fromkeys(_CHAPTERS.values()))
    reel = Reel("train", film.showing, slides, draw, (method, colouring, pair), chapters)
    with st.container():
        job = session.training_job(film)
        player(reel, job=job, fps=_FPS, catch_up=lambda: session.drawing_job(film, method))
    with st.container(key="stage"):
        left, right = st.columns([5, 2], gap="small")
    with left:
        # Until the first slide is ready, the picture from before training stays.
        waiting = opening.last_picture() if session.is_current(film) and not slides else None
        link = selection.link(film.samples)
        figure = empty_picture()
        chart(figure, key="film", height=_HEIGHT, grow=True, reel=reel, patch=waiting, link=link)
    with right:
        chart(empty_readings(labelled), key="readings", height=_HEIGHT, grow=True, reel=reel)
    return reel


def _pace(film: Film, slide: Slide, earlier: Slide | None) -> tuple[float, float]:
    """How long a slide takes to arrive, and how long it then rests."""
    if earlier is None or earlier.stage != slide.stage:
        still = earlier is None or earlier.picture is slide.picture
        return (1 if still else _ARRIVAL), (
            _ARRIVAL if slide.stage in ("approach", "align") else _READING
        )
    # Most of alignment happens in a few epochs. They get the time that it takes to follow them.
    change = abs(film.steps[slide.step].frame.gap - film.steps[earlier.step].frame.gap)
    return 1 + min(5, 3 * math.sqrt(10 * change)), 0


def scores(run: Run) -> None:
    names = [name for name in SCORE_NAMES if name in run.scores and name not in _AMONG_THE_READINGS]
    cells = [
        f"<div><span>{SCORE_NAMES[name]}</span><b>{score_text(run.scores[name])}</b></div>"
        for name in names
    ]
    st.html(f'<div class="mv-scores">{"".join(cells)}</div>')
