"""A room at its least: a draft of an excerpt, across a cut, without downloads."""

import base64
import io
import json

import av
import numpy as np
import pytest
from PIL import Image

from support.command_line import in_process
from support.driving.room_driving import frame_of, luma_digests, picture_digest, press

FIRST, CUT, END = 24, 40, 56
NAME = "<i>Rex</i></script>"
SCORE = {
    "seconds": 3,
    "actors": {"rex": {"body": "dog", "colour": "#ff00ff"}},
    "choices": [{"at": 0.2, "do": "walk", "to": [1.2, 0], "until": 2.8, "note": NAME}],
    "cameras": [{}, {"at": CUT / 24, "name": NAME, "position": [-0.6, 0.9, -2.0], "follow": "rex"}],
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("excerpt")
    (folder / "walk.json").write_text(json.dumps(SCORE))
    options = ("--draft", "--frames", f"{FIRST}:{END}", "--no-downloads")
    done = in_process("build", folder / "walk.json", "-o", folder / "host" / "site", *options)
    assert done.returncode == 0, done.stderr
    return folder / "host" / "site"


def test_an_excerpt_is_sought_by_the_scores_frames_and_publishes_no_motion(visit, host, site):
    decoded = luma_digests(site / "films/walk/film.mp4")
    page = visit(f"films/walk/#frame={CUT - 1}", site=host(site))
    assert picture_digest(page) == decoded[CUT - 1 - FIRST]
    press(page, "ArrowRight")
    assert picture_digest(page) == decoded[CUT - FIRST]
    assert f"shot {NAME}" in page.inner_text(".inspector")
    page.evaluate("location.hash = 'frame=3'")
    page.wait_for_selector(".room-says:has-text('Frame 3 is not here')")
    assert (frame_of(page), picture_digest(page)) == (FIRST, decoded[0])
    assert {path.name for path in (site / "films/walk").iterdir()}.isdisjoint({"performance.glb", "live"})
    assert page.locator(".to-scene").count() == 0


def coat_in(frame, size):
    """The dog is the only thing with less green in it than both red and blue."""
    red, green, blue = np.moveaxis(np.asarray(frame.to_image().resize(size), dtype=np.int16), -1, 0)
    return np.minimum(red, blue) - green > 12


@pytest.mark.parametrize("width", [360, 1280])
def test_the_skeleton_lies_on_the_decoded_dog_on_both_sides_of_the_cut(visit, host, site, width):
    with av.open(site / "films/walk/film.mp4") as film:
        frames = list(film.decode(video=0))
    page = visit("films/walk/", width, site=host(site), device_scale_factor=3 if width == 360 else 1)
    if width == 360:
        page.click("[data-action=more]")
    page.click("[data-overlay=skeleton]")
    page.add_style_tag(content="video { filter: brightness(0) } .room-stage { position: relative }")
    # On whole pixels, or a screenshot has a row more than the picture.
    page.add_style_tag(content=f".picture {{ position: fixed; inset: 0 auto auto 0; width: {min(width - 8, 800)}px }}")
    for frame in (FIRST, CUT - 1, CUT, END - 1):
        page.evaluate(f"location.hash = 'frame={frame}'")
        page.wait_for_selector(f'.overlay[data-shown="{frame}"]')
        shot = Image.open(io.BytesIO(page.locator("video").screenshot())).convert("L")
        bones, coat = np.asarray(shot) > 200, coat_in(frames[frame - FIRST], shot.size)
        bones[:2] = bones[-2:] = bones[:, :2] = bones[:, -2:] = False
        off = round(0.015 * shot.width)
        astray = 1 - coat[bones].mean()
        if_shifted = [1 - np.roll(coat, by, axis)[bones].mean() for by in (-off, off) for axis in (0, 1)]
        assert astray < 0.03
        assert astray < min(if_shifted) / 2


def test_contacts_targets_and_trails_are_at_the_paws_and_a_limb_on_its_target_has_no_line(visit, host, site):
    with av.open(site / "films/walk/film.mp4") as film:
        frame = list(film.decode(video=0))[CUT - FIRST]
    page = visit(f"films/walk/#frame={CUT}", site=host(site))
    drawn = {}
    for layer in ("contacts", "targets", "trails", "residuals"):
        page.click(f"[data-overlay={layer}]")
        page.wait_for_selector(f'.overlay[data-shown="{CUT}"]')
        png = base64.b64decode(page.evaluate("document.querySelector('.overlay').toDataURL()").partition(",")[2])
        drawn[layer] = np.argwhere(np.asarray(picture := Image.open(io.BytesIO(png)))[..., 3] > 100)
        page.click(f"[data-overlay={layer}]")
    coat = np.argwhere(coat_in(frame, picture.size))
    legs = coat[coat[:, 0] > np.percentile(coat[:, 0], 85)]
    for layer, reach in (("contacts", 0.008), ("targets", 0.015), ("trails", 0.15)):  # of the picture's width
        gaps = np.linalg.norm(drawn[layer][::5, None] - legs[::5], axis=-1).min(axis=1)
        assert gaps.max() < reach * picture.width, layer
    assert len(drawn["residuals"]) == 0
