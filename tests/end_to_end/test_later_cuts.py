"""Notes in a later cut, and the page that compares two cuts."""

import base64
import io
import json
import random
import re
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.command_line import in_process
from support.driving.accessibility import assert_fits
from support.driving.room_driving import LUMA_DIGEST, frame_of, luma_digests, place_of, press
from support.review_samples import FILM, note, review_bytes
from support.scores.cuts import EARLIER, LATER, PAUSE_FRAMES, WALK_FRAMES, walk_bvh

RELEASED = Path(__file__).parents[1] / "support/released"  # written by the last release's page, in this project
FILMS = "compare/#a=films/short/&b=films/later/"
WORDS = "<img src=x onerror=alert(1)> “late”"
SETTLED = """() => [...document.querySelectorAll(".pane")].every((pane, side) => {
  const wanted = document.querySelectorAll("[data-own-frame]")[side].dataset.ownFrame;
  return wanted && pane.dataset.shown === wanted && !pane.querySelector("video")?.seeking;
})"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cuts")
    inputs = {"short.json": json.dumps(EARLIER).encode(), "later.json": json.dumps(LATER).encode()}
    inputs |= {"walk.bvh": walk_bvh(), "paused.bvh": walk_bvh(paused=True), "rigproof.toml": b'project = "Version 1"'}
    (folder / "in").mkdir()
    for name, data in inputs.items():
        (folder / "in" / name).write_bytes(data)
    build(folder)
    shutil.copytree(folder / "_site", folder / "unchanged")
    return folder


@pytest.fixture
def open_page(visit, host, project):
    return lambda path, width=1280, folder="unchanged", **options: visit(
        path, width, site=host(project / folder), **options
    )


def build(folder):
    assert in_process("build", "in", "--draft", cwd=folder).returncode in (0, 1)


def add_note(page, text, frame):
    page.evaluate("frame => { location.hash = `frame=${frame}`; }", frame)
    page.wait_for_selector(f'[data-timeline][data-frame="{frame}"]')
    page.fill(".composer textarea", text)
    page.click("[data-action=add]")


def saved(page):
    with page.expect_download() as download:
        page.click("[data-action=save]")
    return json.loads(download.value.path().read_bytes())


def bring(page, data):
    page.set_input_files("[data-sharing] input", {"name": "r.json", "mimeType": "application/json", "buffer": data})
    expect(page.locator("[data-sharing] [role=status]")).to_contain_text("r.json")


def firsts(page):
    page.wait_for_selector(".composer")
    return page.eval_on_selector_all("[data-list=notes] [data-note]", "all => all.map((each) => each.dataset.first)")


def frame_pictured(picture, film):
    """The frame of the film that is most like it."""
    grey = np.asarray(Image.open(io.BytesIO(base64.b64decode(picture.partition(",")[2]))).convert("L"), float)
    with av.open(film) as container:
        frames = [np.asarray(frame.to_image().convert("L"), float) for frame in container.decode(video=0)]
    return int(np.argmin([np.var(each - grey) for each in frames]))


def test_a_note_follows_its_moment_when_a_beat_is_put_before_it(open_page, project):
    page = open_page("clips/walk/", folder="_site")
    page.wait_for_selector(".clip-screen[data-shown]")
    add_note(page, "The heel.", 70)
    page.goto(page.url.partition("clips/")[0] + FILM)
    add_note(page, "Too low.", 52)
    page.select_option("[name=where]", "fixed")  # frames that are not in view
    for name, frame in [("first", "25"), ("last", "28")]:
        page.fill(f"[name={name}]", frame)
    page.fill(".composer textarea", "The paw slides.")
    page.click("[data-action=add]")
    assert len(saved(page)["pictures"]) == 3

    (project / "in/short.json").write_text(json.dumps(LATER))
    (project / "in/walk.bvh").rename(project / "in/kept.bvh")  # it takes its note along, which shows on both
    (project / "in/walk.bvh").write_bytes(walk_bvh(paused=True))
    (project / "in/review.json").write_text(json.dumps(saved(page) | {"notes": saved(page)["notes"][1:]}))
    build(project)
    page.reload()
    moved = 25 + WALK_FRAMES[1] - WALK_FRAMES[0]
    assert firsts(page) == [str(moved), "52"]
    paw, crouch = page.locator("[data-list=notes] [data-note]").all()
    expect(crouch).to_contain_text("“rex crouch”, is gone")
    expect(paw.locator("img")).to_have_count(2)
    then, now = (each.get_attribute("src") for each in paw.locator("img").all())
    assert frame_pictured(then, project / "unchanged" / FILM / "film.mp4") == 25
    assert frame_pictured(now, project / "_site" / FILM / "film.mp4") == moved
    paw.locator("[data-field=where]").click()
    assert frame_of(page) == moved
    unscripted = (project / "_site" / FILM / "index.html").read_text()
    assert re.findall(r'data-note data-first="(\d+)"', unscripted) == [str(moved), "52"]

    paw.locator("[data-action=edit]").click()  # new words leave it in its own cut, with its picture
    page.fill(".composer textarea", "The paw still slides.")
    page.click("[data-action=add]")
    assert firsts(page) == [str(moved), "52"]
    expect(paw.locator("img").first).to_have_attribute("src", then)
    assert [each["first"] for each in saved(page)["notes"] if "still" in each["text"]] == [25]

    page.goto(page.url.partition("films/")[0] + "clips/walk/")
    assert firsts(page) == [str(70 + PAUSE_FRAMES)]
    expect(page.locator("[data-note] img")).to_have_count(2, timeout=60_000)
    page.click("[data-action=resolve]")
    page.goto(page.url.partition("clips/")[0] + "clips/kept/")
    assert (firsts(page), page.inner_text("[data-action=resolve]")) == (["70"], "Reopen")


def test_notes_that_the_last_release_stored_or_saved_open_whole(open_page):
    released = json.loads((RELEASED / "review_1.json").read_bytes())
    stored = json.loads((RELEASED / "stored_notes.json").read_bytes())
    restore = """stored => {
      const site = location.pathname.replace(/films.*/, "");
      for (const [key, value] of Object.entries(stored)) localStorage[key.replace("/x/site/", site)] = value;
    }"""
    for fill in (
        lambda page: (page.evaluate(restore, stored), page.reload()),
        lambda page: bring(page, json.dumps(released).encode()),
    ):
        page = open_page(FILM)
        fill(page)
        assert firsts(page) == [None, "7", "10"]
        again = saved(page)
        for kind in ("notes", "verdicts"):
            assert [each | {"fingerprints": 0} for each in again[kind]] == [
                each | {"fingerprints": 0} for each in released[kind]
            ]


def test_open_notes_are_stepped_through_and_answered(open_page):
    page = open_page(FILM, 360)
    notes = [
        note("a", first=5, last=5),
        note("b", first=9, last=9, resolved=True),
        note("c", first=20, last=20),
        note("d", first=20, last=20),
    ]
    bring(page, review_bytes(notes=notes))
    visited = []
    for key in "nnnnp":
        press(page, key)
        visited.append((frame_of(page), page.inner_text(".open-notes span")))
    assert visited == [
        (5, "1 of 3 open"),
        (20, "2 of 3 open"),
        (20, "3 of 3 open"),
        (5, "1 of 3 open"),
        (20, "3 of 3 open"),
    ]

    first = page.locator("[data-list=notes] [data-note]").first
    first.locator("[data-action=answer]").click()
    page.fill("[name=answer]", WORDS)
    page.reload()
    first.locator("[data-action=send-answer]").click()
    first.locator("[data-action=resolve]").press("Enter")
    bring(page, review_bytes(notes=[notes[0], {"id": "e", "subject": FILM, "answer_to": "a", "text": "Mended."}]))
    answers = page.locator("[data-list=notes] [data-field=answer]")
    assert answers.all_inner_texts() == ["Mended.", WORDS]
    assert firsts(page) == ["5", "9", "20", "20"]
    assert "2 open" in page.inner_text(".open-notes")
    first.locator("[data-action=delete]").press("Enter")
    assert "Mended" not in json.dumps(saved(page))
    page.press(".undo button", "Enter")
    assert sorted(answers.all_inner_texts()) == [WORDS, "Mended."]


def test_a_files_pictures_are_only_small_jpegs_and_take_no_room_from_notes(open_page):
    jpeg = "data:image/jpeg;base64,"
    wrong = ["x.jpg", "data:image/svg+xml;base64,AAAA", jpeg + 'AA" onerror="alert(1)', jpeg + "A" * 50_000, {}]
    pictures = {f"p{n}": each for n, each in enumerate([*wrong, *[jpeg + "A" * 39_000] * 140])}  # more than 5 MB
    notes = [note(name, picture=name, moment="soon", answers=3, stored=1, gone=1, followed=1) for name in pictures]
    notes[10:] = [each | {"subject": "films/later/"} for each in notes[10:]]
    page = open_page(FILM)
    bring(page, review_bytes(notes=notes, pictures=pictures))
    add_note(page, "Mine.", 4)
    page.reload()
    assert len(firsts(page)) == 11
    assert page.is_hidden(".refused")
    assert pictures.keys() - saved(page)["pictures"].keys() == {f"p{n}" for n in range(len(wrong))}
    assert set(page.eval_on_selector_all("[data-note] img", "all => all.map((each) => each.src.slice(0, 23))")) == {
        jpeg
    }


def test_a_note_is_kept_where_its_picture_cannot_be(open_page):
    page = open_page(FILM, prepare=lambda page: page.add_init_script("delete window.indexedDB"))
    add_note(page, "Mine.", 14)
    page.reload()
    assert firsts(page) == ["14"]


def test_fifty_random_positions_show_the_right_frame_of_both_films(open_page, project):
    digests = [luma_digests(project / "unchanged/films" / name / "film.mp4") for name in ("short", "later")]
    assert [len(set(each)) for each in digests] == [60, 84]
    page, chance = open_page(FILMS), random.Random(22)
    page.wait_for_function(SETTLED)
    early, late = WALK_FRAMES

    def shown():
        page.wait_for_function(SETTLED)
        pictures = (LUMA_DIGEST.replace('"video"', f'"[data-side={side}] video"') for side in "ab")
        return [own.index(page.evaluate(picture)) for own, picture in zip(digests, pictures, strict=True)]

    for position in (chance.randrange(84) for _ in range(50)):
        page.mouse.click(*place_of(page, position, "A rex"))
        assert frame_of(page) == position
        assert shown() == [min(position, early - 1) if position < late else position - late + early, position]
    page.click("[data-change=removed] a")
    assert shown() == [48, 72]
    page.click("[data-change=added] a")
    assert shown() == [11, 12]
    page.click("[data-action=play]")
    page.wait_for_function("() => document.querySelector('[data-timeline]').dataset.frame > 45")
    page.click("[data-action=play]")
    assert shown() == [frame_of(page) - late + early, frame_of(page)]
    page.select_option("[name=by]", "frame")
    for position in (30, 70):
        page.mouse.click(*place_of(page, position, "A rex"))
        assert shown() == [min(position, 59), position]
    page.click("button[data-view=wipe]")
    box = page.locator(".cuts").bounding_box()
    page.drag_and_drop(".wiper", ".cuts", target_position={"x": box["width"] / 4, "y": 99})
    expect(page.locator("[data-side=b]")).to_have_css("clip-path", "inset(0px 0px 0px 25%)")
    assert page.locator('.lane-names [title$="rex left fore"]').all_text_contents() == ["A left fore", "B left fore"]


def test_a_room_leads_to_the_comparison_which_loads_no_python_and_fits_a_phone(open_page):
    asked = []
    page = open_page("films/later/", 360, prepare=lambda page: page.on("request", lambda each: asked.append(each.url)))
    page.click("[data-compare]")
    page.wait_for_selector(".pane[data-shown]")
    assert {"a=films/short/", "b=films/later/"} <= set(page.url.partition("#")[2].split("&"))
    a, b = (page.locator(f"[data-side={side}]") for side in "ab")
    assert a.bounding_box()["y"] + a.bounding_box()["height"] <= b.bounding_box()["y"]
    for view, style, value in [
        ("wipe", "clip-path", "inset(0px 0px 0px 50%)"),
        ("onion", "opacity", "0.5"),
        ("a", "opacity", "0"),
    ]:
        page.click(f"button[data-view={view}]")
        assert a.bounding_box() == b.bounding_box()
        expect(b).to_have_css(style, value)
    assert_fits(page)
    assert [url for url in asked if "/runtime/" in url] == []
    page.evaluate("location.hash = 'a=films/gone/&b=films/later/'")
    expect(page.locator("[data-trouble]")).to_contain_text("no film or clip “films/gone/”")


def test_two_clips_are_shown_at_the_frames_that_the_command_gives(open_page, project):
    (project / "walk.bvh").write_bytes(walk_bvh())  # the one in in/ is edited by another test
    report = json.loads(in_process("compare", "walk.bvh", "in/paused.bvh", "--json", cwd=project).stdout)
    page = open_page("compare/#a=clips/walk&b=clips/paused")
    page.wait_for_function(SETTLED)
    assert page.locator("[data-changes=moments] [data-change]").count() == len(report["choices"])
    for frames in report["frames"][-3:-1]:
        page.mouse.click(*place_of(page, frames[1], "A left foot"))
        page.wait_for_function(SETTLED)
        assert [int(pane.get_attribute("data-shown")) for pane in page.locator(".pane").all()] == frames
