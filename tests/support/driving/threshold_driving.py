"""Working the Threshold scene without a browser."""

import json
from functools import cache

import numpy as np

from rigproof.browser.performance.door_drag import DOOR_WORDS
from rigproof.browser.performance.live_files import SET, live_files
from rigproof.browser.performance.scene import PerformanceScene
from rigproof.perform.recording import record
from rigproof.perform.snapshots import Snapshots
from rigproof.publish.kinds.scene.opening import opening_score

ROW = 14  # floats of a target
DRAGS = [  # from the opening: a target, and the two ends of its path
    ("left_fore", (1.8, 0.0, -0.2), (1.6, 0.3, 0.2)),
    ("pole", (1.9, 0.3, -0.4), (2.1, 0.3, -0.2)),
    ("gaze", (1.5, 0.8, 0.3), (2.5, 1.0, 1.0)),
    ("left_hand", (0.2, 1.1, 0.0), (-0.5, 1.1, 0.0)),
    ("right_hind", (1.8, 0.0, -0.7), (3.0, 0.1, -2.0)),
    ("body", (1.8, 0.5, -0.4), (3.0, 0.5, 0.8)),
    ("person_body", (0.6, 1.2, -0.3), (1.5, 1.2, 0.5)),
]


def performed(score):
    """A performance, and the live files of it."""
    snapshots = Snapshots()
    performance = record(score, snapshots.note)
    return performance, live_files(performance, snapshots)


@cache
def opening():
    """The arguments of the `PerformanceScene` that `scene/` opens with."""
    files = performed(opening_score())[1]
    return json.loads(files[SET])["score"], json.loads(files["live/0.json"])


class Visitor:
    """Drags at 60 Hz, and reads only what the page is handed."""

    def __init__(self, *arguments):
        self.scene = PerformanceScene(*arguments or opening())
        self.names = [target["name"] for target in self.scene.set_up()["targets"]]
        self.statuses = self.scene.set_up()["statuses"]
        self.frames = [np.array(self.scene.frame())]

    def row(self, name, frame=-1):
        at = 7 * len(self.scene.state.scene.names) + ROW * self.names.index(name)
        return self.frames[frame][at : at + ROW]

    def point(self, name):
        return self.row(name)[:3].astype(float)

    def end(self, name, frame=-1):
        return self.row(name, frame)[3:6]

    def residual(self, name):
        return self.row(name)[12]

    def status(self, name, frame=-1):
        return self.statuses[int(self.row(name, frame)[13])]

    def door(self, frame=-1):
        angle, word, force = self.frames[frame][-4:-1]
        return angle, DOOR_WORDS[int(word)], force

    def tick(self):
        moving = self.scene.advance(1 / 60)
        self.frames.append(np.array(self.scene.frame()))
        return moving

    def drag(self, name, by, steps=20):
        start = self.point(name)
        for share in np.linspace(0, 1, steps + 1)[1:]:
            self.scene.drag(name, tuple((start + share * np.array(by)).tolist()))
            self.tick()
        return self

    def settle(self, within_s=10):
        assert not all(self.tick() for _ in range(60 * within_s)), "the scene never rests"
        return self
