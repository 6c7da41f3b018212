"""What the page shows before, during and after a search."""

import functools
from typing import Any

import streamlit as st

from mvcore.data import MultiViewData
from mvui.figures import bandit
from mvui.figures.edges import Network, edges_figure, network_figure, partition_patch
from mvui.find_k import work
from mvui.shell import jobs, state, text
from mvui.shell.charts import chart
from mvui.shell.jobs import Job
from mvui.shell.player import Reel, Shot, player

FPS = 12


def preview(layout: Job, data: MultiViewData) -> None:
    """The consensus graph, before any search."""

    def draw() -> None:
        if layout.items:
            chart(network_figure(layout.items[-1]), key="consensus", height=480, grow=True)
            _say_what_is_drawn(layout.items[-1], data)
        else:
            jobs.status(layout, "Joining each sample to its neighbours")

    jobs.watch(layout, draw, every=0.25)


def verdict(search: Job | None, settings: dict[str, Any]) -> None:
    """The answer in words, and the button that carries it to the first page."""
    evidence = search.result.evidence if search and search.result else None
    with st.container(width="stretch"):
        if search and search.about.settings != settings:
            text.warning(
                "The search below used earlier settings. Press Find k to use the new ones."
            )
        elif evidence:
            (text.note if evidence.stands_out else text.warning)(evidence.statement)
        else:
            st.markdown(
                "Each k is an arm of a bandit. A pull improves that k's clusters by one step, and "
                "pays more the fewer edges they cut."
            )
    if evidence and st.button("Train CPSPAN with this k", icon=":material/arrow_forward:"):
        state.train(k=evidence.k)


def film(search: Job, layouts: list[Network]) -> None:
    """The player and the four charts that it drives."""
    frames = search.items
    network = functools.cache(lambda: work.network(frames[0].scene, layouts))

    def draw(i: int) -> Shot:
        frame = frames[i]
        patches = {
            "arms": bandit.arms_patch(frame),
            "values": bandit.values_patch(frames, i),
            "rewards": bandit.rewards_patch(frames, i),
        }
        if i == 0 or frame.iterated or frame.k != frames[i - 1].k:
            patches["pulled"] = partition_patch(network(), frame.labels)
        caption = (
            f"Pull {frame.step}: k = {frame.k}, {bandit.move(frame)}, reward {frame.reward:.3f}"
        )
        return Shot(caption, patches)

    reel = Reel("find_k", story=search.id, items=frames, draw=draw, look=len(layouts))
    player(reel, job=search, fps=FPS)
    if search.error:
        return
    left, right = st.columns(2, gap="small")
    with left:
        chart(bandit.arms_figure(), key="arms", height=310, grow=True, reel=reel)
        chart(bandit.values_figure(), key="values", height=200, reel=reel)
    with right:
        st.html("<style>[data-key=pulled] .shapelayer path {stroke-linecap: round}</style>")
        chart(
            edges_figure(network() if frames else None),
            key="pulled",
            height=310,
            grow=True,
            reel=reel,
        )
        chart(bandit.rewards_figure(), key="rewards", height=200, reel=reel)


@st.fragment
def every_k(search: Job, layouts: list[Network], data: MultiViewData) -> None:
    """Any k's converged partition, beside the scores of them all."""
    evidence, comparison = search.result.evidence, search.result.comparison
    ks, key = comparison.ks.tolist(), f"shown_k_{search.id}"
    st.subheader("Every k, run to convergence", anchor=False)
    st.caption(
        f"The bandit spent {evidence.n_iterations:,} iterations. Running every replica to "
        f"convergence takes {comparison.n_iterations:,}. Click a point to see its partition."
    )
    left, right = st.columns(2, gap="small")
    k = st.session_state.setdefault(key, evidence.k)
    with left:
        scores = bandit.criteria_figure(comparison, k)
        if click := chart(scores, key="criteria", height=500, clicks=True):
            st.session_state[key] = int(click["x"])
            st.rerun(scope="fragment")
    with right:
        if len(ks) > 1:
            st.slider("Show the partition for k", ks[0], ks[-1], k, key=key)
        network = work.network(search.items[0].scene, layouts)
        chart(network_figure(network, comparison.labels[ks.index(k)]), key="partition", height=380)
        _say_what_is_drawn(network, data)
        if k != evidence.k and st.button(f"Train CPSPAN with k = {k} instead"):
            state.train(k=k)
    with st.expander("The evidence as a table"):
        st.dataframe(evidence.table(), hide_index=True)


def _say_what_is_drawn(network: Network, data: MultiViewData) -> None:
    st.caption(
        f"Drawn: {len(network.positions):,} of {data.n_samples:,} samples, and the strongest "
        f"{len(network.edges):,} of {len(network.scene.edges):,} consensus edges."
    )
