from html.parser import HTMLParser

import pytest

from support.driving.accessibility import SCHEMES, assert_accessible, assert_fits


class Markup(HTMLParser):
    """The kinds of element in a page, each by its tag, its class, its status and the attributes that it fills in."""

    def __init__(self, path):
        super().__init__()
        self.kinds = set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        filled = frozenset(name for name, value in attributes if value != "")
        self.kinds.add((tag, named.get("class"), named.get("data-status"), filled))


def with_every_kind_of_element(paths):
    """Few pages, as axe takes seconds for each, and most differ from another only in their words."""
    unseen, chosen = {path: Markup(path).kinds for path in paths}, []
    while new := unseen[best := max(unseen, key=lambda path: len(unseen[path]))]:
        chosen.append(best)
        unseen = {path: kinds - new for path, kinds in unseen.items()}
    return chosen


@pytest.mark.parametrize("width", SCHEMES)
def test_every_page_fits_its_screen_and_is_accessible(visit, example_site, site_url, width):
    # test_threshold_scene.py does this for scene/, which it has to start anyway.
    paths = sorted(set(example_site.rglob("index.html")) - {example_site / "scene/index.html"})
    distinct = with_every_kind_of_element(paths)
    page = visit("", width, color_scheme=SCHEMES[width])
    for path in paths:
        page.goto(site_url + path.relative_to(example_site).as_posix())
        page.wait_for_function("!document.querySelector('[data-state=loading]')")
        assert_fits(page)
        if path in distinct:
            assert_accessible(page)
