import numpy as np
import pytest

from rigproof.draw.framing import shots_of
from rigproof.draw.render_setup import subject_of
from rigproof.errors import ArgumentError, InputError
from rigproof.film.proofs.regions import regions_of
from rigproof.film.stills import stills
from rigproof.perform.recording import record
from support.scores.small_films import BLINK, score_of

ACTORS = {"dog": {"body": "dog", "height": 0.3}, "person": {"body": "person", "position": [-1, -1.5]}}
WALK = [{"who": "dog", "do": "trot", "to": [1.5, 1]}]


def performed(**keys):
    return record(score_of(BLINK, **keys))


@pytest.mark.parametrize("picture", [{}, {"width": 720, "height": 1280}])
@pytest.mark.parametrize("camera", [{}, {"fov_deg": 70}, {"look_at": [0, 1, 0]}])
def test_the_default_camera_holds_every_actor_and_fills_the_frame(picture, camera):
    performance = performed(seconds=2.5, actors=ACTORS, choices=WALK, picture=picture, cameras=[camera])
    [shot] = shots_of(performance)
    discs = np.hstack([regions_of(performance, [shot], actor, shot.frames).whole for actor in ACTORS]).reshape(-1, 3)
    size = np.array([shot.lens.width, shot.lens.height])
    reach = (np.abs(discs[:, :2] - size / 2) + discs[:, 2:]).max(axis=0) / (size / 2)
    assert 0.7 < reach.max() < 1


def test_the_default_camera_sees_a_dog_from_the_side():
    [shot] = shots_of(performed(actors={"dog": {"body": "dog", "facing": "+z"}}))
    assert abs(shot.lens.axes[0, 2]) > 0.85


def test_the_default_camera_goes_round_a_wall():
    [shot] = shots_of(performed(stage={"walls": [{"x": [-9, 9], "y": [0, 3], "z": [0.6, 0.7]}]}))
    assert shot.lens.eye[2] < 0.6


def test_shots_cover_every_frame_in_order_of_time():
    cameras = [{"at": 0.25, "name": "late"}, {"at": 0.1, "name": "first"}, {"at": 0.26, "name": "same frame"}]
    shots = shots_of(performed(cameras=cameras))
    assert [(shot.name, shot.frames) for shot in shots] == [("first", range(6)), ("same frame", range(6, 12))]


def test_a_cutaway_takes_near_walls_and_leaves_floors():
    walls = [{"x": [-2, 2], "y": [0, 2], "z": [z, z + 0.1]} for z in (1, -1)]
    performance = performed(stage={"walls": walls}, cameras=[{"position": [0, 1, 3], "cutaway": 2.5}])
    [unseen] = subject_of(performance, shots_of(performance)[0]).unseen
    assert unseen.centre[2] == pytest.approx(1.05)


def test_every_limb_is_drawn_on_its_own_side():
    performance = performed(actors=ACTORS)
    names = performance.model.skeleton.names
    limbs = subject_of(performance, shots_of(performance)[0]).limbs
    assert [limb.side for limb in limbs] == [1 if "left" in names[limb.nodes[-1]] else -1 for limb in limbs]


def test_the_time_of_day_sets_the_light():
    day, dusk, night = (
        np.mean(stills(performed(picture={"sky": sky}), [0], width=96)[0]) for sky in ("day", "dusk", "night")
    )
    assert day > dusk > night > 25


def test_a_still_outside_the_film_is_refused():
    with pytest.raises(ArgumentError, match="from 0 to 11"):
        stills(performed(), [12])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"picture": {"width": 641}}, "width must be an even"),
        ({"picture": {"sky": "dusc"}}, "dusk"),
        ({"cameras": [{"fov_deg": 0}]}, "fov_deg"),
        ({"cameras": [{"position": [0, 1, 2], "look_at": [0, 1, 2]}]}, "different points"),
        ({"lights": [{"position": [0, 1, 0], "colour": "red"}]}, "#rrggbb"),
        ({"voices": [{"at": 0, "text": " "}]}, "text"),
        ({"cues": [{"at": 0.2, "actor": "dog", "label": "a", "shows": "head_rises", "head_low_until": 0.1}]}, "after"),
    ],
)
def test_a_bad_key_is_named(keys, words):
    with pytest.raises(InputError, match=words):
        score_of(BLINK, **keys)
