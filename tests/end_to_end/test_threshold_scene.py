"""The scenes that need no file, as a visitor works them. A page is slow to start, so each serves many steps."""

import base64
import json
import math
import zlib

import numpy as np
import pytest

from rigproof.browser.performance.scene import PerformanceScene
from rigproof.examples import FOLDER
from support.driving.accessibility import SCHEMES, assert_accessible, assert_fits
from support.driving.cutout_driving import check_placing, check_posing, press
from support.driving.scene_driving import (
    CUTOUT,
    DOG,
    centre,
    drag,
    limb_end,
    picture,
    residual,
    settle,
    survives_a_lost_context,
    wait_until_started,
)
from support.driving.scene_inputs import by_mouse, by_touch, lifts_by_every_means, wait_for
from support.driving.threshold_driving import DRAGS, opening

SOLVERS = '[data-scene="solvers"]'
NARROW_TO_NOTHING = """async (stage) => {
  Object.assign(stage.style, { width: 0, height: "1px" });
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
}"""


def handle(page, name, scene=DOG):
    return page.locator(f'{scene} [data-target="{name}"]')


def two_fingers_hold_two_targets(page, unit):
    paw, hand, bystander = (handle(page, name) for name in ("left_fore", "right_hand", "left_hind"))
    before = centre(bystander)
    by_touch(page, [(paw, (-0.04 * unit, -0.07 * unit)), (hand, (0.4 * unit, -0.3 * unit))])
    wait_for(paw, "status === 'reached' && end[1] > 0.1")
    wait_for(hand, "status === 'short' && residual > 0.1")
    assert centre(bystander) == pytest.approx(before, abs=0.1), "the camera has moved"
    assert page.locator(f"{DOG} [data-guide=gap]:not([d=''])").count() == 1


def the_picture_orbits_and_scrolls_unless_a_handle_is_held(page):
    paw, bystander = handle(page, "left_fore"), handle(page, "left_hind")
    box = page.locator(f"{DOG} .stage").bounding_box()
    sky, before = np.array([box["x"] + 0.9 * box["width"], box["y"] + 0.35 * box["height"]]), centre(bystander)
    by_touch(page, [(paw, (0, -5)), (sky, (-60, -60))])
    settle(page)
    assert centre(bystander) == pytest.approx(before, abs=0.1)
    by_touch(page, [(sky, (-60, 0))])
    settle(page)
    assert math.dist(centre(bystander), before) > 10
    out_of_view = away(page)
    by_touch(page, [(sky - (30, 0), (-20, 0)), (sky, (10, 0))])
    settle(page)
    assert away(page) > out_of_view, "a pinch zooms in"
    page.select_option(f"{DOG} [name=view]", "start")
    settle(page)
    assert centre(bystander) == pytest.approx(before, abs=0.1)
    by_touch(page, [(sky, (0, -90))])
    page.wait_for_function("scrollY > 20")


def the_door_opens_and_lets_the_light_out(page, unit):
    ajar, dark = float(page.get_attribute(DOG, "data-door-angle")), picture(page)
    by_mouse(page, [(handle(page, "left_hand"), (-0.16 * unit, 0))])
    page.wait_for_function(f"document.querySelector('{DOG}').dataset.doorAngle > {ajar + 0.5}")
    porch = np.s_[-len(dark) // 8 :]
    assert (picture(page)[porch] - dark[porch] > 25).mean() > 0.1


def a_replayed_drag_gives_the_native_pose(page):
    steps = [(name, *point) for name, start, end in DRAGS for point in np.linspace(start, end, 45).tolist()]
    native = PerformanceScene(*opening())
    for name, *point in steps:
        native.drag(name, tuple(point))
        native.advance(1 / 60)
    pose = page.evaluate(
        """async ([score, bookmark, steps]) => {
          const openScene = await (await import("../js/python/python.js")).startPython(() => {});
          const driver = openScene("dog", { build: (_, length) => new Float32Array(length) }, score, bookmark, 0);
          for (const step of steps) {
            driver.drag(...step);
            driver.tick(1 / 60);
          }
          return driver._scene.state.transforms().toJs().map((each) => each.flat());
        }""",
        [*map(json.dumps, opening()), steps],
    )
    assert native.state.doors["door"].angle > 1
    np.testing.assert_allclose(pose, [place + turn for place, turn in native.state.transforms()], rtol=0, atol=1e-9)


def solvers_part_at_the_limits(page):
    exact, whole = (handle(page, name, SOLVERS) for name in ("two_bone", "whole_body"))
    exact.focus()
    for _ in range(40):
        if limb_end(exact)[1] > -0.3 or exact.get_attribute("data-status") == "limit":
            break
        page.keyboard.press("Shift+ArrowUp")
    wait_for(whole, "status === 'limit' && residual > 0.005")
    with_limits = picture(page, SOLVERS)
    page.click(f"{SOLVERS} [data-action=limits]")
    wait_for(whole, "status === 'reached'")
    assert (np.abs(picture(page, SOLVERS) - with_limits) > 15).mean() > 0.01
    figures = page.locator(f"{SOLVERS} [data-solver=whole_body]").all_inner_texts()
    assert figures[0] == "reached"
    assert int(figures[2]) > 0
    assert figures[3].endswith(("µs", "ms"))


def no_leg_leaves_the_picture(page):
    for by in [(150, -40), (-300, 0)]:
        drag(page, handle(page, "two_bone", SOLVERS), by)
        settle(page)
        shown = picture(page, SOLVERS)
        assert np.ptp(shown[20:-20, [2, -3]]) < 10 < np.ptp(shown)
    page.click(f"{SOLVERS} [data-action=reset]")


def a_finger_places_and_poses_the_cutout(page):
    check_placing(page)
    check_posing(page)
    with page.expect_file_chooser() as asked:
        press(page, "open")
    asked.value.set_files(FOLDER / "gardener.svg")
    page.wait_for_selector(".opened li:has-text('10 from the guide')")


@pytest.mark.parametrize("width", [360, 1280])
def test_three_scenes_are_dragged_by_mouse_finger_pen_and_keyboard(visit, width):
    page = visit("scene/", width, device_scale_factor=min(1, 480 / width))  # WebGL is drawn in software
    wait_until_started(page, DOG)
    unit = page.locator(f"{DOG} .stage").bounding_box()["height"]
    places = np.array([centre(each) for each in page.locator(f"{DOG} [data-target]").all()])
    assert min(math.dist(a, b) for index, a in enumerate(places) for b in places[:index]) > 6
    lifts_by_every_means(page, DOG, "left_fore")
    two_fingers_hold_two_targets(page, unit)
    if width < 600:
        the_door_opens_and_lets_the_light_out(page, unit)
        the_picture_orbits_and_scrolls_unless_a_handle_is_held(page)
    else:
        a_replayed_drag_gives_the_native_pose(page)

    page.locator(f"{SOLVERS} .stage").scroll_into_view_if_needed()
    wait_until_started(page, SOLVERS)
    lifts_by_every_means(page, SOLVERS, "two_bone")
    solvers_part_at_the_limits(page)
    if width < 600:
        no_leg_leaves_the_picture(page)
        settle(page)
        survives_a_lost_context(page, SOLVERS)

    page.locator(f"{CUTOUT} .stage").scroll_into_view_if_needed()
    wait_until_started(page, CUTOUT)
    lifts_by_every_means(page, CUTOUT, "left_hand", rise=-15)
    if width < 600:
        a_finger_places_and_poses_the_cutout(page)

    page.emulate_media(color_scheme=SCHEMES[width])
    assert_fits(page)
    assert_accessible(page)


def test_on_the_operator_page_it_starts_on_a_tap_walks_rests_and_survives_a_lost_context(visit):
    page = visit("", 360)
    assert page.get_attribute(DOG, "data-state") == "idle"
    page.tap(f"{DOG} .stage")
    wait_until_started(page, DOG)
    paw = page.locator(f"{DOG} [data-target]").first
    standing = limb_end(paw)

    drag(page, paw, (-180, -30))
    wait_for(paw, "status === 'short'")
    assert residual(paw) > 0.05
    assert "short" in page.inner_text(f"{DOG} output")
    assert paw.locator("span").get_attribute("data-reading").endswith("m short")
    gap = page.locator(f"{DOG} [data-guide=gap]:not([d=''])")
    assert gap.evaluate("(line) => getComputedStyle(line).stroke") != "none"
    page.click(f"{DOG} [data-action=reset]")
    assert limb_end(paw) == pytest.approx(standing, abs=1e-3)
    assert page.inner_text(f"{DOG} output").startswith("Drag a paw")

    drag(page, handle(page, "body"), (-70, 0))
    settle(page)  # it would never return if the scene went on asking for frames
    assert math.dist(limb_end(paw), standing) > 0.2
    assert paw.get_attribute("data-status") == "planted"

    survives_a_lost_context(page, DOG)

    page.set_viewport_size({"width": 740, "height": 360})
    assert page.locator(f"{DOG} .stage").bounding_box()["height"] < 260
    page.evaluate(NARROW_TO_NOTHING, page.locator(f"{DOG} .stage").element_handle())  # a NaN would log an error


def away(page):
    return page.locator(f"{DOG} [data-target]:not(:visible)").count()


def a_link_is_left_behind_with_its_pose(page):
    readout = page.locator(f"{DOG} output")
    instruction = readout.inner_text()
    for go_back in (lambda: page.keyboard.press("Control+z"), lambda: page.click(f"{DOG} [data-action=reset]")):
        page.click(f"{DOG} [data-lay=dog]")
        page.wait_for_selector(f"{DOG} [data-lay=dog]:text-is('Stand')")
        page.click(f"{DOG} [data-action=link]")
        page.wait_for_function("location.hash.includes('pose=')")
        page.wait_for_selector(f"{DOG} output:not(:has-text('Drag'))")
        page.click(f"{DOG} canvas", position={"x": 20, "y": 20})  # as an orbit does, this takes the focus away
        go_back()
        page.wait_for_selector(f"{DOG} [data-lay=dog]:text-is('Lie down')")
        assert (readout.inner_text(), page.evaluate("location.hash")) == (instruction, "")

    page.click(f"{DOG} [data-action=link]")
    page.wait_for_function("location.hash.includes('pose=')")
    page.evaluate("location.hash = 'dog'")
    page.click(f"{DOG} [data-lay=dog]")
    page.go_back()
    page.wait_for_function("location.hash === ''")
    page.click(f"{DOG} [data-lay=dog]:text-is('Stand')")


def an_actor_out_of_the_picture_has_no_handles_and_a_link_shows_all(page):
    page.click(f"{DOG} [data-action=reset]")
    for _ in range(4):
        page.click(f"{DOG} [data-zoom='1']")
    settle(page)
    assert away(page) > 0
    pose = PerformanceScene(*opening())
    pose.drag("body", (4.4, 0.5, -1.0))
    for _ in range(16):
        pose.advance(0.25)
    saved = json.dumps({"film": None, "frame": 0, "pose": json.loads(pose.save())})
    packed = base64.urlsafe_b64encode(zlib.compress(saved.encode())).decode().rstrip("=")
    page.evaluate(f"location.hash = 'scene=dog&pose={packed}'")
    page.wait_for_function(f"document.querySelector('{DOG} [data-target=body]').dataset.end.startsWith('4.')")
    assert away(page) == 0


def test_an_address_names_a_frame_of_a_film_or_a_pose(visit, example_site):
    def plant(film, actor, frame):
        events = json.loads((example_site / "films" / film / "data/contacts.json").read_bytes())["events"]
        own = [each for each in events if (each["actor"], each["part"], each["state"]) == (actor, "left_fore", "plant")]
        return next((each["frame"], each["position"]) for each in own if each["frame"] > frame)

    frame, place = plant("threshold", "dog", 500)
    page = visit(f"scene/#frame={frame}", 360)
    wait_until_started(page, DOG)
    paw = handle(page, "left_fore")
    assert limb_end(paw) == pytest.approx(place, abs=2e-4)

    a_link_is_left_behind_with_its_pose(page)
    page.click(f"{DOG} [data-lay=dog]")
    wait_for(handle(page, "body"), "end[1] < 0.15")
    page.click(f"{DOG} [data-action=link]")
    page.wait_for_function("location.hash.includes('pose=')")
    link = page.evaluate("location.hash")

    frame, place = plant("garden_gate", "Pip", 130)
    page.evaluate(f"location.hash = 'film=garden_gate&frame={frame}'")
    page.wait_for_selector(f'{DOG}[data-frame="{frame}"]')
    assert limb_end(paw) == pytest.approx(place, abs=2e-4)

    assert page.inner_text("#dog h2") == "The garden gate"

    page.evaluate("location.hash = 'film=nothing&frame=3'")
    page.wait_for_selector(f"{DOG} output:has-text('no film named')")
    assert page.inner_text("#dog h2") == "Threshold"
    an_actor_out_of_the_picture_has_no_handles_and_a_link_shows_all(page)

    page.evaluate("(link) => { location.hash = link }", link)
    page.wait_for_selector(f"{DOG} [data-lay=dog]:text-is('Stand')")
    assert limb_end(handle(page, "body"))[1] < 0.15
