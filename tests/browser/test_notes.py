import csv
import io
import json

import pytest

from command_line import rigproof
from review_samples import DAMAGED, FILM, note, review_bytes

SCORE = {"version": 1, "seconds": 1, "picture": {"width": 320, "height": 180}, "actors": {"rex": {"body": "dog"}}}
WORDS = '=HYPERLINK("x") <img src=x onerror=alert(1)>\nthe paw, “late”'
TEXTS = ".note [data-field=text]"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "short.json").write_text(json.dumps(SCORE))
    assert rigproof("build", "short.json", "--draft", cwd=folder).returncode == 0
    return folder


@pytest.fixture
def room(visit, host, project):
    def open_room(width=1280, **options):
        page = visit(f"{FILM}#frame=7", width, site=host(project / "_site"), **options)
        page.wait_for_selector(".composer")
        return page

    return open_room


def add_note(page, text):
    page.fill(".composer textarea", text)
    page.click("[data-action=add]")


def download(page, action):
    with page.expect_download() as saving:
        page.click(f"[data-sharing] [data-action={action}]")
    return saving.value.path().read_bytes()


def import_review(page, data, name="review.json"):
    page.eval_on_selector("[data-sharing] [role=status]", "status => status.textContent = ''")
    page.set_input_files("[data-sharing] input", {"name": name, "mimeType": "application/json", "buffer": data})
    return page.wait_for_selector(f"[data-sharing] [role=status]:has-text('{name}')").inner_text()


def drawn(page):
    return page.get_attribute(".sketch path:not(.halo)", "d")


def test_a_note_survives_reload_export_import_and_a_rebuild(room, project):
    page = room()
    assert page.is_visible("text=No critic has seen this film")
    page.fill("[name=critic]", "Critic A")
    page.select_option("[name=limb]", index=1)
    limb = page.input_value("[name=limb]")
    page.click("[data-action=draw]")
    box = page.locator(".sketch > svg").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * 3 / 4)
    page.mouse.up()
    add_note(page, WORDS)
    page.click("button:text-is('Approve')")

    page.reload()
    page.wait_for_selector(".note")
    assert (page.inner_text(TEXTS), page.is_visible("[data-unseen]")) == (WORDS, False)
    assert drawn(page).startswith("M0.25,0.5")
    saved = download(page, "save")
    (kept,), (verdict,) = json.loads(saved)["notes"], json.loads(saved)["verdicts"]
    assert (kept["first"], kept["limb"], kept["critic"], verdict["verdict"]) == (7, limb, "Critic A", "approved")
    rows = list(csv.DictReader(io.StringIO(download(page, "csv").decode("utf-8-sig"), newline="")))
    assert [(row["status"], row["text"]) for row in rows] == [("approved", ""), ("open", f"'{WORDS}")]

    other = room(360)
    add_note(other, "Written elsewhere")
    assert "2 new" in import_review(other, saved)
    assert "0 new" in import_review(other, saved.decode().encode("utf-16"))
    assert sorted(other.locator(TEXTS).all_inner_texts()) == [WORDS, "Written elsewhere"]
    assert other.evaluate("document.documentElement.scrollWidth") == 360

    (project / "seen.json").write_bytes(download(other, "save"))
    assert rigproof("build", "short.json", "seen.json", "--draft", cwd=project).returncode == 0
    page.goto(page.url.replace("#", "?again#"))
    for visitor in (page, room()):
        visitor.wait_for_selector(".note .actions")
        assert sorted(visitor.locator(TEXTS).all_inner_texts()) == [WORDS, "Written elsewhere"]
        assert not visitor.is_visible("text=earlier cut")
    assert rigproof("build", "short.json", "--draft", cwd=project).returncode == 0


def test_two_tabs_see_each_other_and_lose_nothing_when_both_change_one_note(room):
    first = room()
    second = first.context.new_page()
    second.goto(first.url)
    add_note(first, "One")
    second.click(".note [data-action=edit]")
    first.click(".note [data-action=resolve]")
    second.wait_for_selector(".note[data-resolved]")
    add_note(second, "One, and more")
    first.wait_for_selector("text=One, and more")
    assert first.locator(TEXTS).all_inner_texts() == ["One", "One, and more"]

    first.click(".note[data-resolved] [data-action=delete]")
    assert b'"One"' not in download(first, "save")
    first.click("[data-action=restore]")
    assert first.locator(TEXTS).count() == 2


def test_a_note_on_a_range_brings_the_range_back(room):
    page = room()
    page.keyboard.press("i")
    for _ in range(5):
        page.keyboard.press("ArrowRight")
    page.keyboard.press("o")
    add_note(page, "Too quick")
    page.goto(page.url.split("#")[0] + "?again")
    page.click(".note >> text=Frames 7–12")
    page.wait_for_selector("[data-timeline][data-frame='7']")
    assert page.input_value("[name=where]") == "range"


def test_refused_storage_is_told_and_the_note_can_still_be_saved(room):
    refuse = "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('no', 'SecurityError') }})"
    page = room(prepare=lambda page: page.add_init_script(refuse))
    assert page.is_visible("text=refuses to store")
    add_note(page, "Kept anyway")
    assert b"Kept anyway" in download(page, "save")


def test_the_page_refuses_the_same_files_as_a_build_and_takes_nothing_from_them(room):
    page = room()
    for words, data in DAMAGED.items():
        assert words in import_review(page, data)
    assert "0 notes" in import_review(page, review_bytes())
    assert page.locator(".note").count() == 0


def test_an_unfinished_note_outlasts_an_edit_of_another_and_a_reload(room):
    page = room(360)
    add_note(page, "Older")
    page.evaluate("location.hash = 'frame=15'")
    page.wait_for_selector("[data-timeline][data-frame='15']")
    page.fill(".composer textarea", "Half written")
    page.click(".note [data-action=edit]")
    page.wait_for_selector("[data-timeline][data-frame='7']")
    page.fill(".composer textarea", "Older, reworded")
    page.reload()
    page.click("button:text-is('Save note')")
    page.click("button:text-is('Add note')")
    page.reload()
    notes = json.loads(download(page, "save"))["notes"]
    assert [(each["text"], each["first"]) for each in notes] == [("Older, reworded", 7), ("Half written", 15)]
    assert page.input_value(".composer textarea") == ""


def test_on_a_phone_no_button_covers_the_picture_while_drawing(room):
    page = room(360)
    page.click("[data-action=draw]")
    picture, buttons = (page.locator(f".sketch > {each}").bounding_box() for each in ("svg", ".actions"))
    assert buttons["y"] >= picture["y"] + picture["height"] - 1
    page.touchscreen.tap(picture["x"] + picture["width"] * 0.9, picture["y"] + picture["height"] * 0.1)
    assert drawn(page).startswith("M0.9")
    page.tap("[data-action=done]")
    assert page.get_attribute("[data-action=draw]", "aria-pressed") == "false"


def test_resolving_a_note_spares_its_copy_that_has_the_same_id(room):
    page = room()
    import_review(page, review_bytes(notes=[note("a", text="One"), note("a", text="Two")]))
    page.click(".note:has-text('One') [data-action=resolve]")
    saved = json.loads(download(page, "save"))["notes"]
    assert sorted((each["text"], "resolved" in each) for each in saved) == [("One", True), ("Two", False)]


def test_the_operator_page_says_when_an_import_is_not_stored_or_a_file_is_not_whole(visit, host, project):
    full = "Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError') }"
    page = visit(
        "", site=host(project / "_site"), prepare=lambda page: page.add_init_script(full), errors_expected=True
    )
    page.locator("#unjudged").scroll_into_view_if_needed()
    page.wait_for_selector("[data-sharing]")
    assert "refuses to store" in import_review(page, review_bytes(notes=[note("a")]))
    page.eval_on_selector("[data-sharing]", "panel => panel.dataset.published = 'gone.json'")
    assert b"The paw slides." in download(page, "save")
    assert "could not be fetched" in page.inner_text("[data-sharing] [role=status]")
