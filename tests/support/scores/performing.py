"""Performs scores that are written as dicts, and reads what came out."""

import json
from functools import cache
from typing import get_args, get_type_hints

import numpy as np

from rigproof.decoders import DECODERS
from rigproof.examples import FOLDER
from rigproof.formats.gltf import read_gltf
from rigproof.jobs.actor_file import actor_glb
from rigproof.jobs.contacts import contacts
from rigproof.jobs.perform import perform
from rigproof.perform.score.actions import Choice
from rigproof.perform.validation import read_score
from support.scores.casts import made

ACTIONS = {word: kind for kind in get_args(Choice) for word in get_args(get_type_hints(kind)["do"])}


class Take:
    """A performed score, seen only through its files."""

    def __init__(self, score, fetch=made):
        self.result = perform(read_score(json.dumps(score).encode(), "score.json"), fetch=fetch, decoders=DECODERS)
        self.findings = {finding.id: finding for finding in self.result.findings}
        self.failed = {id for id, finding in self.findings.items() if finding.status == "fail"}
        listed = self.data("contacts")
        self.fps, self.events = listed["fps"], listed["events"]
        document = read_gltf(self.result.files["performance.glb"], "performance.glb")
        self.model, self.names = document.model, document.model.skeleton.names
        self.world = document.clips()[0].world(document.model.skeleton)

    def data(self, name):
        return json.loads(self.result.files[f"data/{name}.json"])

    def frame(self, seconds):
        return round(seconds * self.fps)

    def path(self, node):
        return self.world[:, self.names.index(node), :3, 3]

    def yaw(self, node):
        ahead = self.world[:, self.names.index(node), :3, 2]
        return np.unwrap(np.arctan2(ahead[:, 0], ahead[:, 2]))

    def times(self, **wanted):
        return [event["frame"] / self.fps for event in self.events if wanted.items() <= event.items()]


def read_back(result, actor):
    """What `contacts` fails in the file of one actor, knowing nothing of the score."""
    alone = actor_glb(result.performance, actor, DECODERS)
    (clip,) = contacts(alone, f"{actor}.glb", clip="performance", decoders=DECODERS).clips
    return [finding for finding in clip.findings if finding.status == "fail"]


def solo(body, *choices, seconds=5, actor=None, **more):
    actors = {body: {"body": body, **(actor or {})}}
    return Take({"seconds": seconds, "actors": actors, "choices": choices, **more})


def example_score(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@cache
def example(name):
    return Take(example_score(name))


def in_turn(*choices):
    """Each comes after the one before it."""
    return [each | {"id": str(n)} | ({"after": str(n - 1)} if n else {}) for n, each in enumerate(choices)]
