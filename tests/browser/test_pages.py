import base64
import io
import random
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"

SHOWN_FRAME = """() => {
  const video = document.querySelector("video");
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.toDataURL();
}"""
SETTLED_AT = """([frame, fps]) => {
  const video = document.querySelector("video");
  return video.readyState >= 2 && !video.seeking && Math.floor(video.currentTime * fps) === frame;
}"""


def test_a_phone_sees_the_verdict_and_the_film_at_once_and_plays_it(visit):
    responses = []
    page = visit("", 360, prepare=lambda page: page.on("response", lambda response: responses.append(response)))
    page.wait_for_load_state("networkidle")
    assert sum(int(response.headers["content-length"]) for response in responses) < 300_000
    assert "fail" in page.inner_text("h1")
    video = page.locator("video")
    assert video.bounding_box()["y"] + video.bounding_box()["height"] < 640
    video.evaluate("video => video.play()")
    page.wait_for_function("document.querySelector('video').currentTime > 1.5")
    assert video.evaluate("video => video.getVideoPlaybackQuality().totalVideoFrames") > 5
    page.wait_for_function("(video) => video.seekable.length && video.seekable.end(0) > 5", arg=video.element_handle())


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_every_page_fits_its_screen_and_is_accessible(visit, example_site, site_url, width, scheme):
    page = visit("", width, color_scheme=scheme)
    for path in sorted(example_site.rglob("index.html")):
        address = path.relative_to(example_site).as_posix()
        page.goto(site_url + address)
        page.wait_for_function("!document.querySelector('[data-state=loading]')")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        page.add_script_tag(path=AXE)
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        serious = [
            (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ]
        assert serious == [], address


def test_the_timeline_shows_exactly_the_frame_asked_for_without_range_requests(visit, example_site):
    with av.open(example_site / "films/threshold/film.mp4") as film:
        fps = round(float(film.streams.video[0].average_rate))
        decoded = [
            np.diff(frame.to_ndarray(format="gray")[::2, ::2].astype(np.int16)) for frame in film.decode(video=0)
        ]
    moving = [
        n for n in range(1, len(decoded) - 1) if min(np.abs(decoded[n] - decoded[n + d]).max() for d in (-1, 1)) > 60
    ]
    linked, *others = random.Random(1).sample(moving, 5)

    def assert_shows(frame):
        page.wait_for_function(SETTLED_AT, arg=[frame, fps])
        assert page.get_attribute("[data-timeline]", "data-frame") == str(frame)
        png = base64.b64decode(page.evaluate(SHOWN_FRAME).partition(",")[2])
        edges = np.diff(np.asarray(Image.open(io.BytesIO(png)).convert("L"), dtype=np.int16)[::2, ::2])
        assert min(range(frame - 1, frame + 2), key=lambda n: np.square(decoded[n] - edges, dtype=float).sum()) == frame

    page = visit(f"films/threshold/#frame={linked}")
    assert_shows(linked)
    for frame in others:
        width = page.locator(".tracks").bounding_box()["width"]
        page.click(".tracks", position={"x": width * (frame - 0.5) / len(decoded), "y": 20})
        landed = int(page.get_attribute("[data-timeline]", "data-frame"))
        assert abs(landed - (frame - 1)) <= 1
        for _ in range(frame - landed):
            page.keyboard.press("ArrowRight")
        assert_shows(frame)


def test_the_manual_can_be_searched(visit):
    page = visit("docs/?q=anchor")
    page.click("#mkdocs-search-results a[href*=cutouts]")
    assert page.inner_text("h1") == "Cutouts"
