"""Seeded scores in which bodies touch, gesture, kneel and jump, at random sizes, distances and headings."""

import math
import random

KINDS = ("handshake", "paw", "sniff", "eat", "stroke", "shoulder", "rail", "gestures", "kneel", "jump")
CAST = {"person": "courier.glb", "dog": "hound.glb"}


def choice(at, who, do, **keys):
    return {"at": at, "who": who, "do": do, **keys}


def touching_score(kind, seed, cast=None):
    """`cast` gives a model for each kind of body. The scene is laid out along +Z, and then turned."""
    rng = random.Random(f"{kind} {seed}")
    turn, size, side = rng.uniform(-2, 2), rng.uniform(0.85, 1.1), rng.choice([1, -1])
    hand, other = ("left_hand", "right_hand")[::side]

    def at(left, *rest):
        *up, ahead = (each * size for each in rest)
        sine, cosine = math.sin(turn), math.cos(turn)
        return [left * size * cosine + ahead * sine, *up, ahead * cosine - left * size * sine]

    def actor(body, left=0.0, ahead=0.0, facing=0.0):
        height = {"person": 1.72, "dog": 0.64}[body] * size * rng.uniform(0.95, 1.05)
        own = {"body": body, "height": height, "position": at(left, ahead), "facing": turn + facing}
        return own | ({"model": cast[body]} if cast else {})

    def near(value, spread):
        return value + rng.uniform(-spread, spread)

    actors = {"A": actor("person")}
    if kind == "handshake":
        actors["B"] = actor("person", near(0, 0.1), near(0.9, 0.12), math.pi + near(0, 0.2))
        choices = [choice(near(0.4, 0.3), who, "reach", limb=hand, to=f"{to}.{hand}") for who, to in ("AB", "BA")] + [
            choice(near(2.4, 0.2), who, "release", limb=hand) for who in "AB"
        ]
    elif kind == "paw":
        actors["B"], paw = actor("dog", near(0, 0.1), near(1.0, 0.05), math.pi), other.replace("hand", "fore")
        choices = [choice(0, "B", "sit"), choice(0, "A", "crouch")]
        choices += [
            choice(1, "A", "reach", limb=hand, to=f"B.{paw}"),
            choice(1.3, "B", "reach", limb=paw, to=f"A.{hand}"),
        ]
        choices += [choice(2.6, "B", "release", limb=paw)]
    elif kind == "sniff":
        actors["B"] = actor("dog", near(0, 0.3), near(1.3, 0.15), math.pi + near(0, 0.4))
        choices = [
            choice(start, "A", "reach", limb=hand, to=at(0.2 * side, near(0.58, 0.08), 0.42), palm="up", over=over)
            for start, over in ((0, 0.6), (2, 1))
        ] + [choice(0.5, "B", "reach", limb="muzzle", to=f"A.{hand}", manner="sniff")]
    elif kind == "eat":
        actors, place = {"B": actor("dog")}, at(near(0, 0.5), near(0.12, 0.08), near(0.8, 0.2))
        choices = [choice(0, "B", "reach", limb="muzzle", to=place, manner=rng.choice(["eat", "sniff", "touch"]))]
        choices += [choice(2.7, "B", "release", limb="muzzle")]
    elif kind == "stroke":
        actors["B"] = actor("dog", near(0.1 * side, 0.1), near(0.55, 0.04), rng.choice([1, -1]) * math.pi / 2)
        choices = [choice(0.1, "A", "stroke", limb=hand, to="B", times=2, over=near(2.5, 0.3))]
    elif kind == "shoulder":
        actors["B"] = actor("person", 0.1 * side, near(0.62, 0.04), math.pi)
        shoulder = f"B.{other.removesuffix('_hand')}UpperArm"
        choices = [choice(0.1, "A", "reach", limb=hand, to=shoulder, over=0.7)]
        choices += [choice(1.2, "B", "lean", forward=near(0, 0.1), twist=near(0, 0.3), over=1)]
    elif kind == "rail":
        rail = [at(near(0.33, 0.04) * side, near(0.98, 0.06), ahead) for ahead in (-0.3, 1, 2)]
        choices = [choice(0, "A", "reach", limb=hand, along=rail), choice(0.5, "A", "walk", to=at(0, 2.6))]
    elif kind == "gestures":
        choices = [choice(0, "A", "point", limb=other, to=at(near(0, 4), near(1.5, 1.2), 3))]
        choices += [choice(1, "A", "wave", limb=hand, beckons=rng.random() < 0.5, times=rng.randint(2, 3))]
    elif kind == "kneel":
        choices = [choice(0.1, "A", "kneel", side=rng.choice(["left", "right"]), over=near(1.1, 0.2))]
        choices += [choice(2.2, "A", "stand")]
    else:
        actors = {"A": actor(rng.choice(["person", "dog"]))}
        choices = [choice(0.1, "A", "jump", to=at(near(0, 0.6), near(0.8, 0.6)), height=size * near(0.25, 0.1))]
    return {"seconds": 3.4, "actors": actors, "choices": choices}
