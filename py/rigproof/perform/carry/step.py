"""What the stepper calls for the objects of a scene."""

from collections.abc import Mapping, Sequence
from typing import Any

from rigproof.perform.actor.state import ActorState, Contact
from rigproof.perform.carry.falling import fall, ride
from rigproof.perform.carry.holding import follow_holders, keep_in_grip, lead
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.scene import Scene


def lead_items(scene: Scene, states: Mapping[str, Any], contexts: Sequence[StepContext]) -> list[Contact]:
    """Once the trunks have moved, and before the arms do."""
    holders = {now.name: now for now in contexts if scene.items}
    return [
        event for prop in scene.items if states[prop.name].grips for event in lead(prop, states[prop.name], holders)
    ]


def move_items(scene: Scene, states: Mapping[str, Any], contexts: Sequence[StepContext]) -> list[Contact]:
    """Once everything else has moved."""
    holders, events = {now.name: now for now in contexts}, []
    for prop in scene.items:
        state = states[prop.name]
        if state.grips:
            events += follow_holders(prop, state, holders)
        if not state.held:
            events += fall(prop, scene.terrain, scene.props, states)
    return events


def items_between(scene: Scene, states: Mapping[str, Any], actors: Mapping[str, ActorState]) -> None:
    """At a frame between two ticks, a held object is exactly in its grip."""
    for prop in scene.items:
        state = states[prop.name]
        if state.held and not state.on:
            keep_in_grip(state, {grip.actor: (scene.plans[grip.actor], actors[grip.actor]) for grip in state.held})
        elif state.riding:
            ride(state, states[state.on])
