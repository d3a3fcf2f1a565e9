"""A camera that follows or moves: its frames, its overlay and the proofs on its pixels."""

import base64
import json

import numpy as np
import pytest

from rigproof.draw.framing import lens_at, shots_of
from rigproof.film.overlay import STEPS, overlay_json
from rigproof.film.proofs.regions import regions_of
from rigproof.perform.recording import record
from support.scores.small_films import Rushes, score_of

WALK = {
    "seconds": 3,
    "fps": 12,
    "actors": {"dog": {"body": "dog"}},
    "choices": [{"id": "walk", "at": 1, "do": "walk", "to": [1.2, 0], "until": 2.5}],
    "picture": {"width": 256, "height": 144},
}
NEAR, FAR = ({"position": position, "look_at": [0.5, 0.4, 0]} for position in ([0, 1, 3], [4, 2, 2]))


@pytest.mark.parametrize("camera", [{"follow": "dog"}, {"follow": "dog", "position": [0, 1, 4]}])
def test_a_followed_actor_stays_in_the_middle(camera):
    performance = record(score_of(WALK, choices=[{"do": "trot", "to": [4, 0]}], cameras=[camera]))
    (shot,) = shots_of(performance)
    whole = regions_of(performance, [shot], "dog", shot.frames).whole[..., :2] / (256, 144)
    assert np.abs(whole - 0.5).max() < 0.5
    assert np.abs(whole.mean(axis=1) - 0.5).max() < 0.12
    assert (shot.lenses[0].eye == shot.lenses[-1].eye) == ("position" in camera)


def test_a_move_eases_from_one_set_up_to_the_next_and_the_overlay_goes_with_it():
    performance = record(score_of(WALK, cameras=[NEAR, FAR | {"at": 1, "move": 1}]))
    shots, count = shots_of(performance), performance.clip.frames
    lenses = [lens_at(shots, frame) for frame in range(count)]
    assert (list(lenses[11].eye), list(lenses[23].eye)) == (NEAR["position"], FAR["position"])
    steps = np.linalg.norm(np.diff([lens.eye for lens in lenses[11:24]], axis=0), axis=1)
    assert max(steps[0], steps[-1]) < steps.max() / 4

    overlay = json.loads(overlay_json(performance, shots, range(count)))
    paw = overlay["limbs"][0]["end"]
    world = performance.clip.world(performance.model.skeleton)[:, paw, :3, 3]
    wanted = np.array([lens.project(point)[:2] for lens, point in zip(lenses, world, strict=True)]) / (256, 144)
    points = np.frombuffer(base64.b64decode(overlay["points"]), "<i2").reshape(count, -1, 2)
    assert points[:, paw] / STEPS == pytest.approx(wanted, abs=1e-3)
    ends, views = (np.frombuffer(base64.b64decode(overlay["moving"][name]), "<f4") for name in ("ends", "views"))
    views, ends = views.reshape(count, 3, 4), ends.reshape(count, -1, 3)[:, 0]
    seen = np.einsum("fij,fj->fi", views[..., :3], ends) + views[..., 3]
    assert seen[:, :2] / seen[:, 2:] == pytest.approx(wanted, abs=1e-3)
    assert overlay["cuts"] == []


@pytest.mark.parametrize(
    ("cameras", "choices", "status"),
    [([{"follow": "dog"}], WALK["choices"], "pass"), ([NEAR, FAR | {"at": 1, "move": 0.8}], [], "fail")],
    ids=["a walk is seen although the camera keeps up", "the camera's move is not taken for a walk"],
)
def test_the_onset_is_that_of_the_actor_and_not_of_the_camera(tmp_path, cameras, choices, status):
    cues = [{"at": 1.1, "actor": "dog", "label": "walks", "shows": "body_travels"}]
    (onset,) = Rushes(score_of(WALK, cameras=cameras, choices=choices, cues=cues)).findings(tmp_path)["onset"]
    assert onset.status == status, onset.message
