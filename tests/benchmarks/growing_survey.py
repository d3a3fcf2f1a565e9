"""`fix --grow-chains` on every character of a folder, on godette.vrm without her chains, and on a forked clump.

Run from the project's root: python tests/benchmarks/growing_survey.py FOLDER_OF_CHARACTERS [NAME ...]
Each result is then fitted with colliders, checked by gltf-validator and played by three-vrm.
"""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from rigproof.character.clipping.finding import check_clipping
from rigproof.character.clipping.stress_clips import takes_of
from rigproof.decoders import DECODERS
from rigproof.disk import files
from rigproof.findings import quantity
from rigproof.formats.suffixes import GLTF_SUFFIXES
from rigproof.jobs.fix import fix, pack
from support.characters import wardrobe
from support.node.gltf_peers import ask_peers
from support.node.three_vrm import joint_gaps, play_in_three_vrm


def characters(folder):
    yield "godette-stripped.vrm", wardrobe.stripped((folder / "godette.vrm").read_bytes())
    yield "forked.glb", wardrobe.dressed(wardrobe.worn(wardrobe.forked(), "Head"))
    for path in files.walk(folder, GLTF_SUFFIXES):
        yield path.name, pack(path.read_bytes(), path.name, fetch=files.beside(path, path.name), decoders=DECODERS)


def said(report, name):
    finding = next(finding for finding in report.after.findings if finding.id == name)
    return f"{name} {finding.status} {quantity(finding.measured, finding.unit)}"


def survey(name, data):
    grown = fix(data, name, decoders=DECODERS, grow_chains=True)
    print(name, *(change for change in grown.changes if change.startswith(("Grew", "Took"))))
    if any(change.startswith("Grew no") for change in grown.changes):
        return
    character, started = wardrobe.character_of(grown.model_bytes, decoders=DECODERS), time.process_time()
    fitted = fix(grown.model_bytes, name, decoders=DECODERS, fit_colliders=True)
    seconds, clip = time.process_time() - started, takes_of(character)[0].clip
    print("  grown:", said(grown, "cloth"), "| clipping", quantity(check_clipping(character).finding.measured, "m"))
    print("  fitted:", said(fitted, "cloth"), "|", said(fitted, "clipping"), f"| {seconds:.0f} s |", *fitted.changes)
    results = grown.model_bytes, fitted.model_bytes
    before, *after = ask_peers([data, *results])
    played = play_in_three_vrm([(each, clip, True) for each in results])
    gap = max(joint_gaps(each, clip, theirs).max() for each, theirs in zip(results, played, strict=True))
    errors = {error for each in after for error in each["errors"]} - set(before["errors"])
    print(f"  new validator errors: {len(errors)}; three-vrm is within {gap * 1000:.2g} mm")


def main(folder, *chosen):
    sys.stdout.reconfigure(line_buffering=True)
    for name, data in characters(Path(folder)):
        if name in chosen or not chosen:
            survey(name, data)


if __name__ == "__main__":
    main(*sys.argv[1:])
