"""The built-in shapes of objects and seats, as solids on a node at the middle of their base."""

from math import ceil, cos, sin, tau

from rigproof.maths.vectors import Vec
from rigproof.model import Box, Capsule, Solid
from rigproof.perform.actor.capsules import mix_colours
from rigproof.perform.score.props import Shape

COLOURS = {"box": "#b98a55", "bowl": "#c9483a", "ball": "#d9b23c", "table": "#8a6242", "seat": "#8a6242"}
BOWL_FOOT = 0.68  # of its radius at the rim
BOWL_WALL = 0.09  # likewise: half the thickness of its wall
BOWL_FILL = 0.55  # of its height: the level of what is in it
SIDES, MAX_HOOPS = 14, 12
BOARD = 0.045  # metres: the thickness of a top, and of a leg
FOOD = "#6b4526"


def item_solids(shape: Shape, size: Vec, colour: str, node: int, group: str) -> list[Solid]:
    width, height, _ = size
    if shape == "ball":
        middle = 0.0, height / 2, 0.0
        return [Capsule(node, middle, middle, width / 2, width / 2, colour, group)]
    if shape == "bowl":
        return [*_bowl(width / 2, height, colour, node, group)]
    if shape == "table":
        return [*on_legs(size, colour, node, group)]
    return [Box(node, (0.0, height / 2, 0.0), size, colour, group)]


def on_legs(size: Vec, colour: str, node: int, group: str) -> list[Box]:
    width, height, depth = size
    board = min(BOARD, min(size) / 4)
    leg, dark = (board, height - board, board), mix_colours(colour, "#000000", 0.18)
    return [
        Box(node, (0.0, height - board / 2, 0.0), (width, board, depth), colour, group),
        *(
            Box(node, (x * (width / 2 - board), leg[1] / 2, z * (depth - board) / 2), leg, dark, group)
            for x in (-1, 1)
            for z in (-1, 1)
        ),
    ]


def backrest(size: Vec, rise: float, thickness: float, colour: str, node: int, group: str) -> list[Box]:
    """Two rails between two posts."""
    width, height, depth = size
    z, board, dark = (thickness - depth) / 2, min(BOARD, min(size) / 4), mix_colours(colour, "#000000", 0.18)
    posts = [
        Box(node, (x * (width / 2 - board), height + rise / 2, z), (board, rise, 0.8 * thickness), dark, group)
        for x in (-1, 1)
    ]
    rails = [(0.0, height + up * rise, z) for up in (0.48, 0.87)]
    return posts + [Box(node, centre, (width, 0.26 * rise, thickness), colour, group) for centre in rails]


def bowl_wall(radius: float, height: float) -> float:
    """Half its thickness."""
    return min(BOWL_WALL * radius, height / 4)


def _bowl(radius: float, height: float, colour: str, node: int, group: str) -> list[Capsule]:
    """Hoops from a foot to a rim, round a heap of food."""
    wall = bowl_wall(radius, height)

    def ring(away: float, y: float, count: int) -> list[Vec]:
        return [(away * sin(tau * step / count), y, away * cos(tau * step / count)) for step in range(count)]

    lines, hoops = list[tuple[Vec, Vec]](), min(MAX_HOOPS, ceil(height / (1.5 * wall)))
    for level in (hoop / (hoops - 1) for hoop in range(hoops)):
        hoop = ring((BOWL_FOOT + level * (1 - BOWL_FOOT)) * radius - wall, wall + level * (height - 2 * wall), SIDES)
        lines += zip(hoop, hoop[1:] + hoop[:1], strict=True)
    lump = min(0.22 * radius, BOWL_FILL * height / 2)
    y = BOWL_FILL * height - lump
    food = [Capsule(node, (0.0, y, 0.0), end, lump, lump, FOOD, group) for end in ring(BOWL_FOOT * radius - lump, y, 9)]
    return [Capsule(node, start, end, wall, wall, colour, group) for start, end in lines] + food
