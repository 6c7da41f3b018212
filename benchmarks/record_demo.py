"""Record the README's screenshot and animation from the real app.

python -m benchmarks.record_demo
"""

import base64
import io
from typing import Any

from PIL import Image

from benchmarks.browser import ROOT, App, chromium, serve

_FOLDER = ROOT / "docs" / "images"
_GIF_SIZE = (960, 540)
_FRAME_MS = 100
# The replay is filmed in slow motion and shown at normal speed, so a slow machine drops no frames.
_SLOWDOWN = 4


def record(app: App) -> tuple[Image.Image, Image.Image, list[tuple[float, str]]]:
    """The opening screen, the last one, and the replay between as timed, encoded pictures."""
    page = app.open()
    app.chart(page, "pattern")
    page.locator(".katex").wait_for()
    page.wait_for_timeout(1000)
    opening = Image.open(io.BytesIO(page.screenshot()))
    app.press(page, "Train")
    app.play_to_end(page)
    page.mouse.move(900, 2)
    page.wait_for_timeout(1000)
    ending = Image.open(io.BytesIO(page.screenshot()))

    page.get_by_role("combobox", name="Speed").select_option(str(1 / _SLOWDOWN))
    page.get_by_role("slider", name="Frame").fill("0")
    shots: list[tuple[float, str]] = []
    tools = page.context.new_cdp_session(page)

    def keep(event: dict[str, Any]) -> None:
        shots.append((event["metadata"]["timestamp"], event["data"]))
        tools.send("Page.screencastFrameAck", {"sessionId": event["sessionId"]})

    tools.on("Page.screencastFrame", keep)
    tools.send("Page.startScreencast", {"format": "png"})
    page.get_by_role("button", name="Play", exact=True).click()
    app.play_to_end(page)
    tools.send("Page.stopScreencast")
    return opening, ending, shots


def main() -> None:
    with serve() as server, chromium() as browser:
        opening, ending, shots = record(App(server, browser))
    by_tick = {int((at - shots[0][0]) * 1000 / _SLOWDOWN / _FRAME_MS): data for at, data in shots}
    replay = [Image.open(io.BytesIO(base64.b64decode(data))) for data in by_tick.values()]
    frames = [
        picture.convert("RGB").resize(_GIF_SIZE, Image.Resampling.LANCZOS)
        for picture in (opening, *replay, ending)
    ]
    # One palette for all frames lets the GIF store only what changes.
    palette = frames[len(frames) // 2].quantize(96, Image.Quantize.FASTOCTREE)
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    _FOLDER.mkdir(exist_ok=True)
    ending.save(_FOLDER / "train.png", optimize=True)
    durations = [1500, *[_FRAME_MS] * len(replay), 3000]
    frames[0].save(_FOLDER / "demo.gif", append_images=frames[1:], duration=durations, loop=0)
    for name in ("train.png", "demo.gif"):
        print(f"docs/images/{name}: {(_FOLDER / name).stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
