"""The character's mesh against the ground, wherever the source stands or rests on it."""

import numpy as np

from rigproof.contacts.findings import MAX_DEPTH
from rigproof.contacts.ground import levels_of
from rigproof.contacts.mesh_slips import sole_slips
from rigproof.findings import Finding
from rigproof.maths.arrays import lengths
from rigproof.maths.series import flags_of
from rigproof.retarget.proofs.pair import Pair, worst_of
from rigproof.retarget.skin import joined

MAX_SOLE = (0.015, 0.03)  # of a leg, of skate and of height: for human proportions, and for a stylised body
MAX_SUPPORT = (MAX_DEPTH, 2 * MAX_DEPTH)  # likewise, from a hand, a knee or the seat to the ground

_BEARING = {"Hand": ("Hand",), "Knee": ("UpperLeg", "LowerLeg")}
_EDIT = "If the source does not stand there, trim that plant in its .contacts.json."


def check_soles(pair: Pair) -> list[Finding]:
    """`skate` and `sole_height`, over every frame of each of the source's plants."""
    work, size = pair.source.footwork, pair.rig.leg_length
    legs = [leg for leg in pair.rig.legs if leg.role in pair.shape.soles and leg.role in work.feet]
    if not (count := sum(len(work.feet[leg.role].plants) for leg in legs)):
        return [Finding.skipped(id, "No foot is ever planted.") for id in ("skate", "sole_height")]
    levels, skates, heights = levels_of(work), {}, {}
    for leg in legs:
        foot, name = work.feet[leg.role], pair.rig.label(leg.nodes[-1] if leg.ankle is None else leg.ankle)
        skates[name], heights[name] = np.zeros((2, pair.clip.frames))
        steps = np.where(levels[leg.role].stairs, levels[leg.role].under - work.ground, 0.0)
        for (start, stop), step in zip(foot.plants.tolist(), steps.tolist(), strict=True):
            points = pair.placed.during(slice(start, stop)).points(pair.shape.soles[leg.role])
            lowest = points[..., 1].min(axis=1)
            heights[name][start:stop] = np.abs(lowest - pair.floor - step * pair.scale)
            skates[name][start + 1 : stop] = lengths(sole_slips(points + pair.belt[start:stop, None], size))
    limit, plants = MAX_SOLE[pair.shape.stylised] * size, f"{count} plants" if count > 1 else "its one plant"
    skate = f"The soles hold still in {plants}.", "A sole slides in {frames}, {node} the most."
    height = (
        f"The soles are on the floor or their step in {plants}.",
        "A planted sole is above or below its floor in {frames}, {node} the most.",
    )
    return [
        worst_of("skate", skates, limit, "m", *skate, _EDIT),
        worst_of("sole_height", heights, limit, "m", *height, _EDIT),
    ]


def check_supports(pair: Pair) -> Finding:
    """Hands, knees and seat, while the source's are on the ground. They may be as far from it as the source's are."""
    work, parts, gaps = pair.source.footwork, pair.shape.parts, {}
    if not pair.shape.has_mesh:
        return Finding.skipped("supports", "It has no mesh to measure.")
    for name, support in work.supports.items():
        bones = [name[:-4] + bone for bone in _BEARING.get(name[-4:], ())]
        names = ("trunk", "leftUpperLeg", "rightUpperLeg") if name == "seat" else bones
        frames = np.flatnonzero(support.grounded & flags_of(support.runs, pair.clip.frames))
        if len(frames) and (outlines := [parts[each].outline for each in names if each in parts]):
            height = pair.skinned(frames).points(joined(outlines))[..., 1].min(axis=1) - pair.floor
            has_mesh = any(part.name == name and part.hulls for part in work.rig.parts)
            own = (support.height[frames] - work.ground) * pair.scale * has_mesh
            node = next((part.node for part in pair.rig.parts if part.name == name), int(outlines[0].nodes[0]))
            gaps[pair.rig.label(node)] = gap = np.zeros(pair.clip.frames)
            gap[frames] = np.abs(height - np.clip(height, np.minimum(own, 0.0), np.maximum(own, 0.0)))
    if not gaps:
        return Finding.skipped("supports", "No hand, knee or seat is ever on the ground.")
    limit = MAX_SUPPORT[pair.shape.stylised] * pair.rig.leg_length
    passed = "Hands, knees and seat are on the ground where the source's are."
    failed = "What should bear on the ground is above it or in it in {frames}, {node} the most."
    return worst_of("supports", gaps, limit, "m", passed, failed, "Its limbs may be too short for this pose.")
