"""How the proofs hold for real characters. Run by hand:

python tests/benchmarks/cast_survey.py MODEL...              each takes its body's actions on an open floor
python tests/benchmarks/cast_survey.py --score NAME MODEL... each biped performs one of SCORES
python tests/benchmarks/cast_survey.py --play CLIP[:NAME] MODEL...
python tests/benchmarks/cast_survey.py --gait MODEL...       each biped's walk, in the measures of the gait table
python tests/benchmarks/cast_survey.py --rests COUNT MODEL... each quadruped lies and gets up in random scores
python tests/benchmarks/cast_survey.py PERSON,DOG...         each pair performs Threshold
"""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from rigproof.decoders import DECODERS
from rigproof.disk.files import beside
from rigproof.errors import InputError
from rigproof.examples import FOLDER
from rigproof.jobs.perform import perform
from rigproof.jobs.score_files import load_files
from rigproof.perform.proofs import gather
from rigproof.perform.validation import read_score
from support.scores.gait import ROLES, SIDES, measure_gait
from support.scores.performing import read_back
from support.scores.random_scores import random_rest

HEIGHTS_M = {"person": 1.72, "dog": 0.64}
MEASURED = ("sole_skate", "sole_height", "palm_contact", "touch", "chin_on_paws")
CHOICES = {
    "person": [
        {"do": "walk", "to": [2, 0]},
        {"at": 3, "do": "turn", "to": "-x"},
        {"at": 5, "do": "run", "to": [-3, 0]},
        {"at": 8.5, "do": "crouch"},
        {"at": 10, "do": "stand"},
        {"at": 11, "do": "pat", "limb": "right_hand"},
        {"at": 12.3, "do": "reach", "limb": "left_hand", "to": [-3.4, 1.0, 0.2]},
        {"at": 13.5, "do": "release", "limb": "left_hand"},
        {"at": 14, "do": "sit"},
        {"at": 16.5, "do": "bear_weight", "limb": "left_hand", "to": [-2.75, 0.38]},
        {"at": 18, "do": "release", "limb": "left_hand"},
        {"at": 18.5, "do": "stand"},
    ],
    "dog": [
        {"do": "walk", "to": [1.5, 0]},
        {"at": 3, "do": "turn", "to": "-x"},
        {"at": 5, "do": "trot", "to": [-1, 0]},
        {"at": 7, "do": "run", "to": [-6, 0]},
        {"at": 10, "do": "crouch"},
        {"at": 10, "do": "carry", "head": -1, "tail": -1},
        {"at": 11.5, "do": "sit"},
        {"at": 11.5, "do": "carry", "head": 0, "tail": 0},
        {"at": 13.5, "do": "lie"},
        {"at": 15, "do": "rest_chin"},
        {"at": 17, "do": "look_back"},
        {"at": 18, "do": "stand"},
    ],
}
STAIRS = {"z": [-0.7, 0.7], "rises_to": 0.45, "steps": 3}
SCORES = {
    "stairs": {
        "seconds": 20,
        "stage": {
            "floors": [
                {"x": [-4, 9], "z": [-3, 3]},
                {"x": [2, 2.9], **STAIRS},
                {"x": [2.9, 3.9], "z": [-0.7, 0.7], "top": 0.45, "thickness": 0.45},
                {"x": [3.9, 4.8], "towards": "-x", **STAIRS},
            ]
        },
        "choices": [
            {"do": "jump", "to": [0.7, 0]},
            {"at": 2.5, "do": "walk", "to": [5.8, 0]},
            {"at": 11, "do": "kneel"},
            {"at": 13, "do": "stand"},
            {"at": 14.5, "do": "wave", "limb": "right_hand", "times": 2, "to": [8, 1.5, 0]},
            {"at": 17, "do": "point", "limb": "left_hand", "to": [8, 1.5, -1]},
        ],
    },
    "props": {
        "seconds": 28,
        "props": {
            "crate": {"kind": "object", "size": [0.4, 0.3, 0.3], "position": [1, 0]},
            "table": {"kind": "object", "shape": "table", "size": [0.7, 0.6, 1.2], "position": [2.4, 0]},
            "ball": {"kind": "object", "shape": "ball", "size": [0.1, 0.1, 0.1], "position": [2.2, 0.4]},
            "bench": {"kind": "seat", "size": [1.3, 0.38, 0.45], "back": 0.4, "position": [0, 1.6], "facing": "+x"},
        },
        "choices": [
            {"id": "a", "do": "pick_up", "prop": "crate"},
            {"id": "b", "after": "a", "do": "put_down", "to": [2.3, -0.3]},
            {"id": "c", "after": "b", "do": "pick_up", "prop": "ball"},
            {"id": "d", "after": "c", "do": "put_down", "to": [1.2, 1]},
            {"id": "e", "after": "d", "do": "sit", "on": "bench"},
            {"after": "e", "delay": 1, "do": "stand"},
        ],
    },
}


def loaded(score, paths):
    """Each of `paths` stands for a folder below the score, with its number for a name."""

    def fetch(reference):
        number, _, name = reference.partition("/")
        return beside(paths[int(number)], name)(name)

    return load_files(read_score(json.dumps(score).encode(), "score.json"), fetch, DECODERS)


def alone(path):
    actor = {"model": f"0/{path.name}"}
    body = loaded({"seconds": 1, "actors": {"actor": actor}}, [path]).actors["actor"].body
    return {"seconds": 20, "actors": {"actor": actor | {"height": HEIGHTS_M[body]}}, "choices": CHOICES[body]}


def threshold(paths):
    score = json.loads((FOLDER / "threshold.json").read_bytes())
    for number, (name, height) in enumerate(HEIGHTS_M.items()):
        score["actors"][name] |= {"model": f"{number}/{paths[number].name}", "height": height}
    return score


def playing(clip, name):
    """The clip is the second of the paths."""
    return {"seconds": 10, "choices": [{"at": 1, "do": "play", "clip": f"1/{clip.name}", "name": name or None}]}


def row(paths, score=None, clips=()):
    try:
        written = threshold(paths) if paths[1:] else alone(*paths) | (score or {})
        result = perform(loaded(written, [*paths, *clips]))
    except InputError as error:
        return f"refused: {error.cause}"
    measures = [f"{each.id} {1000 * each.measured:.1f} mm" for each in result.findings if each.id in MEASURED]
    failed = [f"{each.id} ({each.shown[0]})" for each in result.findings if each.status == "fail"]
    again = [f"{actor} {each.id}" for actor in written["actors"] for each in read_back(result, actor)]
    return f"{', '.join(measures)}; fails: {', '.join(failed) or 'none'}; in contacts: {', '.join(again) or 'none'}"


def rests(path, count):
    failed, again = 0, 0
    for score, height in map(random_rest, range(count)):
        result = perform(loaded(score | {"actors": {"actor": {"model": f"0/{path.name}", "height": height}}}, [path]))
        failed += any(each.status == "fail" for each in result.findings)
        again += bool(read_back(result, "actor"))
    return f"of {count} scores, {failed} fail a proof and {again} fail contacts"


def gait(path):
    walk = {"seconds": 5, "fps": 30, "choices": [{"do": "walk", "to": [7, 0], "speed": 1.25}]}
    result = perform(loaded(alone(path) | walk, [path]))
    evidence = gather(result.performance, result.files["performance.glb"])
    nodes = evidence.scene.players["actor"].roles
    joints = {side + role: evidence.points[40:145, nodes[side + role]] for side in SIDES for role in ROLES}
    return ", ".join(f"{name} {value:.2f}" for name, value in vars(measure_gait(joints, walk["fps"])).items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--score", choices=SCORES)
    parser.add_argument("--play", default="")
    parser.add_argument("--gait", action="store_true")
    parser.add_argument("--rests", type=int)
    asked = parser.parse_args()
    file, _, name = asked.play.partition(":")
    score, clips = (playing(Path(file), name), [Path(file)]) if file else (SCORES.get(asked.score), [])
    for given in asked.models:
        models = [*map(Path, given.split(","))]
        if asked.rests:
            found = rests(*models, asked.rests)
        else:
            found = gait(*models) if asked.gait else row(models, score, clips)
        print(f"{' and '.join(path.stem for path in models)}: {found}", flush=True)
