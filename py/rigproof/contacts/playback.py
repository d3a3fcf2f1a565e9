"""What a viewer needs to play a clip and its contacts. All of it is in metres with Y up."""

from dataclasses import dataclass, field

import numpy as np

from rigproof.contacts.events import MeasuredPlant
from rigproof.contacts.footwork import MAX_DRIFT, Foot, Footwork
from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats
from rigproof.model import Marker


@dataclass(frozen=True, eq=False)
class FootTrack:
    points: Floats  # (frames, 3): where the sole meets the ground, or is nearest to it
    height: Floats  # (frames,), above the ground
    drift: Floats  # (frames,), since the plant began; 0 between plants
    plants: list[MeasuredPlant]
    drags: list[tuple[int, int]]  # first and last frames


@dataclass(frozen=True, eq=False)
class Playback:
    """A clip that plays in place stays there: move the ground by minus `root_velocity`, or everything else by it."""

    fps: float
    start: int  # the frames before it are a T-pose
    nodes: tuple[int, ...]  # in the file
    names: tuple[str, ...]
    parents: tuple[int, ...]  # places in `nodes`, or -1: the bones to draw
    roles: dict[str, int]  # likewise
    joints: Floats  # (frames, nodes, 3)
    feet: dict[str, FootTrack]
    ground: float
    root_velocity: Floats  # (3,), metres a second; zero unless it plays in place
    leg: float  # its length
    max_drift: float  # the limit of the finding `slide`
    supports: dict[str, list[MeasuredPlant]] = field(default_factory=dict)  # of hands, knees, seat and trunk


def playback(work: Footwork) -> Playback:
    rig, skeleton = work.rig, work.rig.skeleton
    above = _bones(work)
    place = {node: index for index, node in enumerate(above)}
    root_velocity = np.zeros(3) if work.root_velocity is None else work.root_velocity
    return Playback(
        fps=work.clip.fps,
        start=work.start,
        nodes=tuple(above),
        names=tuple(map(rig.label, above)),
        parents=tuple(place.get(parent, -1) for parent in above.values()),
        roles={role: place[node] for role, node in skeleton.roles.items() if node in place},
        joints=rig.trace(work.clip, [*map(Marker, above)]).swapaxes(0, 1),
        feet={role: _track(foot, work.ground, root_velocity) for role, foot in work.feet.items()},
        supports={name: support.listed() for name, support in work.supports.items()},
        ground=work.ground,
        root_velocity=root_velocity,
        leg=rig.leg_length,
        max_drift=MAX_DRIFT * rig.leg_length,
    )


def _bones(work: Footwork) -> dict[int, int]:
    """The body's joints, each with the one that it is drawn from. Handles and a root on the ground are left out."""
    skeleton, legs = work.rig.skeleton, work.rig.legs
    lines = [lineage(skeleton.parents, leg.hip)[:-1] for leg in legs]
    lines += [lineage(skeleton.parents, skeleton.roles["hips"])] if "hips" in skeleton.roles else []
    top = next((node for node in reversed(lines[0]) if all(node in line for line in lines)), None)
    loose = {leg.ankle: leg.knee for leg in legs if leg.knee is not None and leg.ankle is not None}
    loose = {ankle: knee for ankle, knee in loose.items() if knee not in lineage(skeleton.parents, ankle)}
    own = {*work.rig.nodes, *work.joints}
    shown = {top, *loose, *(leg.hip for leg in legs)}
    for node in skeleton.order:
        if skeleton.parents[node] in shown:
            shown.add(node)
    return {node: loose.get(node, skeleton.parents[node]) for node in skeleton.order if node in shown and node in own}


def _track(foot: Foot, ground: float, root_velocity: Floats) -> FootTrack:
    points, drags = (
        foot.sole.carried(-root_velocity).contact_points(),
        [(start, stop - 1) for start, stop in foot.drags.tolist()],
    )
    return FootTrack(points, foot.sole.height - ground, foot.drift, foot.listed(), drags)
