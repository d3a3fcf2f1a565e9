"""What changed from one cut to another. site/js/compare/changes.js is its twin, and a test holds them together."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.jobs.compare_cuts import Bodies
from rigproof.jobs.compare_matching import Moment, Outline, Pair, heaviest_chain
from rigproof.jobs.compare_standings import Standing

MOVED_FRAMES = 0.75  # of the slower cut: less is the rounding between two frame rates
PLANT_S = 0.05  # a plant's ends are found no more finely
NOTICEABLE = 0.1  # of its limit, or of its excess if that is more: a smaller change in a finding is not listed
APART_M = 0.005  # less is not seen
LISTED_PARTS = 6

Change = dict[str, Any]
Steps = NDArray[np.intp]  # for each position of their one playhead: A's frame, B's, and 1 if neither is waiting


def moment_changes(a: Outline, b: Outline, pairs: Sequence[Pair]) -> list[Change]:
    """`a` and `b` of each are its first frames, or None. One that is both moved and changed is `changed`."""
    partners, taken, changes = dict(pairs), {j for _, j in pairs}, []
    frame_s = 1 / min(a["fps"], b["fps"])
    for i, old in enumerate(a["moments"]):
        if i not in partners:
            changes.append(_change("removed", a, old, old["first"], None))
            continue
        new = b["moments"][partners[i]]
        what = _altered(old, new)
        lengths = [each["last"] + 1 - each["first"] for each in (old, new)]
        if a["kind"] == "clip" and abs(lengths[0] / a["fps"] - lengths[1] / b["fps"]) > max(PLANT_S, frame_s + 1e-6):
            what = [{"key": "frames", "a": str(lengths[0]), "b": str(lengths[1])}]
        if what or abs(old["first"] / a["fps"] - new["first"] / b["fps"]) > MOVED_FRAMES * frame_s:
            changes.append(_change("changed" if what else "moved", b, new, old["first"], new["first"]) | {"keys": what})
    added = (new for j, new in enumerate(b["moments"]) if j not in taken)
    return changes + [_change("added", b, new, None, new["first"]) for new in added]


def _change(change: str, outline: Outline, moment: Moment, a: int | None, b: int | None) -> Change:
    do, who = (moment["do"], moment["who"]) if outline["kind"] == "film" else ("plant", moment["limb"])
    return {"change": change, "do": do, "who": who, "id": moment["id"], "a": a, "b": b, "keys": []}


def _altered(old: Moment, new: Moment) -> list[Change]:
    ours, theirs = ({"who": each["who"], "do": each["do"], **each["keys"]} for each in (old, new))
    keys = (key for key in ours | theirs if ours.get(key) != theirs.get(key))
    return [{"key": key, "a": ours.get(key), "b": theirs.get(key)} for key in keys]


def finding_changes(a: Mapping[str, Standing], b: Mapping[str, Standing]) -> list[Change]:
    """Those that got worse, and then those that got better. One that was skipped in either cut has done neither."""
    changes = []
    for id in dict.fromkeys([*b, *a]):
        old, new = a.get(id), b.get(id)
        if worse := _worsening(old, new):
            changes.append({"change": "worse" if worse > 0 else "better", "id": id, "a": old, "b": new})
    return sorted(changes, key=lambda each: each["change"] != "worse")


def _worsening(old: Standing | None, new: Standing | None) -> float:
    if any(each and each["finding"]["status"] == "skipped" for each in (old, new)):
        return 0
    if old is None or new is None:
        return (new["severity"] if new else 0) - (old["severity"] if old else 0)
    if step := new["severity"] - old["severity"] or new["count"] - old["count"]:
        return step
    if old["excess"] is None or new["excess"] is None:
        return 0
    growth = new["excess"] - old["excess"]
    return growth if abs(growth) > NOTICEABLE * max(1, abs(old["excess"]), abs(new["excess"])) else 0


def starts(a: Outline, b: Outline, pairs: Sequence[Pair]) -> list[Pair]:
    return [(a["moments"][i]["first"], b["moments"][j]["first"]) for i, j in pairs]


def line_up(a: Outline, b: Outline, frames: Sequence[Pair]) -> Steps:
    """Both cuts reach each pair of `frames` together, but for those that are out of order with the rest.

    Between two, a film that is early waits for the other, so that each moves at its own speed and no frame is left
    out. A clip is slowed instead: its pairs are a step apart, and it would stutter.
    """
    by_a = sorted(set(frames))
    by_b = sorted(by_a, key=lambda pair: pair[::-1])
    chain = heaviest_chain(len(by_a), len(by_b), lambda i, j: int(by_a[i] == by_b[j]))
    anchors = [(0, 0), *(by_a[i] for i, _ in chain), (a["frames"], b["frames"])]
    fps, parts = max(a["fps"], b["fps"]), []
    paces = np.array([a["fps"], b["fps"]]) / fps
    for number, (start, stop) in enumerate(pairwise(np.array(anchors))):
        lengths = stop - start
        count = math.ceil((lengths / paces).max() - 1e-6)
        gone = np.arange(count)[:, None] * paces
        if a["kind"] == "clip" and number < len(chain):  # before the first pair, it waits and then moves
            gone = np.arange(count)[:, None] * lengths / max(count, 1) if number else gone + lengths - count * paces
        parts.append(_held(start, np.floor(gone + 1e-6).astype(np.intp), lengths))
    return np.concatenate(parts)


def frame_for_frame(a: Outline, b: Outline) -> Steps:
    lengths = np.array([a["frames"], b["frames"]])
    return _held(np.zeros(2, np.intp), np.arange(lengths.max())[:, None], lengths)


def _held(start: Steps, gone: Steps, lengths: Steps) -> Steps:
    moving = ((gone >= 0) & (gone < lengths)).all(axis=1)
    return np.column_stack([start + np.clip(gone, 0, np.maximum(lengths - 1, 0)), moving])


def body_changes(a: Bodies, b: Bodies, steps: Steps, from_start: bool) -> list[Change]:
    """For each part, the frames at which it is farthest apart. Hips are measured in the world, and the rest from them.

    `from_start` first puts the two on one spot, as two clips need not begin there.
    """
    changes, theirs = [], {part: number for number, part in enumerate(b.parts)}
    level, hips, steps = np.array([1.0, 0.0, 1.0]), {}, steps[steps[:, 2] > 0, :2]
    for i, (who, part) in enumerate(a.parts):
        if (who, part) not in theirs or not len(steps):
            continue
        gaps = b.places[steps[:, 1], theirs[who, part]].astype(float) * (a.leg / b.leg) - a.places[steps[:, 0], i]
        if part == "hips":
            hips[who] = gaps * level
        gaps = gaps - (hips[who][0] * from_start if part == "hips" else hips[who])
        apart = np.floor(1e4 * np.sqrt((gaps * gaps).sum(axis=1)) + 0.5) / 1e4  # so that the first of equals is taken
        if apart[at := int(apart.argmax())] >= APART_M:
            changes.append({"who": who, "part": part, "apart_m": float(apart[at]), "frames": steps[at].tolist()})
    return sorted(changes, key=lambda each: -each["apart_m"])[:LISTED_PARTS]
