"""python tests/benchmarks/props_survey.py person|courier|ada COUNT

Performs seeded random scores with props, and prints each finding that fails and how many scores hold them all.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.scores.chores import random_chores
from support.scores.performing import Take

if __name__ == "__main__":
    person, count, sound = sys.argv[1], int(sys.argv[2]), 0
    for seed in range(count):
        take = Take(random_chores(seed, person, seconds=26))
        sound += not take.failed
        for id in sorted(take.failed):
            print(seed, id, take.findings[id].message, flush=True)
    print(f"{sound} of {count} scores hold every proof.")
