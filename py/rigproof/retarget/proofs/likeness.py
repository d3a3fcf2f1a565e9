"""Is it the same motion: do the limbs point as the source's do, and does the body go the way that it faces?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rigproof.contacts.footwork import Footwork
from rigproof.contacts.grounding.curves import EASE_SECONDS
from rigproof.contacts.soles import HORIZONTAL
from rigproof.findings import Finding, quantity
from rigproof.maths.arrays import Floats, crosses, dots, lengths, units
from rigproof.maths.series import Flags, flags_of, median, smoothed, widened
from rigproof.maths.transforms import UP
from rigproof.model import Marker
from rigproof.retarget.proofs.pair import Pair

MAX_LIMB_DEG = (12.0, 35.0)  # for human proportions, and for a stylised body
MAX_FACING_DEG = 45.0
SWAY_SECONDS = 0.25  # each way: over this, the sway of the hips is not travel
SLOWEST = 0.15  # legs a second: a body that is slower on the whole has no direction of travel


def check_limbs(pair: Pair) -> Finding:
    """The median over the clip for each bone, and the worst of those.

    It only warns where an arm is over the limit just to keep a hand's contact, and the bones as a whole are within it.
    """
    if not (angles := list(_angles_deg(pair))):
        return Finding.skipped("limb_angle", "It has no limb that the source has.")
    node, _, own = max(angles, key=lambda each: float(median(each[2])))
    shape, worst, limit = pair.shape, float(median(own)), MAX_LIMB_DEG[pair.shape.stylised]
    kind = f"a stylised body: {shape.unlike_a_person}" if shape.stylised else "human proportions"
    message = f'"{node}" is farthest from its source, by a median of {quantity(worst, "°")}. The limits are for {kind}.'
    cure = "Check the roles of that limb. If they are right, its contacts ask for another pose on this body."
    finding = Finding.at_most("limb_angle", worst, limit, message, unit="°", cure=cure, node=node)
    if finding.status == "pass":
        return finding
    free = max(float(median(own * ~_in_contact(pair, role))) for _, role, own in angles)
    if max(free, float(median(np.concatenate([own for *_, own in angles])))) > limit:
        return finding
    return replace(finding, status="warn", message=f"{message} That keeps a hand on what it touches.", cure="")


def _in_contact(pair: Pair, role: str) -> Flags:
    """From the source's first frame of motion: that limb's hand is at, or on its way to or from, a contact."""
    work, flags = pair.source.footwork, np.zeros(pair.clip.frames, dtype=bool)
    for touch in pair.source.touches:
        flags[touch.frames] |= role in touch.hands
    if role in work.supports:
        flags |= flags_of(work.supports[role].runs, pair.clip.frames)
    return widened(flags, round(EASE_SECONDS * work.clip.fps * work.slowed))[work.start :]


def _angles_deg(pair: Pair) -> Iterator[tuple[str, str, Floats]]:
    """By bone, with its limb's role. A limb with no middle joint, or a bird's knee, on one side is taken as a whole."""
    motion, bones, placed = pair.source.motion, pair.target.bones, pair.placed
    for limb in pair.rig.limbs:
        role = limb.role
        if role not in motion.ends or role not in bones.ends or (pair.holds and not limb.bears_weight):
            continue
        names = [name for name in bones.of_limb(role) if name != role and name in motion.joints]
        names = names[:1] if role in bones.bird_legs ^ motion.bones.bird_legs else names
        nodes, end = [bones[name].node for name in names], Marker(bones[role].node) if role in bones else limb.end
        was = np.diff([*(motion.joints[name] for name in names), motion.ends[role]], axis=0)
        now = np.diff([*map(placed.origin, nodes), placed.marker(end)], axis=0) @ bones.heading
        angles = np.degrees(np.arccos(np.clip(dots(units(was), units(now)), -1.0, 1.0)))
        for node, own in zip(nodes, np.nan_to_num(angles[:, pair.source.footwork.start :], nan=180.0), strict=True):
            yield pair.rig.label(node), role, own


def check_facing(pair: Pair) -> Finding:
    """The way that the character's front points as it travels, against the source's; or else as it stands."""
    source, work = pair.source, pair.work
    was, now = _left(source.footwork) @ source.motion.bones.heading, _left(work) @ pair.target.bones.heading
    angle = _mean_angle_deg(was, now)
    message = "It faces as its source does."
    steps = _travel(source.motion.hips + source.belt, was, work)
    if lengths(steps).sum() * work.clip.fps > SLOWEST * source.rig.leg_length * max(len(steps), 1):
        angle = max(angle, _mean_angle_deg(steps, _travel(work.hips + pair.belt, _left(work), work)))
        message = "It faces the way that it travels, as its source does."
    if not angle <= MAX_FACING_DEG:
        message = f"It is turned by {quantity(angle, '°')} from its source, or from the way that it should travel."
    cure = "Check its facing and its left and right with `rigproof check`."
    return Finding.at_most("facing", angle, MAX_FACING_DEG, message, unit="°", cure=cure)


def _left(work: Footwork) -> Floats:
    """(frames, 3): across the hips, level. It is short while the body lies on its side."""
    sides = [work.joints[leg.hip] * (1 if leg.role.startswith("left") else -1) for leg in work.rig.legs[:2]]
    return np.asarray(units(sides[0] + sides[-1]) * HORIZONTAL)


def _travel(path: Floats, left: Floats, work: Footwork) -> Floats:
    """(steps, 3): leftward, 0 and forward, in the body's own terms."""
    steps = np.diff(path, axis=0)
    own = np.column_stack([dots(steps, left[1:]), np.zeros(len(steps)), dots(steps, crosses(left[1:], UP))])
    return smoothed(own[work.start :], round(SWAY_SECONDS * work.clip.fps))


def _mean_angle_deg(first: Floats, second: Floats) -> float:
    """Long vectors count for more."""
    cosine = dots(first, second).sum() / max(float((lengths(first) * lengths(second)).sum()), 1e-12)
    return float(np.degrees(np.arccos(np.clip(cosine, -1.0, 1.0))))
