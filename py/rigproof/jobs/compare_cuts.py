"""A film or a clip, cut down to what a comparison reads. A site has one of these for each, and none for a pair."""

import json
import math
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding, in_words
from rigproof.formats.schema import plain
from rigproof.formats.text import write_json
from rigproof.jobs.compare_matching import Moment, Outline
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Marker, Skeleton

if TYPE_CHECKING:
    from rigproof.contacts.footwork import Footwork
    from rigproof.jobs.contacts import ClipReport
    from rigproof.perform.performance import ChoiceFrames, Performance

ROLES = ("hips", "head", "leftHand", "rightHand", "leftFoot", "rightFoot")  # where two bodies are compared
ON_ALL_FOURS = {"leftHand": "left fore", "rightHand": "right fore", "leftFoot": "left hind", "rightFoot": "right hind"}
NOT_KEYS = ("who", "do", "id", "at", "after", "delay")  # they say which choice it is and when, and not what it does
PLACE_CELLS = (0.1, 0.4)  # in leg lengths: plants in one cell of the ground are more likely the same
LENGTH_CELL_S = 0.04  # and so are plants of one length

Part = tuple[str, str]  # an actor, and a part of its body in words


@dataclass(frozen=True, eq=False)
class Bodies:
    parts: Sequence[Part]  # each actor's hips come before its other parts
    places: NDArray[np.float32]  # (frames, parts, 3), in metres
    leg: float = 1.0  # its length in a clip, whose body is brought to the size of the other

    def files(self) -> dict[str, bytes]:
        return {"bodies.json": write_json({"parts": self.parts, "leg": self.leg}), "bodies.bin": self.places.tobytes()}


@dataclass(frozen=True, eq=False)
class Cut:
    outline: Outline
    findings: Sequence[Finding]
    bodies: Bodies


def part_name(role: str, feet: Collection[str]) -> str:
    """A role in words, as "left knee". One of many feet is "left 2", to fit a phone."""
    names = ON_ALL_FOURS if "leftHand" in feet or "rightHand" in feet else {}
    return names.get(role) or in_words(re.sub(r"Foot(?=\d)", " ", role))


def film_outline(performance: "Performance") -> Outline:
    fps = performance.score.fps
    moments = (_choice(each, fps) for each in performance.choice_frames())
    return Outline(kind="film", fps=fps, frames=performance.clip.frames, moments=_in_order(moments))


def _choice(timed: "ChoiceFrames", fps: float) -> Moment:
    choice, who, first, last = timed
    said = plain(choice)
    if said.get("until") is not None:  # as a length, which stays the same when the choice is moved
        at = said["at"] if abs((said.get("at") or math.inf) * fps - first) < 1 else first / fps
        said["until"] = f"{said['until'] - at:.2f} s later"
    keys = {key: _text(value) for key, value in said.items() if key not in NOT_KEYS}
    traits = sorted(_digest(key, value) for key, value in keys.items())
    limb = f"{who} {in_words(said['limb'])}" if said.get("limb") else ""
    keys.pop("note", None)  # it tells two choices apart, but changes nothing
    return Moment(
        who=who, do=choice.do, id=said.get("id") or "", first=first, last=last, limb=limb, traits=traits, keys=keys
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else re.sub(r"\.0\b", "", json.dumps(value, ensure_ascii=False))


def _digest(*parts: object) -> str:
    return f"{zlib.crc32(ascii(parts).encode()) % 16**5:05x}"


def clip_outline(reports: Sequence["ClipReport"]) -> Outline:
    """`reports` has one for each figure of the clip."""
    plants = (plant for each in reports if each.work for plant in _plants(each.actor, each.work))
    return Outline(kind="clip", fps=reports[0].fps, frames=reports[0].frames, moments=_in_order(plants))


def _plants(who: str, work: "Footwork") -> Iterator[Moment]:
    for role, foot in work.feet.items():
        name, points = part_name(role, work.feet), foot.sole.contact_points() / work.rig.leg_length
        for first, last, *_ in foot.listed():
            x, _, z = points[(first + last) // 2].tolist()
            traits = [_digest(size, round(x / size), round(z / size)) for size in PLACE_CELLS]
            if work.start < first and last < work.clip.frames - 1:  # its length is its own, and not cut short
                traits.append(_digest(round((last - first) / work.clip.fps / LENGTH_CELL_S)))
            limb = f"{who} {name}".strip()
            yield Moment(who=who, do=name, id="", first=first, last=last, limb=limb, traits=traits, keys={})


def _in_order(moments: Iterable[Moment]) -> list[Moment]:
    """Those of one frame are sorted too, so that their order in a score does not count."""
    return sorted(moments, key=lambda each: (each["first"], each["do"], each["limb"]))


def film_bodies(performance: "Performance") -> Bodies:
    parts, nodes = [], []
    for who, player in performance.scene.players.items():
        feet = () if performance.scene.plans[who].arms else ON_ALL_FOURS
        parts += [(who, part_name(role, feet)) for role in ROLES if role in player.roles]
        nodes += [player.roles[role] for role in ROLES if role in player.roles]
    return Bodies(parts, _places(performance.clip, performance.model.skeleton, nodes, np.eye(3)))


def clip_bodies(reports: Sequence["ClipReport"]) -> Bodies:
    parts, places = list[Part](), [np.zeros((reports[0].frames, 0, 3), np.float32)]
    for who, work in ((each.actor, each.work) for each in reports if each.work):
        rig = work.rig
        nodes = {"hips": rig.legs[0].hip} | {
            role: rig.skeleton.roles[role] for role in ROLES if role in rig.skeleton.roles
        }
        nodes = {role: foot.sole.leg.sole[0].node for role, foot in work.feet.items()} | nodes
        roles = sorted(nodes, key=lambda role: role != "hips")
        parts += [(who, part_name(role, work.feet)) for role in roles]
        places.append(_places(work.clip, rig.skeleton, [nodes[role] for role in roles], rig.basis))
        places[-1][: work.start] = places[-1][work.start]  # a T-pose is no part of the motion
    leg = next((each.work.rig.leg_length for each in reports if each.work), 1.0)
    return Bodies(parts, np.concatenate(places, axis=1), leg)


def _places(clip: Clip, skeleton: Skeleton, nodes: Sequence[int], basis: Floats) -> NDArray[np.float32]:
    return clip.trace(skeleton, [*map(Marker, nodes)], basis).swapaxes(0, 1).astype("<f4")
