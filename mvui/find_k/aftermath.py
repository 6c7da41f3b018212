"""What the page shows below a finished search: the policies' regret, and every k."""

import streamlit as st

from mvcore.bandit import Comparison
from mvcore.bandit.regret import N_REPLAYS, Replay
from mvcore.data import MultiViewData
from mvui.figures.bandit_comparison import criteria_figure, mistakes_figure, regret_figure
from mvui.figures.edges import Network, network_figure
from mvui.find_k import view, work
from mvui.shell import jobs, state
from mvui.shell.charts import chart
from mvui.shell.jobs import Job


def show(search: Job, layouts: list[Network], data: MultiViewData) -> None:
    job = work.comparison_job(search)
    if job and job.state == "done":
        comparison, replays = job.items
        _policies(replays, comparison)
        _every_k(search, comparison, layouts, data)
    elif job:
        jobs.watch(
            job, lambda: jobs.progress(job, "Trying every k equally, to compare the policies")
        )


def _policies(replays: dict[str, Replay], comparison: Comparison) -> None:
    st.subheader("The policies, on this data", anchor=False)
    st.caption(
        f"Every k was tried {comparison.rewards.shape[1]} times, and k = "
        f"{comparison.picks['reward']} earned most. Each policy then played {N_REPLAYS} times on "
        "those rewards, without stopping early. Greedy starts from Q = 0 and never explores. "
        "UCB and epsilon-greedy aim to earn; Contenders pays for certainty about the winner."
    )
    left, right = st.columns(2, gap="small")
    with left:
        chart(regret_figure(replays), key="regret", height=330)
    with right:
        chart(mistakes_figure(replays), key="mistakes", height=330)


@st.fragment
def _every_k(
    search: Job, comparison: Comparison, layouts: list[Network], data: MultiViewData
) -> None:
    """Any k's partition of all the samples, beside the scores of them all."""
    evidence = search.result.evidence_
    ks, key = comparison.ks.tolist(), f"shown_k_{search.id}"
    st.subheader("Every k", anchor=False)
    st.caption(
        f"The search made {evidence.arms.pulls.sum():,} pulls; these are "
        f"{comparison.rewards.size:,}. Click a k to see its clusters."
    )
    left, right = st.columns(2, gap="small")
    k = st.session_state.setdefault(key, evidence.k)
    with left:
        if click := chart(criteria_figure(comparison, k), key="criteria", height=500, clicks=True):
            st.session_state[key] = int(click["x"])
            st.rerun(scope="fragment")
    with right:
        if len(ks) > 1:
            st.slider("Show the partition for k", ks[0], ks[-1], k, key=key)
        network = work.network(search.items[0].scene, layouts)
        chart(network_figure(network, comparison.labels[ks.index(k)]), key="partition", height=380)
        view.say_what_is_drawn(network, data)
        if k != evidence.k and st.button(f"Train CPSPAN with k = {k} instead"):
            state.train(k=k)
    with st.expander("The search as a table"):
        st.dataframe(evidence.table(), hide_index=True)
