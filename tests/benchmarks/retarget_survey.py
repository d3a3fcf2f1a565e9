"""python tests/benchmarks/retarget_survey.py [EVERY]: the proofs of every sample clip on every corpus character.

With EVERY, each character takes only every so many clips, and each a different set of them.
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from retarget_speed import Library

from rigproof.contacts.edits import Edits
from rigproof.contacts.findings import judge
from rigproof.contacts.footwork import find_footwork
from rigproof.disk.input_file import read_input
from rigproof.formats.roster import Expected
from rigproof.jobs.check import examine
from rigproof.retarget.proofs import FINDING_IDS, prove
from rigproof.retarget.target import prepare
from rigproof.retarget.transfer import refusal, retarget_clip
from rigproof.rig.sidecar import Sidecar
from support.paths import TEST_DATA

MOTIONS = ("samples/motion/*.glb", "samples/motion/*/*.gltf", "samples/motion/*dance.bvh", "corpus/motion/*.bvh")
CHARACTERS = (
    "corpus/characters/*.*",
    "corpus/characters/kenney_platformer/*.gl*",
    "corpus/characters/rigged_figure/*.gltf",
)


def found(patterns):
    return [path for pattern in patterns for path in sorted(TEST_DATA.glob(pattern))]


def fails_on_the_ground(work):
    """As `contacts` finds, knowing nothing of the source."""
    return any(each.status == "fail" and each.id in ("slide", "penetration", "floating") for each in judge(work))


def kind_of(target):
    if target.rig.body == "quadruped":
        return "quadrupeds"
    if target.rig.legs[0].knee is None:
        return "no knees"
    return "stylised" if target.shape.stylised else "human"


if __name__ == "__main__":
    every, totals = int(sys.argv[1]) if sys.argv[1:] else 1, {}
    sources = [source for path in found(MOTIONS) for source in Library(path).analysed()]
    for number, path in enumerate(found(CHARACTERS)):
        character = examine(read_input(path, path.name).gltf(), Sidecar(), Expected()).character
        if not (own := [source for source in sources if not refusal(source.rig, character.rig)]):
            continue
        target, counts = prepare(character.rig, character.rest), Counter()
        for source in own[number % every :: every]:
            result = retarget_clip(source, target)
            failed = [each.id for each in prove(source, target, result.clip, result.belt) if each.status == "fail"]
            counts.update(["pairs", *(failed or ["pass"])])
            if not failed and fails_on_the_ground(find_footwork(target.rig, result.clip, Edits())):
                counts["contacts disagrees"] += 1
        totals.setdefault(kind_of(target), Counter()).update(counts | Counter(characters=1))
        print(f"{path.stem:<28}", dict(counts), flush=True)
    for kind, counts in totals.items():
        print(
            kind,
            {
                key: counts[key]
                for key in ("characters", "pairs", "pass", *FINDING_IDS, "contacts disagrees")
                if counts[key]
            },
        )
