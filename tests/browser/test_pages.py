from pathlib import Path

import pytest

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"
# A link in the midst of a sentence is the one target that WCAG lets be smaller.
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, select, textarea, input, summary, [role=slider]")]
  .filter((each) => each.checkVisibility({ visibilityProperty: true }))
  .filter((each) => getComputedStyle(each).display !== "inline" || each.innerText === each.parentElement.innerText)
  .map((each) => each.closest("label") ?? each)
  .filter((each) => Math.min(each.getBoundingClientRect().width, each.getBoundingClientRect().height) < 43.5)
  .map((each) => each.outerHTML.slice(0, 120))"""


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_every_page_fits_its_screen_and_is_accessible(visit, example_site, site_url, width, scheme):
    page = visit("", width, color_scheme=scheme)
    for path in sorted(example_site.rglob("index.html")):
        address = path.relative_to(example_site).as_posix()
        page.goto(site_url + address)
        page.wait_for_function("!document.querySelector('[data-state=loading]')")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        if width < 600:
            page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
            assert page.evaluate(SMALL_TARGETS) == [], address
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
