from pathlib import Path

import pytest

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"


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
