"""How often the motion proofs hold on random scores, and how performing grows with length. Run by hand:

python tests/benchmarks/perform_survey.py random [COUNT [FPS]]
python tests/benchmarks/perform_survey.py stairs [COUNT]
python tests/benchmarks/perform_survey.py runs [COUNT]
python tests/benchmarks/perform_survey.py doors [COUNT [CAST]]
python tests/benchmarks/perform_survey.py gait [CAPTURE.bvh FIRST_S LAST_S]
python tests/benchmarks/perform_survey.py growth
python tests/benchmarks/perform_survey.py meetings [COUNT [CAST]]
python tests/benchmarks/perform_survey.py crowd
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from rigproof.jobs.perform import perform
from rigproof.perform.validation import read_score
from support.scores.casts import made
from support.scores.doorways import doorway_score
from support.scores.gait import joints_of_capture, joints_of_take, measure_gait
from support.scores.performing import solo
from support.scores.random_scores import random_meeting, random_runs, random_score, random_stairs

LAP_S = 8


def performed(score):
    return perform(read_score(json.dumps(score).encode(), "score.json"), fetch=made)


def survey(scores):
    failures = Counter(
        finding.id for score in scores for finding in performed(score).findings if finding.status == "fail"
    )
    print(f"Of {len(scores)} scores, these findings failed in: {dict(failures.most_common())}")


def random(count=500, fps=24):
    survey([random_score(seed, fps=fps) for seed in range(count)])


def stairs(count=200):
    survey([random_stairs(10_000 + seed) for seed in range(count)])


def runs(count=100):
    survey([random_runs(seed) for seed in range(count)])


def doors(count=100, cast=0):
    survey([doorway_score(1000 + seed, **({"model": "courier.glb"} if cast else {})) for seed in range(count)])


def meetings(count=30, cast=0):
    models = {"dog": "hound.glb", "person": "courier.glb"} if cast else None
    survey([random_meeting(seed, models) for seed in range(count)])


def crowd():
    """Two rows of people who walk through each other's ranks."""
    times = {}
    for count in (4, 32):
        places = {f"a{index}": [2.0 * (-1) ** index, 1.5 * (index // 2)] for index in range(count)}
        actors = {name: {"body": "person", "position": [x, z], "facing": [0, z]} for name, (x, z) in places.items()}
        choices = [{"who": name, "do": "walk", "to": [-x, z]} for name, (x, z) in places.items()]
        start = time.process_time()
        findings = performed({"seconds": 5, "actors": actors, "choices": choices}).findings
        times[count] = time.process_time() - start
        print(
            f"{count} actors: {times[count]:.2f} s; failed: {[each.id for each in findings if each.status == 'fail']}"
        )
    print(f"8 times the actors take {times[32] / times[4]:.1f} times as long.")


def gait(*capture):
    """The person's walk and run, and a stretch of a walk from the CMU database."""
    for do, speed in (("walk", 1.25), ("run", 3.5)):
        take = solo("person", {"do": do, "to": [6 * speed, 0], "speed": speed}, seconds=6)
        print(do, measure_gait(*joints_of_take(take, "person", 2, 5.5)))
    if capture:
        print("capture", measure_gait(*joints_of_capture(Path(capture[0]), *map(float, capture[1:]))))


def laps(count):
    """A dog and a person who walk to and fro. In a process of its own, so that its peak memory is its own."""
    actors = {"dog": {"body": "dog"}, "person": {"body": "person", "position": [0, -1]}}
    choices = [
        {"at": half * LAP_S / 2, "who": who, "do": "walk", "to": [2 - 2 * (half % 2), z]}
        for half in range(2 * count)
        for who, z in (("dog", 0), ("person", -1))
    ]
    score = read_score(json.dumps({"seconds": count * LAP_S, "actors": actors, "choices": choices}).encode(), "laps")
    start = time.process_time()
    perform(score)
    print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def growth():
    runs = [subprocess.check_output([sys.executable, __file__, "laps", str(count)]).split() for count in (4, 40)]
    (short_s, short_mb), (long_s, long_mb) = ([float(number) for number in run] for run in runs)
    print(f"32 s: {short_s:.2f} s, {short_mb:.0f} MB. 320 s: {long_s:.2f} s, {long_mb:.0f} MB.")
    print(f"Time grows {long_s / short_s:.1f} times and memory {long_mb / short_mb:.1f} times.")


if __name__ == "__main__":
    surveys = {"random": random, "stairs": stairs, "runs": runs, "gait": gait, "growth": growth, "laps": laps}
    surveys |= {"meetings": meetings, "crowd": crowd, "doors": doors}
    surveys[sys.argv[1]](*map(str if sys.argv[1] == "gait" else int, sys.argv[2:]))
