"""A body, a gait or a prop that the step code has never heard of is stepped like a built-in one."""

import json
import math
from dataclasses import dataclass, replace
from typing import get_args

import pytest

from rigproof.perform import Actor, Goals, LimbGoal, Score, build_scene, load_state, save_state, start, step
from rigproof.perform.actor.body_plan import Gait
from rigproof.perform.actor.state import TICK, Copyable
from rigproof.perform.direction.director import ACTIONS
from rigproof.perform.locomotion.footfalls import phase_gaps
from rigproof.perform.score.actions import Choice
from rigproof.perform.stage.prop import Handled, hand_rotation


def scene_of(**bodies):
    actors = {name: Actor(body=body, position=(0, 2 * row)) for row, (name, body) in enumerate(bodies.items())}
    return build_scene(Score(seconds=1, fps=30, actors=actors))


def states(scene, goals, steps):
    state = start(scene)
    return [state := step(state, goals) for _ in range(steps)]


def test_every_action_has_a_row_in_the_directors_table():
    assert set(ACTIONS) == set(get_args(Choice))


@pytest.mark.parametrize(("body", "trot"), [("dog", False), ("dog", True), ("person", False)])
def test_a_body_moves_by_its_plan_and_not_by_its_name(body, trot):
    scene, goals = scene_of(it=body), {"it": Goals(to=(2, 0.5), trot=trot)}
    renamed = replace(scene, plans={"it": replace(scene.plans["it"], body="unheard of")})
    assert states(renamed, goals, 30)[-1].transforms() == states(scene, goals, 30)[-1].transforms()


def test_a_gait_is_a_row_of_phases():
    scene = scene_of(dog="dog")
    plan = scene.plans["dog"]

    def pairs_lifted_together(phases):
        locomotion = replace(plan.locomotion, gaits={"walk": Gait(0.7, phases, duty=(0.75, 0.75))})
        own = replace(scene, plans={"dog": replace(plan, locomotion=locomotion)})
        walked = states(own, {"dog": Goals(to=(2.4, 0))}, 90)[30:]
        lifts = [sorted(event.part for event in state.events if event.state == "lift") for state in walked]
        return {tuple(legs) for legs in lifts if len(legs) > 1}

    assert pairs_lifted_together((0, 0.25, 0.5, 0.75)) == set()
    assert pairs_lifted_together((0, 0.5, 0.5, 1)) == {("left_fore", "right_hind"), ("left_hind", "right_fore")}


@pytest.mark.parametrize(("swing", "gaps"), [(0.2, [0.25] * 4), (0.4, [0.1, 0.4, 0.1, 0.4])])
def test_a_leg_waits_only_for_one_that_it_clashes_with(swing, gaps):
    assert phase_gaps((0, 0.25, 0.5, 0.75), ((1, 2), (0, 3), (0, 3), (1, 2)), swing) == pytest.approx(gaps)


def test_arms_are_posed_after_every_trunk():
    scene, calls = scene_of(first="person", second="person"), []

    def noted(what, function):
        return lambda now: (calls.append(what), function(now))

    plans = {
        name: replace(plan, step=noted("trunk", plan.step), step_arms=noted("arms", plan.step_arms))
        for name, plan in scene.plans.items()
    }
    start(replace(scene, plans=plans))
    assert calls == ["trunk", "trunk", "arms", "arms"]


@dataclass
class Slid(Copyable):
    x: float


class Post(Handled):
    """An upright pole on the X axis, which slides away from a hand."""

    def start(self):
        return Slid(0.45)

    def step(self, state, hands, dt):
        state.x += 0.5 * dt * len(hands)
        return []

    def push_out(self, state, x, z, radius, low, high):
        return min(0.0, state.x - x - radius), 0.0

    def grip_point(self, state, hand):
        return state.x, 1.2, -0.1

    def grip_rotation(self, state, hand):
        return hand_rotation((0, 1, 0), (1, 0, 0))

    def way_off(self, state, hand):
        return -1.0, 0.0, 0.0

    nodes = solids = cut = rotations = locate = approach = choose_grip = move_grip = hold = lambda *_: []


@pytest.fixture
def with_post():
    return replace(scene_of(Ada="person"), dt=TICK, props={"post": Post("post", 0, 0, (), ())})


def test_a_prop_that_is_no_door_is_touched_pushed_lost_and_saved(with_post):
    pushed = states(with_post, {"Ada": Goals(limbs={"left_hand": LimbGoal(act="push", prop="post")})}, 60)
    assert [event.state for state in pushed for event in state.events if event.on == "post"] == ["touch", "release"]
    touch, release = (state for state in pushed if any(event.on == "post" for event in state.events))
    assert math.dist(touch.limbs("Ada")["left_hand"].end, (0.45, 1.2, -0.1)) < 0.002
    assert pushed[-1].props["post"].x == pytest.approx(0.45 + 0.5 * (release.time - touch.time))
    assert load_state(with_post, json.loads(json.dumps(save_state(pushed[-1])))).props == pushed[-1].props


def test_a_prop_that_is_no_door_stops_a_walker(with_post):
    assert 0 < states(with_post, {"Ada": Goals(to=(2, 0))}, 60)[-1].actors["Ada"].x < 0.2
