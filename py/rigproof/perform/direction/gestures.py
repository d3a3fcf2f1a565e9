"""Directs pointing, waving and jumping. Each first turns the actor, if it is free to and has to."""

from collections.abc import Iterator
from dataclasses import replace
from math import dist
from typing import TYPE_CHECKING

from rigproof.maths.easing import wrap
from rigproof.perform.actor.goals import JumpGoal, LimbGoal
from rigproof.perform.places import heading_of, moves, point_of
from rigproof.perform.score import actions as do
from rigproof.perform.score.fields import Place

if TYPE_CHECKING:
    from rigproof.perform.direction.director import Demand, Director, Stages

EASY_POINT, EASY_WAVE, EASY_JUMP = 1.2, 0.6, 0.15  # radians to one side at which a place needs no turn
RAISE_SECONDS, LOWER_SECONDS = 0.4, 0.55  # of a waving hand
JUMP_HEIGHT = 0.25  # metres before `leg_scale`
ON_THE_SPOT = 0.25  # metres: a shorter jump needs no turn


def point(director: "Director", choice: do.PointAt) -> "Stages":
    yield from _facing(director, choice.to, EASY_POINT)
    target = point_of(choice.to, director.scene, director.state.locate)
    director.place_limb(replace(choice, at=director.time), LimbGoal(target, "point"))
    yield choice.over


def steer_point(director: "Director", demand: "Demand[do.PointAt]", _: float) -> None:
    if moves((choice := demand.choice).to, director.scene):
        target = point_of(choice.to, director.scene, director.state.locate)
        director.steer_limb(choice.limb, replace(director.goals.limbs[choice.limb], point=target))


def wave(director: "Director", choice: do.Wave) -> "Stages":
    yield from _facing(director, choice.to, EASY_WAVE)
    lead, beat = wave_times(choice)
    goal = LimbGoal(act="beckon" if choice.beckons else "wave", times=choice.times, beat=beat)
    director.place_limb(replace(choice, at=director.time), goal, lead)
    yield choice.over


def steer_wave(director: "Director", demand: "Demand[do.Wave]", time: float) -> None:
    choice, goal = demand.choice, director.goals.limbs[demand.choice.limb]
    if time >= choice.at + choice.over and goal.act != "rest":
        director.steer_limb(choice.limb, LimbGoal(act="rest", over=LOWER_SECONDS, take=goal.take))


def wave_times(choice: do.Wave) -> tuple[float, float]:
    """Seconds that the hand takes to rise, and for each wave."""
    lead = min(RAISE_SECONDS, 0.4 * choice.over)
    return lead, (choice.over - lead) / choice.times


def jump(director: "Director", choice: do.Jump) -> "Stages":
    director.set_off(ends_look=False)
    actor = director.state.actors[director.who]
    place = (actor.x, 0.0, actor.z) if choice.to is None else point_of(choice.to, director.scene, director.state.locate)
    if dist(place[::2], (actor.x, actor.z)) > ON_THE_SPOT:
        yield from _facing(director, place, EASY_JUMP)
    director.takes += 1
    height = choice.height or JUMP_HEIGHT * director.plan.leg_scale
    goal = JumpGoal(director.takes, None if choice.to is None else place[::2], height)
    director.goals = director.goals.but(jump=goal, posture="stand")
    director.open_demand("travel", replace(choice, at=director.time), place=place, length=height)
    demand = director.open["travel"]
    while demand.last is None and director.state.actors[director.who].jumped != goal.take:
        yield None
    if director.goals.jump == goal:
        director.goals = director.goals.but(jump=None)
    while director.state.actors[director.who].jump:
        yield None


def _facing(director: "Director", place: Place | None, easy: float) -> Iterator[do.Turn]:
    actor, goals = director.state.actors[director.who], director.goals
    if place is not None and goals.to is None and goals.heading is None and goals.posture in ("stand", "crouch"):
        heading = heading_of(place, actor.x, actor.z, director.scene, director.state.locate)
        if abs(wrap(heading - actor.heading)) > easy:
            yield do.Turn(do="turn", to=heading)
