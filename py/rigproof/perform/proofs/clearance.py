"""Proofs of surfaces: no body goes through a floor, a wall or a door, and a resting chin lies on the paws."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil, dist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints
from rigproof.maths.vectors import Vec, along
from rigproof.model import Box, Capsule
from rigproof.perform.direction.director import Demand
from rigproof.perform.proofs.evidence import BLOCK_FRAMES, Evidence
from rigproof.perform.proofs.gaps import capsule_gaps
from rigproof.perform.proofs.round_shapes import round_distance
from rigproof.perform.proofs.wording import Proof, called
from rigproof.perform.scene import Scene
from rigproof.perform.score.actions import Posture, RestChin
from rigproof.perform.stage.furnishing import Furnishing
from rigproof.perform.stage.item import ItemProp
from rigproof.perform.stage.prop import Prop
from rigproof.perform.stage.slopes import is_ramp, treads

MAX_DEPTH_M = 0.01
MAX_CHIN_GAP_M = 0.01
BALL_SPACING = 1.2  # radii between the spheres that sample a capsule; the error is then a fifth of a radius at most
MOUTH_OPEN_SECONDS = 0.7  # before a dog takes an object, and after it lets go
BOTTOMLESS = -1e4  # a floor is solid all the way down, so nothing can hide below it

# A node, some frames, (3, balls, frames) centres and radii; and the name of what the node carries, if they are of that.
Balls = tuple[int, Ints, Floats, Floats, str]

PENETRATION = Proof(
    "penetration",
    "m",
    "No body goes more than {amount} into a floor, a wall or a prop.",
    "{part} goes {amount} into {what}, at {when}.",
    "Give the actor more room at that moment.",
)
CARRIED = replace(
    PENETRATION,
    fails='The "{carried}" on {part} goes {amount} into {what}, at {when}.',
    cure="Take it off the model, make it smaller, or leave out the move that brings it so near.",
)
CHIN_ON_PAWS = Proof(
    "chin_on_paws",
    "m",
    "A resting chin stays within {amount} of the paws.",
    "{part} should rest on the paws, and is {amount} from them at {when}.",
    'Have the dog "lie" before "rest_chin".',
)


def penetration(evidence: Evidence) -> Finding:
    depth, frame, node, what, carried, mouthfuls = 0.0, None, None, "", "", _mouthfuls(evidence)
    for own, frames, centres, radii, thing in chain(_capsule_balls(evidence), _skin_points(evidence)):
        for name, distances in _distances(evidence, frames, centres, radii.max()):
            depths = (radii[:, None] - distances).max(axis=0)
            if (own, name) in mouthfuls:
                depths *= ~mouthfuls[own, name][frames]
            if not depths.max() <= depth:
                depth, frame, node, what, carried = float(depths.max()), int(frames[depths.argmax()]), own, name, thing
    proof = CARRIED if carried else PENETRATION
    return proof.finding(evidence.scene, depth, MAX_DEPTH_M, frame, node, what=what, carried=carried)


def _mouthfuls(evidence: Evidence) -> dict[tuple[int, str], NDArray[np.bool_]]:
    """By a dog's head and an object in words: the frames in which it is between the jaws, which do not open."""
    scene, found = evidence.scene, dict[tuple[int, str], NDArray[np.bool_]]()
    spare = round(MOUTH_OPEN_SECONDS / scene.dt)
    for event in evidence.performance.events:
        if event.part == "muzzle" and event.on in scene.props and event.state in ("grip", "release"):
            key = scene.players[event.actor].roles["head"], called(scene, scene.props[event.on].node)[0]
            if event.state == "grip":
                found.setdefault(key, np.zeros(len(evidence.points), np.bool_))[max(0, event.frame - spare) :] = True
            elif key in found:
                found[key][event.frame + spare :] = False
    return found


def _capsule_balls(evidence: Evidence) -> Iterator[Balls]:
    solids = [solid for solid in evidence.performance.model.solids if isinstance(solid, Capsule)]
    actors = {node for player in evidence.scene.players.values() if not player.casting for node in player.nodes}
    for own in sorted(actors & {solid.node for solid in solids}):
        centres, radii = balls_of([solid for solid in solids if solid.node == own])
        for first in range(0, len(evidence.points), BLOCK_FRAMES):
            block = slice(first, min(first + BLOCK_FRAMES, len(evidence.points)))
            axes = evidence.axes[block, own].transpose(1, 2, 0).astype(np.float64, order="C")
            yield own, np.arange(first, block.stop), evidence.points[block, own].T[:, None] + centres @ axes, radii, ""


def _skin_points(evidence: Evidence) -> Iterator[Balls]:
    """The vertices of each part of the cast, in the frames in which the box round them meets anything."""
    patches = [
        (evidence.scene.players[name].nodes[part], skin.patch(skin.outline(own)), thing)
        for name, skin in evidence.skins.items()
        for part, own, thing in skin.pieces()
    ]
    for block, world in evidence.worlds() if patches else ():
        frames = np.arange(block.start, block.stop)
        for own, patch, thing in patches:
            points = patch.at(world)
            low, high = points.min(axis=2).T, points.max(axis=2).T
            near = np.zeros(len(frames), dtype=np.bool_)
            for _, least, most in stage_boxes(evidence.scene):
                near |= ((most > low.T) & (least < high.T)).all(axis=1)
            for name in evidence.scene.props:
                gaps = prop_distance(evidence, name, (low + high)[:, None] / 2, frames)[0]
                near |= gaps < np.linalg.norm(high - low, axis=0) / 2
            if near.any():
                yield own, frames[near], points[near].transpose(1, 2, 0), np.zeros(points.shape[2]), thing


def balls_of(capsules: Sequence[Capsule]) -> tuple[Floats, Floats]:
    rows = []
    for capsule in capsules:
        spacing = BALL_SPACING * (capsule.start_radius + capsule.end_radius) / 2
        count = 1 + ceil(dist(capsule.start, capsule.end) / spacing)
        rows.append(np.linspace((*capsule.start, capsule.start_radius), (*capsule.end, capsule.end_radius), count))
    balls = np.concatenate(rows)
    return balls[:, :3], balls[:, 3]


def stage_boxes(scene: Scene) -> list[tuple[str, Vec, Vec]]:
    terrain = scene.terrain
    boxes = [("the floor", (x0, BOTTOMLESS, z0), (x1, top, z1)) for x0, x1, z0, z1, top in terrain.floors]
    boards = (board for floor in scene.stage.floors if is_ramp(floor) for board in treads(floor))
    boxes += [("a ramp", (each.x[0], BOTTOMLESS, each.z[0]), (each.x[1], each.top, each.z[1])) for each in boards]
    return boxes + [("a wall", (x0, y0, z0), (x1, y1, z1)) for x0, x1, z0, z1, y0, y1 in terrain.walls]


def _distances(evidence: Evidence, block: Ints, centres: Floats, radius: float) -> Iterator[tuple[str, Floats]]:
    """From (3, balls, frames) centres to each thing that the balls come near."""
    scene, boxes = evidence.scene, stage_boxes(evidence.scene)
    least, most = (centres.min(axis=(1, 2)) - radius).tolist(), (centres.max(axis=(1, 2)) + radius).tolist()
    for name, low, high in boxes:
        if not any(least[axis] >= high[axis] or most[axis] <= low[axis] for axis in range(3)):
            yield name, box_distance(centres, low, high)
    for name, prop in scene.props.items():
        yield called(scene, prop.node)[0], prop_distance(evidence, name, centres, block)


def box_distance(points: Sequence[Floats] | Floats, low: Sequence[float], high: Sequence[float]) -> Floats:
    """From points, given as their x, y and z, to a box's surface. It is negative inside."""
    x, y, z = (np.maximum(low[axis] - points[axis], points[axis] - high[axis]) for axis in range(3))
    outside = np.sqrt(np.maximum(x, 0.0) ** 2 + np.maximum(y, 0.0) ** 2 + np.maximum(z, 0.0) ** 2)
    return np.asarray(outside + np.minimum(np.maximum(np.maximum(x, y), z), 0.0))


def prop_distance(evidence: Evidence, name: str, points: Floats, block: slice | Ints = slice(None)) -> Floats:
    """From (3, count, frames) points to a prop's surface. It is negative inside."""
    prop = evidence.scene.props[name]
    offsets, axes = points - evidence.points[block, prop.node].T[:, None], evidence.axes[block, prop.node]
    local = np.array([sum(offsets[row] * axes[:, row, column] for row in range(3)) for column in range(3)])
    return local_distance(prop, local)


def local_distance(prop: Prop[Any], local: Floats) -> Floats:
    """The same, of points in the prop's own space."""
    if isinstance(prop, ItemProp) and prop.is_round:
        return round_distance(prop, local)
    boxes = [solid for solid in prop.solids() if isinstance(solid, Box)] if isinstance(prop, Furnishing) else []
    corners = [(along(box.centre, box.size, -0.5), along(box.centre, box.size, 0.5)) for box in boxes]
    return np.asarray(np.min([box_distance(local, *each) for each in corners or [prop.bounds]], axis=0))


def chin_gaps(evidence: Evidence, dog: str) -> Floats:
    """Metres from a dog's chin to the surface of its nearer forepaw or pastern. It is negative inside one."""
    player = evidence.scene.players[dog]
    if player.casting:
        return _chin_to_skin(evidence, dog)
    fores = [player.limbs[name] for name in ("left_fore", "right_fore")]
    nodes = {node for limb in fores for node in range(limb.wrist, limb.end + 1)}
    chin, solids = evidence.points[:, player.roles["chin"]], evidence.performance.model.solids
    gaps = [capsule_gaps(evidence, each, chin) for each in solids if isinstance(each, Capsule) and each.node in nodes]
    return np.asarray(np.min(gaps, axis=0))


def _chin_to_skin(evidence: Evidence, dog: str) -> Floats:
    """To the mesh of the forelegs, from the elbows down. It is never negative."""
    from rigproof.perform.cast.skin import gaps_to  # late: a score with no cast is proved sooner

    skin, plan, gaps = evidence.skins[dog], evidence.scene.plans[dog], np.zeros(len(evidence.points))
    own = skin.vertices([node for leg in plan.legs[1::2] for node in range(leg.nodes.middle, leg.nodes.end + 1)])
    patch, triangles = skin.surface(skin.outline(own if len(own) else skin.drawn))
    chin = evidence.points[:, evidence.scene.players[dog].roles["chin"]]
    for block, world in evidence.worlds():
        gaps[block] = gaps_to(chin[block], patch.at(world), triangles)
    return gaps


def chin_on_paws(evidence: Evidence) -> list[Finding]:
    gaps, rests = {}, [demand for demand in evidence.performance.demands if isinstance(demand.choice, RestChin)]
    for dog in dict.fromkeys(demand.who for demand in rests):
        resting = np.zeros(len(evidence.points), dtype=np.bool_)
        for demand in rests:
            if demand.who == dog:
                resting[_settled(evidence, demand) : None if demand.last is None else demand.last + 1] = True
        if resting.any():
            gaps[evidence.scene.players[dog].roles["chin"]] = np.abs(chin_gaps(evidence, dog)) * resting
    if not gaps:
        return [Finding.skipped("chin_on_paws", "No chin stays down for long enough to measure.")] if rests else []
    return [evidence.worst(CHIN_ON_PAWS, gaps, MAX_CHIN_GAP_M)]


def _settled(evidence: Evidence, demand: Demand[RestChin]) -> int:
    """The frame by which the chin is due on the paws: it cannot get there before the dog is down."""
    score, chin = evidence.performance.score, demand.choice
    postures = [choice for choice in score.choices if isinstance(choice, Posture) and choice.who in ("", demand.who)]
    down = max((lie.at + lie.over for lie in postures if lie.do == "lie" and lie.at <= chin.at), default=0.0)
    return round((max(chin.at, down) + chin.over) * score.fps) + 1 if chin.at or chin.over else 0
