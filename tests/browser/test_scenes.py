import io
import math

import numpy as np
import pytest
from PIL import Image

DOG, CUTOUT, MODEL = (f'[data-scene="{kind}"]' for kind in ("dog", "cutout", "model"))


def wait_until_started(page, scene, state="ready"):
    page.wait_for_selector(f"{scene}:is([data-state=ready], [data-state=failed])")
    assert page.get_attribute(scene, "data-state") == state, page.inner_text(f"{scene} .notice")


def centre(handle):
    box = handle.bounding_box()
    assert min(box["width"], box["height"]) >= 43.99
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(page, handle, by):
    """With a finger on a phone, and with the mouse elsewhere."""
    handle.scroll_into_view_if_needed()
    path = [centre(handle) + np.multiply(by, share) for share in np.linspace(0, 1, 6)]
    if page.viewport_size["width"] < 600:
        device = page.context.new_cdp_session(page)
        for kind, (x, y) in zip(["touchStart", *["touchMove"] * 5], path, strict=True):
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    else:
        page.mouse.move(*path[0])
        page.mouse.down()
        page.mouse.move(*path[-1], steps=5)
        page.mouse.up()


def limb_end(handle):
    return [float(metres) for metres in handle.get_attribute("data-end").split(",")]


def residual(handle):
    return float(handle.get_attribute("data-residual"))


def picture(page, scene=DOG):
    png = page.locator(f"{scene} canvas").screenshot(style=".handles { display: none }")
    return np.asarray(Image.open(io.BytesIO(png)).convert("L"), dtype=int)


def settle(page):
    """Until the scene stops asking for frames."""
    page.evaluate("""() => new Promise((done) => {
      const ask = window.requestAnimationFrame;
      let quiet = setTimeout(done, 1500);
      window.requestAnimationFrame = (step) => ask((time) => {
        clearTimeout(quiet);
        step(time);
        quiet = setTimeout(done, 700);
      });
    })""")


@pytest.mark.parametrize(("path", "width"), [("", 360), ("scene/", 1280)])
def test_a_dragged_paw_takes_its_leg_along_and_falls_short_out_of_reach(visit, path, width):
    page = visit(path, width)
    if not path:
        assert page.get_attribute(DOG, "data-state") == "idle"
        page.tap(f"{DOG} .stage")
    wait_until_started(page, DOG)
    paw = page.locator(f"{DOG} [data-target]").first
    stage = page.locator(f"{DOG} .stage").bounding_box()
    standing, before = limb_end(paw), picture(page)
    scrolled = page.evaluate("scrollY")

    drag(page, paw, (-0.05 * stage["height"], -0.1 * stage["height"]))
    settle(page)
    assert limb_end(paw)[1] > standing[1] + 0.05
    assert residual(paw) < 0.001
    assert (np.abs(picture(page) - before) > 40).mean() > 0.002
    assert page.evaluate("scrollY") == scrolled

    drag(page, paw, (-0.6 * stage["height"], 0))
    settle(page)
    assert residual(paw) > 0.05
    assert "short" in page.inner_text(f"{DOG} output")

    page.click(f"{DOG} [data-action=reset]")
    assert limb_end(paw) == pytest.approx(standing, abs=1e-3)
    paw.focus()
    for _ in range(3):
        page.keyboard.press("ArrowUp")
    settle(page)
    assert limb_end(paw)[1] > standing[1] + 0.02

    drag(page, page.locator(f"{DOG} [data-target=body]"), (-0.3 * stage["height"], 0))
    settle(page)
    assert math.dist(limb_end(paw), standing) > 0.2
    assert paw.get_attribute("data-status") == "planted"


@pytest.mark.parametrize(("path", "width"), [("scene/", 360), ("cutouts/fisher/", 1280)])
def test_moving_or_turning_a_part_chooses_its_anchor_again(visit, path, width):
    page = visit(path, width)
    if path != "scene/":
        page.click(f"{CUTOUT} [data-action=start]")
    wait_until_started(page, CUTOUT)
    shin, mounted = page.locator("[data-target=left_lower_leg]"), page.locator("[data-mounted=left_lower_leg]")
    upright = mounted.get_attribute("transform")
    assert (shin.get_attribute("data-end"), residual(shin) < 20) == ("min_x", True)

    drag(page, shin, centre(page.locator("[data-target=left_upper_leg]")) - centre(shin))
    assert (shin.get_attribute("data-end"), residual(shin) < 20) == ("max_x", True)
    assert mounted.get_attribute("transform") != upright

    for _ in range(2):
        page.click(f"{CUTOUT} [data-action=turn]")
    assert shin.get_attribute("data-end") == "min_x"
    page.click(f"{CUTOUT} [data-action=reset]")
    assert mounted.get_attribute("transform") == upright


def test_a_failed_download_is_named_and_a_retry_works(visit):
    page = visit("", prepare=lambda page: page.route("**/numpy.zip", lambda route: route.abort()), errors_expected=True)
    page.click(f"{DOG} [data-action=start]")
    wait_until_started(page, DOG, "failed")
    assert "numpy.zip" in page.inner_text(f"{DOG} .notice")
    page.unroute("**/numpy.zip")
    page.click("text=Try again")
    wait_until_started(page, DOG)


def test_without_webgl_the_dog_says_so_and_the_cutout_still_works(visit):
    page = visit(
        "scene/", prepare=lambda page: page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    )
    wait_until_started(page, DOG, "failed")
    assert "WebGL" in page.inner_text(f"{DOG} .notice")
    wait_until_started(page, CUTOUT)


def test_a_character_is_shown_in_3d_on_request_as_given_and_repaired(visit):
    asked = []
    page = visit(
        "rigs/courier_backwards/", prepare=lambda page: page.on("request", lambda each: asked.append(each.url))
    )
    assert not [url for url in asked if ".glb" in url]
    page.click("text=View in 3D")
    wait_until_started(page, MODEL)
    given = picture(page, MODEL)
    with page.expect_response(lambda response: "repaired.glb" in response.url):
        page.select_option(f"{MODEL} [name=file]", label="Repaired")
    settle(page)
    assert (np.abs(picture(page, MODEL) - given) > 40).mean() > 0.003
    assert not [url for url in asked if "pyodide" in url]
