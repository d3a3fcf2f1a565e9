"""Seeded scores of random sizes, paths, speeds, turns and postures, on an open floor."""

import math
import random


def random_score(seed, body=None, fps=24):
    rng = random.Random(seed)
    body = body or rng.choice(["dog", "dog", "person"])
    height = rng.uniform(0.28, 0.9) if body == "dog" else rng.uniform(1.0, 2.05)
    size = math.sqrt(height / (0.64 if body == "dog" else 1.72))
    shape = {"legs": rng.uniform(0.8, 1.2), "body": rng.uniform(0.85, 1.25), "girth": rng.uniform(0.8, 1.2)}
    choices, at = [], rng.uniform(0, 0.3)

    def spot():
        return [rng.uniform(-2, 2), rng.uniform(-2, 2)]

    for _ in range(5):
        kind = rng.choice(["walk", "walk", "curve", "back", "turn", "turn", "posture"])
        if kind == "turn":
            choice = {"do": "turn", "to": rng.uniform(-3, 3), "side": rng.choice(["left", "right", None])}
            choice["over"] = rng.choice([None, rng.uniform(0.7, 2.0)])
        elif kind == "posture":
            choice = {"do": rng.choice(["crouch", "sit", "lie"][: 2 + (body == "dog")]), "over": rng.uniform(0.7, 1.6)}
        else:
            trots = body == "dog" and kind != "back" and rng.random() < 0.5
            speed = size * (rng.uniform(0.9, 2.2) if trots else rng.uniform(0.15, 0.7 if kind == "back" else 1.3))
            choice = {"do": "trot" if trots else "walk", "to": spot(), "speed": speed, "backwards": kind == "back"}
            choice["via"] = [spot(), spot()] if kind == "curve" else []
        choices.append({"at": at, **choice})
        at += rng.uniform(0.8, 3.0)
    actor = {"body": body, "height": height, "proportions": shape, "facing": rng.uniform(-3, 3)}
    return {"seconds": at + 0.5, "fps": fps, "actors": {"one": actor}, "choices": choices}


def random_runs(seed):
    """A run round two bends, which a second run, a walk or a turn may cut short."""
    rng = random.Random(seed)
    (actor,) = random_score(seed, rng.choice(["dog", "person"]))["actors"].values()
    size = math.sqrt(actor["height"] / (0.64 if actor["body"] == "dog" else 1.72))

    def spot():
        return [rng.uniform(-6, 6), rng.uniform(-6, 6)]

    first = {"do": "run", "via": [spot(), spot()], "to": spot(), "speed": size * rng.uniform(1.5, 5.5)}
    then = rng.choice([{"do": "run", "to": spot()}, {"do": "walk", "to": spot()}, {"do": "turn", "to": spot()}])
    return {"seconds": 8, "actors": {"one": actor}, "choices": [first, {"at": rng.uniform(2, 6), **then}]}


def random_stairs(seed):
    """Up or down three steps, a little aslant. They rise by a third of what the body can climb, or up to all of it."""
    rng = random.Random(seed)
    body, size = rng.choice(["dog", "person"]), rng.uniform(0.6, 1.15)
    height, climb = (0.64, 0.27) if body == "dog" else (1.72, 0.30)
    rise = rng.uniform(0.33, 0.98) * climb * size
    run = max(rng.uniform(0.3, 0.7) * size, 1.6 * rise)
    floors = [{"x": [x, 6], "z": [-2, 2], "top": i * rise} for i, x in enumerate((-3, 0, run, 2 * run))]
    ends = [[-1.1 * size, rng.uniform(-0.4, 0.4)], [2 * run + 1.1 * size, rng.uniform(-0.4, 0.4)]]
    rng.shuffle(ends)
    actor = {"body": body, "height": height * size, "position": ends[0], "facing": ends[1]}
    walk = {"do": "walk", "to": ends[1]}
    return {"seconds": 10, "stage": {"floors": floors}, "actors": {"one": actor}, "choices": [walk]}


def random_meeting(seed, models=None):
    """Two to four actors cross a yard at once, past a short wall and one who stays.

    `models` gives a file to cast for each kind of body.
    """
    rng = random.Random(seed)
    count, turn = rng.randint(2, 4), rng.uniform(0, math.tau)

    def round_the_yard(fraction, radius):
        return [radius * math.sin(turn + math.tau * fraction), radius * math.cos(turn + math.tau * fraction)]

    def actor(position):
        body = rng.choice(["dog", "person"])
        own = {"model": models[body]} if models else {"body": body}
        height = (0.64 if body == "dog" else 1.72) * rng.uniform(0.75, 1.1)
        return own | {"height": height, "position": position, "facing": rng.uniform(-3, 3)}

    actors = {f"a{index}": actor(round_the_yard(index / count, 3.2)) for index in range(count)}
    choices = [
        {"at": rng.uniform(0, 0.8), "who": name, "do": "walk", "speed": rng.uniform(0.7, 1.2)}
        | {"to": round_the_yard(index / count + 0.5 + rng.uniform(-0.04, 0.04), 3.2)}
        for index, name in enumerate(actors)
    ]
    actors["idler"] = actor([rng.uniform(-1.2, -0.6), rng.uniform(-0.6, 0.6)])
    choices.append({"who": "idler", "do": rng.choice(["stand", "sit", "crouch"]), "over": 0})
    x, z = rng.uniform(0.8, 1.2), rng.uniform(-1, 0.2)
    walls = [{"x": [x, x + 0.1], "y": [0, 2], "z": [z, z + rng.uniform(0.3, 1)]}]
    stage = {"floors": [{"x": [-6, 6], "z": [-6, 6]}], "walls": walls}
    return {"seconds": 15, "stage": stage, "actors": actors, "choices": choices}


def random_rest(seed):
    """A quadruped lies down and gets up, at any pace. The score has no actors; this gives the height of one too."""
    rng, choices, at = random.Random(seed), [], 0.3

    def add(chance, do, seconds, **more):
        nonlocal at
        if rng.random() < chance:
            choices.append({"at": at, "do": do, **more})
            at += rng.uniform(*seconds) + (more.get("over") or 0)

    add(0.6, "walk", (1.6, 2.4), to=[rng.uniform(-0.3, 0.3), 0.8])
    add(0.3, "turn", (1.3, 2.0), to=rng.choice(["-x", "+x", "-z"]))
    add(0.25, "sit", (1.0, 1.6))
    add(1.0, "lie", (0.3, 1.2), over=rng.uniform(0.8, 2.0))
    add(0.6, "rest_chin", (0.9, 1.5))
    add(0.4, "look_back", (0.6, 1.2), side=rng.choice(["left", "right"]))
    add(0.25, "sit", (1.2, 1.8))
    add(1.0, "stand", (0.8, 1.0), over=rng.uniform(0.6, 1.6))
    return {"seconds": at, "fps": rng.choice([24, 30, 60]), "choices": choices}, rng.uniform(0.4, 1.0)
