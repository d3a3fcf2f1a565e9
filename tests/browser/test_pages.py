from pathlib import Path

import pytest

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"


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


def test_the_manual_can_be_searched(visit):
    page = visit("docs/?q=anchor")
    page.click("#mkdocs-search-results a[href*=cutouts]")
    assert page.inner_text("h1") == "Cutouts"
