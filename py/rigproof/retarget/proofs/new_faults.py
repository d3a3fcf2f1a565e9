"""Pops, backward knees and an open seam, as `contacts` measures them, where the source has none."""

import numpy as np

from rigproof.contacts.findings import (
    MAX_BACKWARD_DEG,
    MAX_POP,
    MAX_SEAM,
    POP_FRAMES,
    pop_sizes,
    stretches,
)
from rigproof.contacts.footwork import Footwork
from rigproof.contacts.knees import backward_deg
from rigproof.findings import Finding, quantity
from rigproof.maths.arrays import length, lengths
from rigproof.maths.series import Flags, runs_of, widened
from rigproof.retarget.proofs.pair import Pair
from rigproof.retarget.shape import pop_scale
from rigproof.rig.bones import limb_roles

NEARLY = 0.5  # of a limit: a fault this large in the source is the source's, though longer limbs take it over
_REPORT = "That is a fault in Rigproof, unless a role is wrong: see `rigproof check`."


def _counted(id: str, new: dict[str, Flags], passed: str, failed: str) -> Finding:
    """The number of stretches of frames in which any of these bones has the fault."""
    frames = np.any(list(new.values()), axis=0)
    if not frames.any():
        return Finding(id, "pass", passed, 0, 0)
    first = int(frames.argmax())
    node = next(name for name, flags in new.items() if flags[first])
    message = f'{failed} in {stretches(frames)}, first "{node}". The source has no such fault there.'
    return Finding(id, "fail", message, len(runs_of(frames)), 0, "", _REPORT, first, node)


def _gain(pair: Pair) -> float:
    """How many times farther the same rotations move a joint: the greatest ratio of a limb to the source's."""
    now, was = pair.target.bones, pair.source.motion.bones
    spans = [
        [length(each.ends[role] - each[limb_roles(role)[0]].joint) for each in (now, was)]
        for role in now.ends
        if role in was.ends
    ]
    return max([pop_scale(pair.rig) / was.rig.leg_length, *(own / other for own, other in spans)])


def check_pops(pair: Pair) -> Finding:
    """A jump is the source's if that has one within a few frames, or if the same joint swerves as much there."""
    was, start = pair.source.footwork, pair.work.start
    sizes = np.pad(pop_sizes(pair.work), ((0, 0), (start, 0)))
    popped = sizes > MAX_POP * pop_scale(pair.rig)
    if popped.any():
        popped[:, start:] &= ~widened(pop_sizes(was).max(axis=0) > 0, POP_FRAMES)
    names = {bone.node: name for name, bone in pair.target.bones.by_name.items()}
    for joint, frame in np.argwhere(popped).tolist():
        if (path := pair.source.motion.joints.get(names.get(pair.work.nodes[joint], ""))) is not None:
            swerve = lengths(np.diff(path[max(frame - 2, 0) : frame + 2], 2, axis=0)).max(initial=0.0)
            popped[joint, frame] = sizes[joint, frame] > swerve * _gain(pair)
    new = dict(zip(map(pair.rig.label, pair.work.nodes), popped, strict=True))
    return _counted("pops", new, "No joint jumps where the source's does not.", "Joints jump")


def check_knees(pair: Pair) -> Finding:
    was, new = pair.source.footwork, {}
    own = {leg.role: leg for leg in was.rig.legs}
    for leg in pair.rig.legs:
        if leg.knee is not None and leg.ankle is not None:
            bent = backward_deg(pair.work, leg) > MAX_BACKWARD_DEG
            if bent.any() and leg.role in own:
                bent &= ~widened(backward_deg(was, own[leg.role]) > NEARLY * MAX_BACKWARD_DEG, POP_FRAMES)
            new[pair.rig.label(leg.knee)] = bent
    if not new:
        return Finding.skipped("knees", "Its legs have no knees.")
    return _counted("knees", new, "No knee bends backwards where the source's does not.", "A knee bends backwards")


def check_seam(pair: Pair) -> Finding:
    was, work = pair.source.footwork, pair.work
    if was.loop is None:
        return Finding.skipped("seam", "It is not a loop.")
    (own, _), (gap, node) = _widest_jump(was), _widest_jump(work)
    if gap <= max(MAX_SEAM * pop_scale(pair.rig), own * _gain(pair) / NEARLY):
        return Finding(
            "seam",
            "pass",
            "It loops cleanly." if gap <= MAX_SEAM * pop_scale(pair.rig) else "Its seam is open, as the source's is.",
            0,
            0,
        )
    message = f'"{node}" jumps by {quantity(gap, "m")} as the loop starts again, and does not in the source.'
    return Finding("seam", "fail", message, 1, 0, "", _REPORT, pair.clip.frames - 1, node)


def _widest_jump(work: Footwork) -> tuple[float, str]:
    jumps = work.loop.jumps(work.paths[:, work.start :]) if work.loop else np.zeros(1)
    return float(jumps.max()), work.rig.label(work.nodes[int(jumps.argmax())])
