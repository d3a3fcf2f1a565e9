import base64
import io
import random

import av
import numpy as np
from PIL import Image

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
