"""A cast actor in a scene that is stepped as it is shown. It needs no file and no NumPy, only a `Casting`."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

from rigproof.maths.vectors import Quat, Vec
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.puppet import FilePose, pose_puppet
from rigproof.perform.score.score import Score
from rigproof.perform.stepper import State


def with_cast(score: Score, castings: Mapping[str, Casting]) -> Score:
    """The score with these actors played by characters, ready for `build_scene`."""
    actors = score.actors | {name: replace(score.actors[name], body=each.body) for name, each in castings.items()}
    files = copy(score.files)
    files.castings = {**files.castings, **castings}
    return replace(score, actors=actors, files=files)


def file_pose(state: State, actor: str, transforms: Sequence[tuple[Vec, Quat]] | None = None) -> FilePose:
    """The pose of a cast actor's own file. `transforms` are `state.transforms()`, where the caller has them."""
    player, own = state.scene.players[actor], state.actors[actor]
    assert player.casting
    places = [place for place, _ in (transforms or state.transforms())[player.nodes.start : player.nodes.stop]]
    return pose_puppet(player.casting.puppet, places, own.rotations, own.curls)
