"""A plotly chart that is updated in place: st.plotly_chart goes blank and loses its zoom."""

from typing import Any

import plotly.graph_objects as go

from mvui.figures.theme import INK, PAPER
from mvui.shell import bridge
from mvui.shell.player import Reel


def chart(
    figure: go.Figure,
    *,
    key: str,
    height: int = 360,
    grow: bool = False,
    clicks: bool = False,
    link: str | None = None,
    reel: Reel | None = None,
    patch: dict[str, Any] | None = None,
) -> dict[str, Any] | None:
    """Draw ``figure``, changed by the current frame of ``reel``, or until then by ``patch``.

    A zoom lasts as long as the reel's story, or else the figure. A layout's ``uirevision`` ends it
    by changing, and without a reel keeps it across figures.
    With ``grow``, it takes up what a window has beyond a projector's 720 pixels of height.
    Charts with the same ``link`` highlight the same samples, known by their customdata.
    With ``clicks``, a click reruns the page, and that rerun gets the point's x, y, customdata
    and trace.
    """
    data = {
        "key": key,
        "figure": bridge.pack(figure.to_plotly_json()),
        "patch": patch and bridge.pack(patch),
        "height": f"clamp({height}px, 100vh - {720 - height}px, 42vw)" if grow else f"{height}px",
        "clicks": clicks,
        "link": link,
        "reel": reel and {"key": reel.key, "id": reel.id},
        "ink": INK,
        "paper": PAPER,
    }
    events = bridge.mount(
        "chart",
        f"chart_{key}",
        data,
        height="content" if grow else height,
        on_click_change=lambda: None,
    )
    return events.get("click")
