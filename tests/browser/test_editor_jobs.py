"""The worker's side of the editor: it sends only what an edit changed, and its result is the command line's."""

import json

import numpy as np
import pytest

from rigproof.browser.editor import jobs, kept_files
from rigproof.browser.editor.session import Session
from rigproof.errors import InputError
from rigproof.formats.gltf import write_glb
from rigproof.jobs.perform import perform
from rigproof.model import Box, Model, Skeleton, mesh_of
from rigproof.perform.validation import read_score
from support.driving.uploads import upload_of
from support.scores.casts import made

FILE = "scene.json"
WAVE = {"at": 0.5, "do": "reach", "limb": "left_hand", "to": [0.3, 1.2, -0.2]}
SCORE = {"seconds": 1, "actors": {"ann": {"body": "person"}}, "choices": [WAVE]}
CAST = SCORE | {"actors": {"ann": {"model": "ada.glb"}}}
NODE = Skeleton(("crate",), (-1,), np.zeros((1, 3)), np.array([[0.0, 0, 0, 1]]), np.ones((1, 3)))
CRATE = write_glb(Model(NODE, (mesh_of("crate", [Box(0, (0, 0, 0), (0.3, 0.3, 0.3), "#888888")], NODE),)))


@pytest.fixture(autouse=True)
def fresh_worker(monkeypatch):
    monkeypatch.setattr(jobs, "_session", Session())


class Page:
    """Keeps what it is sent, as site/js/editor/performer.js does."""

    def __init__(self, files=None):
        self.upload, self.frames = upload_of(files or {}), {}

    def perform(self, score, playhead=0):
        """Returns the first answer."""
        first = answer = jobs.begin(self.upload, FILE, text=json.dumps(score, indent=1), playhead=playhead)
        while "problem" not in answer:
            self.scene = answer.get("scene") or self.scene
            rows = np.frombuffer(answer["frames"], np.float32).reshape(-1, self.scene["length"])
            self.frames |= dict(enumerate(rows, answer["first"]))
            if answer["end"] == first["count"]:
                self.proof = jobs.prove(self.upload, FILE)
                break
            answer = jobs.more(self.upload, FILE)
        json.dumps([{key: own for key, own in first.items() if not isinstance(own, bytes)}], allow_nan=False)
        return first

    def written(self, path):
        return jobs.written(self.upload, FILE, path)["data"]


@pytest.mark.parametrize("score", [SCORE, CAST], ids=["built in", "cast"])
def test_an_edit_sends_only_later_frames_and_writes_what_the_command_line_does(score, monkeypatch):
    page, edited = Page({"ada.glb": made("ada.glb")}), score | {"choices": [WAVE | {"at": 0.6}]}
    page.perform(score)
    with monkeypatch.context() as patch:
        patch.setattr(kept_files, "with_files", None)  # nothing is cast again
        answer = page.perform(edited, playhead=15)
    assert ("scene" in answer, answer["first"], answer["end"]) == (False, 13, 16)
    assert page.proof["spans"] == [(14, 23)]
    expected = perform(read_score(json.dumps(edited).encode(), FILE), fetch=made)
    assert {path: page.written(path) for path in expected.files} == expected.files

    monkeypatch.setattr(jobs, "_session", Session())
    fresh = Page({"ada.glb": made("ada.glb")})
    fresh.perform(edited)
    assert np.array_equal([*page.frames.values()], [*fresh.frames.values()])


def test_a_prop_that_is_a_model_is_moved_without_being_loaded_again(monkeypatch):
    page = Page({"crate.glb": CRATE})
    here, there = (
        SCORE | {"props": {"crate": {"kind": "object", "model": "crate.glb", "position": [x, 1]}}} for x in (1, 2)
    )
    page.perform(here)
    monkeypatch.setattr(kept_files, "with_files", None)
    assert page.perform(there)["live/model1.glb"].startswith(b"glTF")
    expected = perform(read_score(json.dumps(there).encode(), FILE), fetch={"crate.glb": CRATE}.__getitem__)
    assert page.written("performance.glb") == expected.files["performance.glb"]


def test_a_broken_edit_gives_the_command_lines_message_and_costs_no_snapshot():
    page, broken = Page(), SCORE | {"choices": [WAVE | {"do": "reech"}]}
    page.perform(SCORE)
    with pytest.raises(InputError) as refusal:
        read_score((text := json.dumps(broken, indent=1)).encode(), FILE)
    problem = page.perform(broken)["problem"]
    assert problem["message"] == str(refusal.value)
    assert "reech" in text.split("\n")[problem["line"] - 1]
    assert page.perform(SCORE)["first"] == 24


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"actors": {"ann": {"model": "https://example.org/a.glb"}}}, "is not read"),
        ({"actors": {"ann": {"model": "../a.glb"}}}, "is not read"),
        (CAST, "which is missing"),
        ({"seconds": 3600, "fps": 120}, "100,000 frames"),
    ],
)
def test_a_score_with_no_files_reads_nothing_and_keeps_to_the_limits(changes, words):
    assert words in Page().perform(SCORE | changes)["problem"]["message"]


def test_a_failed_proof_is_marked_at_its_frame():
    page = Page()
    page.perform(SCORE | {"choices": [WAVE | {"at": 0, "to": [3, 1.2, 0]}]})
    failed, (marks,) = (
        page.proof["findings"][0],
        (own["marks"] for own in page.proof["lanes"] if own["kind"] == "findings"),
    )
    assert (page.proof["status"], failed["status"]) == ("fail", "fail")
    assert [mark["first"] for mark in marks] == [failed["frame"]]


def test_each_body_is_offered_its_own_actions_and_limbs():
    page = Page()
    page.perform({"seconds": 0.1, "actors": {"ann": {"body": "person"}, "rex": {"body": "dog", "position": [2, 0]}}})
    ann, rex = page.scene["actors"]
    assert {"trot", "push"} & {*ann["actions"]} == {"push"}
    assert {"trot", "push"} & {*rex["actions"]} == {"trot"}
    assert "left_hand" in ann["limbs"] and "left_fore" in rex["limbs"]


def test_a_held_hand_follows_the_finger_and_changes_no_snapshot():
    page, point = Page(), (0.35, 1.3, 0.2)
    page.perform(SCORE)
    before = page.written("performance.glb")
    for seconds in (0, 0.2, 0.2):
        answer = jobs.follow(page.upload, FILE, frame=3, target="right_hand", point=point, seconds=seconds)
    nodes = page.scene["setUp"]["actors"][0]["nodes"][1]
    places = np.frombuffer(answer["frames"], np.float32)[: 7 * nodes].reshape(-1, 7)[:, :3]
    assert np.linalg.norm(places - point, axis=1).min() < 0.01
    page.perform(SCORE)
    assert page.written("performance.glb") == before


def test_a_dropped_model_is_told_from_a_character():
    upload = upload_of({"ada.glb": made("ada.glb"), "crate.glb": CRATE, "bones.glb": write_glb(Model(NODE))})
    assert [jobs.kind_of(upload, file)["kind"] for file in upload.files] == ["character", "prop", "clip"]


def test_a_score_is_read_in_the_encoding_that_it_was_saved_in():
    upload = upload_of({FILE: '{\r\n"title": "Tête"}'.encode("utf-16")})
    assert jobs.text_of(upload, FILE) == {"text": '{\n"title": "Tête"}'}
