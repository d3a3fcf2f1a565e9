import io
import re

import numpy as np
import pytest
from PIL import Image

from rigproof.formats.bvh import read_bvh
from rigproof.formats.gltf import read_gltf
from support.clips.clip_project import ODD_NAME
from support.driving.accessibility import assert_accessible
from support.driving.room_driving import frame_of, place_of, press, touch

# In the scene's own metres: where the stage has put each joint, once the followed point is added back.
JOINTS = """async ([frame, take]) => {
  const { Chunks } = await import("../../js/review/clip/chunks.js");
  const { Stage } = await import("../../js/review/clip/stage.js");
  const chunks = await Chunks.open((name) => `motion/0/${name}`);
  await chunks.need(frame);
  const stage = new Stage(chunks);
  stage.set(frame, take, {});
  return stage.bare.nodes.map((_, node) => stage.bare.place(node).toArray().map((v, i) => v + chunks.row(frame)[i]));
}"""
ONE_LAP = """new Promise((done) => {
  const [timeline, frames] = [document.querySelector("[data-timeline]"), []];
  new MutationObserver(() => {
    frames.push(Number(timeline.dataset.frame));
    if (frames.at(-1) < frames.at(-2) || frames.at(-1) === 0) done([...frames]);
  }).observe(timeline, { attributeFilter: ["data-frame"] });
  timeline.querySelector("[data-action=play]").click();
})"""
NO_WEBGL = """const get = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind === "2d" ? get.call(this, kind, ...rest) : null;
};"""


@pytest.fixture(scope="module")
def project(clip_project):
    return clip_project[0]


@pytest.fixture
def room(visit, host, project):
    """The page's `asked` lists what it has fetched."""

    def open_room(path, width=700, prepare=lambda page: None, **options):
        def listen(page):
            page.asked = []
            page.on("request", lambda request: page.asked.append(request.url.partition("?")[0]))
            prepare(page)

        return visit(path, width, listen, site=host(project / "_site"), **options)

    return open_room


def picture(page):
    page.wait_for_selector(f'.clip-screen[data-shown="{frame_of(page)}"]')
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return np.asarray(Image.open(io.BytesIO(page.locator(".picture").screenshot())).convert("RGB"), int)


def red(pixels):
    return int(((pixels[..., 0] > pixels[..., 1] + 120) & (pixels[..., 1] < 80)).sum())


def green(pixels):
    return int((pixels[..., 1] > pixels[..., ::2].max(axis=-1) + 40).sum())


def test_the_view_shows_both_takes_on_one_playhead_without_python(room, project):
    page = room("clips/walk/#frame=50")
    first = picture(page)
    given, locked = np.array_split(first, 2, axis=1)
    assert (red(given) > 100, red(locked), green(locked) > 20) == (True, 0, True)
    assert "slides" in page.inner_text(".inspector tr:has-text('left foot')")
    page.mouse.click(*place_of(page, 70))
    assert frame_of(page) == 70
    assert (picture(page) != first).mean() > 0.05
    press(page, *["ArrowLeft"] * 20)
    assert (picture(page) == first).all()
    assert page.url.endswith("#frame=50")
    page.click("[data-takes=locked]")
    assert red(picture(page)) == 0
    press(page, "Space")
    page.wait_for_function("document.querySelector('.clip-screen').dataset.shown > 55")
    assert not [address for address in page.asked if re.search("pyodide|pyscript|zip$", address)]
    with page.expect_download() as saving:
        page.click("text=Download the locked file")
    assert saving.value.suggested_filename == "walk-locked.bvh"
    for take, path in enumerate((project / "in/walk.bvh", saving.value.path())):
        document = read_bvh(path.read_bytes(), "walk.bvh")
        joints = document.clip.world(document.skeleton, 86)[:, :3, 3] / 100
        assert np.abs(page.evaluate(JOINTS, [86, take]) - joints).max() < 1e-5


def test_a_finger_orbits_and_a_drawing_brings_its_viewpoint_back(room):
    page = room("clips/walk/#frame=30", 360)
    start = picture(page)
    touch(page, *([(x, 200)] for x in (100, 120, 140, 160)))
    page.click("[data-show=feet]")
    assert (picture(page) != start).mean() > 0.1
    page.click("[data-action=draw]")
    box = page.locator(".picture").bounding_box()
    touch(page, *([(x, box["y"] + 150)] for x in (100, 130, 160)))
    page.click("[data-action=done]")
    page.click("[data-action=add]")
    drawn = picture(page)
    page.goto(page.url.partition("#")[0] + "?again")
    press(page, "Home", *["ArrowRight"] * 30)
    page.wait_for_selector('[data-shown="30"]')
    assert not page.get_attribute(".picture svg path", "d")  # from here it would lie beside what it marks
    page.click(".note [data-field=where]")
    page.wait_for_selector("[data-show=feet][aria-pressed=true]")
    assert frame_of(page) == 30
    assert np.abs(picture(page) - drawn).mean() < 0.5
    page.click("[data-action=more]")
    sizes = page.eval_on_selector_all(".chips button", "all => all.flatMap((b) => [b.offsetWidth, b.offsetHeight])")
    assert min(sizes) >= 44


def test_a_files_clips_load_on_demand_onto_its_mesh_and_keep_their_own_notes(room):
    page = room("rigs/hero/")
    page.click(".clip-list a:has-text('onerror')")
    page.wait_for_selector(".clip-name:has-text('onerror')")
    page.wait_for_selector("[data-meshed]")
    assert page.inner_text(".clip-name") == ODD_NAME
    assert green(picture(page)) > 2000
    assert "m/s" in page.inner_text("[data-part=summary]")
    assert not [address for address in page.asked if re.search(r"/motion/0/|/0\.html|/motion/1/0", address)]
    page.click("[data-show=mesh]")
    assert green(picture(page)) < 1000
    press(page, "End", "ArrowLeft", "ArrowLeft", "s")
    played = page.evaluate(ONE_LAP)
    assert 33 not in played  # the last frame repeats the first, and would look like a hitch
    assert played[-1] == 0
    press(page, "k", "Home", "ArrowRight")
    page.fill(".composer textarea", "too stiff")
    page.click("[data-action=add]")

    page.select_option(".clip-chooser", "Rig|sound")
    page.wait_for_url("**#clip=Rig%7Csound&frame=0")
    assert page.inner_text("[data-part=report] [data-finding=slide] .status") == "pass"
    assert page.get_attribute("[data-timeline]", "data-frames") == "67"
    page.click(".note [data-field=where]")
    page.wait_for_selector('[data-timeline][data-frames="34"][data-frame="1"]')
    page.evaluate("location.hash = 'clip=gone&frame=3'")
    page.wait_for_selector(".room-says:has-text('is not in this file')")
    assert (page.input_value(".clip-chooser"), frame_of(page)) == (f"Rig|{ODD_NAME}", 1)


def test_a_long_clip_fetches_only_what_is_near_the_playhead_and_admits_a_failure(room, project):
    chunks = sorted(path.name for path in (project / "_site/clips/long/motion/0").glob("*.bin"))
    assert len(chunks) >= 4
    page = room("clips/long/#frame=9800", errors_expected=True)
    page.wait_for_selector('[data-shown="9800"]')
    assert {address.rpartition("/")[2] for address in page.asked if address.endswith(".bin")} <= set(chunks[-2:])
    page.route("**/0.bin*", lambda route: route.abort(), times=1)
    page.click(".tracks", position={"x": 2, "y": 5})
    page.wait_for_selector(".film-state:has-text('could not be downloaded')")
    assert not page.is_visible(".clip-screen canvas")  # it would show another frame
    press(page, "ArrowRight")
    assert red(picture(page)) > 100
    assert page.inner_text(".film-state") == ""


def test_without_webgl_or_scripts_there_is_a_picture_and_the_measures(room):
    page = room("clips/hero/#frame=9", prepare=lambda page: page.add_init_script(NO_WEBGL))
    page.wait_for_selector(".film-state:has-text('needs WebGL')")
    assert page.is_visible(".clip-screen img")
    press(page, "]")
    assert page.inner_text(".room-says").startswith("Slide, fail")
    page = room("clips/hero/", 360, java_script_enabled=False)
    page.click(".clip-list a:has-text('sound')")
    page.click(".timeline-text summary")
    assert page.inner_text("h1") == "sound"
    assert "holds: a drift of" in page.inner_text(".timeline-text")


def test_a_retargeted_clip_plays_beside_its_source_on_one_playhead(visit):
    page = visit("retargets/", 360)
    assert_accessible(page)
    page.click("td a")
    page.wait_for_selector(".clip-screen[data-meshed]")
    before = np.array_split(picture(page), 2, axis=1)
    assert (red(before[0]) > 20, red(before[1])) == (True, 0)  # the source slides, and the character holds
    page.evaluate("location.hash = 'frame=50'")
    page.wait_for_selector('.clip-screen[data-shown="50"]')
    for old, new in zip(before, np.array_split(picture(page), 2, axis=1), strict=True):
        assert np.abs(new - old).mean() > 1
    page.click('[data-takes="locked"]')
    page.wait_for_selector('.clip-screen[data-takes="1"]')
    assert (page.inner_text(".takes").strip(), red(picture(page))) == ("Character", 0)
    with page.expect_download() as saving:
        page.click("text=Download the character")
    (animation,) = read_gltf(saving.value.path().read_bytes(), "a.glb").animations
    assert (saving.value.suggested_filename, animation.name) == ("courier-animated.glb", "sliding_walk")
