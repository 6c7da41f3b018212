"""A plotly chart that is updated in place: st.plotly_chart goes blank and loses its zoom."""

from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from mvui import bridge
from mvui.figures.theme import INK, PAPER
from mvui.player import Reel


@dataclass(frozen=True)
class Picked:
    click: dict[str, Any] | None
    """The x, y, customdata and trace of a point, on the rerun that its click causes."""
    selection: list[int]
    """The customdata of the points that were last clicked or lassoed in this chart."""


def chart(
    figure: go.Figure,
    *,
    key: str,
    height: int = 360,
    grow: bool = False,
    clicks: bool = False,
    link: str | None = None,
    reel: Reel | None = None,
) -> Picked:
    """Draw ``figure``, changed by the current frame of ``reel`` if there is one.

    With ``grow``, it takes up what a window has beyond a projector's 720 pixels of height.
    Charts with the same ``link`` highlight the same samples, known by their customdata.
    With ``clicks``, clicks and selections rerun the page and are returned.
    """
    data = {
        "key": key,
        "figure": bridge.pack(figure.to_plotly_json()),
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
        on_selection_change=lambda: None,
    )
    return Picked(events.get("click"), events.get("selection") or [])
