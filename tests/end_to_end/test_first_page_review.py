"""The first page counts what critics have said, whether it was published or is only in this browser."""

import json
import re

import pytest

from rigproof.disk.files import SITE_MANIFEST
from rigproof.formats.review import Review, read_review
from rigproof.formats.text import write_json
from rigproof.publish.pages import render_pages
from rigproof.publish.subject import Subject
from support.review_samples import note, review_bytes, verdict

FILM, RIG = "films/threshold/", "rigs/courier/"
SHOWN = (".verdict", ".feature .caption", ".rigs .cards", ".films .cards", "#unjudged .chips", "#unjudged > p:visible")


@pytest.fixture(scope="module")
def passing(example_site):
    subjects = map(Subject.from_json, json.loads((example_site / SITE_MANIFEST).read_bytes())["subjects"])
    return {each.url: each for each in subjects if each.url in (FILM, RIG, "scene/")}


@pytest.fixture
def front(visit, example_site, passing, monkeypatch):
    """Opens the first page of a project whose film and character pass, built with a review file or without."""
    runtime = json.loads(re.search(r'id="runtime">(.*?)</script>', (example_site / "index.html").read_text())[1])
    extra = {"examples": False, "version": runtime["version"], "runtime": runtime, "scripts": []}
    monkeypatch.setattr("rigproof.publish.kinds.film.pages.pages", lambda *_: [])

    def open_front(published=None, **options):
        review = read_review(published, "review.json") if published else Review()
        pages = render_pages([(each, example_site / url) for url, each in passing.items()], [], review, extra)

        def prepare(page):
            page.route("**/index.html", lambda route: route.fulfill(body=pages["index.html"], content_type="text/html"))
            page.route("**/review.json*", lambda route: route.fulfill(body=write_json(review.to_json())))

        return visit("index.html", 360, prepare=prepare, **options)

    return open_front


def bring_in(page, data):
    page.locator("#unjudged").scroll_into_view_if_needed()
    page.wait_for_selector("[data-sharing]")
    page.set_input_files("[data-sharing] input", {"name": "a.json", "mimeType": "application/json", "buffer": data})


def words_of(page):
    return [page.title(), *(page.inner_text(selector).split() for selector in SHOWN)]


def test_an_import_changes_the_page_as_publishing_it_would_and_outlasts_a_reload(front, passing):
    review = review_bytes(
        notes=[note("a", subject=FILM), note("b", subject=FILM, resolved=True), note("c", subject=FILM, answer_to="a")],
        verdicts=[
            verdict("d", subject=FILM, cut=passing[FILM].cut, verdict="needs work"),
            verdict("e", subject=FILM, cut=passing[FILM].cut, critic="Critic B"),
            verdict("f", subject=RIG, cut="earlier", verdict="needs work"),
        ],
    )
    headline = "h1:text-is('Nothing fails, 1 needs work, 1 open note, 1 to judge again')"
    page = front()
    assert page.inner_text("h1") == "Everything passes"
    bring_in(page, review)
    page.wait_for_selector(headline)
    page.evaluate("scrollTo(0, 0)")
    page.reload()
    page.wait_for_selector(headline)
    assert words_of(page) == words_of(front(review, java_script_enabled=False))
    page.click(".counts >> text=1 open note")
    assert page.locator("[data-is]:visible h3").all_inner_texts() == ["Threshold"]


def test_a_published_note_counts_once_until_it_is_resolved_here_and_still_counts_offline(front):
    first, second = (note(name, subject=FILM) for name in "ab")
    page = front(review_bytes(notes=[first, second]), errors_expected=True)
    bring_in(page, review_bytes(notes=[first, second | {"id": "c", "replaces": ["b"], "resolved": True}]))
    page.wait_for_selector("h1:text-is('Nothing fails, 1 open note')")
    bring_in(page, review_bytes(notes=[first | {"id": "d", "replaces": ["a"], "resolved": True}]))
    page.wait_for_selector("h1:text-is('Everything passes')")
    page.route("**/review.json*", lambda route: route.abort())
    page.reload()
    page.wait_for_selector(".counts [data-only=noted]")
    page.wait_for_load_state("networkidle")
    assert page.inner_text("h1") == "Nothing fails, 2 open notes"
