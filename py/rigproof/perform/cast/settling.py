"""Lowers or raises a cast biped's trunk until its own skin lies on the seat, or its own knee on the floor."""

from collections.abc import Iterator

import numpy as np

from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.easing import smoothstep
from rigproof.maths.graph import Ints
from rigproof.maths.series import Flags, runs_of, smoothed
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.biped.sitting import perch_on
from rigproof.perform.cast.clearing import contact_frames
from rigproof.perform.cast.grounding import GIVE_M, Poses
from rigproof.perform.cast.skin import Patch, Skin
from rigproof.perform.cast.surroundings import Surroundings
from rigproof.perform.stage.seat import SeatProp

NEARING = 0.5  # of the way that the hips come down: over this last part the correction comes in
SINKING_SECONDS = 1.0  # in which they are taken to go all that way
MOST_LOWERED = 0.12  # metres before `scale`: a knee that is farther up than this is not going to the floor
MAX_MOVE = 0.04  # likewise, in one pass
CLOSE_M = 0.001


class Settling:
    """One part of the body, which bears weight in a `run` of frames: on a seat, or else on the floor."""

    def __init__(self, around: Surroundings, actor: str, patch: Patch, run: slice, seat: SeatProp | None) -> None:
        bare = around.bare
        self.around, self.plan, self.patch, self.seat = around, bare.scene.plans[actor], patch, seat
        heights = bare.clip.translations[:, bare.scene.players[actor].nodes[0], 1]
        above = heights - heights[run].min()
        way_down = above[max(run.start - (wait := round(SINKING_SECONDS * bare.clip.fps)), 0) : run.stop + wait].max()
        self.above, self.far = above, above / max(NEARING * way_down, above[run].max() + CLOSE_M)
        self.dangles = bool(seat and perch_on(self.plan, seat).dangles)
        if self.dangles:  # its hips hardly come down, so the time to go is the measure
            index = np.arange(len(above))
            self.far = np.maximum(run.start - index, index - run.stop).clip(0) / (NEARING * wait)
        near = runs_of(self.far < 1.0)
        self.frames = range(*next(each for each in near.tolist() if each[0] <= run.start < each[1]))

    def correct(self, poses: Poses, frames: Ints, rows: Ints, world: Floats) -> Flags:
        """As `FootClearing.correct`."""
        own = (frames[rows] >= self.frames.start) & (frames[rows] < self.frames.stop)
        rows, lifts = rows[own], np.zeros(len(frames))
        if len(rows):
            gaps, above = self._gaps(self.patch.at(world[own]), poses.floors[rows]), self.above[frames[rows]]
            share = 1.0 - smoothstep(self.far[frames[rows]])
            spare = gaps - above
            if self.dangles:  # it slides over the edge, so it is lowered by what it needs once it is there
                is_there = (self.far[frames[rows]] == 0.0) & (above < CLOSE_M)
                spare = np.where(is_there, spare, spare[is_there].max(initial=0.0))
            share *= 1.0 - smoothstep(spare / (MOST_LOWERED * self.plan.scale) * 2.0 - 1.0)
            most = MAX_MOVE * self.plan.scale
            lifts[rows] = np.clip(-gaps, 0.0, most) - np.clip(spare, 0.0, most) * share
        lifts *= np.abs(lifts) > CLOSE_M
        poses.places[:, [leg.nodes.root for leg in self.plan.legs], 1] += lifts[:, None]
        return np.asarray(lifts != 0.0)

    def _gaps(self, points: Floats, floors: Floats) -> Floats:
        """Metres from where the lowest skin over the support should be. With none over it, 0."""
        if not (seat := self.seat):
            return np.asarray((points[:, 1] - self.around.ground(points, floors)).min(axis=1) + GIVE_M / 2)
        x, y, z = (points - np.array(seat.base)[:, None]).transpose(1, 0, 2)
        cos, sin, (width, height, depth) = np.cos(seat.yaw), np.sin(seat.yaw), seat.size
        within = np.minimum(width / 2 - np.abs(x * cos - z * sin), depth / 2 - np.abs(x * sin + z * cos))
        gaps = np.where(within >= 0.0, y - height, np.inf).min(axis=1) + GIVE_M / 2
        return np.asarray(np.where(np.isfinite(gaps), gaps, 0.0))


def even_out(poses: Poses, plan: BodyPlan, heights: Floats, radius: int) -> Flags:
    """Raises the legs' roots round the frames in which they were raised from `heights`. Returns the frames changed."""
    roots = [leg.nodes.root for leg in plan.legs]
    lifts = poses.places[:, roots, 1] - heights[:, roots]
    changes = np.maximum(smoothed(lifts, radius) - lifts - GIVE_M, 0.0)
    poses.places[:, roots, 1] += changes
    return np.asarray(changes.any(axis=1))


def settlings(around: Surroundings, actor: str, skin: Skin) -> Iterator[Settling]:
    """One for each time that a biped sits or kneels."""
    bare, plan = around.bare, around.bare.scene.plans[actor]
    parts = {"hips": skin.vertices([plan.roles[role] for role in ("hips", "spine", "chest")])}
    for leg in plan.legs:
        own, names = skin.vertices([leg.nodes.root, leg.nodes.middle]), plan.bones.names
        knee, ankle = (
            lengths(skin.rest[own] - skin.joints[names[node]]) for node in (leg.nodes.middle, leg.nodes.wrist)
        )
        parts["hips"] = np.concatenate([parts["hips"], own[ankle > leg.lower / 2]])
        parts[names[leg.nodes.middle]] = own[(knee < leg.lower / 2) | (ankle > leg.lower)]  # and the thigh
    for part, own in parts.items() if plan.body == "person" else ():
        runs = runs_of(contact_frames(bare, actor, part)).tolist() if len(own) else []
        patch = skin.patch(skin.outline(own)) if runs else None
        supports = {each.frame: each.on for each in bare.events if (each.actor, each.part) == (actor, part)}
        for first, stop in runs:
            seat = bare.scene.props.get(supports[first])
            assert patch
            yield Settling(around, actor, patch, slice(first, stop), seat if isinstance(seat, SeatProp) else None)
