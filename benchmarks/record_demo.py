"""Record the screenshots and the animation of the README and the guide from the real app.

python -m benchmarks.record_demo
"""

import io
import math
from collections.abc import Iterator

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import ROOT, App, chromium, serve

_FOLDER = ROOT / "docs" / "images"
_GIF_SIZE = (896, 504)
_COLOURS = 128
_BEAT_MS = 130
_RATE_STEPS, _PRESSES_A_STEP = 4, 3
_PLAYER = "document.querySelector('.mv-player').parentElement.mvPlayer"


def screenshot(app: App, page: Page) -> Image.Image:
    page.get_by_role("slider", name="Beta").wait_for()
    page.get_by_test_id("stSkeleton").first.wait_for(state="detached")
    app.painted(page)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def train(app: App, page: Page) -> None:
    app.press(page, "Train")
    app.skip_to(page, "Cluster")
    page.mouse.move(900, 2)
    page.get_by_role("tab", name="Losses").wait_for()


def film(app: App) -> Iterator[tuple[Image.Image, float]]:
    """Pictures with their times in beats. Each is posed, so a slow machine drops none."""
    page = app.open(mechanism="class", missing_rate=0)
    app.chart(page, "views")
    slider = page.get_by_role("slider", name="Missing rate")
    for _ in range(_RATE_STEPS):
        yield screenshot(app, page), 6
        for _ in range(_PRESSES_A_STEP):
            slider.press("ArrowRight")
        page.wait_for_timeout(1500)
        app.settle(page)
    yield screenshot(app, page), 16
    train(app, page)
    shots = page.evaluate(f"{_PLAYER}.reel.shots.map(shot => [shot.beats, shot.rest])")
    for index, (beats, rest) in enumerate(shots):
        count = math.ceil(0.7 * beats)
        for part in range(1, count + 1):
            pose = {"index": index, "progress": part / count}
            page.evaluate(
                f"pose => {{ Object.assign({_PLAYER}.reel, pose); {_PLAYER}.show() }}", pose
            )
            yield screenshot(app, page), beats / count + rest * (part == count)


def save_gif(pictures: list[Image.Image], beats: list[float]) -> None:
    frames = [picture.resize(_GIF_SIZE, Image.Resampling.LANCZOS) for picture in pictures]
    # One palette for all frames lets the GIF store only what changes.
    palette = frames[-1].quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    durations = [round(_BEAT_MS * one) for one in (*beats[:-1], 2 * beats[-1])]
    frames[0].save(_FOLDER / "demo.gif", append_images=frames[1:], duration=durations, loop=0)


def main() -> None:
    _FOLDER.mkdir(exist_ok=True)
    with serve() as server, chromium() as browser:
        app = App(server, browser)
        page = app.open(sample="plane", mechanism="value", missing_rate=0.7)
        app.chart(page, "views")
        screenshot(app, page).save(_FOLDER / "shift.png", optimize=True)
        page = app.open()
        train(app, page)
        screenshot(app, page).save(_FOLDER / "train.png", optimize=True)
        pictures, beats = zip(*film(app), strict=True)
    save_gif(list(pictures), list(beats))
    for path in sorted(_FOLDER.iterdir()):
        print(f"{path.relative_to(ROOT)}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
