"""`hold`, `cloth` and `clipping` on every character of a folder: status, measure and processor time.

Run from the project's root: python tests/benchmarks/deep_survey.py FOLDER_OF_CHARACTERS
"""

import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from rigproof.character.gate import DEEP_IDS
from rigproof.decoders import DECODERS
from rigproof.disk import files
from rigproof.findings import quantity
from rigproof.formats.gltf import read_gltf
from rigproof.formats.roster import Expected
from rigproof.formats.suffixes import GLTF_SUFFIXES
from rigproof.jobs.check import examine
from rigproof.jobs.deep import run_deep
from rigproof.rig.sidecar import Sidecar

if __name__ == "__main__":
    statuses, seconds, held = defaultdict(Counter), defaultdict(list), []
    for path in files.walk(Path(sys.argv[1]), GLTF_SUFFIXES):
        document = read_gltf(path.read_bytes(), path.name, fetch=files.beside(path, path.name), decoders=DECODERS)
        character = examine(document, Sidecar(), Expected()).character
        for name in DEEP_IDS:
            start = time.process_time()
            outcome = run_deep(name, character)
            seconds[name].append(time.process_time() - start)
            finding = outcome.finding
            statuses[name][finding.status] += 1
            held += outcome.evidence.worst if (name, finding.status) == ("hold", "pass") else ()
            said = quantity(finding.measured, finding.unit) if finding.status == "pass" else finding.message
            print(f"{path.name:32} {name:9} {finding.status:8} {said}")
    for name in DEEP_IDS:
        counts = ", ".join(f"{count} {status}" for status, count in statuses[name].most_common())
        print(f"{name}: {counts}; at most {max(seconds[name]):.2f} s")
    for kind in dict.fromkeys(each.kind for each in held):
        worst = max((each for each in held if each.kind == kind), key=lambda each: each.value)
        print(f"the worst {kind} of a hold that passes: {quantity(worst.value, worst.unit)}")
