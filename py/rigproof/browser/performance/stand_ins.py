"""Builds a live scene that has cast actors: a film's own, or a visitor's guests on the porch."""

from dataclasses import replace
from typing import Any

from rigproof.formats.schema import plain, restore
from rigproof.perform.actor.goals import Goals
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.live import with_cast
from rigproof.perform.scene import Scene, build_scene
from rigproof.perform.score.score import Actor, Score
from rigproof.perform.snapshots import state_json
from rigproof.perform.stepper import start

# Where a visitor's character stands on the porch, and its heading: clear of the wall and of the other actor.
GUEST_PLACES = {"person": ((1.0, 0.45), 0.9), "dog": ((2.1, -0.5), -0.3)}


def cast_scene(bare: Any, snapshot: dict[str, Any], cast: dict[str, Any]) -> tuple[Scene, dict[str, Any]]:
    """`cast` is by actor, as `costume.py` describes each. A `guest` has no past, so the snapshot has it stand."""
    score, castings = restore(Score, bare), {name: restore(Casting, own["casting"]) for name, own in cast.items()}
    guests = {name: _guest(castings[name]) for name, own in cast.items() if own.get("guest")}
    scene = build_scene(with_cast(replace(score, actors={**score.actors, **guests}), castings))
    if not guests:
        return scene, snapshot
    standing = state_json(start(scene))["actors"]
    return scene, snapshot | {
        "actors": snapshot["actors"] | {name: standing[name] for name in guests},
        "goals": snapshot["goals"] | {name: plain(Goals()) for name in guests},
    }


def _guest(casting: Casting) -> Actor:
    position, facing = GUEST_PLACES[casting.body]
    return Actor(body=casting.body, position=position, facing=facing)
