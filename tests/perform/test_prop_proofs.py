"""Each proof of props fails when its fault is planted in the written file."""

import json
from dataclasses import replace

import numpy as np
import pytest

from rigproof.formats.gltf import write_glb
from rigproof.perform.proofs import gather, prove
from rigproof.perform.recording import record
from rigproof.perform.validation import read_score
from support.scores.performing import in_turn

SCORE = {
    "seconds": 8,
    "props": {
        "cup": {"kind": "object", "size": [0.08, 0.12, 0.08], "position": [0.45, 0.1]},
        "crate": {"kind": "object", "size": [0.3, 0.3, 0.3], "position": [2, 2]},
        "bench": {"kind": "seat", "size": [0.5, 0.45, 0.45], "position": [-0.7, 0], "facing": "+x"},
    },
    "actors": {"Ada": {"body": "person"}},
    "choices": in_turn({"do": "pick_up", "prop": "cup"}, {"do": "sit", "on": "bench"}),
}


@pytest.fixture(scope="module")
def solved():
    return record(read_score(json.dumps(SCORE).encode(), "score.json"))


def failures(solved, node="stage", frames=slice(0), by=(0, 0, 0)):
    translations = solved.clip.translations.copy()
    translations[frames, solved.scene.names.index(node)] += by
    glb = write_glb(solved.model, [replace(solved.clip, translations=translations)])
    return {finding.id: finding for finding in prove(gather(solved, glb)) if finding.status == "fail"}


def test_the_sound_performance_passes(solved):
    assert not failures(solved)


@pytest.mark.parametrize(
    ("id", "node", "frames", "by"),
    [
        ("object_causes", "crate", slice(100, None), np.outer(np.arange(1, 93), (0.002, 0, 0))),
        ("object_rests", "crate", slice(None), (0, 0.015, 0)),
        ("object_rests", "crate", slice(None), (0, -0.015, 0)),
        ("grip_slip", "cup", slice(150, None), (0.007, 0, 0)),
        ("props_used", "cup", slice(None), (0, 0, 0.5)),
        ("on_the_seat", "bench", slice(None), (0, -0.015, 0)),
        ("on_the_seat", "bench", slice(None), (0, 0, 1)),
        ("penetration", "bench", slice(None), (0, 0.05, 0)),
    ],
)
def test_a_planted_fault_fails_its_proof(solved, id, node, frames, by):
    assert id in failures(solved, node, frames, by)
