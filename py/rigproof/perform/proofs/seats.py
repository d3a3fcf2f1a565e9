"""Proofs of sitting: a sitter's seat is on the seat, and nobody sits on the ground by mistake."""

from collections.abc import Iterator
from math import hypot

import numpy as np

from rigproof.findings import Finding
from rigproof.maths.arrays import Floats
from rigproof.maths.series import Flags
from rigproof.model import Capsule
from rigproof.perform.direction.seating import SEAT_NEARBY
from rigproof.perform.proofs.evidence import Evidence
from rigproof.perform.proofs.wording import Proof, called
from rigproof.perform.score.actions import Posture
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.seat import SeatProp

MAX_GAP_M = 0.01
SETTLED_M_S = 0.004  # hips that are slower than this have come to rest
MISSES_M = 1.0  # stands for the gap of a body that is not over its seat at all
SEAT_LIKE = (0.3, 0.65)  # metres above the floor: the top of scenery that reads as a seat
SEAT_WIDE = (0.25, 0.9)  # metres across its narrower side

ON_THE_SEAT = Proof(
    "on_the_seat",
    "m",
    "Every sitter's seat is within {amount} of the seat.",
    "{who} is {amount} from sitting on {what}, at {when}.",
    "Make the seat deeper or lower.",
)
SEAT_MEANT = Proof(
    "seat_meant",
    "times",
    "",
    "{who} sits on the ground at {when}, beside {what}, which is not a seat.",
    'Make that a prop with "kind": "seat", and sit "on" it. For the ground, write "on": "floor".',
)


def seats(evidence: Evidence) -> list[Finding]:
    findings = []
    for who, seat, frames in _sittings(evidence):
        hips, gaps = evidence.scene.players[who].roles["hips"], np.zeros(len(evidence.points))
        heights = evidence.points[frames, hips, 1]
        speeds = np.abs(np.diff(heights, prepend=np.inf)) / evidence.scene.dt
        settled = (speeds < SETTLED_M_S) | (heights == heights.min())
        gaps[frames] = np.abs(seat_gaps(evidence, who, seat, frames)) * settled
        findings.append(evidence.worst(ON_THE_SEAT, {hips: gaps}, MAX_GAP_M, what=called(evidence.scene, seat.node)[0]))
    return [*sorted(findings, key=lambda finding: finding.measured or 0.0)[-1:], *list(_mistaken(evidence))[:1]]


def seated_frames(evidence: Evidence, actor: str) -> Flags:
    """Those in which a seat carries an actor, and the last of each move onto one, which may be cut short."""
    seated = np.zeros(len(evidence.points), dtype=np.bool_)
    for who, _, frames in _sittings(evidence):
        seated[frames] |= who == actor
    for demand in evidence.performance.demands:
        if (demand.who, demand.choice.do, demand.done) == (actor, "sit", True):
            seated[-1 if demand.last is None else np.clip(demand.last, 0, len(seated) - 1)] = True
    return seated


def _sittings(evidence: Evidence) -> Iterator[tuple[str, SeatProp, slice]]:
    """As the contacts claim them. One that the film ends in the middle of is left out."""
    since: dict[str, tuple[SeatProp, int]] = {}
    for event in evidence.performance.events:
        if event.part == "hips" and isinstance(seat := evidence.scene.props.get(event.on), SeatProp):
            if event.state == "bear_weight":
                since[event.actor] = seat, event.frame
            elif event.actor in since and (first := since.pop(event.actor)[1]) < event.frame:
                yield event.actor, seat, slice(first, event.frame)
    end = len(evidence.points)
    for who, (seat, first) in since.items():
        if not first or (end - first) * evidence.scene.dt > 0.3:
            yield who, seat, slice(first, end)


def seat_gaps(evidence: Evidence, who: str, seat: SeatProp, frames: slice) -> Floats:
    """Metres above the seat of the lowest of the hips and thighs that is over it."""
    points = _underside(evidence, who, frames) - evidence.points[frames, seat.handle, :, None]
    x, y, z = np.einsum("fij,fiv->jfv", evidence.axes[frames, seat.node], points)
    over = (np.abs(x) <= seat.size[0] / 2) & (np.abs(z) <= seat.size[2] / 2)
    return np.asarray(np.where(over, y, MISSES_M).min(axis=1))


def _underside(evidence: Evidence, who: str, frames: slice) -> Floats:
    """(frames, 3, points): a cast actor's vertices, but for a swinging skirt; or the foot of each built-in ball."""
    plan, player = evidence.scene.plans[who], evidence.scene.players[who]
    if skin := evidence.skins.get(who):
        own = skin.without(skin.swinging).vertices([plan.roles["hips"], *(leg.nodes.root for leg in plan.legs)])
        patch = skin.patch(skin.outline(own if len(own) else skin.drawn))
        return np.concatenate([patch.at(world) for _, world in evidence.worlds()])[frames]
    hips = player.roles["hips"]
    solids = [solid for solid in evidence.scene.solids if isinstance(solid, Capsule) and solid.node == hips]
    balls = np.array(
        [(*end, radius) for s in solids for end, radius in ((s.start, s.start_radius), (s.end, s.end_radius))]
    )
    points = evidence.points[frames, hips, :, None] + evidence.axes[frames, hips] @ balls[:, :3].T
    points[:, 1] -= balls[:, 3]
    return np.asarray(points)


def _mistaken(evidence: Evidence) -> Iterator[Finding]:
    """A `sit` that says nothing of where, and lands on the ground by something that looks like a seat."""
    scene = evidence.scene
    seated = [each for each in evidence.performance.demands if isinstance(each.choice, Posture)]
    for choice, who, first, _ in evidence.performance.choice_frames():
        is_plain = isinstance(choice, Posture) and choice.do == "sit" and choice.on is None
        if is_plain and scene.plans[who].body == "person":
            if any(each.who == who and abs(each.choice.at * scene.score.fps - first) < 1 for each in seated):
                continue
            hips = scene.players[who].roles["hips"]
            x, _, z = evidence.points[first, hips].tolist()
            for what, own in _seat_like(evidence, first):
                rise = own.top - scene.terrain.height(x, z)
                across = 2 * min(own.half_width, own.half_depth)
                fits = SEAT_LIKE[0] <= rise <= SEAT_LIKE[1] and SEAT_WIDE[0] <= across <= SEAT_WIDE[1]
                if fits and own.covers(x, z, SEAT_NEARBY):
                    yield SEAT_MEANT.finding(scene, 1, 0, first, hips, what=what)


def _seat_like(evidence: Evidence, frame: int) -> Iterator[tuple[str, Footprint]]:
    scene = evidence.scene
    for block in (*scene.stage.scenery, *scene.stage.walls):
        halves = ((high - low) / 2 for low, high in (block.x, block.z))
        own = Footprint(sum(block.x) / 2, sum(block.z) / 2, 0.0, next(halves), next(halves), *block.y)
        yield f'"{block.name}"' if block.name else "a block", own
    for item in scene.items:
        x, y, z = evidence.points[frame, item.node].tolist()
        if not item.is_round and hypot(x - item.base[0], z - item.base[2]) < MAX_GAP_M and item.size[0] > SEAT_NEARBY:
            yield f'"{item.name}"', item.outline_at((x, y, z), item.yaw)
