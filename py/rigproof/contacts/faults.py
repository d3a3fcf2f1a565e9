"""The findings on a clip's footwork. Each limit is a share of the leg's length, and is given in metres."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rigproof.contacts.footwork import Footwork
from rigproof.contacts.knees import backward_deg
from rigproof.contacts.levels import Levels, airborne, levels_of
from rigproof.contacts.measures import jolts
from rigproof.contacts.series import Flags, flags_of, lengths, runs_of, spans
from rigproof.findings import Finding, quantity
from rigproof.kinematics.rotations import Floats

MAX_DRIFT = 0.025  # 2 cm on an adult
MAX_DEPTH = 0.045
MAX_HOVER = 0.045
HIDDEN_SOLE = 0.12  # a skeleton alone does not show how far its lowest joint is above the sole
MAX_FLIGHT_SECONDS = 1.2  # a jump that long rises 1.8 m
MAX_POP = 0.05
POP_FRAMES = 4  # each way, by which a pop is judged
MAX_BACKWARD_DEG = 15.0
MAX_SEAM = 0.03
FINDING_IDS = ("slide", "penetration", "floating", "pops", "knees", "travel", "seam")

_EDIT = "in the clip's .contacts.json"


def judge(work: Footwork) -> list[Finding]:
    levels = levels_of(work)
    found = [_slide(work), _penetration(work, levels), _floating(work, levels), _pops(work), _knees(work)]
    return [*found, _travel(work), _seam(work)]


def stretches(flags: Flags) -> str:
    """As "frames 3–9 and 40"."""
    runs = runs_of(flags).tolist()
    parts = [f"{start}" if stop - start == 1 else f"{start}–{stop - 1}" for start, stop in runs[:4]]
    parts += [f"{len(runs) - 4} more stretches"] * (len(runs) > 4)
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    return f"frame {listed}" if flags.sum() == 1 else f"frames {listed}"


def _worst(work: Footwork, by_foot: Mapping[str, Floats]) -> tuple[float, int, str, Floats]:
    """The greatest value, its frame and its foot's node; and the greatest in each frame."""
    table = np.array(list(by_foot.values()))
    table[:, : work.start] = 0.0
    foot, frame = divmod(int(table.argmax()), table.shape[1])
    leg = work.feet[list(by_foot)[foot]].sole.leg
    node = work.figure.label(leg.sole[0].node if leg.ankle is None else leg.ankle)
    return max(float(table[foot, frame]), 0.0), frame, node, table.max(axis=0)


def _slide(work: Footwork) -> Finding:
    drifts, limit, frames = work.drifts, MAX_DRIFT * work.figure.size, work.clip.frames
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
    return Finding.at_most("slide", worst, limit, message, unit="m", cure=cure, frame=frame, node=node)


def _penetration(work: Footwork, levels: Mapping[str, Levels]) -> Finding:
    depth, frame, node, depths = _worst(work, {role: own.depth for role, own in levels.items()})
    limit = MAX_DEPTH * work.figure.size
    if depth <= limit:
        return Finding("penetration", "pass", "No foot sinks into the ground.", depth, limit, "m")
    message = f'Feet sink below the ground in {stretches(depths > limit)}, "{node}" the deepest.'
    cure = f"Raise them, or set the ground {_EDIT}."
    return Finding("penetration", "fail", message, depth, limit, "m", cure, frame, node)


def _floating(work: Footwork, levels: Mapping[str, Levels]) -> Finding:
    hover, frame, node, hovers = _worst(work, {role: own.hover for role, own in levels.items()})
    unsure = work.edits.ground is not None and work.figure.legs[0].clearance is None
    limit = (HIDDEN_SOLE if unsure else MAX_HOVER) * work.figure.size
    if hover > limit:
        message = f'Feet stand on air in {stretches(hovers > limit)}, "{node}" the highest.'
        cure = f"Lower them, or if there is a step, list its height under ground {_EDIT}."
        seated = hover > HIDDEN_SOLE * work.figure.size and all(own.hover.max() > limit for own in levels.values())
        seated &= work.edits.ground is None and float(np.ptp(work.hips[:, 1])) < limit and work.travel is None
        return Finding("floating", "warn" if seated else "fail", message, hover, limit, "m", cure, frame, node)
    flights, frames = runs_of(airborne(work)), work.clip.frames
    flights = flights[(spans(flights) > MAX_FLIGHT_SECONDS * work.clip.fps) | (spans(flights) == frames)]
    if len(flights):
        start, stop = flights[spans(flights).argmax()].tolist()
        message = f"Nothing touches the ground in {stretches(flags_of(flights, frames))}."
        cure = f"Unless it falls, flies or swims, lower it, or set the ground {_EDIT}."
        return Finding(
            "floating", "warn", message, (stop - start) / work.clip.fps, MAX_FLIGHT_SECONDS, "s", cure, start
        )
    return Finding("floating", "pass", "Every plant stands on the ground or on a stair.", hover, limit, "m")


def pop_sizes(work: Footwork) -> Floats:
    """(main joints, frames - start). A loop's ends are judged by what is played beside them; its seam is no pop."""
    paths, limit = work.paths[:, work.start :], MAX_POP * work.figure.size
    if work.loop is None:
        return jolts(paths, limit)
    sizes = jolts(work.loop.wrapped(paths, POP_FRAMES, POP_FRAMES, work.loop.advance), limit)[:, POP_FRAMES:-POP_FRAMES]
    sizes[:, 0] = 0.0
    return sizes


def _pops(work: Footwork) -> Finding:
    limit, worst = MAX_POP * work.figure.size, np.zeros(work.clip.frames)
    sizes = pop_sizes(work)
    worst[work.start :] = sizes.max(axis=0)
    if not worst.any():
        return Finding("pops", "pass", "No joint jumps.", 0.0, limit, "m")
    name = work.figure.label(work.nodes[int(sizes.max(axis=1).argmax())])
    message = f'Joints jump on their way into {stretches(worst > 0)}, "{name}" the farthest.'
    cure = "Smooth or delete the keys there."
    return Finding("pops", "fail", message, float(worst.max()), limit, "m", cure, int(worst.argmax()), name)


def _knees(work: Footwork) -> Finding:
    legs = [leg for leg in work.figure.legs if leg.knee is not None and leg.ankle is not None]
    if not legs:
        return Finding.skipped("knees", "Its legs have no knees.")
    bends = np.array([backward_deg(work, leg) for leg in legs])
    bends[:, : work.start] = 0.0
    leg, frame = divmod(int(bends.argmax()), bends.shape[1])
    if (worst := float(bends[leg, frame])) <= MAX_BACKWARD_DEG:
        return Finding("knees", "pass", "No knee bends backwards.", worst, MAX_BACKWARD_DEG, "°")
    name = work.figure.label(legs[leg].knee or 0)
    message = f'A knee bends backwards in {stretches(bends.max(axis=0) > MAX_BACKWARD_DEG)}, "{name}" the most.'
    cure = "Check the leg's pole target or its retargeting."
    return Finding("knees", "fail", message, worst, MAX_BACKWARD_DEG, "°", cure, frame, name)


def travel_velocity(work: Footwork) -> Floats:
    """In metres a second: what a clip on the spot must be given, or else the hips' own from start to end."""
    if work.travel is not None:
        return work.travel
    seconds = max(work.clip.frames - 1 - work.start, 1) / work.clip.fps
    return np.asarray((work.hips[-1] - work.hips[0]) * (1.0, 0.0, 1.0) / seconds)


def _travel(work: Footwork) -> Finding:
    speed = float(lengths(travel_velocity(work)))
    message = f"It runs on the spot. Its feet hold still at {speed:.3g} m/s, and slide is measured against that."
    finding = Finding("travel", "pass", message, speed, None, "m/s")
    return finding if work.travel is not None else replace(finding, message="It does not run on the spot.")


def _seam(work: Footwork) -> Finding:
    if work.loop is None:
        return Finding.skipped("seam", "It is not a loop.")
    jumps = work.loop.jumps(work.paths[:, work.start :])
    limit, node = MAX_SEAM * work.figure.size, work.figure.label(work.nodes[int(jumps.argmax())])
    message = "It loops cleanly." if jumps.max() <= limit else f'"{node}" jumps as the loop starts again.'
    cure = f'Make the last frame match the first, or set "loop" to false {_EDIT}.'
    last = work.clip.frames - 1
    return Finding.at_most("seam", float(jumps.max()), limit, message, unit="m", cure=cure, frame=last, node=node)
