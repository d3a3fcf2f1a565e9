"""The shapes and colours of floors, walls, scenery and doors."""

from math import ceil

from rigproof.model import Box
from rigproof.perform.door import THICKNESS, Leaf
from rigproof.perform.keys import Span
from rigproof.perform.score import Block, Floor, Stage

STAGE_NODE = 0
MAX_BOARDS = 80  # of one floor: beyond that the boards get wider
BOARD_SHADES = (1.0, 0.93, 1.04, 0.97, 1.02, 0.9, 0.99)
SLAT_PITCH = 0.13  # metres


def stage_solids(stage: Stage) -> list[Box]:
    """The walls of `stage` already have their openings."""
    floors = [box for floor in stage.floors for box in _floor(floor)]
    return floors + [_block(wall, "wall") for wall in stage.walls] + [_block(item, "scenery") for item in stage.scenery]


def door_solids(leaf: Leaf, node: int) -> list[Box]:
    """The node stands at the foot of the hinge, and the leaf runs along its +Z."""
    across, colour = (-THICKNESS / 2, THICKNESS / 2), leaf.door.colour
    if leaf.door.kind == "door":
        return [_box(node, across, (0.0, leaf.height), (0.0, leaf.width), colour, "door")]
    count = max(2, round(leaf.width / SLAT_PITCH))
    slat = 0.6 * leaf.width / count
    starts = [index * (leaf.width - slat) / (count - 1) for index in range(count)]
    slats = [_box(node, across, (0.04, leaf.height), (start, start + slat), colour, "door") for start in starts]
    inner, dark = (-THICKNESS / 3, THICKNESS / 3), _shaded(colour, 0.85)
    rails = [(share * leaf.height - 0.04, share * leaf.height + 0.04) for share in (0.25, 0.8)]
    return slats + [_box(node, inner, rail, (0.0, leaf.width), dark, "door") for rail in rails]


def _floor(floor: Floor) -> list[Box]:
    near, far = floor.z
    count = min(MAX_BOARDS, ceil((far - near) / floor.boards - 1e-6)) if floor.boards else 1
    width, depth = (far - near) / max(count, 1), (floor.top - floor.thickness, floor.top)
    shades = [_shaded(floor.colour, BOARD_SHADES[index % len(BOARD_SHADES)]) for index in range(max(count, 1))]
    return [
        _box(STAGE_NODE, floor.x, depth, (near + index * width, near + (index + 1) * width), shade, "floor")
        for index, shade in enumerate(shades)
    ]


def _block(block: Block, group: str) -> Box:
    return _box(STAGE_NODE, block.x, block.y, block.z, block.colour, group)


def _box(node: int, x: Span, y: Span, z: Span, colour: str, group: str) -> Box:
    centre = (sum(x) / 2, sum(y) / 2, sum(z) / 2)
    return Box(node, centre, (x[1] - x[0], y[1] - y[0], z[1] - z[0]), colour, group)


def _shaded(colour: str, factor: float) -> str:
    return "#" + bytes(min(255, round(channel * factor)) for channel in bytes.fromhex(colour[1:])).hex()
