import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import support.node.gltf_peers
from rigproof.browser.character.porch_jobs import guest
from rigproof.browser.performance.costume import costume_json, stand_in_json
from rigproof.browser.performance.live_files import SET, live_files
from rigproof.errors import InputError
from rigproof.examples.skirted import skirted_files
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.score_files import load_files
from rigproof.maths.quaternions import to_matrix
from rigproof.perform.cast.live import file_pose
from rigproof.perform.recording import record
from rigproof.perform.snapshots import Snapshots
from rigproof.perform.validation import read_score
from rigproof.tools import programs
from support.driving.threshold_driving import ROW, Visitor, opening
from support.driving.uploads import upload_of
from support.scores.casts import made
from support.scores.small_films import score_of

WALK = {
    "seconds": 1.5,
    "actors": {"Ada": {"model": "ada.glb"}, "Bo": {"model": "toppled.glb", "position": [0, 1.5]}},
    "choices": [{"at": 0, "who": "Ada", "do": "walk", "to": [1.5, 0]}],
}


@pytest.fixture(scope="module")
def filmed():
    snapshots = Snapshots()
    return record(load_files(score_of(WALK), made), snapshots.note), snapshots


def skin(visitor, actor, described, glb):
    """What the page draws: the model's vertices, posed by the floats of the last frame."""
    set_up, floats = visitor.scene.set_up(), visitor.frames[-1]
    at = 7 * len(visitor.scene.state.scene.names) + ROW * len(visitor.names)
    for each in set_up["actors"]:
        turned, moved = each.get("cast", {"turned": [], "moved": []}).values()
        rotations, translations, _ = np.split(floats[at + 3 :], np.cumsum([4 * len(turned), 3 * len(moved)]))
        at += 3 + len(rotations) + len(translations)
        if each["name"] == actor:
            break
    model, (place, turn, scale) = read_gltf(glb, "model.glb").model, described["casting"]["placement"]
    rest = np.reshape(described["skeleton"]["rest"], (-1, 10))
    rest[turned, 3:7], rest[moved, :3] = rotations.reshape(-1, 4), translations.reshape(-1, 3)
    world = model.skeleton.world(*np.split(rest, (3, 7), axis=1))
    return np.vstack([mesh.skinned(world) for mesh in model.meshes]) @ to_matrix(np.array(turn)).T * scale + place


def test_a_films_live_scene_shows_its_cast_as_that_frame_does(filmed):
    performance, files = filmed[0], live_files(*filmed)
    described = json.loads(files[SET])
    assert [path for path in files if path.endswith(".glb")] == ["live/model1.glb", "live/model2.glb"]
    assert described["capsules"] == []
    visitor = Visitor(described["score"], json.loads(files["live/0.json"]), 25, described["cast"])
    world = performance.clip.world(performance.model.skeleton, 25)
    for placed in performance.placed:
        own = described["cast"][placed.name]
        in_film = np.vstack([part.mesh.skinned(world) for part in placed.graft.parts])
        apart = np.abs(skin(visitor, placed.name, own, files[f"live/{own['model']}"]) - in_film).max(axis=1)
        assert np.median(apart) < 1e-4
        assert apart.max() < 0.01  # only a film raises a foot's skin out of the floor


def test_a_withheld_model_is_not_in_the_live_files_and_its_actor_still_walks(filmed):
    files = live_files(*filmed, dict.fromkeys(["ada.glb", "toppled.glb"], "Its licence forbids redistribution."))
    described = json.loads(files[SET])
    assert all(path.endswith(".json") for path in files)
    assert described["cast"]["Ada"].keys() == {"casting", "capsules", "model", "why"}
    assert len(described["cast"]["Ada"]["capsules"]) > 10
    visitor = Visitor(described["score"], json.loads(files["live/0.json"]), 0, described["cast"])
    start = visitor.end("person_body")
    assert visitor.drag("person_body", (0.5, 0, 0)).settle().end("person_body")[0] > start[0] + 0.4


@pytest.mark.parametrize(
    ("file", "actor", "handle"), [("toppled.glb", "person", "person_body"), ("hound.glb", "dog", "body")]
)
def test_a_guest_stands_on_the_porch_and_walks_where_it_is_dragged(file, actor, handle):
    answer = guest(upload_of({file: made(file)}), file)
    glb, described = answer.pop("model"), json.loads(json.dumps(answer))
    assert (described["body"], described["resized"]) == (actor, False)
    visitor = Visitor(*opening(), 0, {actor: described})
    before = skin(visitor, actor, described, glb)
    after = skin(visitor.drag(handle, (1.0, 0, 0.3)).settle(), actor, described, glb)
    assert visitor.status(handle) == "reached"
    assert (after.mean(axis=0) - before.mean(axis=0))[0] == pytest.approx(1.0, abs=0.2)
    assert [before[:, 1].min(), after[:, 1].min()] == pytest.approx([0, 0], abs=0.015)


def test_a_guest_that_cannot_act_is_refused_with_the_reason():
    with pytest.raises(InputError, match="cannot act: it has no legs"):
        guest(upload_of({"fish.glb": made("fish.glb")}), "fish.glb")


def test_a_giant_guest_is_made_to_fit_the_porch(corpus):
    answer = guest(upload_of({"wolf.glb": (corpus / "characters/quaternius_wolf.glb").read_bytes()}), "wolf.glb")
    glb, described = answer.pop("model"), json.loads(json.dumps(answer))
    assert described["resized"]
    assert 0.6 < skin(Visitor(*opening(), 0, {"dog": described}), "dog", described, glb)[:, 1].max() < 1.3


def swung_live(data, height=None, seconds=2):
    """Each node's place in the film, and in the live scene's own code under Node, at each tick of a walk."""
    actor = {"model": "a.glb"} | ({"height": height} if height else {})
    text = {"seconds": seconds, "fps": 60, "actors": {"A": actor}, "choices": [{"do": "walk", "to": [1.2, 0.3]}]}
    score, poses = load_files(read_score(json.dumps(text).encode(), "score.json"), {"a.glb": data}.__getitem__), []
    performance = record(score, lambda state, _: poses.append(file_pose(state, "A")))
    job = stand_in_json(score.files.castings["A"]) | costume_json(score.files.models["a.glb"])
    job |= {"turned": list(poses[0].rotations), "moved": list(poses[0].translations)}
    job["poses"] = [[list(part.values()) for part in pose] for pose in poses]
    command = [*programs.node(), Path(support.node.gltf_peers.__file__).with_name("swing_live.mjs")]
    live = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    first, count = performance.placed[0].first, len(job["skeleton"]["parents"])
    film = performance.clip.world(performance.model.skeleton)[:, first : first + count, :3, 3]
    return film, np.array(live["places"]), live["milliseconds"]


def test_springs_swing_in_the_live_scene_as_in_the_film_at_any_size():
    data = skirted_files()["courier_skirted.glb"]
    (film, live, _), names = swung_live(data, 1.1), read_gltf(data, "a.glb").model.skeleton.names
    hem, top = names.index("Skirt0_end"), names.index("Hips")
    assert np.ptp(np.linalg.norm(live[:, hem] - live[:, top], axis=1)) > 0.005
    assert np.abs(live - film).max() < 0.01
