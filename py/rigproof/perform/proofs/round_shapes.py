"""The distance to the surface of a ball or a bowl."""

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.perform.stage.item import ItemProp
from rigproof.perform.stage.shapes import BOWL_FOOT, bowl_wall


def round_distance(prop: ItemProp, points: Floats) -> Floats:
    """From (3, ...) points in the object's space. It is negative inside. A bowl is its floor and its wall."""
    (x, y, z), radius, height = points, prop.size[0] / 2, prop.size[1]
    away = np.hypot(x, z)
    if prop.shape == "ball":
        return np.asarray(np.hypot(away, y - height / 2) - radius)
    wall = bowl_wall(radius, height)
    foot, out, up = BOWL_FOOT * radius - wall, (1 - BOWL_FOOT) * radius, height - 2 * wall
    along = np.clip(((away - foot) * out + (y - wall) * up) / (out * out + up * up), 0.0, 1.0)
    to_wall = np.hypot(away - foot - along * out, y - wall - along * up)
    return np.asarray(np.minimum(to_wall, np.hypot(np.maximum(away - foot, 0.0), y - wall)) - wall)
