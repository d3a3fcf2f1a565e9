"""Working the editor as a visitor does: with a finger on a phone, and with the mouse elsewhere."""

from pathlib import Path

import numpy as np

from rigproof.formats.text import read_json

EDITOR = "[data-editor]"


def is_phone(page):
    return page.viewport_size["width"] < 600


def performed(page, state="ready"):
    page.wait_for_selector(f"{EDITOR}:is([data-state=ready], [data-state=broken], [data-state=failed])")
    assert page.get_attribute(EDITOR, "data-state") == state, page.inner_text(".work")


def press(page, selector):
    (page.tap if is_phone(page) else page.click)(selector)


def middle(page, selector, across=0.5):
    page.locator(selector).scroll_into_view_if_needed()
    page.evaluate("new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))")
    box = page.locator(selector).bounding_box()
    return np.array([box["x"] + across * box["width"], box["y"] + box["height"] / 2])


def pull(page, selector, by, across=0.5, before_lifting=lambda: None):
    start = middle(page, selector, across)
    path = [start + np.multiply(by, share) for share in (0.5, 1)]
    if is_phone(page):
        device = page.context.new_cdp_session(page)
        for kind, (x, y) in zip(["touchStart", "touchMove", "touchMove"], [start, *path], strict=True):
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        before_lifting()
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    else:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*path[-1], steps=2)
        before_lifting()
        page.mouse.up()


def downloaded(page, selector):
    with page.expect_download() as download:
        press(page, selector)
    return Path(download.value.path()).read_bytes()


def saved_text(page):
    return downloaded(page, "[data-save-score]").decode()


def saved(page):
    return read_json(saved_text(page).encode(), "score.json").value


def playhead(page):
    return int(page.get_attribute("[data-timeline]", "data-frame"))
