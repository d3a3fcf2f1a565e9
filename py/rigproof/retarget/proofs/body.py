"""The character's mesh against itself: hands that should meet it, and limbs that should not be in it."""

from dataclasses import replace

import numpy as np

from rigproof.contacts.findings import stretches
from rigproof.findings import Finding, in_words
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints
from rigproof.retarget.blocks import depths, faces_of, obstacles
from rigproof.retarget.proofs.pair import Pair, worst_of
from rigproof.retarget.shape import Shape
from rigproof.retarget.skin import Placed, nearest_pairs, sampled_frames
from rigproof.retarget.touches import RATE
from rigproof.rig.motion import Motion, copy_pose

MAX_GAP = (0.02, 0.04)  # of the height: for human proportions, and for a stylised body
INSIDE = 0.01  # of the height: a vertex that is less deep only presses on the body
LEFT_INSIDE = 0.5  # of what copying rotations gives
UNSEEN_PERCENT = 0.5  # of the limbs' vertices: too few to see, whatever copying gives
INSIDE_RATE, INSIDE_FRAMES = 3.0, 16  # frames that are looked at: so many a second, and so many more in any clip


def check_hands(pair: Pair) -> Finding:
    """From the hand's skin to the skin of the part that the source's hand touches."""
    shape, gaps, named = pair.shape, dict[str, Floats](), dict[str, list[float]]()
    for touch in pair.source.touches:
        if touch.hand not in shape.parts or touch.part not in shape.parts:
            continue
        arm = next(limb for limb in pair.rig.limbs if limb.role == touch.hand)
        own = gaps.setdefault(pair.rig.label(arm.nodes[-1]), np.zeros(pair.clip.frames))
        frames = touch.frames[:: max(round(pair.clip.fps / RATE), 1)]
        found = [
            np.linalg.norm(
                nearest_pairs(*(some.points(shape.parts[name].surface) for name in (touch.hand, touch.part))), axis=1
            )
            for _, some in pair.skinned(frames).batches()
        ]
        own[touch.frames] = np.interp(touch.frames, frames, np.concatenate(found))
        what = (
            "the hands meet"
            if len(touch.hands) == 2
            else f"the {in_words(touch.hand)} is on the {in_words(touch.part)}"
        )
        named.setdefault(what, []).append(float(own[touch.frames].max()))
    if not gaps:
        return Finding.skipped("hand_gap", "No hand meets the other hand or the body.")
    limit = MAX_GAP[shape.stylised] * shape.height
    passed = f"As in the source, {'; '.join(named)}."
    lost = "; ".join(what for what, worst in named.items() if not max(worst) <= limit)
    failed = f"In the source {lost}. Here a gap is left in {{frames}}, the widest at {{node}}."
    cure = "Its arms are too short, or too stiff, to reach there. Change them, or choose another clip."
    return worst_of("hand_gap", gaps, limit, "m", passed, failed, cure)


def check_intrusion(pair: Pair) -> Finding:
    """The mean percentage of arm and thigh vertices that are in the body, of those that are outside it at rest."""
    shape = pair.shape
    if pair.holds:
        shape = replace(shape, vertices={role: own for role, own in shape.vertices.items() if role.endswith("Foot")})
    if not shape.vertices:
        return Finding.skipped("intrusion", "It is measured on the mesh of a biped.")
    frames = sampled_frames(pair.clip, INSIDE_RATE, pair.source.footwork.start, INSIDE_FRAMES)
    now = percent_inside(shape, pair.skinned(frames))
    was = float(percent_inside(shape, _copied(pair, frames)).sum(axis=0).mean())
    totals, limit = now.sum(axis=0), max(LEFT_INSIDE * was, UNSEEN_PERCENT)
    message = f"{totals.mean():.1f}% of the limbs' vertices are inside the body; copying rotations leaves {was:.1f}%."
    if totals.mean() > limit:
        message += f" They are in it in {stretches(np.interp(np.arange(pair.clip.frames), frames, totals) > limit)}."
    role = list(shape.vertices)[int(now.sum(axis=1).argmax())]
    node = next(pair.rig.label(limb.hip) for limb in pair.rig.limbs if limb.role == role) if totals.any() else None
    cure = "To clear this body, a limb would have to leave its pose or its contact. Choose a more open clip."
    frame = int(frames[totals.argmax()]) if totals.any() else None
    return Finding.at_most("intrusion", totals.mean(), limit, message, unit="%", cure=cure, frame=frame, node=node)


def _copied(pair: Pair, frames: Ints) -> Placed:
    """The character with the source's rotations and nothing else."""
    whole = pair.source.motion
    tracks = ({name: each[frames] for name, each in own.items()} for own in (whole.rotations, whole.joints, whole.ends))
    posed = copy_pose(Motion(whole.bones, *tracks), pair.target.bones, np.zeros((len(frames), 3)))
    return Placed.of_posed(posed, pair.shape.nodes, np.arange(len(frames)))


def percent_inside(shape: Shape, placed: Placed) -> Floats:
    """(limbs, frames), of all the limbs' vertices together, in the order of `shape.vertices`."""
    limbs, counts = {limb.role: limb for limb in shape.rig.limbs}, np.zeros((len(shape.vertices), len(placed)))
    for rows, some in placed.batches():
        planes = faces_of(shape.blocks, some)
        for own, (role, patch) in zip(counts, shape.vertices.items(), strict=True):
            deepest = depths(planes[:, :, obstacles(shape.blocks, limbs[role])], some.points(patch)).max(axis=1)
            own[rows] = (deepest > INSIDE * shape.height).sum(axis=1)
    return 100 * counts / sum(map(len, shape.vertices.values()))
