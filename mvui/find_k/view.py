"""What the page shows before and during a search."""

import functools
from typing import Any

import streamlit as st

from mvcore.bandit import Pull
from mvcore.bandit.rewards import allowance
from mvcore.data import MultiViewData
from mvcore.spec.search import SearchSettings
from mvui.figures import bandit
from mvui.figures.edges import Network, edges_figure, network_figure, trial_patch
from mvui.find_k import work
from mvui.shell import jobs, state, text
from mvui.shell.charts import chart
from mvui.shell.jobs import Job
from mvui.shell.player import Reel, Shot, player

FPS = 8

# The verdict waits for the film, which plays in the browser at its own pace.
_STYLE = """<style>
[data-key=pulled] .shapelayer path {stroke-linecap: round}
.stApp:has(.mv-player[data-ended=false]) :has(> .st-key-verdict),
.stApp:not(:has(.mv-player[data-ended=false])):has(.st-key-verdict) :has(> .st-key-premise)
  {display: none}
.st-key-answer {min-height: 3.9rem}
</style>"""
_TRIALS = {
    "subsamples": "A pull clusters two random subsamples into k",
    "iteration": "A pull improves that k's clusters by one step",
}
_REWARDS = {
    "contrast": "pays for clusters that cut fewer edges than chance, are sharply parted, and recur",
    "connectivity": "pays for cutting few edges, with an allowance that favours a larger k",
}
_SECOND_OPINIONS = {"subsamples": "the other subsample", "iteration": "the iteration before"}


def preview(layout: Job, data: MultiViewData) -> None:
    """The consensus graph, before any search."""

    def draw() -> None:
        if layout.items:
            chart(network_figure(layout.items[-1]), key="consensus", height=480, grow=True)
            say_what_is_drawn(layout.items[-1], data)
        else:
            jobs.progress(layout, "Joining each sample to its neighbours")

    jobs.watch(layout, draw, every=0.25)


def verdict(search: Job | None, settings: dict[str, Any]) -> None:
    """What a pull is; once the film has ended, the answer and the button that carries it on."""
    st.html(_STYLE)
    if search and search.about.settings != settings:
        text.warning("The search below used earlier settings. Press Find k for the new ones.")
        return
    now = SearchSettings(**settings)
    st.container(key="premise").markdown(
        f"Each k is an arm of a bandit. {_TRIALS[now.trial]}, and {_REWARDS[now.reward]}. "
        "Q is the mean of an arm's rewards, and the highest Q wins."
    )
    if search and search.result:
        evidence = search.result.evidence_
        with st.container(horizontal=True, vertical_alignment="center", key="verdict"):
            with st.container():
                (text.note if evidence.stands_out else text.warning)(evidence.statement)
            if st.button(f"Train CPSPAN with k = {evidence.k}", icon=":material/arrow_forward:"):
                state.train(k=evidence.k)


def film(search: Job, layouts: list[Network]) -> None:
    """The player and the four charts that it drives."""
    items, settings = search.items, SearchSettings(**search.about.settings)
    network = functools.cache(lambda: work.network(items[0].scene, layouts))

    def samples(pull: Pull) -> dict[str, Any]:
        return trial_patch(network(), pull.trial, _account(pull, settings))

    def draw(i: int) -> Shot:
        pull = items[i]
        if not isinstance(pull, Pull):
            latest = next(one for one in reversed(items[:i]) if one.k == pull.k)
            patches = {"arms": bandit.result_patch(items[:i]), "pulled": samples(latest)}
            return Shot(bandit.ending(pull.arms), patches)
        patches = {
            "arms": bandit.choice_patch(pull),
            "pulled": samples(pull),
            "values": bandit.values_patch(items, i),
            "rewards": bandit.rewards_patch(items, i),
        }
        return Shot(f"Pull {pull.step}: k = {pull.k}, {pull.reason}", patches)

    reel = Reel("find_k", story=search.id, items=items, draw=draw, look=len(layouts))
    player(reel, job=search, fps=FPS)
    if search.error:
        return
    left, right = st.columns(2, gap="small")
    with left:
        chart(bandit.arms_figure(), key="arms", height=320, grow=True, reel=reel)
        chart(bandit.values_figure(), key="values", height=180, reel=reel)
    with right:
        drawn = edges_figure(network() if items else None)
        chart(drawn, key="pulled", height=320, grow=True, reel=reel)
        chart(bandit.rewards_figure(), key="rewards", height=180, reel=reel)
    st.caption(_key(settings))


def say_what_is_drawn(network: Network, data: MultiViewData) -> None:
    st.caption(
        f"Drawn: {len(network.positions):,} of {data.n_samples:,} samples, and the strongest "
        f"{len(network.edges):,} of {len(network.scene.edges):,} consensus edges."
    )


def _account(pull: Pull, settings: SearchSettings) -> str:
    trial = pull.trial
    if settings.reward == "connectivity":
        terms = f"1 − cut {trial.cut:.2f} − allowance {allowance(trial, settings.alpha):.2f}"
    else:
        terms = (
            f"modularity {trial.modularity:.2f} × sharpness {trial.sharpness:.2f} × "
            f"agreement {trial.agreement:.2f}"
        )
    return f"Reward <b>{pull.reward:.2f}</b> = {terms}" if pull.reward else f"No reward: {terms}"


def _key(settings: SearchSettings) -> str:
    second = _SECOND_OPINIONS[settings.trial]
    terms = (
        "**Modularity**: how much less edge weight is cut than by chance. **Sharpness**: 1 if the "
        f"clusters are separate pieces of the graph. **Agreement**: how well {second} matches. "
    )
    return (
        f"{terms if settings.reward == 'contrast' else ''}A dot in a sample: {second} puts it "
        "elsewhere. Whiskers and bands are 90% intervals."
    )
