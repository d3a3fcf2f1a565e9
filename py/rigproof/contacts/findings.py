"""The findings on a clip's footwork. Each limit is a fraction of the leg's length, and is given in metres."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rigproof.contacts.footwork import MAX_DRIFT, Footwork
from rigproof.contacts.ground import Levels, airborne, levels_of
from rigproof.contacts.knees import backward_deg
from rigproof.contacts.measures import spikes
from rigproof.contacts.other_contacts import off_the_feet
from rigproof.findings import Finding, quantity
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import Flags, counts, flags_of, runs_of, spans, widened

MAX_SUPPORT_DRIFT = 0.2  # of a hand, a knee or the seat, whose joint moves that far as it rolls
MAX_DEPTH = 0.045
LANDING_SECONDS = 0.15  # before a falling body lies, its feet already bear nothing
MAX_HOVER = 0.045
HIDDEN_SOLE = 0.12  # a skeleton alone does not show how far its lowest joint is above the sole
MAX_FLIGHT_SECONDS = 1.2  # a jump that long rises 1.8 m
MAX_POP = 0.05
POP_FRAMES = 4  # each way, by which a pop is judged
MAX_BACKWARD_DEG = 15.0
MAX_SEAM = 0.03
PERSONS_LEG = 0.45  # a fraction of their height
FINDING_IDS = ("slide", "penetration", "floating", "pops", "knees", "travel", "seam")

_EDIT = "in the clip's .contacts.json"
_TO_THE_GROUND = f"Run `rigproof convert --ground`, or if its floor is there, set the ground {_EDIT}."


def judge(work: Footwork) -> list[Finding]:
    levels = levels_of(work)
    found = [_slide(work), _penetration(work, levels), _floating(work, levels), _pops(work), _knees(work)]
    return [*found, _root_motion(work), _seam(work)]


def stretches(flags: Flags) -> str:
    """As "frames 3–9 and 40"."""
    runs = runs_of(flags).tolist()
    parts = [f"{start}" if stop - start == 1 else f"{start}–{stop - 1}" for start, stop in runs[:4]]
    parts += ["1 more stretch" if len(runs) == 5 else f"{len(runs) - 4} more stretches"] * (len(runs) > 4)
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    return f"frame {listed}" if flags.sum() == 1 else f"frames {listed}"


def _worst(work: Footwork, by_foot: Mapping[str, Floats]) -> tuple[float, int, str, Floats]:
    """The greatest value, its frame and its foot's node; and the greatest in each frame."""
    table = np.array(list(by_foot.values()))
    table[:, : work.start] = 0.0
    foot, frame = divmod(int(table.argmax()), table.shape[1])
    leg = work.feet[list(by_foot)[foot]].sole.leg
    node = work.rig.label(leg.sole[0].node if leg.ankle is None else leg.ankle)
    return max(float(table[foot, frame]), 0.0), frame, node, table.max(axis=0)


def _slide(work: Footwork) -> Finding:
    skates = _skates(work)
    return (
        skates
        if skates.status in ("fail", "warn")
        else _drags(work, skates) or _slipping_supports(work, skates) or skates
    )


def _skates(work: Footwork) -> Finding:
    drifts, limit, frames = work.drifts, MAX_DRIFT * work.rig.leg_length, work.clip.frames
    if not len(drifts):
        freed = any(len(foot.freed) for foot in work.feet.values())
        return Finding.skipped("slide", "Every plant is free to slide." if freed else "No foot is ever planted.")
    held = {role: foot.drift * flags_of(foot.plants, frames) for role, foot in work.feet.items()}
    worst, frame, node, _ = _worst(work, held)
    mean, over = quantity(float(drifts.mean()), "m"), int((drifts > limit).sum())
    message = f"{len(drifts)} plants hold; the mean drift is {mean}."
    if len(drifts) == 1:
        message = f'Its one plant, of "{node}", {"slides" if over else "holds"}.'
    elif over == 1:
        message = f'1 of {len(drifts)} plants slides, "{node}" at frame {frame}; the mean drift is {mean}.'
    elif over:
        message = f'{over} of {len(drifts)} plants slide, "{node}" the most at frame {frame}; the mean drift is {mean}.'
    cure = f"Run `rigproof lock`, or free a slide that is meant {_EDIT}."
    finding = Finding.at_most("slide", worst, limit, message, unit="m", cure=cure, frame=frame, node=node)
    return _against_stature(work, finding)


def _against_stature(work: Footwork, finding: Finding) -> Finding:
    """On stubby legs, a fault that would not show on a person of the same height is a warning."""
    scale = PERSONS_LEG * work.rig.stature / work.rig.leg_length
    if finding.status != "fail" or (finding.measured or 0.0) > (finding.limit or 0.0) * scale:
        return finding
    return replace(finding, status="warn", message=f"{finding.message} That is slight beside the body's height.")


def _drags(work: Footwork, skates: Finding) -> Finding | None:
    """Keyed clips often change stance without lifting a foot. That is a style, and no lock should undo it."""
    dragged = {role: lengths(foot.sole.slips(foot.drags)) for role, foot in work.feet.items() if len(foot.drags)}
    if not dragged:
        return None
    way, frame, node, _ = _worst(work, dragged)
    if way <= MAX_DRIFT * work.rig.leg_length:
        return None
    frames = flags_of(np.concatenate([foot.drags for foot in work.feet.values()]), work.clip.frames)
    message = f'Feet are dragged to a new stance in {stretches(frames)}, "{node}" by {quantity(way, "m")}.'
    cure = f"If they are meant to step, lift them; if to hold, add those frames as a plant {_EDIT}."
    return replace(skates, status="warn", message=f"{message} {skates.message}", cure=cure, frame=frame, node=node)


def _slipping_supports(work: Footwork, skates: Finding) -> Finding | None:
    slips = [
        (drift, stop - 1, each.node)
        for each in work.supports.values()
        for (start, stop), drift in zip(each.runs.tolist(), each.drifts.tolist(), strict=True)
        if each.grounded[start:stop].all()
    ]
    if not slips or max(slips)[0] <= MAX_SUPPORT_DRIFT * work.rig.leg_length:
        return None
    drift, frame, node = max(slips)
    name = work.rig.label(node)
    message = f'"{name}" moves {quantity(drift, "m")} along the ground while the body rests on it. {skates.message}'
    cure = "Unless it crawls, rolls or skids, hold it still: a lock moves only feet."
    return replace(skates, status="warn", message=message, cure=cure, frame=frame, node=name)


def _penetration(work: Footwork, levels: Mapping[str, Levels]) -> Finding:
    limit, frames = MAX_DEPTH * work.rig.leg_length, work.clip.frames
    afoot = ~widened(off_the_feet(work.supports, frames), round(LANDING_SECONDS * work.clip.fps))
    stood_on = not work.adrift and any(own.depth[afoot].max(initial=0.0) > limit for own in levels.values())
    depth, frame, node, depths = _worst(
        work, {role: own.depth * (afoot | (not stood_on)) for role, own in levels.items()}
    )
    if depth > limit:
        when = "" if stood_on else "As it jumps or swims, " if work.adrift else "As it sits or lies, "
        message = f'{when}feet sink below the ground in {stretches(depths > limit)}, "{node}" the deepest.'
        message, cure = message[0].upper() + message[1:], f"Raise them, or set the ground {_EDIT}."
        cure = _moved_whole(work, -limit) or cure
        finding = Finding("penetration", "fail" if stood_on else "warn", message, depth, limit, "m", cure, frame, node)
        return _against_stature(work, finding)
    if work.edits.ground is None and work.rig.floor is None and -work.ground > limit:
        message = f"Its ground is {quantity(-work.ground, 'm')} below zero: on a floor at zero, the feet sink that far."
        cure = _TO_THE_GROUND
        return Finding("penetration", "warn", message, -work.ground, limit, "m", cure)
    return Finding("penetration", "pass", "No foot sinks into the ground.", depth, limit, "m")


def _moved_whole(work: Footwork, limit: float) -> str:
    """The cure for a misplaced clip: most plants are over halfway to the limit, which is negative below the ground."""
    supports = np.concatenate([foot.supports for foot in work.feet.values()])
    is_misplaced = work.edits.ground is None and len(supports) and np.median((supports - work.ground) / limit) > 0.5
    return _TO_THE_GROUND if is_misplaced else ""


def _floating(work: Footwork, levels: Mapping[str, Levels]) -> Finding:
    hover, frame, node, hovers = _worst(work, {role: own.hover for role, own in levels.items()})
    unsure = work.edits.ground is not None and work.rig.legs[0].clearance is None
    limit = (HIDDEN_SOLE if unsure else MAX_HOVER) * work.rig.leg_length
    if hover > limit:
        message = f'Feet stand on air in {stretches(hovers > limit)}, "{node}" the highest.'
        cure = f"Lower them, or if there is a step, list its height under ground {_EDIT}."
        cure = _moved_whole(work, limit) or cure
        return _against_stature(work, Finding("floating", "fail", message, hover, limit, "m", cure, frame, node))
    frames, fps = work.clip.frames, work.clip.fps * work.slowed
    flights = runs_of(airborne(work))
    flights = flights[(spans(flights) > MAX_FLIGHT_SECONDS * fps) | (spans(flights) == frames)]
    if not len(flights):
        return Finding("floating", "pass", "Every plant stands on the ground or on a stair.", hover, limit, "m")
    soles = [foot.sole for foot in work.feet.values()]
    level = np.ptp([sole.height for sole in soles], axis=0) < MAX_HOVER * work.rig.leg_length
    stands = level & np.all([sole.flat for sole in soles], axis=0)
    if not len(hovering := flights[2 * counts(stands, flights) > spans(flights)]):
        message = f"It jumps, falls or flies in {stretches(flags_of(flights, frames))}; no foot stands on air."
        return Finding("floating", "pass", message, hover, limit, "m")
    start, stop = hovering[spans(hovering).argmax()].tolist()
    message = f"It stands as if on a floor in {stretches(flags_of(hovering, frames))}, but nothing touches the ground."
    cure = f"Unless it hovers, run `rigproof convert --ground`, or set the ground {_EDIT}."
    return Finding("floating", "warn", message, (stop - start) / fps, MAX_FLIGHT_SECONDS, "s", cure, start)


def pop_sizes(work: Footwork) -> Floats:
    """(main joints, frames - start). A loop's ends are judged by what is played beside them; its seam is no pop."""
    groups = np.array_split(work.paths[:, work.start :], min(len(work.paths), work.clip.frames // 10_000 + 1))
    return np.concatenate([_pop_sizes(work, paths) for paths in groups])  # a few joints at a time, to spare memory


def _pop_sizes(work: Footwork, paths: Floats) -> Floats:
    limit = MAX_POP * work.rig.leg_length
    if work.loop is None:
        return spikes(paths, limit)
    sizes = spikes(work.loop.wrapped(paths, POP_FRAMES, POP_FRAMES, work.loop.advance), limit)[
        :, POP_FRAMES:-POP_FRAMES
    ]
    sizes[:, 0] = 0.0
    return sizes


def _pops(work: Footwork) -> Finding:
    limit, worst = MAX_POP * work.rig.leg_length, np.zeros(work.clip.frames)
    sizes = pop_sizes(work)
    worst[work.start :] = sizes.max(axis=0)
    if not worst.any():
        return Finding("pops", "pass", "No joint jumps.", 0.0, limit, "m")
    name = work.rig.label(work.nodes[int(sizes.max(axis=1).argmax())])
    message = f'Joints jump on their way into {stretches(worst > 0)}, "{name}" the farthest.'
    cure = "Run `rigproof convert --despike`, or smooth or delete the keys there."
    finding = Finding("pops", "fail", message, float(worst.max()), limit, "m", cure, int(worst.argmax()), name)
    return _against_stature(work, finding)


def _knees(work: Footwork) -> Finding:
    legs = [leg for leg in work.rig.legs if leg.knee is not None and leg.ankle is not None]
    if not legs:
        return Finding.skipped("knees", "Its legs have no knees.")
    if len(work.rig.legs) > 4:
        return Finding.skipped("knees", "Its legs point all ways, so no side is the wrong one for a knee.")
    bends = np.array([backward_deg(work, leg) for leg in legs])
    bends[:, : work.start] = 0.0
    leg, frame = divmod(int(bends.argmax()), bends.shape[1])
    if (worst := float(bends[leg, frame])) <= MAX_BACKWARD_DEG:
        return Finding("knees", "pass", "No knee bends backwards.", worst, MAX_BACKWARD_DEG, "°")
    name = work.rig.label(legs[leg].knee or 0)
    message = f'A knee bends backwards in {stretches(bends.max(axis=0) > MAX_BACKWARD_DEG)}, "{name}" the most.'
    cure = "Check the leg's pole target or its retargeting."
    return Finding("knees", "fail", message, worst, MAX_BACKWARD_DEG, "°", cure, frame, name)


def root_velocity_of(work: Footwork) -> Floats:
    """In metres a second: what a clip in place must be given, or else the hips' own from start to end."""
    if work.root_velocity is not None:
        return work.root_velocity
    seconds = max(work.clip.frames - 1 - work.start, 1) / work.clip.fps
    return np.asarray((work.hips[-1] - work.hips[0]) * (1.0, 0.0, 1.0) / seconds)


def _root_motion(work: Footwork) -> Finding:
    speed = float(lengths(root_velocity_of(work)))
    message = f"It runs in place. Its feet hold still at {quantity(speed, 'm/s')}, and slide is measured against that."
    finding = Finding("travel", "pass", message, speed, None, "m/s")
    return finding if work.root_velocity is not None else replace(finding, message="It does not run in place.")


def _seam(work: Footwork) -> Finding:
    if work.loop is None:
        return Finding.skipped("seam", "It is not a loop.")
    jumps = work.loop.jumps(work.paths[:, work.start :])
    limit, node = MAX_SEAM * work.rig.leg_length, work.rig.label(work.nodes[int(jumps.argmax())])
    message = "It loops cleanly." if jumps.max() <= limit else f'"{node}" jumps as the loop starts again.'
    cure = f'Run `rigproof convert --loop`, or set "loop" to false {_EDIT}.'
    last = work.clip.frames - 1
    return Finding.at_most("seam", float(jumps.max()), limit, message, unit="m", cure=cure, frame=last, node=node)
