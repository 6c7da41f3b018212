"""The run history: pin two runs and see how they differ."""

import html
import math
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st

from mvcore.layout.pictures import map_rows
from mvcore.layout.projection import SteadyLayout
from mvcore.runs import Run, tables
from mvcore.runs.differences import Moves, differing_settings, moved_table, moves, settings_in_use
from mvcore.spec import SETTINGS
from mvui.figures.markup import SCORE_NAMES, data_name, score_text, setting_text, table
from mvui.figures.results import moves_figure
from mvui.shell import jobs, state, text
from mvui.shell.charts import chart
from mvui.train import selection
from mvui.train.panels import add_style

_ALWAYS_NAMED = ("missing_rate", "k", "alpha", "beta")
_MOST_LISTED = 200


def show(on_screen: Run | None) -> None:
    """List the runs, and compare the pinned ones. The newest fill in for missing pins."""
    add_style()
    pinned: list[Run] = st.session_state.setdefault("pinned", [])
    # A pinned run stays after the history has let it go.
    runs = [*state.history(), *(run for run in pinned if run not in state.history())]
    numbers = _numbers(runs)
    if len(runs) < 2:
        st.caption("Change a setting and train again, and the two runs are compared here.")
    pair = sorted(
        [*pinned, *(run for run in runs if run not in pinned)][:2], key=numbers.__getitem__
    )
    with st.container(gap=None):
        for run in runs:
            letter = "AB"[pair.index(run)] if run in pair and len(pair) == 2 else ""
            _row(run, runs, numbers[run], letter, pinned, run is on_screen)
    if len(pair) == 2:
        _compare(*pair)


def _numbers(runs: list[Run]) -> WeakKeyDictionary[Run, int]:
    numbers = st.session_state.setdefault("run_numbers", WeakKeyDictionary())
    for run in reversed(runs):
        numbers.setdefault(run, max(numbers.values(), default=0) + 1)
    return numbers


def _row(
    run: Run, runs: list[Run], number: int, letter: str, pinned: list[Run], on_screen: bool
) -> None:
    key = f"pin_{number}"
    st.session_state[key] = run in pinned
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.checkbox(f"Pin run {number}", key=key, on_change=_toggle, args=(run, pinned), width=115)
        st.html(f"<b>{letter}</b>", width=14)
        st.html(html.escape(_summary(run, runs)))
        label = "On screen" if on_screen else "Replay"
        if st.button(label, key=f"replay_{number}", type="tertiary", disabled=on_screen, width=80):
            state.open_run(run)


def _toggle(run: Run, pinned: list[Run]) -> None:
    """A third pin takes the place of the oldest."""
    pinned[:] = [r for r in pinned if r is not run] if run in pinned else [*pinned, run][-2:]


def _summary(run: Run, runs: list[Run]) -> str:
    """The main settings, and those in which the listed runs differ."""
    varied = {name for other in runs for name in run.spec.changes_from(other.spec)}
    parts = [
        f"{name.replace('_', ' ')} {setting_text(name, value)}"
        for name, value in settings_in_use(run).items()
        if name in (*_ALWAYS_NAMED, *varied) and name != "sample"
    ]
    score = "acc" if "acc" in run.scores else "silhouette"
    result = f"{SCORE_NAMES[score]} {score_text(run.scores.get(score, math.nan))}"
    return " · ".join([data_name(run), *parts, result])


def _compare(first: Run, second: Run) -> None:
    left, right = st.columns(2, gap="medium")
    settings = [
        (SETTINGS[name].label, setting_text(name, a), setting_text(name, b))
        for name, (a, b) in differing_settings(first, second).items()
    ]
    found = moves(first, second)
    with left:
        if settings:
            st.html(table(("Setting that differs", "A", "B"), settings))
        else:
            st.markdown("The two runs have the same settings.")
        if found is None:
            text.note("These runs are on different samples, so only their scores can be compared.")
        else:
            count, total = found.changed.sum(), len(found.changed)
            text.note(f"{count:,} of {total:,} samples changed cluster ({count / total:.1%}).")
    scores = []
    for name, label in SCORE_NAMES.items():
        a, b = (run.scores.get(name, math.nan) for run in (first, second))
        if math.isfinite(a) or math.isfinite(b):
            scores.append((label, score_text(a), score_text(b), score_text(b - a, "+")))
    right.html(table(("Score", "A", "B", "B − A"), scores))
    if found is not None:
        _maps(first, second, found)
        _moved(first, second, found)


def _maps(first: Run, second: Run, found: Moves) -> None:
    drawn = map_rows(second.frames, len(second.samples.observed))
    drawn = np.flatnonzero(np.isin(found.rows[1], drawn))
    embeddings = [
        run.model.embedding_[rows[drawn]]
        for run, rows in zip((first, second), found.rows, strict=True)
    ]
    job = jobs.ensure("comparison", (first, second), lambda: _layouts(embeddings))
    if job is None:
        return

    def draw() -> None:
        panels = zip(st.columns(2), "AB", list(job.items), found.clusters, strict=False)
        for column, letter, positions, clusters in panels:
            with column:
                rows, changed = found.rows[1][drawn], found.changed[drawn]
                figure = moves_figure(positions, rows, clusters[drawn], changed, f"Run {letter}")
                chart(figure, key=f"run_{letter}", height=340, link=selection.link(second.samples))
        jobs.progress(job, "Laying the samples out", len(job.items) / 2)

    jobs.watch(job, draw)
    st.caption(
        f"t-SNE of {len(drawn):,} of the {len(found.changed):,} samples; a ringed one changed "
        "cluster. B's clusters take the colours and numbers of A's that they overlap most."
    )


def _layouts(embeddings: list[np.ndarray]) -> Iterator[np.ndarray]:
    """The second starts from the first, so that each cluster stays in its place."""
    layout = SteadyLayout("tsne")
    yield layout.update(embeddings[0])
    # An update is sized for the small move between two frames, and two runs may differ much.
    yield [layout.update(embeddings[1]) for _ in range(4)][-1]


def _moved(first: Run, second: Run, found: Moves) -> None:
    moved = moved_table(first, second, found)
    if len(moved):
        # st.dataframe's own download button would not guard against spreadsheet formulas.
        rows = moved.head(_MOST_LISTED).astype(object).fillna("").itertuples(index=False)
        with st.container(height=min(260, 70 + 28 * len(moved))):
            st.html(table(list(moved.columns), rows))
        if len(moved) > _MOST_LISTED:
            st.caption(f"The first {_MOST_LISTED} are listed.")
        st.download_button(
            f"Download all {len(moved):,} changes",
            lambda: tables.to_csv(moved),
            "changed_cluster.csv",
            icon=":material/download:",
            on_click="ignore",
        )
