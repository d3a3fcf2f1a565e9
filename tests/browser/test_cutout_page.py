import pytest

from scene_driving import CUTOUT, centre, drag, residual, wait_until_started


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
