"""The shapes and colours of floors, walls, scenery and doors."""

from itertools import pairwise
from math import ceil, floor

from rigproof.model import Box, Capsule, Solid
from rigproof.model.solids import Point
from rigproof.perform.actor.capsules import mix_colours
from rigproof.perform.score.fields import Span
from rigproof.perform.score.score import Block, Door, Floor, Handrail, Stage
from rigproof.perform.stage.slopes import treads
from rigproof.perform.stage.terrain import Terrain

STAGE_NODE = 0
MAX_BOARDS = 80  # of one floor or block: beyond that the boards get wider, and the slats farther apart
BOARD_SHADES = (1.0, 0.93, 1.04, 0.97, 1.02, 0.9, 0.99)
GATE_PITCH = 0.13  # metres from one slat to the next
RAIL_RADIUS = 0.022
BRASS = "#d8b25a"


def stage_solids(stage: Stage) -> list[Solid]:
    """The walls of `stage` already have their openings."""
    floors = [box for each in stage.floors for tread in treads(each) for box in _floor(tread)]
    blocks = [*((wall, "wall") for wall in stage.walls), *((item, "scenery") for item in stage.scenery)]
    rails = (capsule for rail in stage.rails for capsule in _rail(rail, Terrain(stage)))
    return [*floors, *(box for block, group in blocks for box in _block(block, group)), *rails]


def _rail(rail: Handrail, terrain: Terrain) -> list[Capsule]:
    axis = [(x, y - RAIL_RADIUS, z) for x, y, z in rail.points]
    feet = [(x, min(y, max(terrain.height(x, z), terrain.land)), z) for x, y, z in axis]
    bars = [(*ends, RAIL_RADIUS) for ends in pairwise(axis)]
    bars += [(*ends, 0.75 * RAIL_RADIUS) for ends in zip(feet, axis, strict=True)]
    return [Capsule(STAGE_NODE, start, end, radius, radius, rail.colour, "rail") for start, end, radius in bars]


def door_solids(door: Door, size: Point, node: int) -> list[Box]:
    """The node stands at the foot of the hinge. `size` is the leaf's along the node's X, Y and Z."""
    thickness, height, width = size
    across, colour = (-thickness / 2, thickness / 2), door.colour
    if door.kind == "gate":
        gate = Block(x=across, y=(0.04, height), z=(0.0, width), colour=colour, slats=GATE_PITCH)
        return _slats(gate, GATE_PITCH, node, "door")
    parts = [
        (thickness / 2, (0.0, 1.0), (0.0, 1.0), colour),
        (thickness / 2 + 0.003, (0.46, 0.52), (0.91, 0.96), BRASS),
    ]
    for up in ((0.09, 0.42), (0.52, 0.93)):
        panel = mix_colours(colour, "#000000", 0.14)
        parts += [(thickness / 2 + 0.002, up, along, panel) for along in ((0.13, 0.45), (0.55, 0.87))]
    return [
        _box(node, (-half, half), _times(up, height), _times(along, width), paint, "door")
        for half, up, along, paint in parts
    ]


def _floor(each: Floor) -> list[Box]:
    near, far = each.z
    count = max(1, min(MAX_BOARDS, ceil((far - near) / each.boards - 1e-6))) if each.boards else 1
    seams, depth = [near + (far - near) * n / count for n in range(count + 1)], (each.top - each.thickness, each.top)
    return [
        _box(STAGE_NODE, each.x, depth, board, _shaded(each.colour, number, 1.0), "floor")
        for number, board in enumerate(pairwise(seams))
    ]


def _block(block: Block, group: str) -> list[Box]:
    if block.slats:
        return _slats(block, block.slats, STAGE_NODE, group)
    if not block.boards:
        return [_box(STAGE_NODE, block.x, block.y, block.z, block.colour, group)]
    # Boards are counted from the ground, so that they line up on both sides of a doorway and round a corner.
    low, high = block.y
    height = max(block.boards, (high - low) / MAX_BOARDS)
    rows = {
        n: (max(low, n * height), min(high, (n + 1) * height)) for n in range(floor(low / height), ceil(high / height))
    }
    return [
        _box(STAGE_NODE, block.x, row, block.z, _shaded(block.colour, number, 0.35), group)
        for number, row in rows.items()
        if row[1] - row[0] > 1e-6
    ]


def _slats(block: Block, pitch: float, node: int, group: str) -> list[Box]:
    """Uprights along the block's longer side, on two rails."""
    along_x = block.x[1] - block.x[0] > block.z[1] - block.z[0]
    (first, last), (front, back) = (block.x, block.z) if along_x else (block.z, block.x)
    count = max(2, min(MAX_BOARDS, round((last - first) / pitch)))
    width = min(0.075, 0.5 * (last - first) / count)
    starts = [first + number * (last - first - width) / (count - 1) for number in range(count)]
    parts = [((start, start + width), block.y, (front, back), block.colour) for start in starts]
    (low, high), inset = block.y, (back - front) / 6
    for fraction in (0.22, 0.8):
        middle, half = low + fraction * (high - low), min(0.04, (high - low) / 10)
        dark = mix_colours(block.colour, "#000000", 0.15)
        parts.append(((first, last), (middle - half, middle + half), (front + inset, back - inset), dark))
    return [
        _box(node, along, y, across, colour, group) if along_x else _box(node, across, y, along, colour, group)
        for along, y, across, colour in parts
    ]


def _times(fractions: Span, length: float) -> Span:
    return fractions[0] * length, fractions[1] * length


def _box(node: int, x: Span, y: Span, z: Span, colour: str, group: str) -> Box:
    centre = (sum(x) / 2, sum(y) / 2, sum(z) / 2)
    return Box(node, centre, (x[1] - x[0], y[1] - y[0], z[1] - z[0]), colour, group)


def _shaded(colour: str, board: int, variety: float) -> str:
    factor = 1 + (BOARD_SHADES[board % len(BOARD_SHADES)] - 1) * variety
    return "#" + bytes(min(255, round(channel * factor)) for channel in bytes.fromhex(colour[1:])).hex()
