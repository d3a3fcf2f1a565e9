import json
import shutil
from dataclasses import replace

import pytest

from rigproof.disk.files import SITE_MANIFEST
from rigproof.formats.review import Review
from rigproof.publish.assemble import assemble
from rigproof.publish.runtime import ensure_runtime
from rigproof.publish.sources import Notice
from rigproof.publish.subject import Subject

CROWD = 500
BUDGET = 300_000


@pytest.fixture(scope="module")
def crowded_site(example_site, tmp_path_factory):
    """The examples with 500 more characters. These have a card and no page of their own, which would take minutes."""
    subjects = [Subject.from_json(each) for each in json.loads((example_site / SITE_MANIFEST).read_bytes())["subjects"]]
    made = [(subject, example_site / subject.url) for subject in subjects]
    rigs = [pair for pair in made if pair[0].kind == "rigs"]
    for index in range(CROWD):
        rig, folder = rigs[index % len(rigs)]
        name, card = f"Villager_é{index:03}", {"card.jpg": rig.files["card.jpg"]}
        made.append((replace(rig, url=f"rigs/Villager_e{index:03}/", title=name, files=card), folder))
    notices = [Notice("skipped", f"{index}.json", f"{index}.json is not a score.") for index in range(200)]
    site = tmp_path_factory.mktemp("crowd") / "host" / "site"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rigproof.publish.kinds.rig.pages.pages", lambda *_: [])
        assemble(made, notices, Review(), ensure_runtime(), site, examples=False)
    yield site
    shutil.rmtree(site)


def open_and_weigh(visit, width, **options):
    responses = []
    page = visit("", width, prepare=lambda page: page.on("response", responses.append), **options)
    page.wait_for_load_state("networkidle")
    return page, sum(int(response.headers["content-length"]) for response in responses)


def test_a_phone_sees_what_rigproof_is_the_film_and_the_ways_in_at_once_and_plays_it(visit):
    page, fetched = open_and_weigh(visit, 360)
    assert fetched < BUDGET
    assert page.inner_text("h1").startswith("Rigproof proves")
    assert page.locator(".ways").bounding_box()["y"] + page.locator(".ways").bounding_box()["height"] < 640
    assert page.inner_text(".verdict h2").startswith(f"{page.locator('.attention [data-status=fail]').count()} of")
    video = page.locator("video")
    assert video.bounding_box()["y"] + video.bounding_box()["height"] < 640
    video.evaluate("video => video.play()")
    page.wait_for_function("document.querySelector('video').currentTime > 1.5")
    assert video.evaluate("video => video.getVideoPlaybackQuality().totalVideoFrames") > 5
    page.wait_for_function("(video) => video.seekable.length && video.seekable.end(0) > 5", arg=video.element_handle())


@pytest.mark.parametrize("width", [360, 1280])
def test_with_500_characters_it_stays_light_and_any_one_can_be_found(visit, host, crowded_site, width):
    page, fetched = open_and_weigh(visit, width, site=host(crowded_site))
    assert fetched < BUDGET
    shown = page.locator("[data-is]:visible")
    more = page.locator(".counts [data-only=fail]")
    more.click()
    assert shown.count() == page.locator(".attention li").count() + int(more.inner_text().split()[0])
    page.select_option("[name=only]", label="All")
    page.fill("[name=words]", "villager e499")
    assert shown.count() == 1
    shown.scroll_into_view_if_needed()
    page.wait_for_function("(item) => item.querySelector('img')?.naturalWidth", arg=shown.element_handle())
    page.fill("[name=words]", "posture")
    assert CROWD / 10 < shown.count() < CROWD / 2
    page.select_option("[name=only]", label="Passing")
    assert (shown.count(), page.inner_text(".sieve output")[:4]) == (0, "0 of")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_it_reads_without_javascript(visit, host, crowded_site):
    page = visit("", 360, site=host(crowded_site), java_script_enabled=False)
    page.click(".rigs summary")
    assert page.is_visible("text=Villager_é499")
    assert "no critic’s verdict" in page.inner_text("#unjudged")
    page.click("text=All 200")
    assert page.is_visible("h3:text-is('199.json')")
