"""What a conversion promises, measured on the file as it was written and read back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rigproof.contacts.editing.editor import Editor
from rigproof.contacts.editing.placing import floor_of, leeway
from rigproof.contacts.editing.wishes import Wishes
from rigproof.contacts.footwork import Footwork
from rigproof.contacts.lock.verdict import worsened
from rigproof.contacts.root_motion import IN_PLACE_RANGE
from rigproof.findings import Finding, quantity
from rigproof.formats.gltf import GltfDocument
from rigproof.jobs.clip_files import ClipFile
from rigproof.jobs.clip_writing import Written, credit_of
from rigproof.jobs.contacts import ClipReport
from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import lengths
from rigproof.model import Clip, Marker

SAME_POSE = 0.002  # of the body's size: 1.7 mm on an adult
SAME_HUMANOID = 0.05  # likewise, for a skeleton that has lost the bones without a role
MAX_CREDIT = 200  # letters of it that are repeated
MIRRORED = 0.05  # of a leg


def pose(opened: ClipFile, wanted: Clip, written: Written, back: ClipFile, got: Clip, is_reduced: bool) -> Finding:
    """Is every joint where the edits put it, in every frame?"""
    old, basis = opened.skeleton, opened.upright * opened.metres
    numbers = written.numbers or {node: node for node in old.order}
    face = opened.document.vrma.face_nodes if isinstance(opened.document, GltfDocument) and opened.document.vrma else ()
    nodes = [node for node in numbers if node not in face]
    if not nodes:
        return Finding.skipped("pose", "It moves no node.")
    own = wanted.trace(old, [*map(Marker, nodes)], basis)
    theirs = got.trace(
        back.skeleton, [Marker(numbers[node]) for node in nodes], basis if written.basis is None else written.basis
    )
    apart = lengths(theirs - own)
    place, frame = divmod(int(apart.argmax()), apart.shape[1])
    size = opened.rigs[0].leg_length if opened.rigs else float(np.ptp(own, axis=(0, 1)).max()) or 1.0
    name, limit = old.names[nodes[place]] or f"node {nodes[place]}", size * (SAME_HUMANOID if is_reduced else SAME_POSE)
    if (worst := float(apart.max())) <= limit:
        return Finding("pose", "pass", "Read back, every joint is where it should be.", worst, limit, "m")
    why = " A VRM animation cannot stretch a bone, or move one that has no role." * is_reduced
    message, cure = (
        f'Read back, "{name}" is out of place, most at frame {frame}.{why}',
        "Write .glb, which holds it all.",
    )
    return Finding("pose", "warn" if is_reduced else "fail", message, worst, limit, "m", cure, frame, name)


def same_meshes(old: GltfDocument, new: GltfDocument) -> Finding:
    pairs = zip(old.model.meshes, new.model.meshes, strict=False)
    keys = ("positions", "triangles", "joints", "weights", "inverse_binds")
    kept = sum(all(np.array_equal(getattr(was, key), getattr(now, key)) for key in keys) for was, now in pairs)
    changed = len(old.model.meshes) - kept
    message = (
        f"Read back, {changed} of its meshes are not as they were." if changed else "Read back, its mesh is as it was."
    )
    return Finding.at_most("mesh", changed, 0, message)


def of_edits(editor: Editor, wishes: Wishes, after: ClipReport) -> Iterator[Finding]:
    """One for each edit that was asked for."""
    found, work = {each.id: each for each in after.findings}, after.work
    for edit, told in editor.told.items():
        plain = Finding(edit, "pass", told)
        if edit in editor.refused:
            yield replace(plain, status="fail", cure="Trim it to a stretch whose ends are alike.")
        elif work is None:
            yield plain
        elif edit == "despike":
            left = _as(found["pops"], plain, "That may be an impact, so it is left. If not, smooth the keys there.")
            yield replace(left, status="warn") if left.status == "fail" else left
        elif edit == "loop":
            yield _as(found["seam"], plain, "Trim it to a stretch whose ends are more alike.")
        elif edit == "mirror":
            yield _mirror(plain, editor.mirror_error, MIRRORED * work.rig.leg_length)
        elif edit == "ground":
            yield _ground(plain, work)
        elif edit == "travel":
            yield _in_place(plain, work) if wishes.in_place else _root_motion(plain, work)
        else:
            yield plain


def _as(measure: Finding, plain: Finding, cure: str) -> Finding:
    if measure.status == "pass":
        return replace(measure, id=plain.id, message=plain.message, frame=None, node=None)
    status = "fail" if measure.status == "skipped" else measure.status
    return replace(measure, id=plain.id, status=status, message=f"{plain.message} {measure.message}", cure=cure)


def _mirror(plain: Finding, error: float, limit: float) -> Finding:
    finding = replace(plain, measured=error, limit=limit, unit="m")
    message = f"{plain.message} The skeleton's two sides differ, so a joint is that far from its mirror image."
    return finding if error <= limit else replace(finding, status="warn", message=message)


def _ground(plain: Finding, work: Footwork) -> Finding:
    if (floor := floor_of(work)) is None:
        return replace(plain, status="skipped")
    cure = "Its floor is uneven. Say where it is, as `ground` in the clip's .contacts.json."
    return Finding.at_most(plain.id, abs(floor), leeway(work), plain.message, unit="m", cure=cure)


def _in_place(plain: Finding, work: Footwork) -> Finding:
    roams, limit = float(np.ptp(work.hips[:, ::2], axis=0).max()), IN_PLACE_RANGE * work.rig.leg_length
    speed = (
        ""
        if work.root_velocity is None
        else f" Its feet hold still at {quantity(float(lengths(work.root_velocity)), 'm/s')}."
    )
    finding = Finding(plain.id, "pass", plain.message + speed, roams, limit, "m")
    return (
        finding if roams <= limit else replace(finding, status="warn", message=f"{plain.message} Its hips still roam.")
    )


def _root_motion(plain: Finding, work: Footwork) -> Finding:
    if work.root_velocity is None:
        return plain
    return replace(plain, status="fail", message=f"{plain.message} Read back, it still runs in place.")


def harm(before: Sequence[ClipReport], after: Sequence[ClipReport], wishes: Wishes) -> Finding:
    """It fails where an edit that reshapes the motion has made a finding fail. Any other change for the worse warns."""
    if sum(bool(each.work) for each in after) < sum(bool(each.work) for each in before):
        cure = "Name its bones in a NAME.rig.json beside it."
        return Finding("harm", "warn", "Its legs are not found in the written file.", cure=cure)
    worse = [each for was, now in zip(before, after, strict=False) for each in worsened(was.findings, now.findings)]
    if not worse:
        return Finding("harm", "pass", "Nothing that passed before now fails, and no fault has grown.", 0, 0)
    told = " ".join(f"`{each.id}` is worse than it was: {each.message}" for each in worse)
    failed = {each.id for was in before for each in was.findings if each.status == "fail"}
    is_new = any(each.status == "fail" and each.id not in failed for each in worse)
    cure, reshaped = worse[0].cure, is_new and (wishes.despike or wishes.loop or wishes.mirror)
    if wishes.in_place and worse[0].id == "slide":
        cure, reshaped = (
            "Its pace or its way changes, so no steady speed holds its feet still. Keep its root motion.",
            False,
        )
    return Finding("harm", "fail" if reshaped else "warn", told, len(worse), 0, "", cure, worse[0].frame, worse[0].node)


def losses(opened: ClipFile, editors: Sequence[Editor], written: Written, to: str) -> list[str]:
    """What a .bvh or a new .vrma cannot hold of the input."""
    document, kept, skeleton = opened.document, written.numbers, opened.skeleton
    takes, credit = [editor.take for editor in editors], " ".join(credit_of(opened))
    lost = [f"its credit, “{credit[:MAX_CREDIT]}”"] * (to == "bvh" and bool(credit))
    if kept is None:
        return lost
    if isinstance(document, GltfDocument) and document.model.meshes:
        lost.append("the mesh and its materials")
    if any(take.others for take in takes):
        is_vrma = isinstance(document, GltfDocument) and document.vrma
        lost.append("expressions and gaze" if is_vrma else "morph weights and other tracks that move no node")
    moves = np.any(
        [
            np.ptp(each, axis=0).max(axis=1) > 1e-5
            for take in takes
            for each in (take.clip.translations, take.clip.rotations)
        ],
        axis=0,
    )
    carrying = {above for node in kept for above in lineage(skeleton.parents, node)}
    if names := [
        skeleton.names[node] or f"node {node}" for node in np.flatnonzero(moves).tolist() if node not in carrying
    ]:
        lost.append(f"the motion of {', '.join(names[:3])}" + f" and {len(names) - 3} more nodes" * (len(names) > 3))
    if any(
        take.clip.scales is not None
        and np.abs(take.clip.scales - skeleton.scales).max() > 1e-3 * np.abs(skeleton.scales).max()
        for take in takes
    ):
        lost.append("animated scale")
    return lost
