"""The room gives the picture its space, and its controls keep clear of it and of each other."""

import pytest

from support.driving.accessibility import assert_fits
from support.driving.room_driving import frame_of, press

FILM, CLIP = "films/threshold/", "clips/sliding_walk/"
# Controls that overlap, or whose words are wider than they are.
CRAMPED = """() => {
  const all = [...document.querySelectorAll(".room :is(button, select), .masthead a")];
  const controls = all.filter((each) => each.checkVisibility());
  const boxes = controls.map((each) => each.getBoundingClientRect());
  const share = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]) > 1;
  const meet = (a, b) => a !== b && share(a, b, "left", "right") && share(a, b, "top", "bottom");
  const cramped = (each, n) => each.scrollWidth > each.clientWidth + 1 || boxes.some((box) => meet(box, boxes[n]));
  return controls.filter(cramped).map((each) => each.textContent);
}"""
LABEL_FITS = """(select) => {
  const pen = document.createElement("canvas").getContext("2d");
  const { font, paddingLeft } = getComputedStyle(select);
  pen.font = font;
  return pen.measureText(select.selectedOptions[0].text).width + 2 * parseFloat(paddingLeft) + 14 <= select.clientWidth;
}"""


def box(page, selector):
    found = page.locator(selector).first.bounding_box()
    return found | {"bottom": found["y"] + found["height"]}


def test_on_a_desktop_the_picture_takes_what_the_lanes_leave(visit):
    page = visit(FILM)
    for width, height, least in ((1280, 900, 850), (1920, 1080, 1100)):
        page.set_viewport_size({"width": width, "height": height})
        assert box(page, ".picture")["width"] > least
        assert height - 16 < box(page, ".lanes")["bottom"] == box(page, ".room")["bottom"] <= height


def test_loop_keeps_a_range_and_the_address_follows_a_note_but_not_a_lanes_name(visit):
    page = visit(f"{FILM}#frame=380", 360)
    page.tap("[data-action=in]")
    press(page, "Shift+ArrowRight")
    page.tap("[data-action=out]")
    page.tap("[data-action=loop]")
    assert (page.inner_text("[data-action=clear]"), page.inner_text("[data-action=play]")) == ("380–404", "Pause")
    assert page.locator(".composer [name=where]").evaluate(LABEL_FITS)
    page.fill(".composer textarea", "Late.")
    page.tap("[data-action=add]")
    page.tap("[data-action=clear]")
    assert not page.is_visible(".chosen-range")

    page.evaluate("location.hash = 'frame=500'")
    page.wait_for_selector('[data-frame="500"]')
    page.tap('.lane-names [title="slip"]')
    assert not page.is_visible('.lane-names [title="dog left fore"]')
    page.tap('.lane-names [title="dog"]')
    assert (frame_of(page), page.is_visible('.lane-names [title="dog left fore"]')) == (500, True)
    page.tap("[data-note] [data-field=where]")
    page.wait_for_url("**#frame=380")


@pytest.mark.parametrize("path", [FILM, CLIP])
def test_a_phone_has_numbers_after_one_row_and_nothing_covers_the_picture_or_overlaps(visit, path):
    page = visit(path, 320)
    numbers = box(page, ".room-side :is(.facts, .inspector)")
    assert numbers["y"] - box(page, ".lanes")["bottom"] < 2 * 44
    page.tap("[aria-label^='Next finding']")
    assert page.inner_text(".room-says")
    assert box(page, ".room-says")["y"] >= box(page, ".lanes")["bottom"]
    page.tap("[data-action=more]")
    assert page.is_visible("[data-action=zoom-in]")
    for percent in (100, 150, 200):
        page.evaluate("(size) => { document.documentElement.style.fontSize = size; scrollTo(0, 0) }", f"{percent}%")
        assert page.evaluate(CRAMPED) == []
        assert_fits(page)
