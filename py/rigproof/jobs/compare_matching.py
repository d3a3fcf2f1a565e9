"""Which choice or plant of one cut is which of another, and so where a note belongs in a later cut.

site/js/compare/matching.js has the same rule, since its pages load no Python. A test holds the two to the same answers.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from rigproof.formats.schema import restore

SAME_TIME_S = 0.045  # a frame at 24 fps, and a little for rounding
SLACK = 50  # places in their order by which two moments of a pair may always differ
MAX_TRIALS = 2_000_000  # of pairs: beyond that a difference in the cuts' lengths adds no more slack
# What speaks for a pair. Its keys outweigh all of its timing, and the gaps around it outweigh the time on the clock.
CERTAIN, POSSIBLE, SAME_KEYS, SAME_GAP, SAME_NEIGHBOUR, SAME_TIME = 1000, 100, 200, 20, 15, 10

Pair = tuple[int, int]


class Moment(TypedDict):
    """A choice of a film, or a plant of a clip."""

    who: str
    do: str  # the action, or the foot
    id: str
    first: int
    last: int
    limb: str  # as a note names it, if it is one limb's
    traits: list[str]  # short digests: two moments are alike as far as they share these
    keys: dict[str, str]  # what a choice says, without its timing


class Outline(TypedDict):
    kind: Literal["film", "clip"]
    fps: float
    frames: int
    moments: list[Moment]  # in order of their first frames


class _Placed(NamedTuple):
    number: int
    moment: Moment
    times: tuple[float, float, float]  # its start, and the gaps to its actor's moments before and after
    beside: tuple[str, str]  # what those two are


def match(a: Outline, b: Outline) -> list[Pair]:
    """The numbers of each two moments that are the same one, in A's order."""
    is_film = a["kind"] == "film"
    paired = _namesakes(a, b, {}, lambda each: each["id"])
    if is_film:  # a choice that is like no other is known wherever it is moved to; plants keep their order
        paired |= _namesakes(a, b, paired, lambda each: (each["who"], each["do"], *each["traits"]))
    ours, theirs = _by_actor(a), _by_actor(b)
    for who in ours.keys() & theirs.keys():
        paired |= _in_order(ours[who], theirs[who], paired, 0)
        for do in {each.moment["do"] for each in ours[who]}:  # those that have changed places with another action
            taken = set(paired.values())
            left = [each for each in ours[who] if each.moment["do"] == do and each.number not in paired]
            right = [each for each in theirs[who] if each.moment["do"] == do and each.number not in taken]
            paired |= _in_order(left, right, {}, POSSIBLE + (SAME_KEYS // 2 if is_film else 1))
    return sorted(paired.items())


def _namesakes(
    a: Outline, b: Outline, paired: Mapping[int, int], name_of: Callable[[Moment], Hashable]
) -> dict[int, int]:
    """Those not yet paired whose name no other has, in either cut."""
    found = defaultdict[Hashable, tuple[list[int], list[int]]](lambda: ([], []))
    for side, (outline, taken) in enumerate([(a, set(paired)), (b, set(paired.values()))]):
        for number, moment in enumerate(outline["moments"]):
            if number not in taken and (name := name_of(moment)):
                found[name][side].append(number)
    alone = ((left[0], right[0]) for left, right in found.values() if len(left) == len(right) == 1)
    return {i: j for i, j in alone if _ids_allow(a["moments"][i], b["moments"][j])}


def _ids_allow(old: Moment, new: Moment) -> bool:
    """A choice may be given an id at any time. One that loses its id must be otherwise the same."""
    return old["id"] in ("", new["id"]) or (not new["id"] and old["traits"] == new["traits"])


def _by_actor(outline: Outline) -> dict[str, list[_Placed]]:
    numbers, placed, moments = defaultdict[str, list[int]](list), {}, outline["moments"]
    for number, moment in enumerate(moments):
        numbers[moment["who"]].append(number)
    start, end = (0, outline["frames"]) if outline["kind"] == "film" else (math.nan, math.nan)  # a clip ends anywhere
    for who, own in numbers.items():
        at = [frame / outline["fps"] for frame in (start, *(moments[number]["first"] for number in own), end)]
        times = ((now, now - before, after - now) for before, now, after in zip(at, at[1:], at[2:], strict=False))
        names = ["", *(" ".join([moments[number]["do"], *moments[number]["traits"]]) for number in own), ""]
        around = zip(own, times, zip(names, names[2:], strict=False), strict=True)
        placed[who] = [_Placed(number, moments[number], when, beside) for number, when, beside in around]
    return placed


def _in_order(
    ours: Sequence[_Placed], theirs: Sequence[_Placed], known: Mapping[int, int], least: int
) -> dict[int, int]:
    taken = set(known.values())

    def weight(i: int, j: int) -> int:
        old, new = ours[i], theirs[j]
        if old.number in known or new.number in taken:
            return CERTAIN if known.get(old.number) == new.number else 0
        return likeness if (likeness := _likeness(old, new)) >= least else 0

    return {ours[i].number: theirs[j].number for i, j in heaviest_chain(len(ours), len(theirs), weight)}


def _likeness(old: _Placed, new: _Placed) -> int:
    if old.moment["do"] != new.moment["do"] or not _ids_allow(old.moment, new.moment):
        return 0
    ours, theirs = old.moment["traits"], new.moment["traits"]
    most = max(len(ours), len(theirs))
    keys = SAME_KEYS * sum(each in theirs for each in ours) // most if most else SAME_KEYS
    at, before, after = (abs(one - other) < SAME_TIME_S for one, other in zip(old.times, new.times, strict=True))
    neighbours = (before and old.beside[0] == new.beside[0]) + (after and old.beside[1] == new.beside[1])
    return POSSIBLE + keys + SAME_TIME * at + SAME_GAP * (before + after) + SAME_NEIGHBOUR * neighbours


def heaviest_chain(rows: int, columns: int, weight: Callable[[int, int], int]) -> list[Pair]:
    """The pairs, rising in both numbers, whose weights have the greatest sum. A weight of 0 forbids a pair."""
    best: list[Any] = [(0,)] * (columns + 1)  # with that many columns: the sum, the last pair and the chain before it
    spare = min(abs(rows - columns), MAX_TRIALS // max(min(rows, columns), 1))
    behind, ahead = SLACK + spare * (rows > columns), SLACK + spare * (columns > rows)
    for i in range(min(rows, columns + behind)):
        low = max(i - behind, 0)
        before = best[low]
        for j in range(low, min(i + ahead + 1, columns)):
            above, own = best[j + 1], weight(i, j)
            chain = above if above[0] >= best[j][0] else best[j]
            best[j + 1] = (before[0] + own, (i, j), before) if own and before[0] + own > chain[0] else chain
            before = above
    chain, pairs = max(best, key=lambda each: each[0]), []
    while chain[0]:
        _, pair, chain = chain
        pairs.append(pair)
    return pairs[::-1]


def follow(note: Mapping[str, Any], outline: Outline) -> dict[str, Any]:
    """The note's `first` and `last` in this cut, or else `gone`, its moment's name. Empty if it remembers none."""
    try:
        said = note["moment"]
        who, fps, frames, index, offset, inside, around = restore(_Remembered, [said[key] for key in _REMEMBERED])
        length = max(note.get("last") or 0, note["first"]) - note["first"]
        are_frames = all(0 <= each < 2**31 for each in (frames, index, offset, *(each[2] for each in around)))
        if not (1 <= fps < 1e4 and are_frames and index < len(around) <= MAX_AROUND):
            return {}
    except (
        KeyError,
        TypeError,
        OverflowError,
    ):  # the key may hold anything: a review file keeps the keys that it does not know
        return {}
    moments = [
        Moment(who=who, do=do, id=id, first=first, last=first, limb="", traits=traits.split(), keys={})
        for do, id, first, traits in around
    ]
    found = dict(match(Outline(kind=outline["kind"], fps=fps, frames=frames, moments=moments), outline)).get(index)
    if found is None:
        return {"gone": f"{who} {around[index][0]}".strip()}
    moment, pace, final = outline["moments"][found], outline["fps"] / fps, outline["frames"] - 1
    first = min(moment["first"] + math.floor(offset * pace + 0.5), moment["last"] if inside else final)
    return {"first": first, "last": min(first + math.floor(length * pace + 0.5), final)}


MAX_AROUND = 49  # moments of its actor that a note remembers, with its own in the middle
_REMEMBERED = ("who", "fps", "frames", "index", "offset", "inside", "around")
_Remembered = tuple[str, float, int, int, int, bool, tuple[tuple[str, str, int, str], ...]]
