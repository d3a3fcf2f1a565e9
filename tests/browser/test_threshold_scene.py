import math

import numpy as np
import pytest

from scene_driving import DOG, drag, limb_end, picture, residual, settle, wait_until_started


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
