"""Every example in the manual runs, passes its proofs, and does what its page says."""

import json
import math
import re

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.perform.validation import read_score, score_schema
from support.paths import MANUAL
from support.scores.performing import ACTIONS, Take

SCORES, TUTORIAL = ((MANUAL / name).read_text(encoding="utf-8") for name in ("scores.md", "tutorial.md"))
PROPS, OF_PROPS = (MANUAL / "props.md").read_text(encoding="utf-8"), {"pick_up", "put_down", "give", "drop"}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, flags=re.DOTALL)


SETTING = json.loads(blocks(SCORES, "json")[0])
EXAMPLES = dict(re.findall(r"### `(\w+)`.*?```json\n(.*?)```", SCORES, flags=re.DOTALL))


def height(take, node):
    return take.path(node)[-1, 1]


def door(take):
    return take.data("residuals")["door_angle_rad"]["door"][-1]


def lifts_in_pairs(take):
    fore, hind = (take.times(part=part, state="lift") for part in ("left_fore", "right_hind"))
    return len(set(fore) & set(hind)) >= 4


EFFECTS = {
    "walk": lambda take: (
        math.dist(take.path("Rex_spine")[96, ::2], (2, 1)) < 0.05 < take.path("Rex_spine")[50, 2] - 1.3
    ),
    "trot": lifts_in_pairs,
    "run": lambda take: not np.any([chain["planted"] for chain in take.data("residuals")["chains"][:4]], axis=0).all(),
    "turn": lambda take: take.yaw("Rex_spine")[-1] == pytest.approx(-math.pi / 2, abs=0.03),
    "crouch": lambda take: 0.3 < height(take, "Rex_chest") < 0.4,
    "sit": lambda take: (
        max(height(take, "Rex_hips"), height(take, "Ada_hips")) < 0.15 < height(take, "Rex_chest") - 0.3
    ),
    "lie": lambda take: height(take, "Rex_chest") < 0.15,
    "stand": lambda take: take.path("Rex_chest")[0, 1] < 0.15 and height(take, "Rex_chest") > 0.48,
    "look": lambda take: 0.8 < take.yaw("Rex_head")[-1] - math.pi / 2 < 1.1,
    "look_back": lambda take: take.yaw("Rex_chest")[-1] - take.yaw("Rex_head")[-1] == pytest.approx(2.35, abs=0.01),
    "carry": lambda take: height(take, "Rex_head") < 0.45 and take.path("Rex_tail6")[-1, 0] > -0.25,
    "rest_chin": lambda take: take.findings["chin_on_paws"].status == "pass",
    "sigh": lambda take: len(take.times(sound="sigh")) == 1 and np.ptp(take.path("Rex_spine")[:, 1]) > 0.015,
    "lean": lambda take: take.path("Ada_neck")[-1, 2] < -1.1 < -1.02 < take.path("Ada_hips")[-1, 2],
    "reach": lambda take: take.findings.keys() >= {"reach", "falls_short"},
    "bear_weight": lambda take: (
        take.times(part="left_hand", state="bear_weight") and height(take, "Ada_left_hand") < 1e-3
    ),
    "stroke": lambda take: len(take.times(sound="rustle", on="Rex")) == 2,
    "kneel": lambda take: height(take, "Ada_leftLowerLeg") < 0.07 < 0.4 < height(take, "Ada_rightLowerLeg"),
    "jump": lambda take: min(take.path(foot)[:, 1].max() for foot in ("Rex_left_hind", "Ada_left_foot")) > 0.25,
    "point": lambda take: take.findings["point"].measured < 0.02,
    "wave": lambda take: take.path("Ada_right_hand")[:, 1].max() > 1.55 > 1 > height(take, "Ada_right_hand"),
    "pat": lambda take: len(take.times(sound="pat")) == 3,
    "grip": lambda take: door(take) == pytest.approx(0.25, abs=0.01),
    "push": lambda take: door(take) > 1.2,
    "play": lambda take: take.path("Ada_head")[:, 1].min() < height(take, "Ada_head") - 0.05,
    "release": lambda take: take.times(state="release", on="door") == pytest.approx([2], abs=0.05),
}


def test_every_action_has_an_example_and_every_key_is_mentioned():
    assert EXAMPLES.keys() == EFFECTS.keys() == ACTIONS.keys() - OF_PROPS
    assert all(f"### `{action}`" in PROPS for action in OF_PROPS)
    schema, elsewhere = score_schema(), ("Camera", "Cue", "Light", "Picture", "Voice")
    kinds = [schema, *(kind for name, kind in schema["$defs"].items() if name not in elsewhere)]
    keys = {key for kind in kinds for key in kind["properties"]}
    assert {key for key in keys if f"`{key}`" not in SCORES + PROPS and f'"{key}"' not in SCORES} == set()


@pytest.mark.parametrize("action", sorted(ACTIONS.keys() - OF_PROPS))
def test_an_action_does_what_the_manual_says(action):
    choices = json.loads(EXAMPLES[action])
    assert action in {choice["do"] for choice in choices}
    take = Take(SETTING | {"choices": choices})
    assert take.failed == set(), [take.findings[id].message for id in take.failed]
    assert EFFECTS[action](take)


@pytest.mark.parametrize("code", blocks(SCORES, "python"), ids=["perform", "stepper"])
def test_the_python_examples_run(code):
    exec(code, {})


def test_the_tutorial_begins_with_ten_lines_and_its_scores_pass():
    first, second = blocks(TUTORIAL, "json")
    assert len(first.splitlines()) == 10
    assert Take(json.loads(first)).failed == Take(json.loads(first.replace('"sit"', '"lie"'))).failed == set()
    visit = Take(json.loads(second))
    assert visit.failed == set(), [visit.findings[id].message for id in visit.failed]
    assert visit.path("Rex_spine")[-1, 2] < -2


def test_the_tutorials_mistakes_go_as_it_says():
    first, second = blocks(TUTORIAL, "json")
    with pytest.raises(InputError) as error:
        read_score(first.replace('"sit"', '"sitt"').encode(), "visit.json")
    assert [f"{error.value}\n"] == blocks(TUTORIAL, "text")
    hurried = Take(json.loads(second.replace('"until": 4', '"until": 1')))
    assert "arrival" in hurried.failed
    assert "planted_drift" not in hurried.failed
