"""python tests/benchmarks/motion_survey.py [films] [bvh] [gltf]: every figure of site/docs/motion.md but the speed."""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from motion_figures import film_figures, lock_figures, missed, planted_slide_figures, with_travel
from random_scores import random_score, random_stairs
from rigproof.examples import FOLDER
from rigproof.jobs.contacts import clip_names
from rigproof.jobs.perform import perform
from rigproof.perform.validation import read_score

CORPUS = Path(os.environ.get("RIGPROOF_TEST_DATA") or Path(__file__).resolve().parents[3] / "shared") / "corpus"
GAITS = ("walk", "run", "gallop", "sprint")


def scores():
    named = {name: (FOLDER / f"{name}.json").read_bytes() for name in ("threshold", "garden_gate")}
    made = {f"random {seed}": random_score(seed, fps=(24, 30, 60)[seed % 3]) for seed in range(12)}
    made |= {f"stairs {seed}": random_stairs(seed) for seed in range(6)}
    return named | {name: json.dumps(score).encode() for name, score in made.items()}


def survey_films(performed):
    for name, files in performed:
        hits, truths, claims = film_figures(files)
        slides = [planted_slide_figures(files, factor) for factor in (0.8, 1.2)]
        errors = ", ".join(f"{measured / true - 1:+.0%}" for true, measured in slides)
        print(
            f"{name:<12} {hits / truths:4.0%} of {truths:3} events in time, {claims:3} found; slide is off by {errors}"
        )


def survey_locks(cases):
    met = total = 0
    for label, *arguments in cases:
        figures = lock_figures(*arguments)
        (was, now), faults = figures["drift"], missed(figures)
        told = [each.id for each in figures["report"].findings if each.status == "fail"]
        met, total = met + (not faults), total + 1
        print(
            f"{label[-44:]:<44} {figures['plants']:2} plants {1000 * was:7.1f} to {1000 * now:5.1f} mm, "
            f"hips -{figures['drop']:3.0%}, acceleration {figures['acceleration']:.2f}x",
            *(["misses", *faults] if faults else []),
            *(["reports", *told] if told else []),
        )
    print(f"{met} of {total} keep every promise")


def bvh_cases():
    for path in sorted((CORPUS / "motion").glob("*.bvh")):
        for factor in (1.0, 0.8, 1.2):
            yield f"{path.stem} x{factor}", with_travel(path.read_bytes(), factor), path.name


def gltf_cases():
    for path in sorted((CORPUS / "characters").glob("*.glb")):
        data = path.read_bytes()
        names = [] if "kenney" in path.name else clip_names(data, path.name)  # their legs have no knees
        for name in names:
            if len(names) == 1 or any(gait in name.lower() for gait in GAITS):
                yield f"{path.stem} {name.rpartition('|')[2]}", data, path.name, name


if __name__ == "__main__":
    parts = sys.argv[1:] or ["films", "bvh", "gltf"]
    if "films" in parts:
        survey_films((name, perform(read_score(score, name)).files) for name, score in scores().items())
    if "bvh" in parts:
        survey_locks(bvh_cases())
    if "gltf" in parts:
        survey_locks(gltf_cases())
