"""Making a scene in the editor, by touch alone and by mouse and keyboard, and keeping it."""

import json

import numpy as np
import pytest

from rigproof.formats.gltf import read_gltf
from support.command_line import in_process
from support.driving.accessibility import assert_accessible, assert_fits
from support.driving.editor_driving import (
    EDITOR,
    downloaded,
    middle,
    performed,
    playhead,
    press,
    pull,
    saved,
    saved_text,
)
from support.scores.casts import made

OWN_SCORE = """// Ada at the gate
{
\t"seconds": 2,   // short
\t"props": {"gate": {"kind": "gate", "hinge": [-0.45, 0.5], "latch": [0.45, 0.5], "opens": "+z"}},
\t"actors": {"ada": {"model": "ada.glb", "facing": "+z"}},
\t"choices": [
\t\t{"at": 0, "do": "look", "to": [0, 1, 3]}  /* ahead */
\t]
}
"""


def block(index):
    return f'[data-block="choices,{index}"]'


def assert_same_as_the_command_line(page, folder):
    (folder / "score.json").write_text(saved_text(page))
    press(page, "[data-action=more]")
    glb, contacts = (downloaded(page, f'[data-written="{name}"]') for name in ("performance.glb", "contacts.json"))
    assert in_process("perform", "score.json", "-o", "out", cwd=folder).returncode in (0, 1)  # a proof may fail
    ours, theirs = (json.loads(data)["events"] for data in (contacts, (folder / "out/data/contacts.json").read_bytes()))
    places = [[each.pop("position") for each in events] for events in (ours, theirs)]
    assert ours == theirs and any(each["frame"] > 0 for each in ours)
    assert np.allclose(*places, rtol=0, atol=1.01e-6)
    ours, theirs = (read_gltf(data, "").clips()[0] for data in (glb, (folder / "out/performance.glb").read_bytes()))
    assert np.abs(ours.translations - theirs.translations).max() < 1e-6
    assert np.abs(ours.rotations - theirs.rotations).max() < 1e-6


def test_a_scene_is_made_by_touch_alone(visit, tmp_path):
    page = visit("editor/", 360, reduced_motion="reduce", color_scheme="dark")
    performed(page)
    pull(page, "[data-target=person_body]", (-15, 22))
    performed(page)
    arrived = playhead(page)
    pull(page, "[data-target=right_hand]", (-10, -35))
    performed(page)
    walk, reach = saved(page)["choices"]
    assert (walk["do"], walk["who"], walk["at"], walk["to"][1] > 0.3) == ("walk", "person", 0, True)
    assert (reach["do"], reach["limb"], round(24 * reach["at"])) == ("reach", "right_hand", arrived)
    assert arrived > 12

    press(page, "[data-target=body]")
    press(page, "[data-do=sit]")
    performed(page)
    assert page.input_value(".panel [name=who]") == "dog"
    assert_fits(page)
    assert_accessible(page)
    press(page, "[data-action=close]")
    sat = saved(page)["choices"][2]["at"]
    pull(page, block(2), (32, 0), across=0.3)
    performed(page)
    pull(page, block(2), (32, 0), across=0.95)
    performed(page)
    sit = saved(page)["choices"][2]
    assert (sit["at"] - sat, sit["over"]) == pytest.approx((0.5, 1.5), abs=0.1)

    press(page, "[data-action=add]")
    press(page, "[data-add=object]")
    performed(page)
    pin, hand, first = '[data-target="props/object/place"]', "[data-target=left_hand]", saved(page)["props"]["object"]
    pull(page, pin, middle(page, "[data-target=person_body]") + np.array([50, 130]) - middle(page, pin))
    performed(page)
    assert saved(page)["props"]["object"]["position"] != first["position"]
    pull(page, hand, middle(page, pin) - middle(page, hand))
    performed(page)
    fetch = saved(page)["choices"][3]
    assert (fetch["do"], fetch["prop"], fetch["limb"]) == ("pick_up", "object", "left_hand")

    press(page, "[data-action=camera]")
    press(page, "[data-action=through]")
    performed(page)
    assert page.is_visible(".gate") and len(saved(page)["cameras"]) == 1
    press(page, block(3))
    press(page, "[data-action=delete]")
    performed(page)
    assert page.get_attribute(EDITOR, "data-choices") == "3"
    press(page, "[data-action=undo]")
    performed(page)
    assert page.get_attribute(EDITOR, "data-choices") == "4"
    assert_same_as_the_command_line(page, tmp_path)


def test_a_score_of_ones_own_is_edited_by_mouse_and_keyboard(visit, tmp_path):
    page = visit("editor/", reduced_motion="reduce", device_scale_factor=0.5)  # WebGL is drawn in software
    (tmp_path / "gate.json").write_bytes(OWN_SCORE.replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "ada.glb").write_bytes(made("ada.glb"))
    page.set_input_files("[data-open-score]", [tmp_path / "gate.json", tmp_path / "ada.glb"])
    page.wait_for_selector('[data-dressed="ada"]')
    performed(page)

    hand = "[data-target=left_hand]"
    press(page, "[data-action=add]")
    press(page, '[data-select="props,gate"]')
    pull(page, hand, middle(page, '[data-target="props/gate/place"]') + np.array([45, -60]) - middle(page, hand))
    performed(page)
    push = '\t\t{"at": 0, "who": "ada", "do": "push", "limb": "left_hand", "prop": "gate"}\n'
    assert saved_text(page).replace(f'"seconds": {saved(page)["seconds"]}', '"seconds": 2') == OWN_SCORE.replace(
        "}  /* ahead */\n", "},  /* ahead */\n" + push
    )
    page.focus(block(1))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    page.fill(".panel [name=over]", "0,6")
    page.keyboard.press("Enter")
    page.wait_for_selector(".cm-line:has-text('\"at\": 0.04'):has-text('\"over\": 0.6')")
    page.focus("[data-target=person_gaze]")
    for key in ("Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    performed(page)
    good = saved_text(page)
    assert [each["do"] for each in saved(page)["choices"]] == ["look", "push", "look"]

    page.click(".cm-line:has-text('short')")
    page.keyboard.press("Home")
    page.keyboard.type('"fp')
    page.click(".cm-tooltip-autocomplete :text('fps')")
    page.keyboard.type("5,")
    performed(page, "broken")
    (tmp_path / "gate.json").write_text(saved_text(page))
    assert " ".join(page.inner_text(".problem p").split()) in " ".join(
        in_process("perform", "gate.json", "-o", "out", cwd=tmp_path).stderr.split()
    )
    assert page.inner_text(".cm-lintRange-error").startswith('"fps"')
    assert page.get_attribute(EDITOR, "data-choices") == "3" and page.is_visible(hand)
    while saved_text(page) != good:
        page.keyboard.press("Control+z")

    page.reload()
    performed(page)
    assert (saved_text(page), page.get_attribute(".scene", "data-dressed")) == (good, "ada")
    assert_same_as_the_command_line(page, tmp_path)


def without_python(page):
    """What is kept does not depend on the performer, which is slow to start."""
    page.context.route("**/pyscript/core.js", lambda route: route.fulfill(content_type="text/javascript", body=""))


def retitle(page, title):
    page.click("[data-action=add]")
    page.click('[data-select=""]')
    page.fill(".panel [name=title]", title)
    page.keyboard.press("Enter")


def kept_titles(page):
    page.click("[data-action=more]")
    return sorted(text.split(",")[0] for text in page.locator("[data-draft]").all_inner_texts())


def test_no_draft_is_lost_to_a_second_tab_a_link_or_a_film(visit, site_url):
    one = visit("editor/", prepare=without_python)
    retitle(one, "Shared")
    other = one.context.new_page()
    other.goto(f"{site_url}editor/")
    assert saved(other)["title"] == "Shared"
    retitle(other, "<b>Other</b>")
    retitle(one, "One")
    for page, title in ((one, "One"), (other, "<b>Other</b>")):
        page.reload()
        assert saved(page)["title"] == title
    assert kept_titles(one) == ["<b>Other</b>"]

    one.click("[data-action=link]")
    link = one.wait_for_selector(".link").input_value()
    other.goto(f"{site_url}films/threshold/#frame=2")
    other.wait_for_selector("a[href$='editor/#film=threshold&frame=2']").click()
    assert saved(other)["title"] == "Threshold"
    other.goto(link)
    other.wait_for_url(f"{site_url}editor/")
    assert saved_text(other) == saved_text(one)
    assert kept_titles(other) == ["<b>Other</b>", "Threshold"]
    other.goto(link[:-40])
    other.wait_for_selector(".says:has-text('damaged')")
    other.click("[data-action=undo]")
    assert saved(other)["title"] == "Threshold"


def test_ones_own_link_does_not_take_the_files_of_the_draft(visit):
    page = visit("editor/", prepare=without_python)
    retitle(page, "With a clip")
    page.set_input_files("[data-open-score]", {"name": "bow.bvh", "mimeType": "text/plain", "buffer": made("bow.bvh")})
    page.wait_for_selector(".says:has-text('bow.bvh')")
    page.click("[data-action=more]")
    page.click("[data-action=link]")
    page.goto(page.wait_for_selector(".link").input_value())
    page.wait_for_function("!location.hash && !document.querySelector('.says').textContent.includes('link')")
    assert kept_titles(page) == ["With a clip"]


@pytest.fixture(scope="module")
def edited(long_visit):
    """`edited(module, function, *arguments)` calls one of site/js/editor/score/."""
    page = long_visit("editor/", prepare=without_python)
    page.wait_for_selector("[data-save-score]:enabled")
    call = """async ([module, name, given]) =>
      (await import(`../js/editor/score/${module}.js`))[name](...given, ...(name === "without" ? [() => 7] : []))"""
    return lambda module, name, *given: page.evaluate(call, [module, name, list(given)])


@pytest.mark.parametrize(
    ("before", "call", "after"),
    [
        ('{"a": [\n  1, // one\n]}', ("add", ["a"], 2), '{"a": [\n  1, // one\n  2,\n]}'),
        ('{"a": [\n  1 // one, only\n]}', ("add", ["a"], 2), '{"a": [\n  1, // one, only\n  2\n]}'),
        ('{"a": [\n  1,\n  3]}', ("add", ["a"], 2, 0), '{"a": [\n  1,\n  2,\n  3]}'),
        ('{"a": [ // none\n]}', ("add", ["a"], 2), '{"a": [ // none\n  2\n]}'),
        ('```json\n{\n\t"b": 1\n}\n```', ("add", ["a"], 2), '```json\n{\n\t"b": 1,\n\t"a": [\n\t\t2\n\t]\n}\n```'),
        ('{"a":\u00a0{"b": 1 /* m */}}', ("set", ["a", "c"], [1, 2]), '{"a":\u00a0{"b": 1, "c": [1, 2] /* m */}}'),
        ('{"a": [\n  1,\n  // two\n  2\n]}', ("set", ["a", 1]), '{"a": [\n  1\n  // two\n]}'),
        ('{"a": [\n  1, // one\n  2\n]}', ("set", ["a", 0]), '{"a": [\n  // one\n  2\n]}'),
        ('{"a": 1, "b": 2, "c": 3}', ("set", ["b"]), '{"a": 1, "c": 3}'),
        ('{"a": 1, "b": 2}', ("set", ["b"]), '{"a": 1}'),
    ],
)
def test_an_edit_keeps_the_comments_and_the_layout(edited, before, call, after):
    assert edited("text-edits", call[0], before, *call[1:]) == after


def test_what_refers_to_an_entry_follows_it(edited):
    look, sit = {"at": 1, "do": "look", "to": "rex.head", "id": "a"}, {"do": "sit", "after": "a", "note": "rex"}
    text = json.dumps({"actors": {"ann": {}, "rex": {}}, "choices": [look, sit, {"who": "rex", "do": "sit"}]})

    def choices(*call):
        return json.loads(edited("changes", call[0], text, *call[1:]))["choices"]

    assert choices("renamed", ["actors", "rex"], "bo") == [look | {"to": "bo.head"}, sit, {"who": "bo", "do": "sit"}]
    assert choices("without", ["actors", "rex"]) == [{"do": "sit", "note": "rex", "at": 7}]
    assert choices("moved", ["choices", 1], 0.5)[1] == sit | {"delay": 0.5}
    assert [each["who"] for each in choices("withActor", "cy", {})] == ["ann", "ann", "rex"]
