"""One sample as an HTML card. Its pictures are part of the text, so it loads nothing."""

import base64
import html
import io

import numpy as np
from PIL import Image
from plotly.colors import hex_to_rgb

from mvcore.runs.portrait import Portrait, ViewPortrait
from mvui.figures.colors import color
from mvui.figures.theme import ACCENT, WARM

_MOST_VIEWS = 50
_MOST_DONORS = 5
_MOST_STRIPES = 120
_FULL_COLOUR_Z = 2.5


def portrait_card(sample: Portrait, row: int, ids: np.ndarray, images: np.ndarray | None) -> str:
    """``ids`` and ``images`` are those of all samples, since the card also shows donors."""
    facts = [f"<b>Sample {_text(sample.sample_id)}</b>"]
    if sample.label is not None:
        facts.append(f"Label {_text(sample.label)}")
    if sample.cluster is None:
        facts.append("Cluster and donors follow training")
    else:
        facts.append(f"Cluster {_chip(sample.cluster)} {sample.confidence:.0%} sure")
    picture = "" if images is None else _digit(images[row], "mv-face", "The sample's image")
    views = "".join(_view(view, ids, images) for view in sample.views[:_MOST_VIEWS])
    if (more := len(sample.views) - _MOST_VIEWS) > 0:
        views += f"<small>and {more:,} more views</small>"
    key = "Stripes are features: orange above the mean, blue below. " * any(
        view.profile is not None for view in sample.views
    ) + "A number is the view's nearest prototype." * (sample.cluster is not None)
    return (
        f'<div class="mv-portrait"><div class="mv-who">{picture}<div>{"<br>".join(facts)}</div>'
        f"</div>{views}<small>{key}</small></div>"
    )


def _view(view: ViewPortrait, ids: np.ndarray, images: np.ndarray | None) -> str:
    if view.observed:
        status = ""
        unusual = ", ".join(f"{_text(name)} = {value:.3g}" for name, value in view.unusual)
        body = "" if view.profile is None else _stripes(view.profile)
        body += f"<small>Stands out: {unusual}</small>" if unusual else ""
    else:
        status = "<em>missing; donors:</em>" if view.donors else "<em>missing</em>"
        donors = [
            f"<span>{'' if images is None else _digit(images[donor], '', 'A donor')}"
            f"{_text(ids[donor])}</span>"
            for donor in view.donors[:_MOST_DONORS]
        ]
        if len(view.donors) > _MOST_DONORS:
            donors.append(f"<span>+{len(view.donors) - _MOST_DONORS}</span>")
        body = f'<div class="mv-donors">{"".join(donors)}</div>'
    vote = "" if view.vote is None else _chip(view.vote)
    return f'<div class="mv-view"><div>{vote} <b>{_text(view.name)}</b> {status}</div>{body}</div>'


def _chip(cluster: int) -> str:
    return f'<span class="mv-chip" style="border-color: {color(cluster)}">{cluster}</span>'


def _digit(ink: np.ndarray, kind: str, description: str) -> str:
    return _image(255 * (1 - ink), kind, description)


def _stripes(scores: np.ndarray) -> str:
    """Of a wide view, the features farthest from their means, in their own order."""
    scores = scores[np.sort(np.argsort(-np.abs(scores))[:_MOST_STRIPES])]
    hues = np.where(scores[:, None] > 0, hex_to_rgb(WARM), hex_to_rgb(ACCENT))
    strength = 255 * np.clip(np.abs(scores) / _FULL_COLOUR_Z, 0, 1)
    return _image(np.column_stack([hues, strength])[None], "mv-stripes", "The view's features")


def _image(pixels: np.ndarray, kind: str, description: str) -> str:
    buffer = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(buffer, "png")
    content = base64.b64encode(buffer.getvalue()).decode()
    return f'<img class="{kind}" alt="{description}" src="data:image/png;base64,{content}">'


def _text(words: str) -> str:
    return html.escape(words[:200])
