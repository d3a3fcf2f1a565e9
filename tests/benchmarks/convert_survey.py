"""What `convert` does to other people's clips: python tests/benchmarks/convert_survey.py FILE..."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from rigproof.disk.input_file import read_input
from rigproof.errors import InputError
from rigproof.jobs.convert import convert

EDITS = {"mirror": {"mirror": True}, "loop": {"loop": True}, "despike": {"despike": True}, "pose": {"to": "vrma"}}


def status(findings, id):
    return next((each.status for each in findings if each.id == id), "skipped")


def main(paths):
    sources = [vars(read_input(path, path.name)) for path in paths]
    for id, options in EDITS.items():
        tally, errors = Counter(), []
        for source in sources:
            try:
                clips = convert(**source, **options).clips
            except InputError:
                continue
            for clip in (each for each in clips if each.before[0].work):
                own = next(each for each in clip.findings if each.id == id)
                popped = status(clip.before[0].findings, "pops") != "pass"
                changed = "left as it was" not in own.message
                kind = f"{'with' if popped else 'no'} pops, {'changed' if changed else 'left'}, " * (id == "despike")
                tally.update([f"{kind}{own.status}", f"harm {status(clip.findings, 'harm')}"])
                errors += [own.measured / clip.before[0].work.rig.leg_length] if id in ("mirror", "pose") else []
        spread = np.percentile(errors, (50, 90, 100)).round(4).tolist() if errors else ""
        print(options, dict(sorted(tally.items())), spread and f"off by (median, 90%, most) {spread} of a leg")


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])])
