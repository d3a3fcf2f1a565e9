"""How often a choice or a plant is found again in a later cut. `python tests/benchmarks/following.py [CLIP.bvh...]`

Films: before each choice of the examples, two seconds are put in, with another choice of that actor and action.
Clips: each is trimmed at its start, by a sixth, a third and a half.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from rigproof.contacts.footwork import find_footwork
from rigproof.formats.input_file import InputFile
from rigproof.jobs.clip_files import Reading, open_clips
from rigproof.jobs.compare_cuts import clip_outline, film_outline
from rigproof.jobs.compare_matching import Outline, match
from rigproof.jobs.contact_edits import EditsFile
from rigproof.jobs.contacts import ClipReport
from rigproof.perform.recording import record
from rigproof.perform.validation import read_score


def with_beats(a: Outline, is_copy: bool) -> Iterator[bool]:
    """For each choice, whether all are paired rightly once a beat is before it."""
    gap = round(2 * a["fps"])
    for own in (each for each in a["moments"] if each["first"] > 0):
        moved = [each | {"first": each["first"] + gap * (each["first"] >= own["first"])} for each in a["moments"]]
        traits = own["traits"] if is_copy else ["other", *own["traits"][1:]]
        beat = own | {"first": own["first"] + gap // 4, "traits": traits, "id": ""}
        moments = sorted([*moved, beat], key=lambda each: each["first"])
        pairs = match(a, a | {"frames": a["frames"] + gap, "moments": moments})
        yield len(pairs) == len(moved) and all(moments[j] is moved[i] for i, j in pairs)


def trimmed(path: Path) -> Iterator[bool]:
    """For each plant that begins in what is left, whether it is paired with one that it overlaps."""
    opened = open_clips(InputFile(path.read_bytes(), path.name), Reading())
    clip = opened.clip(0)

    def outline(first: int) -> Outline:
        part = replace(clip, translations=clip.translations[first:], rotations=clip.rotations[first:])
        return clip_outline(
            [
                ClipReport(
                    "",
                    part.fps,
                    part.frames,
                    (),
                    work=find_footwork(
                        opened.rigs[0], part, EditsFile().edits(opened, "", opened.rigs[0], part.frames)
                    ),
                )
            ]
        )

    a = outline(0)
    for cut in (clip.frames // 6, clip.frames // 3, clip.frames // 2):
        b = outline(cut)
        found = {i: b["moments"][j] for i, j in match(a, b)}
        for i, old in enumerate(a["moments"]):
            if old["first"] > cut:
                yield i in found and found[i]["first"] + cut <= old["last"] and old["first"] <= found[i]["last"] + cut


if __name__ == "__main__":
    scores = [
        each for each in files("rigproof.examples").iterdir() if each.name in ("threshold.json", "garden_gate.json")
    ]
    outlines = [film_outline(record(read_score(each.read_bytes(), each.name))) for each in scores]
    for name, is_copy in (("a beat with one other key", False), ("an exact copy", True)):
        print(name, Counter(right for each in outlines for right in with_beats(each, is_copy)))
    for given in sys.argv[1:]:
        print(given, Counter(trimmed(Path(given))))
