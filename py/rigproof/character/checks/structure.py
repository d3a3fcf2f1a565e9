"""The finding `structure`: faults in a character's skeleton, skin and clips, and what causes trouble in engines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rigproof.character.checks import four_weights
from rigproof.character.checks.clips import moves
from rigproof.character.checks.placement import listed
from rigproof.findings import Finding, Status, quantity
from rigproof.formats.gltf import GltfDocument
from rigproof.maths.arrays import angle_deg, length
from rigproof.model import Mesh
from rigproof.model.mesh import MIN_WEIGHT
from rigproof.rig.bone_map.chains import MIN_MASS, Bones
from rigproof.rig.bone_map.orientation import SIDECAR, between, has_tail, sole_height
from rigproof.rig.bone_map.resolve import BoneMap
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.roles import SIDES

SAME_POINT = 1e-4  # of the body's size
MAX_SPINE_BEND_DEG = 60.0  # from the legs' up; a hunched zombie has 45°
MAX_TAILED_SPINE_BEND_DEG = 120.0  # a bird's or a dinosaur's spine is level
MAX_SKIN_TO_BONE = 0.5  # of the body's size, on average; a chibi's large head makes 0.25
MIN_SPREAD = 0.1  # of the body's size: the least that its skeleton spans
MAX_OFF_GROUND = 0.1  # of the height
WEIGHT_TOLERANCE = 0.05  # on a vertex's sum; weights in 8 bits are off by up to 0.02
POSE_SECONDS = 0.25  # a still clip no longer than this is a stored pose, not motion that was lost
MIN_BONES_INSIDE = 0.5  # of those with a role: a mesh that encloses fewer is a prop or a floor, and not the body
MAX_T_POSE_DEG = 20.0  # of an arm from level


@dataclass(frozen=True)
class Fault:
    finding: Finding
    repair: Literal["move", "weights", "cloth keys", "names"] | None = None  # None: it takes an artist


def find_faults(document: GltfDocument, rest: RestPose, bone_map: BoneMap) -> list[Fault]:
    """Failures first."""
    faults = [
        *_second_armature(document, rest),
        *_collapsed_chains(document, rest),
        *_bent_spine(rest, bone_map),
        *_displaced(rest, bone_map),
        *_unskinned(rest, bone_map),
        *_unweighted(rest),
        *_weight_sums(rest),
        *_extra_weights(document, rest),
        *_singular_binds(document, rest),
        *_frozen_clips(document, bone_map),
        *_keyed_cloth(document, rest),
        *_engine_traps(document, rest, bone_map),
    ]
    return sorted(faults, key=lambda fault: fault.finding.status != "fail")


def check_structure(faults: list[Fault]) -> Finding:
    """One finding that lists every fault, with the measure of the first.

    With several failures the measure is their summed excess over the limits, so that a waiver notices any worsening.
    """
    if not faults:
        return Finding("structure", "pass", "Its skeleton, weights, bind matrices and clips are in order.", 0, 0)
    findings = [fault.finding for fault in faults]
    message, cure = (
        " ".join(filter(None, texts)) for texts in zip(*((f.message, f.cure) for f in findings), strict=True)
    )
    excesses = [abs((f.measured or 0) - (f.limit or 0)) for f in findings if f.status == "fail"]
    if len(excesses) > 1:
        return replace(findings[0], message=message, cure=cure, measured=sum(excesses), limit=0.0, unit="")
    return replace(findings[0], message=message, cure=cure)


def _fault(
    status: Status, message: str, cure: str, measured: float, limit: float = 0, unit: str = "", node: str | None = None
) -> Fault:
    return Fault(Finding("structure", status, message, float(measured), float(limit), unit, cure, node=node))


def _second_armature(document: GltfDocument, rest: RestPose) -> Iterator[Fault]:
    if not rest.armatures:
        return
    parents, own = rest.skeleton.parents, rest.skeleton.nearest_above(list(rest.joints)) >= 0
    stray, joints = [], frozenset[int]().union(*rest.armatures)
    for animation in document.animations:
        nodes = {track.node for track in animation.tracks}
        bones = [node for node in nodes if parents[node] in nodes or node in joints]
        if bones and not own[list(nodes)].any():
            stray.append(animation.name)
    if stray:
        message = f"A second armature has its own clips, which will not move the character: {listed(stray)}."
        yield _fault("fail", message, "Move those clips to the character's armature and delete the other.", len(stray))
    elif len(rest.armatures) > 1:
        message = f"It has {len(rest.armatures)} separate armatures; the one with the most bones was checked."
        yield _fault("warn", message, "Join the armatures, or export one character to a file.", len(rest.armatures), 1)


def _collapsed_chains(document: GltfDocument, rest: RestPose) -> Iterator[Fault]:
    """Unweighted roots, controls and end markers often share a point, and do no harm."""
    if not rest.has_mesh or not (rest.armatures or document.spring_nodes):
        return
    moving, bones = set(np.flatnonzero(rest.mass > MIN_MASS).tolist()) | document.spring_nodes, Bones(rest)
    idle = {node for node in rest.joints if not bones.count[node]}
    idle = {node for node in idle if not rest.hints[node].control and not rest.hints[node].tip}
    statuses: tuple[Status, Status] = ("fail", "warn")
    for status, nodes in zip(statuses, (moving, idle), strict=True):
        count, last = _longest_run_at_one_point(rest, nodes)
        if count > 2:
            name = rest.label(last)
            message = f'A chain of {count} bones, down to "{name}", lies all at one point.'
            yield _fault(status, message, "Place each bone along the part that it bends.", count, 2, node=name)
            return


def _longest_run_at_one_point(rest: RestPose, nodes: set[int]) -> tuple[int, int]:
    """The run's number of bones, and its last bone."""
    parents, runs = rest.skeleton.parents, dict[int, int]()
    together = np.linalg.norm(rest.at - rest.at[list(parents)], axis=1) < SAME_POINT * rest.size
    for node in rest.skeleton.order:
        if node in nodes:
            runs[node] = 1 + (runs.get(parents[node], 0) if together[node] else 0)
    return max(((count, node) for node, count in runs.items()), default=(0, -1))


def _bent_spine(rest: RestPose, bone_map: BoneMap) -> Iterator[Fault]:
    roles, stance = bone_map.nodes, bone_map.stance
    thighs, shoulders = between(rest, roles, "UpperLeg"), between(rest, roles, "UpperArm")
    if bone_map.body != "biped" or stance.up is None or not stance.up_is_sure or thighs is None or shoulders is None:
        return
    if stance.doubt or stance.up_from == SIDECAR:
        return
    bend = angle_deg(shoulders - thighs, stance.up)
    limit = MAX_TAILED_SPINE_BEND_DEG if has_tail(rest, roles, stance.upright) else MAX_SPINE_BEND_DEG
    if bend > limit and length(shoulders - thighs) > 0.1 * rest.size:
        message = f"Its feet and its spine disagree about up by {bend:.0f}°."
        yield _fault("fail", message, "Put the spine and the legs in one standing rest pose.", bend, limit, "°")


def _displaced(rest: RestPose, bone_map: BoneMap) -> Iterator[Fault]:
    if not rest.has_mesh:
        return
    volume, bones = rest.volume, rest.at[rest.mass > MIN_MASS]
    apart = float(volume.areas @ np.linalg.norm(volume.points - rest.at[volume.owners], axis=1))
    rebind = "Apply the transforms of mesh and armature, and bind them again."
    if rest.armatures and len(bones) > 3 and apart > MAX_SKIN_TO_BONE * rest.size:
        message = f"The mesh is far from its skeleton: {quantity(apart, 'm')} from its bones, on average."
        yield _fault("fail", message, rebind, apart, MAX_SKIN_TO_BONE * rest.size, "m")
    elif rest.armatures and len(bones) > 5 and (spread := length(np.ptp(bones, axis=0)) / rest.size) < MIN_SPREAD:
        yield _fault("fail", f"Its skeleton spans only {spread:.1%} of its mesh.", rebind, spread, MIN_SPREAD, "×")
    low, high = rest.vertices.min(axis=0), rest.vertices.max(axis=0)
    away, size = length(np.clip(0.0, low, high)), float((high - low).max())
    recentre = "Run `rigproof fix` to stand it on the origin."
    if away > size:
        fault = _fault("fail", f"The mesh is {quantity(away, 'm')} from the origin.", recentre, away, size, "m")
        yield replace(fault, repair="move")
    elif bone_map.body != "other" and bone_map.stance.upright[1] == 1:
        sole = sole_height(rest, bone_map.nodes, bone_map.body, rest.vertices[:, 1])
        if abs(sole) > (limit := MAX_OFF_GROUND * (high - low)[1]) and not (bone_map.flies and sole > 0):
            message = f"Its feet are {quantity(abs(sole), 'm')} {'above' if sole > 0 else 'below'} the ground."
            yield _fault("warn", message, recentre, abs(sole), limit, "m")


def _unskinned(rest: RestPose, bone_map: BoneMap) -> Iterator[Fault]:
    """Rigid parts that are parented to the bones count as a skin."""
    meshes, bones = rest.model.meshes, list(bone_map.nodes.values()) or sorted(rest.joints)
    if not rest.has_mesh or not (rest.armatures or bone_map.nodes) or not all(mesh.rigid for mesh in meshes):
        return
    lines = ([node, *rest.above(node)] for node in {int(mesh.joint_nodes[0]) for mesh in meshes})
    carriers = {next((node for node in line if node in rest.joints), -1) for line in lines} - {-1}
    if len(carriers) > (bone_map.body != "other"):  # a sword in a hand does not move a body with limbs
        return
    low, high = rest.vertices.min(axis=0), rest.vertices.max(axis=0)
    is_body = ((low <= rest.at[bones]) & (rest.at[bones] <= high)).all(axis=1).mean() > MIN_BONES_INSIDE
    message = "It has a skeleton, but no mesh is skinned: the mesh stays as it is when the bones move."
    cure = "Bind the mesh to the armature, and export it with skinning."
    yield _fault("fail" if is_body else "warn", message, cure, len(meshes))


def is_unweighted(mesh: Mesh) -> NDArray[np.bool_]:
    return np.asarray(np.maximum(mesh.weights, 0).sum(axis=1) <= MIN_WEIGHT)


def _unweighted(rest: RestPose) -> Iterator[Fault]:
    nan, bare = Counter[str](), Counter[str]()
    for mesh in rest.model.meshes:
        unsound = np.zeros(len(mesh.weights), bool) if mesh.nan_weights is None else mesh.nan_weights
        nan[mesh.name or "a mesh"] += int(unsound.sum())
        bare[mesh.name or "a mesh"] += int((is_unweighted(mesh) & ~unsound).sum())
    if not (count := nan.total() + bare.total()):
        return
    messages = [
        f"The weights of {_vertices(nan.total())} in {listed(list(+nan))} are NaN, which tears or hides the mesh.",
        f"No bone moves {_vertices(bare.total())} in {listed(list(+bare))}: unweighted, they stay behind.",
    ]
    message = " ".join(text for text, counts in zip(messages, (nan, bare), strict=True) if counts.total())
    from rigproof.character.checks.unweighted import fill_weights  # it brings in the code for cloth

    if fill_weights(rest.model.meshes) is None:
        yield _fault("fail", message, "Weight them to a bone: they are too many, or too far from any that are.", count)
    else:
        cure = "Run `rigproof fix` to give them the weights of their neighbours."
        yield replace(_fault("fail", message, cure, count), repair="weights")


def _weight_sums(rest: RestPose) -> Iterator[Fault]:
    bad, cut_short = Counter[str](), 0
    for mesh in rest.model.meshes:
        if not mesh.rigid:
            totals, least = mesh.weights.sum(axis=1), mesh.weights.min(axis=1)
            wrong = ~is_unweighted(mesh) & ((np.abs(totals - 1) > WEIGHT_TOLERANCE) | (least < -MIN_WEIGHT))
            if mesh.nan_weights is not None:
                wrong &= ~mesh.nan_weights
            dropped = wrong & (totals < 1) & (least > 0)  # every slot is full: a fifth weight was cut
            cut_short += int(dropped.sum())
            bad[mesh.name or "a mesh"] += int((wrong & ~dropped).sum())
    if count := bad.total():
        message = f"The weights of {_vertices(count)} in {listed(list(+bad))} are negative or do not add up to 1."
        yield replace(_fault("fail", message, "Run `rigproof fix` to normalise them.", count), repair="weights")
    if cut_short:
        message = f"The export dropped weights from {_vertices(cut_short)} without normalising the rest."
        yield _fault("warn", message, "Limit the weights to four, then normalise them.", cut_short)


def _extra_weights(document: GltfDocument, rest: RestPose) -> Iterator[Fault]:
    if not (cut := four_weights.cut_to_four(rest.model.meshes)):
        return
    most = max(int(np.count_nonzero(mesh.weights > 0, axis=1).max()) for mesh in rest.model.meshes)
    error, joint = four_weights.error_when_bent(cut, rest)
    message = (
        f"Vertices have up to {most} weights, and many engines keep only four. Cut to four, they move by up to "
        f'{quantity(error, "m")} when "{rest.label(joint)}" bends {four_weights.BEND_DEG:g}°'
    )
    if played := four_weights.error_in_clips(cut, rest, document.animations):
        message += f', and by {quantity(played[0], "m")} in the clip "{played[1]}"'
        error = max(error, played[0])
    cure = "If that would show, limit them yourself (in Blender: Weights > Limit Total) and repaint."
    yield _fault("warn", f"{message}.", cure, error, 0, "m", rest.label(joint))


def _vertices(count: int) -> str:
    return f"{count:,} {'vertex' if count == 1 else 'vertices'}"


def _singular_binds(document: GltfDocument, rest: RestPose) -> Iterator[Fault]:
    singular = set[int]()
    for skin in document.skins:
        stretches = np.linalg.svd(skin.inverse_binds[:, :3, :3], compute_uv=False)
        singular.update(skin.joint_nodes[stretches[:, 2] <= 1e-7 * stretches[:, 0]].tolist())
    if names := [rest.label(node) for node in sorted(singular)]:
        message = f"The bind matrix of {listed(names)} is singular: it flattens whatever is weighted to it."
        yield _fault(
            "fail", message, "Give those bones a scale that is not zero, and bind again.", len(names), node=names[0]
        )


def _frozen_clips(document: GltfDocument, bone_map: BoneMap) -> Iterator[Fault]:
    """A still clip is allowed where it supplies the pose of a skeleton with no usable rest pose."""
    animations = document.animations
    if animations and not any(clip.other_channels or any(map(moves, clip.tracks)) for clip in animations):
        lost = bone_map.stance.clip is None and any(np.ptp(clip.span) > POSE_SECONDS for clip in animations)
        message = f"Every clip is frozen: nothing moves in {listed([clip.name for clip in animations])}."
        cure = "If they should move, bake the actions to the deforming bones and export again."
        yield _fault("fail" if lost else "warn", message, cure, len(animations))


def _keyed_cloth(document: GltfDocument, rest: RestPose) -> Iterator[Fault]:
    """Keys on cloth bones. Without springs, only names identify those bones, and the keys may be intended."""
    named = {node for node in rest.joints if rest.hints[node].cloth} if rest.armatures else set()
    for cloth in (document.spring_nodes, named):
        keyed = [(clip, track) for clip in document.animations for track in clip.tracks if track.node in cloth]
        if not keyed:
            continue
        clips, bone = list(dict.fromkeys(clip.name for clip, _ in keyed)), rest.label(keyed[0][1].node)
        message = f'Cloth bones such as "{bone}" are keyed in {listed(clips)}, and the keys will fight'
        if cloth is named:
            cure = "If your engine is to swing them, export the clips without those bones."
            yield _fault("warn", f"{message} any springs that an engine adds.", cure, len(clips), node=bone)
        else:
            cure = "Run `rigproof fix` to delete those keys."
            yield replace(_fault("fail", f"{message} their springs.", cure, len(clips), node=bone), repair="cloth keys")
        return


def _engine_traps(document: GltfDocument, rest: RestPose, bone_map: BoneMap) -> Iterator[Fault]:
    if repeated := [name for name, count in Counter(rest.skeleton.names).items() if name and count > 1]:
        message = f"Node names are repeated ({listed(repeated)}), so an engine may rename them or pick the wrong one."
        cure = "Run `rigproof fix` to give each node its own name."
        yield replace(_fault("warn", message, cure, len(repeated)), repair="names")
    roles, up = bone_map.nodes, bone_map.stance.upright
    arms = [[roles.get(side + part, -1) for part in ("UpperArm", "Hand")] for side in SIDES] if document.vrm else []
    droop = max(
        (abs(90 - angle_deg(rest.at[arm[1]] - rest.at[arm[0]], up)) for arm in arms if -1 not in arm), default=0
    )
    if droop > MAX_T_POSE_DEG:
        message = f"A VRM must rest in a T-pose, and its arms are {droop:.0f}° from level."
        yield _fault("warn", message, "Export it in a T-pose.", droop, MAX_T_POSE_DEG, "°")
    if not rest.has_mesh and not rest.model.meshes:
        yield _fault(
            "warn", "It has no mesh.", "That is right for a file of clips; otherwise export the mesh too.", 0, 1
        )
    if document.losses:
        yield _fault("warn", " ".join(document.losses), "", len(document.losses))
    if missing := document.missing_textures:
        message = f"A texture cannot be read: {missing[0].cause.rstrip('.')}."
        yield _fault("warn", message, missing[0].cure, len(missing))
