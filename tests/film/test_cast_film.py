import base64
import json
from dataclasses import replace

import numpy as np
import pytest

from rigproof.draw.framing import shots_of
from rigproof.draw.render_setup import subject_of
from rigproof.film.overlay import overlay_json
from rigproof.film.stills import stills
from rigproof.jobs.score_files import load_files
from rigproof.model import Capsule
from support.scores.casts import made
from support.scores.small_films import STROLL, Rushes, score_of

HOUND = {"dog": {"model": "hound.glb"}}


def rushes_of(**changes):
    return Rushes(load_files(score_of(STROLL, actors=HOUND, voices=[], **changes), made))


@pytest.fixture(scope="module")
def rushes():
    return rushes_of(seconds=3.4, choices=STROLL["choices"][:2], cues=STROLL["cues"][:2])


def test_a_cast_actor_is_drawn_where_its_skin_is_and_wholly_in_the_frame(rushes):
    performance, lens = rushes.performance, rushes.shots[0].lens
    assert not [solid for solid in subject_of(performance, rushes.shots[0]).solids if isinstance(solid, Capsule)]
    drawn, empty = (np.array(stills(each, [60])[0], int) for each in (performance, without_meshes(performance)))
    world = performance.clip.world(performance.model.skeleton, 60)
    x, y, _ = lens.project(np.vstack([mesh.skinned(world) for mesh in performance.skins])).T
    assert (np.abs(drawn - empty).max(axis=2)[y.astype(int), x.astype(int)] > 8).mean() > 0.95
    assert abs(np.flatnonzero((np.abs(drawn - empty) > 25).any(axis=(1, 2)))[0] - y.min()) <= 2
    assert 0 < x.min() < x.max() < lens.width and 0 < y.min() < y.max() < lens.height


def without_meshes(performance):
    [placed] = performance.placed
    specks = [
        part._replace(mesh=replace(part.mesh, triangles=part.mesh.triangles[:0])) for part in placed.file.graft.parts
    ]
    file = replace(placed.file, graft=replace(placed.file.graft, parts=tuple(specks)))
    shot = shots_of(performance)[0].lens
    camera = score_of(STROLL, cameras=[{"position": shot.eye, "look_at": shot.target}]).cameras
    scene = replace(performance.scene, score=replace(performance.score, cameras=camera))
    return replace(performance, scene=scene, placed=(replace(placed, file=file),))


def test_the_pixel_proofs_pass_on_a_mesh_and_fail_on_a_frozen_one(rushes, tmp_path):
    sound, frozen = (
        rushes.findings(tmp_path, pictures=own) for own in (None, rushes.pictures[:1] * len(rushes.pictures))
    )
    assert [each.status for each in sound["onset"] + sound["head_low"]] == ["pass"] * 3
    assert [each.status for each in frozen["onset"] + frozen["head_low"]] == ["fail"] * 3


def test_a_meshs_head_carried_high_fails_and_is_made_out(tmp_path):
    choices = [{"at": 0, "do": "carry", "head": 1, "over": 0}]
    cue = {"at": 0, "actor": "dog", "label": "struts", "shows": "body_travels", "head_low_until": 0.5}
    [finding] = rushes_of(seconds=0.5, choices=choices, cues=[cue]).findings(tmp_path)["head_low"]
    assert (finding.status, finding.measured) == ("fail", 12)
    assert "made out" not in finding.message


def test_the_overlay_has_the_characters_own_joints_and_every_contact(rushes):
    performance, lens = rushes.performance, rushes.shots[0].lens
    overlay = json.loads(overlay_json(performance, rushes.shots, range(performance.clip.frames)))
    points = np.frombuffer(base64.b64decode(overlay["points"]), "<i2").reshape(overlay["frames"], -1, 2)
    pixels, names = points / overlay["steps"] * (lens.width, lens.height), overlay["nodes"]
    assert len(set(names)) == len(names)
    assert ["dog_Thigh.L", "dog_Shin.L"] in [[names[end] for end in bone] for bone in overlay["bones"]]
    plants = [event for event in performance.events if event.state == "plant"]
    assert len(plants) > 4
    for event in plants:
        assert pixels[event.frame, names.index(event.node)] == pytest.approx(
            lens.project(np.array(event.position))[:2], abs=0.2
        )
    assert max(np.abs(pixels[0, limb["end"]] - pixels[0, limb["target"]]).max() for limb in overlay["limbs"]) < 1
