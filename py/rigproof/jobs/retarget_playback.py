"""A retargeted clip for a page. Its feet are measured on the mesh, as its proofs are, so that the two agree."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rigproof.contacts.edits import Edits
from rigproof.contacts.footwork import Foot, Footwork, find_footwork
from rigproof.contacts.mesh_slips import sole_slips
from rigproof.contacts.soles import Sole
from rigproof.jobs.playback import Take, take_of
from rigproof.jobs.retarget import Pair
from rigproof.maths.arrays import Floats
from rigproof.maths.series import Runs
from rigproof.retarget.proofs import pair as proofs


@dataclass(frozen=True, eq=False)
class _MeshSole(Sole):
    """Its points are the skinned vertices of the sole."""

    slipped: Floats = field(default_factory=lambda: np.zeros((0, 3)))

    @cached_property
    def height(self) -> Floats:
        return np.asarray(self.heights.min(axis=0))

    def slips(self, plants: Runs, pivot_bias: Floats | None = None) -> Floats:
        return self.slipped


def shown(pair: Pair) -> tuple[Footwork, Take]:
    """The character's feet over the source's plants, and the take that plays them."""
    result, source, clip = pair.result, pair.given.source, pair.report
    judged = proofs.Pair(source, pair.target, result.clip, result.belt)
    work = find_footwork(pair.target.rig, result.clip, Edits(result.floor, (), clip.loop, clip.in_place))
    velocity = result.belt[-1] * clip.fps / max(clip.frames - 1, 1)
    feet = {
        role: _foot(judged, work.feet[role].sole, foot, velocity)
        for role, foot in source.footwork.feet.items()
        if role in work.feet and role in judged.shape.soles
    }
    moving = velocity if clip.in_place else None
    work = replace(work, feet=feet, root_velocity=moving, start=source.footwork.start, ground=judged.floor)
    take = take_of([work])
    limit = next((each.limit for each in clip.findings if each.id == "skate"), None)
    return work, replace(take, rigs=[replace(play, max_drift=limit or play.max_drift) for play in take.rigs])


def _foot(judged: proofs.Pair, own: Sole, given: Foot, velocity: Floats) -> Foot:
    points, slips = judged.placed.points(judged.shape.soles[own.leg.role]), np.zeros_like(judged.belt)
    for start, stop in given.contacts.tolist():
        slips[start + 1 : stop, ::2] = sole_slips(points[start:stop] + judged.belt[start:stop, None], own.size)
    sole = _MeshSole(
        own.leg, points.swapaxes(0, 1), np.zeros(points.shape[1]), judged.clip.fps, own.size, slipped=slips
    )
    return replace(given, sole=sole.carried(velocity))
