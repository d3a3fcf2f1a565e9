"""What a lock promises, measured on two versions of a clip over the first one's plants."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rigproof.contacts.findings import MAX_DEPTH, POP_FRAMES, pop_sizes, stretches
from rigproof.contacts.footwork import MAX_DRIFT, Footwork
from rigproof.contacts.ground import levels_of
from rigproof.contacts.knees import backward_deg
from rigproof.contacts.lock.apply import fetlock, foot_joints, leg_joints
from rigproof.contacts.lock.settings import MAX_DROP, Stretch, Terms, can_lock
from rigproof.contacts.soles import Sole
from rigproof.findings import Finding, quantity
from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import Flags, flags_of, runs_of
from rigproof.model import Marker

DRIFT_LEFT = 0.1  # of the mean drift, or
STILL = 0.005  # of a leg: 4 mm on an adult
UNMOVED = 1e-3  # of a leg: rounding in a written file stays far below this
MAX_SPIKE = 2.0  # times a joint's peak acceleration
HEADROOM = 0.99  # of that, so that the rounding of a written file does not take it over
GENTLE = 2.0  # legs a second squared: a smaller acceleration is invisible, whatever it was before
NEW_DEPTH = 0.003  # of a leg
NEW_BACKWARD_DEG = 5.0

# Why a plant still slides.
TOO_FAR = "the leg cannot reach so far"
OVER_SHIFT = "holding it would move the foot farther than allowed"
NEW_FAULT = "holding it would make the clip worse"
SPIKE = "holding it would jolt the leg"
SINK = "holding it would sink the foot"
PRESS = "holding it would press a hand, a knee or the seat into what it rests on"
BACKWARD = "holding it would bend the knee backwards"
DISTORT = "holding it would distort the body"
SEAM = "holding it would open the loop's seam"


def prove_lock(before: Footwork, after: Footwork, terms: Terms) -> list[Finding]:
    found = [drift_left(before, after), _unlocked(before, after, terms), _shift(before, after, terms.max_shift)]
    found += [_lowered(before, after), _path(before, after)]
    found += [acceleration(before, after), _depth(before, after), _bones(before, after), _knees(before, after)]
    found += [_upper_body(before, after)] + ([_supports(before, after)] if before.supports else [])
    return found + ([_seam(before, after)] if before.loop else [])


def harms(before: Footwork, after: Footwork, max_shift: float) -> Iterator[Stretch]:
    """Where a lock has made the clip worse, and in which leg: "" for none."""
    legs, joints, start, frames = before.rig.legs, before.rig.all_joints, before.start, before.clip.frames
    owners = leg_joints(before.rig)
    spiked = np.zeros((len(joints), frames), dtype=bool)
    spiked[:, start + 1 : -1] = after.accelerations >= HEADROOM * MAX_SPIKE * peak_accelerations(before)[:, None]
    spiked[: len(before.nodes), start:] |= new_pops(before, after)
    found: list[tuple[str, Flags, str]] = []
    for leg, deeper, bent in zip(legs, _deeper(before, after), _more_backward(before, after), strict=True):
        found += [
            (leg.role, deeper > NEW_DEPTH * before.rig.leg_length, SINK),
            (leg.role, bent > NEW_BACKWARD_DEG, BACKWARD),
        ]
    too_far = shifts(before, after) > max_shift * before.rig.leg_length
    found += [(leg.role, flags, OVER_SHIFT) for leg, flags in zip(legs, too_far, strict=True)]
    found += [(owners.get(node, ""), flags, SPIKE) for node, flags in zip(joints, spiked, strict=True)]
    found += [
        (owners.get(node, ""), down > MAX_DEPTH * before.rig.leg_length, PRESS)
        for node, down in _pressed(before, after)
    ]
    for role, flags, why in found:
        yield from (Stretch(role, first, stop, why) for first, stop in runs_of(flags).tolist())
    if before.loop and _seam(before, after).status == "fail":
        yield Stretch(owners.get(before.nodes[int(after.loop.gaps.argmax())], "") if after.loop else "", 0, 1, SEAM)
    if any(proof(before, after).status == "fail" for proof in (_lowered, _path, _bones, _upper_body)):
        yield Stretch("", 0, frames, DISTORT)


def new_pops(before: Footwork, after: Footwork) -> Flags:
    """(main joints, frames - start). A glitch that was there may now show in another joint, or a frame or two away."""
    was, now = (pop_sizes(work) for work in (before, after))
    beside = sliding_window_view(np.pad(was.max(axis=0), POP_FRAMES), 2 * POP_FRAMES + 1).max(axis=1)
    return np.asarray((now > beside) & ~was.any(axis=0))


def peak_accelerations(work: Footwork) -> Floats:
    """Of each joint, and at least `GENTLE`."""
    return np.asarray(work.accelerations.max(axis=1, initial=GENTLE * work.rig.leg_length))


def twists(sole: Sole, start: int, stop: int) -> bool:
    """Of a plant that drifts: is its ball held, while the foot turns on it?"""
    return bool(lengths(sole.points[0, start:stop, ::2] - sole.points[0, start, ::2]).max() < MAX_DRIFT * sole.size)


def shifts(before: Footwork, after: Footwork) -> Floats:
    """(feet, frames): how far the farthest joint of each foot is from where it was, in metres."""
    moved = []
    for was, now in zip(before.rig.legs, after.rig.legs, strict=True):
        old, new = (
            work.rig.trace(work.clip, [foot_joints(work.rig, leg)[0], *leg.sole])
            for work, leg in ((before, was), (after, now))
        )
        moved.append(lengths(new - old).max(axis=0))
    return np.array(moved)


def drift_left(before: Footwork, after: Footwork) -> Finding:
    """A plant that passed may be left as it was. What is left within the limit of `slide` is only a warning."""
    if not len(before.drifts):
        return Finding.skipped("drift", "It has no plant to lock.")
    was, now, size = float(before.drifts.mean()), float(after.drifts.mean()), before.rig.leg_length
    subject = f"mean drift of {len(before.drifts)} plants" if len(before.drifts) > 1 else "drift of its one plant"
    message = f"The {subject} was {quantity(was, 'm')}, and is {quantity(now, 'm')}."
    allowed = np.where(before.drifts > MAX_DRIFT * size, DRIFT_LEFT * before.drifts, before.drifts + UNMOVED * size)
    finding = Finding.at_most("drift", now, max(float(allowed.mean()), STILL * size), message, unit="m")
    holds = after.drifts.max() <= MAX_DRIFT * size
    return replace(finding, status="warn") if finding.status == "fail" and holds else finding


def _unlocked(before: Footwork, after: Footwork, terms: Terms) -> Finding:
    limit, reasons, first, count = MAX_DRIFT * after.rig.leg_length, list[str](), None, 0
    cure = "Give it a step there, or free that plant in the clip's .contacts.json."
    for role, foot in after.feet.items():
        if len(left := foot.plants[foot.drifts > limit]):
            whys = np.array([_why_unlocked(before, Stretch(role, start, stop), terms) for start, stop in left.tolist()])
            for why in dict.fromkeys(whys.tolist()):
                frames = stretches(flags_of(left[whys == why], after.clip.frames))
                reasons.append(f"{role} still slides in {frames}: {why}.")
            first, count = first or (int(left[0, 0]), after.rig.label(foot.sole.leg.sole[0].node)), count + len(left)
    if first is None:
        return Finding("unlocked", "pass", "No plant is left sliding.", 0, 0)
    if any(OVER_SHIFT in reason for reason in reasons):
        cure += f" If it is a fault, give --max-shift more than {terms.max_shift:g} of a leg."
    return Finding("unlocked", "fail", " ".join(reasons), count, 0, "", cure, *first)


def _why_unlocked(before: Footwork, plant: Stretch, terms: Terms) -> str:
    if not can_lock(before.feet[plant.role].sole.leg):
        return "the leg has no knee to bend"
    whys = (each.why for each in terms.skipped if each.role == plant.role and each.meets(plant.start, plant.stop))
    return next(whys, None) or why_unheld(before, plant, terms)


def why_unheld(before: Footwork, plant: Stretch, terms: Terms) -> str:
    """Of a plant that slides on though it is pinned. Pinned at its middle, its ends move by half of its slide."""
    foot, size = before.feet[plant.role], before.rig.leg_length
    slips = foot.sole.slips(np.array([each[1:3] for each in terms.whole_holds(before, plant)], dtype=np.intp))
    half = float(lengths(np.ptp(slips, axis=0))) / 2 / size
    return OVER_SHIFT if HEADROOM * terms.max_shift < half < 1.0 else TOO_FAR


def _shift(before: Footwork, after: Footwork, max_shift: float) -> Finding:
    moved, size = shifts(before, after), before.rig.leg_length
    leg, frame = divmod(int(moved.argmax()), moved.shape[1])
    if (most := float(moved.max())) < UNMOVED * size:
        return Finding("shift", "pass", "No foot is moved.", most, max_shift * size, "m")
    node = before.rig.label(foot_joints(before.rig, before.rig.legs[leg])[0].node)
    message = f'The largest shift is {most / size:.1%} of a leg, of "{node}" at frame {frame}.'
    return Finding.at_most("shift", most, max_shift * size, message, unit="m", frame=frame, node=node)


def _lowered(before: Footwork, after: Footwork) -> Finding:
    drop = before.hips[:, 1] - after.hips[:, 1]
    most, size = max(float(drop.max()), 0.0), before.rig.leg_length
    if most < UNMOVED * size:
        return Finding("hips", "pass", "The hips keep their height.", most, MAX_DROP * size, "m")
    message = f"The hips come down by up to {most / size:.0%} of a leg, so that no leg overstretches."
    limit = (MAX_DROP + UNMOVED) * size
    return Finding.at_most("hips", most, limit, message, unit="m", frame=int(drop.argmax()))


def _path(before: Footwork, after: Footwork) -> Finding:
    strays, limit = lengths((after.hips - before.hips)[:, ::2]), UNMOVED * before.rig.leg_length
    message = "The body keeps its horizontal path." if strays.max() <= limit else "The body leaves its path."
    return Finding.at_most("path", float(strays.max()), limit, message, unit="m", frame=int(strays.argmax()))


def acceleration(before: Footwork, after: Footwork) -> Finding:
    if before.clip.frames - before.start < 3:
        return Finding.skipped("acceleration", "It is too short to have any.")
    now = after.accelerations
    ratios = now.max(axis=1) / peak_accelerations(before)
    worst = int(ratios.argmax())
    node, frame = before.rig.label(before.rig.all_joints[worst]), int(now[worst].argmax()) + 1 + before.start
    message = "No joint's peak acceleration doubles." if ratios[worst] <= MAX_SPIKE else f'"{node}" now jolts.'
    cure = "Trim or free the plant there in the clip's .contacts.json."
    return Finding.at_most(
        "acceleration", ratios[worst], MAX_SPIKE, message, unit="×", cure=cure, frame=frame, node=node
    )


def _deeper(before: Footwork, after: Footwork) -> Floats:
    """(feet, frames), against each foot's own deepest: a plant pinned at its usual height was higher at its ends."""
    depths = np.array([own.depth for own in levels_of(before).values()])
    sunk = np.array([before.feet[role].sole.height - foot.sole.height for role, foot in after.feet.items()])
    return np.asarray(depths + sunk - depths.max(axis=1, keepdims=True, initial=0.0))


def _depth(before: Footwork, after: Footwork) -> Finding:
    deeper, limit = _deeper(before, after), NEW_DEPTH * before.rig.leg_length
    worst, frame, node = max(float(deeper.max()), 0.0), None, None
    if worst > 0:
        leg, frame = divmod(int(deeper.argmax()), deeper.shape[1])
        node = after.rig.label(after.rig.legs[leg].sole[0].node)
    message = "No foot sinks deeper than it did." if worst <= limit else f'"{node}" sinks deeper than it did.'
    return Finding.at_most("penetration", worst, limit, message, unit="m", frame=frame, node=node)


def _pressed(before: Footwork, after: Footwork) -> Iterator[tuple[int, Floats]]:
    """For each hand, knee or seat: its node, and how far it is below its old lowest while it carries the body."""
    same = dict(zip(before.rig.nodes, after.rig.nodes, strict=True))
    for support in (each for each in before.supports.values() if each.node in same):
        was = before.rig.trace(before.clip, [Marker(support.node)])[0, :, 1]
        now = after.rig.trace(after.clip, [Marker(same[support.node])])[0, :, 1]
        down = np.zeros(len(was))
        for start, stop in support.runs.tolist():
            down[start:stop] = was[start:stop].min() - now[start:stop]
        yield support.node, down * support.carries


def _supports(before: Footwork, after: Footwork) -> Finding:
    downs = [(float(down.max()), int(down.argmax()), node) for node, down in _pressed(before, after)]
    (most, frame, node), limit = max(downs, default=(0.0, 0, 0)), MAX_DEPTH * before.rig.leg_length
    if most <= limit:
        return Finding("supports", "pass", "Hands, knees and seat stay on what they rest on.", max(most, 0), limit, "m")
    name = before.rig.label(node)
    return Finding("supports", "fail", f'"{name}" is pressed into what it rests on.', most, limit, "m", "", frame, name)


def _bones(before: Footwork, after: Footwork) -> Finding:
    def spans(work: Footwork) -> Floats:
        rig = work.rig
        lines = [[leg.hip, leg.knee, leg.ankle, fetlock(rig, leg), leg.sole[0].node] for leg in rig.legs]
        paths = [rig.trace(work.clip, [Marker(node) for node in line if node is not None]) for line in lines]
        return np.concatenate([lengths(np.diff(line[:, work.start :], axis=0)) for line in paths])

    change, limit = float(np.abs(spans(after) - spans(before)).max(initial=0.0)), UNMOVED * before.rig.leg_length
    message = "Every bone keeps its length." if change <= limit else "A bone of a leg changes its length."
    return Finding.at_most("bones", change, limit, message, unit="m")


def _more_backward(before: Footwork, after: Footwork) -> Floats:
    """(legs, frames), in degrees."""
    was, now = (np.array([backward_deg(work, leg) for leg in work.rig.legs]) for work in (before, after))
    return np.asarray((now - was.max(axis=1, keepdims=True)) * (was == 0))


def _knees(before: Footwork, after: Footwork) -> Finding:
    more = _more_backward(before, after).max(axis=0)
    worst = max(float(more.max()), 0.0)
    message = "Each knee keeps its side." if worst <= NEW_BACKWARD_DEG else "A knee now bends backwards."
    return Finding.at_most("knees", worst, NEW_BACKWARD_DEG, message, unit="°", frame=int(more.argmax()))


def _seam(before: Footwork, after: Footwork) -> Finding:
    was, now = (work.loop.gap if work.loop else 0.0 for work in (before, after))
    limit = 1.5 * was + 10 * UNMOVED * before.rig.leg_length
    message = "The loop keeps its seam." if now <= limit else "The loop's seam has opened."
    return Finding.at_most("seam", now, limit, message, unit="m", frame=before.clip.frames - 1)


def _upper_body(before: Footwork, after: Footwork) -> Finding:
    """Every joint that hangs from the hips and is not in a leg must lie as it did about them."""
    parents, same_nodes = before.rig.skeleton.parents, zip(before.rig.nodes, after.rig.nodes, strict=True)
    tops = {node for leg in before.rig.legs for node in (leg.hip, leg.ankle)}
    pelvis = before.rig.skeleton.roles.get("hips", -1)
    pairs = [pair for pair in same_nodes if pelvis in (line := lineage(parents, pair[0])) and tops.isdisjoint(line)]
    if not pairs:
        return Finding.skipped("upper_body", "It has no joints above its legs.")
    was, now = (
        work.rig.trace(work.clip, [Marker(pair[side]) for pair in pairs])[:, work.start :] - work.hips[work.start :]
        for side, work in enumerate((before, after))
    )
    moved, limit = float(lengths(now - was).max()), UNMOVED * before.rig.leg_length
    message = "The upper body is posed as it was." if moved <= limit else "The upper body's pose has changed."
    return Finding.at_most("upper_body", moved, limit, message, unit="m")
