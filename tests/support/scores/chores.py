"""Seeded random scores in which objects are fetched, carried, handed over and dropped, and seats are sat on."""

import math
from random import Random

from support.scores.performing import in_turn

PEOPLE = {"person": {"body": "person"}, "courier": {"model": "courier.glb"}, "ada": {"model": "ada.glb"}}


def random_chores(seed, person="person", seconds=34):
    random = Random(seed)
    turn = random.uniform(0, math.tau)
    spots = [[round(2.1 * f(turn + math.tau * n / 6), 2) for f in (math.sin, math.cos)] for n in range(6)]
    random.shuffle(spots)
    hero = PEOPLE[person] | ({"height": round(random.uniform(1.5, 1.95), 2)} if person == "person" else {})
    friend = random.choice(["person", "dog"])
    props = {
        "thing": _thing(random, small=friend == "dog") | {"position": spots[0], "facing": random.uniform(-3, 3)},
        "table": {
            "kind": "object",
            "shape": "table",
            "size": [1.0, random.uniform(0.5, 0.9), 0.7],
            "position": spots[1],
        },
        "bench": {
            "kind": "seat",
            "size": [1.2, random.uniform(0.36, 0.52), 0.45],
            "position": spots[2],
            "facing": [0, 0],
        },
    }
    props["table"]["facing"], props["bench"]["back"] = random.uniform(-3, 3), random.choice([0, 0.4])
    endings = [
        [{"do": "put_down", "to": "table"}, {"do": "pick_up", "prop": "thing"}, {"do": "put_down", "to": spots[4]}],
        [{"do": "sit", "on": "bench"}, {"do": "stand", "delay": 0.5}, {"do": "put_down", "to": "bench"}],
        [{"do": "give", "to": "Bo"}, {"who": "Bo", "do": "put_down", "to": spots[4]}, {"do": "sit", "on": "bench"}],
        [{"do": "walk", "to": spots[4]}, {"do": "put_down"}, {"do": "pick_up", "prop": "thing"}, {"do": "drop"}],
    ]
    choices = in_turn(*({"who": "Al"} | each for each in ({"do": "pick_up", "prop": "thing"}, *endings[seed % 4])))
    actors = {"Al": hero | {"facing": random.uniform(-3, 3)}, "Bo": {"body": friend, "position": spots[3]}}
    actors["Bo"]["facing"] = "Al"
    return {"seconds": seconds, "props": props, "actors": actors, "choices": choices}


def _thing(random, small):
    shape, width = random.choice(["box", "bowl", "ball"]), random.uniform(0.07, 0.2 if small else 0.45)
    height = {"box": random.uniform(0.5, 1.2), "bowl": random.uniform(0.3, 0.5), "ball": 1}[shape] * width
    depth = random.uniform(0.6, 1.2) * width if shape == "box" else width
    return {"kind": "object", "shape": shape, "size": [round(each, 3) for each in (width, height, depth)]}
