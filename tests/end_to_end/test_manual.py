"""The manual's search, list of pages and tables. MkDocs alone builds it, which is quicker than a whole site."""

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

from rigproof.publish.assets import ASSETS

FIELD, HITS = "[data-search]", "[data-search-hits] a"


@pytest.fixture(scope="module")
def manual(host, tmp_path_factory):
    site = tmp_path_factory.mktemp("manual") / "under" / "site"
    build(load_config(str(ASSETS / "mkdocs.yml"), site_dir=str(site)))
    return host(site)


@pytest.fixture(scope="module")
def page(long_visit, manual):
    return long_visit("docs/", 360, site=manual)


def hits_for(page, query):
    page.fill(FIELD, "")
    page.fill(FIELD, query)  # sends no key events, as a paste does not
    page.wait_for_selector("[data-search-status]:not(:empty):not(:has-text('Searching'))")
    return page.locator("[data-search-hits] li").all_inner_texts()


@pytest.mark.parametrize("query", ["IK", "--strict", ".glb", "rigproof.toml", "head_low_until"])
def test_short_words_options_and_suffixes_are_found(page, query):
    assert query.lower() in hits_for(page, query)[0].lower()


@pytest.mark.parametrize("query", ["foot slide", "foot sliding", "how do I remove foot slid"])
def test_the_guide_to_a_task_comes_first(page, query):
    assert hits_for(page, query)[0].startswith("Remove foot sliding")


def test_an_abbreviation_finds_its_page(page):
    assert hits_for(page, "IK")[0].startswith("IK solvers")


def test_a_query_is_text_and_not_syntax(page):
    assert hits_for(page, "<i>zzqx^ +~ :") == []
    assert "<i>zzqx^ +~ :" in page.inner_text("[data-search-status]")


def test_what_is_typed_before_the_index_arrives_is_answered_and_hits_name_their_page(visit, manual):
    waiting = []
    page = visit(
        "docs/",
        site=manual,
        prepare=lambda page: page.context.route("**/search_index.json*", lambda route: waiting.append(route)),
    )
    page.fill(FIELD, "anchor rule")
    while not waiting:
        page.wait_for_timeout(20)
    assert page.inner_text("[data-search-status]") == "Searching…"
    waiting[0].continue_()
    assert page.inner_text(HITS).startswith("Cutouts › ")
    page.press(FIELD, "Enter")
    page.wait_for_url("**/cutouts/#*")


def test_a_link_can_hold_a_query(visit, manual):
    assert visit("docs/?q=anchor", site=manual).wait_for_selector(f"{HITS}[href*=cutouts]")


def test_on_a_phone_every_page_is_listed_after_one_tap_and_no_table_is_cut_off(visit, manual):
    page = visit("docs/", 360, site=manual)
    page.tap("text=Pages")
    assert page.locator("#manual-contents a:visible").count() == page.locator("#manual-contents a").count()
    page.tap("#manual-contents a:text-is('Measurements')")
    page.wait_for_selector("td[data-column]")
    assert (
        page.locator(".scrolls").evaluate_all("all => all.filter((each) => each.scrollWidth > each.clientWidth).length")
        == 0
    )
