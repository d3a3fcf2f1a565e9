"""What the feet of one body do in one clip."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from rigproof.contacts.cadence import natural_rate
from rigproof.contacts.detection import TOUCH, find_plants
from rigproof.contacts.edits import Edits, FootEdits
from rigproof.contacts.events import MeasuredPlant
from rigproof.contacts.glides import split_at_glides
from rigproof.contacts.heel_pivots import split_at_swivels
from rigproof.contacts.mesh_slips import hull_paths, sole_slips
from rigproof.contacts.other_contacts import Support, find_supports, off_the_feet
from rigproof.contacts.root_motion import CLOSED, Loop, in_place_velocity, is_loop, measure_seam
from rigproof.contacts.soles import HORIZONTAL, Sole
from rigproof.contacts.weight_bearing import bearing_plants, never_stands, touching_down
from rigproof.maths.arrays import Floats, lengths, units
from rigproof.maths.series import Runs, flags_of, highest, median, medians, runs_of, smoothed, spans
from rigproof.model import Clip, Marker
from rigproof.rig.rig import Rig

MAX_DRIFT = 0.025  # of a leg: 2 cm on an adult
POSE_JUMP = 0.08  # of a leg, over all joints: from a T-pose to the first frame of the motion
POSE_RATIO = 4.0  # against the steps that follow
POSE_BLEND_SECONDS = 0.05  # a capture's filter smears its T-pose over the first frames
WRAP_SECONDS = 2.0  # of a loop, played before and after it so that its ends are judged as its middle is
PACE_SECONDS = 0.05  # each way


@dataclass(frozen=True, eq=False)
class Foot:
    """`sole` moves over the ground: in a clip that plays in place, it is carried along at `root_velocity`."""

    sole: Sole
    plants: Runs  # of frames
    freed: Runs  # plants that are meant to slide
    swivels: Runs  # frames beside a plant in which it turns on its heel
    drags: Runs  # frames in which it goes to a new place without leaving the ground
    mesh_drift: Floats | None = None  # as `drift`, by its mesh; measured only where its joints seem to slide

    @property
    def stances(self) -> Runs:
        """What a lock holds: the plants, joined by their swivels."""
        return runs_of(flags_of(np.concatenate([self.plants, self.swivels]), self.sole.points.shape[1]))

    @cached_property
    def drift(self) -> Floats:
        """(frames,): metres from where the plant began, and 0 between plants."""
        drift = lengths(self.sole.slips(self.contacts))
        if self.mesh_drift is not None:
            limit = MAX_DRIFT * self.sole.size
            turns = (highest(drift, self.plants) > limit) & (highest(self.mesh_drift, self.plants) <= limit)
            drift = np.where(flags_of(self.plants[turns], len(drift)), self.mesh_drift, drift)
        return drift

    @cached_property
    def contacts(self) -> Runs:
        both = np.concatenate([self.plants, self.freed])
        return both[both[:, 0].argsort()]

    @cached_property
    def drifts(self) -> Floats:
        """The most of each plant."""
        return highest(self.drift, self.plants)

    @cached_property
    def supports(self) -> Floats:
        """The height of what each plant stands on."""
        return medians(self.sole.bottom, self.plants)

    def listed(self) -> list[MeasuredPlant]:
        runs, free = self.contacts, set(self.freed[:, 0].tolist())
        measures = np.round([highest(self.drift, runs), medians(self.sole.bottom, runs)], 5) + 0.0
        return [
            MeasuredPlant(start, stop - 1, drift, support, start in free)
            for (start, stop), drift, support in zip(runs.tolist(), *measures.tolist(), strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Footwork:
    rig: Rig
    clip: Clip
    edits: Edits
    paths: Floats  # (nodes, frames, 3), of the rig's main joints
    start: int  # the frames before it are a T-pose and no part of the motion. Every path has this frame in their place
    feet: dict[str, Foot]  # by role
    ground: float
    root_velocity: Floats | None  # (3,) in metres a second, for a clip that plays in place
    loop: Loop | None
    supports: dict[str, Support]  # the hands, knees, seat and trunk that ever bear, by name
    adrift: bool  # it is in the air or in water throughout, wherever the file's floor is

    @property
    def slowed(self) -> float:
        """How many times slower than natural the file plays. It is 1 unless the motion clearly says otherwise."""
        return next(iter(self.feet.values())).sole.slowed

    @property
    def nodes(self) -> tuple[int, ...]:
        return self.rig.main_joints

    @cached_property
    def joints(self) -> dict[int, Floats]:
        return dict(zip(self.nodes, self.paths, strict=True))

    @cached_property
    def accelerations(self) -> Floats:
        """(joints, frames - start - 2): of each of `rig.all_joints`, in metres a second squared."""
        paths = self.rig.trace(self.clip, [*map(Marker, self.rig.all_joints)])[:, self.start :]
        return lengths(np.diff(paths, 2, axis=1)) * self.clip.fps**2

    @cached_property
    def hips(self) -> Floats:
        """(frames, 3): between the tops of the legs."""
        return _between_hips(self.rig, self.paths)

    @property
    def drifts(self) -> Floats:
        return np.concatenate([foot.drifts for foot in self.feet.values()])

    def replayed(self, rig: Rig, clip: Clip) -> "Footwork":
        """Another version of the clip, measured over these plants, this ground and this root velocity."""
        paths, soles = _paths(rig, clip, self.start)
        feet = {}
        undersides = _undersides(rig, clip, self.start)
        for (role, foot), points, underside in zip(self.feet.items(), soles, undersides, strict=True):
            sole = foot.sole.on(points, underside)
            feet[role] = replace(foot, sole=sole if self.root_velocity is None else sole.carried(self.root_velocity))
        loop = self.loop and measure_seam(paths[:, self.start :], _between_hips(rig, paths)[self.start :])
        return replace(
            self, rig=rig, clip=clip, paths=paths, feet=_on_the_mesh(rig, clip, feet, self.root_velocity), loop=loop
        )


def find_footwork(rig: Rig, clip: Clip, edits: Edits) -> Footwork:
    paths, points = _paths(rig, clip, 0)
    if start := _opening_pose(paths[:, :24], clip.fps, rig.leg_length):
        for each in (paths, *points):
            each[:, :start] = each[:, start, None]
    joints = dict(zip(rig.main_joints, paths, strict=True))
    fps = natural_rate(rig, {node: path[start:] for node, path in joints.items()}, clip.fps)
    soles = [
        replace(Sole.measured(leg, own, fps, rig.leg_length), floor=rig.floor, underside=low, slowed=fps / clip.fps)
        for leg, own, low in zip(rig.legs, points, _undersides(rig, clip, start), strict=True)
    ]
    hips, given = _between_hips(rig, paths), rig.floor if edits.ground is None else edits.ground
    root_velocity, loop = None, None
    if clip.frames - start < 3:
        ground = min(float(sole.height.min()) for sole in soles) if given is None else given
        plants = [runs_of(sole.height < ground + TOUCH * rig.leg_length) for sole in soles]
    else:
        root_velocity = None if edits.in_place is False else in_place_velocity(soles, hips, bool(edits.in_place))
        if edits.speed and root_velocity is not None:
            root_velocity = units(root_velocity) * edits.speed
        seam = measure_seam(paths[:, start:], hips[start:])
        if (loops := edits.loop) is None:
            loops = is_loop(seam, paths[:, start:], clip.name, root_velocity is not None, fps, rig.leg_length)
        loop = seam if loops else None
        ground, plants = _plants(soles, hips, start, root_velocity, loop, given)
        stepless = any(spans(runs).sum() == clip.frames - start for runs in plants)
        if stepless and not edits.loop and lengths(seam.advance) > CLOSED / 10 * rig.leg_length:
            loop = None  # it ends in its first pose, but only by having slid there
        plants = [*map(touching_down, soles, plants)]
    moved = soles
    if root_velocity is not None:
        moved = [sole.carried(root_velocity) for sole in soles]
        way = np.outer(np.arange(clip.frames) / clip.fps, root_velocity)
        hips, joints = hips + way, {node: path + way for node, path in joints.items()}
    supports = find_supports(rig, clip, joints, moved, plants, ground, start)
    resting = off_the_feet(supports, clip.frames)
    if adrift := edits.ground is None and (edits.adrift or never_stands(moved, hips, resting)):
        plants, root_velocity, moved = [runs[:0] for runs in plants], None, soles
    plants = bearing_plants(moved, plants, joints, ground, resting, edits.steps)
    held, drags = split_at_glides(moved, plants, hips, supports, resting)
    if any(left is not whole for left, whole in zip(held, plants, strict=True)):  # a remnant may lie off the ground
        plants = bearing_plants(moved, held, joints, ground, resting, edits.steps)
    feet = _edited(moved, plants, drags, edits, start)
    if root_velocity is not None:
        feet = {role: replace(foot, sole=sole) for (role, foot), sole in zip(feet.items(), soles, strict=True)}
        root_velocity = _holding_still(list(feet.values()), root_velocity)
        feet = {role: replace(foot, sole=foot.sole.carried(root_velocity)) for role, foot in feet.items()}
    feet = _on_the_mesh(rig, clip, feet, root_velocity)
    return Footwork(rig, clip, edits, paths, start, feet, ground, root_velocity, loop, supports, adrift)


def _on_the_mesh(rig: Rig, clip: Clip, feet: dict[str, Foot], root_velocity: Floats | None) -> dict[str, Foot]:
    """A plant whose joints slide still holds if its mesh does."""
    feet = {role: replace(foot, mesh_drift=None) for role, foot in feet.items()}
    for leg in (leg for leg in rig.legs if leg.hulls and leg.role in feet):
        foot = feet[leg.role]
        if len(sliding := foot.plants[foot.drifts > MAX_DRIFT * rig.leg_length]):
            points, drift = hull_paths(rig, clip, leg), np.zeros(clip.frames)
            if root_velocity is not None:
                points += np.outer(np.arange(clip.frames) / clip.fps, root_velocity)[:, None]
            for start, stop in sliding.tolist():
                drift[start + 1 : stop] = lengths(sole_slips(points[start:stop], rig.leg_length))
            feet[leg.role] = replace(foot, mesh_drift=drift)
    return feet


def _undersides(rig: Rig, clip: Clip, start: int) -> list[Floats | None]:
    """Of each foot that has a mesh."""
    meshed = [leg for leg in rig.legs if leg.hulls]
    heights = dict(zip(meshed, rig.undersides(clip, [leg.hulls for leg in meshed]), strict=True))
    for each in heights.values():
        each[:start] = each[start]
    return [heights.get(leg) for leg in rig.legs]


def _paths(rig: Rig, clip: Clip, start: int) -> tuple[Floats, list[Floats]]:
    """Of the main joints, and of each sole."""
    groups = [tuple(map(Marker, rig.main_joints)), *(leg.sole for leg in rig.legs)]
    paths = rig.trace(clip, [marker for group in groups for marker in group])
    paths[:, :start] = paths[:, start, None]
    joints, *soles = (paths[begin:end] for begin, end in pairwise(accumulate(map(len, groups), initial=0)))
    return joints, soles


def _between_hips(rig: Rig, paths: Floats) -> Floats:
    return np.asarray(sum(paths[rig.main_joints.index(leg.hip)] for leg in rig.legs) / len(rig.legs))


def _opening_pose(paths: Floats, fps: float, size: float) -> int:
    """How many of the first frames are a T-pose or the like: the body leaps from it, and does not come back."""
    moves = lengths(paths[:, 1:] - paths[:, :-1]).mean(axis=0)
    if len(moves) <= 3 or moves[0] <= POSE_JUMP * size:
        return 0
    if lengths(paths[:, 2:4] - paths[:, :1]).mean(axis=0).min() < moves[0] / 2:
        return 0  # it is the frame after that is out of place
    if moves[0] > POSE_RATIO * median(moves[1:7]) and moves[1] < moves[0] / 2:
        return 1
    blend = int(POSE_BLEND_SECONDS * fps)
    usual = median(moves[blend:]) if 2 <= blend < len(moves) - 3 else np.inf
    return max(int((moves[: blend + 1] < POSE_RATIO / 2 * usual).argmax()), 0) if moves[0] > POSE_RATIO * usual else 0


def _plants(
    soles: list[Sole], hips: Floats, start: int, root_velocity: Floats | None, loop: Loop | None, ground: float | None
) -> tuple[float, list[Runs]]:
    fps, frames, slowed = soles[0].fps, len(hips), soles[0].slowed
    margin = min(round(WRAP_SECONDS * fps), loop.period) if loop else 0

    def played(paths: Floats) -> Floats:
        paths = loop.wrapped(paths[:, start:], margin, margin, loop.advance) if loop else paths[:, start:]
        return (
            paths
            if root_velocity is None
            else paths + np.arange(paths.shape[1])[:, None] * (root_velocity * slowed / fps)
        )

    def as_played(sole: Sole) -> Sole:
        if sole.underside is None:
            return sole.on(played(sole.points))
        return sole.on(played(sole.points), played(np.outer(sole.underside, (0.0, 1.0, 0.0))[None])[0, :, 1])

    pace = smoothed(np.diff(played(hips[None])[0], axis=0) * (fps / soles[0].size), round(PACE_SECONDS * fps))
    unchanged = not start and not loop and root_velocity is None
    ground, plants = find_plants(soles if unchanged else [*map(as_played, soles)], pace, ground)
    plants = [np.clip(runs + (start - margin), start, frames) for runs in plants]
    return ground, [runs[spans(runs) > 0] for runs in plants]


def _edited(soles: list[Sole], plants: list[Runs], drags: list[Runs], edits: Edits, start: int) -> dict[str, Foot]:
    feet = {}
    for sole, found, dragged in zip(soles, plants, drags, strict=True):
        (held, swivels), freed = split_at_swivels(sole, found), found[:0]
        if own := edits.feet.get(sole.leg.role):
            own = FootEdits(own.plants, own.add, own.trim + ((0, start - 1),) * bool(start), own.free)
            held, freed = own.applied(held, sole.points.shape[1])
            swivels = own.spared(swivels, held, sole.points.shape[1])
            dragged = own.unmentioned(dragged, sole.points.shape[1])
        feet[sole.leg.role] = Foot(sole, held, freed, swivels, dragged)
    return feet


def _holding_still(feet: list[Foot], guess: Floats) -> Floats:
    """The velocity at which planted feet are stillest, less the extremes: a foot that lands or leaves."""
    slides = []
    for foot in feet:
        within = flags_of(foot.plants - (0, 1), foot.sole.points.shape[1] - 1)
        sole = foot.sole.carried(guess)
        slides.append(sole.velocities[sole.pivots(foot.plants)[within], within] * (sole.size / sole.slowed))
    every = np.concatenate(slides)
    spare = len(every) // 4
    return guess - np.sort(every, axis=0)[spare : len(every) - spare].mean(axis=0) * HORIZONTAL if len(every) else guess
