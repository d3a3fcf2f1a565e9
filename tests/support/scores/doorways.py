"""Seeded scores in which a person uses a door in a wall, from either side, facing it or not."""

import math
from random import Random

WALL = {"x": [-3, 3], "y": [0, 2.4], "z": [-1.05, -0.95]}
USES = ("shove", "swing", "trail", "shove behind")


def doorway_score(seed, **actor):
    """The hinge is at x = 0, and the person stands by the other end."""
    random, use = Random(seed), USES[seed % len(USES)]
    between, limb = random.uniform, random.choice(["left_hand", "right_hand"])
    door = {"hinge": [0, -1], "latch": [0.9, -1], "opens": "-z", "angle": 0}
    position, facing = [between(0.55, 0.8), between(-0.55, -0.42)], math.pi + between(-0.3, 0.3)
    hand = {"at": 0.2, "limb": limb, "prop": "door", "over": between(0.4, 0.7)}
    release = {"at": 2.4, "do": "release", "limb": limb}
    if use == "shove":
        choices = [hand | {"do": "push"}]
    elif use == "swing":
        choices = [hand | {"do": "grip", "angle": between(0.15, 0.3)}, release]
    elif use == "trail":  # it steps out of the doorway, and draws the door after it
        door["angle"], position, facing = between(0.45, 0.6), [between(0.55, 0.62), -1.0], between(-0.1, 0.3)
        step = {"at": 1.0, "do": "walk", "to": [position[0], between(-0.9, -0.8)], "facing": facing}
        choices = [hand | {"do": "grip", "limb": "left_hand"}, step, release | {"limb": "left_hand"}]
    else:
        position, facing = [between(0.4, 0.5), between(-0.62, -0.55)], between(-0.2, 0.2)
        choices = [hand | {"do": "push"}]
    actor = {"position": position, "facing": facing, "height": between(1.55, 1.9), **(actor or {"body": "person"})}
    return {
        "seconds": 3.3,
        "stage": {"walls": [WALL]},
        "props": {"door": door},
        "actors": {"Al": actor},
        "choices": choices,
    }
