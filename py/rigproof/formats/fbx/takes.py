"""A file's takes, sampled at their frames."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rigproof.formats.fbx.curves import sample
from rigproof.formats.fbx.nodes import PROPERTIES, Nodes
from rigproof.formats.fbx.records import Record, Scene
from rigproof.formats.gltf.animations import MAX_FPS, ON_GRID, Animation, Track
from rigproof.maths.arrays import Floats

MAX_TRANSFORMS = 10_000_000  # frames times nodes and morph targets, in all of a file's takes
MAX_KEYS = 100_000_000  # a curve counts once for each use of it
BAKED_FPS = 20.0  # even keys at this rate or more are the frames themselves, whatever the scene's rate

MORPH = "DeformPercent"
_NTSC = 1000 / 1001
# By TimeMode. The one that is missing, 14, stands for CustomFrameRate.
_RATES = {
    0: 30,
    1: 120,
    2: 100,
    3: 60,
    4: 50,
    5: 48,
    6: 30,
    7: 30,
    8: 30 * _NTSC,
    9: 30 * _NTSC,
    10: 25,
    11: 24,
    12: 1000,
    13: 24 * _NTSC,
    15: 96,
    16: 72,
    17: 60 * _NTSC,
    18: 120 * _NTSC,
}
_AXES = {"d|X": 0, "d|Y": 1, "d|Z": 2, f"d|{MORPH}": 0}
_GENERIC = re.compile(
    r"(?:.*\|)?(?:mixamo\.com|(?:default |unreal )?take|anim(?:ation|stack)?|motion|scene|(?:armature)?action|)"
    r"[ _.]?\d*(?:\|(?:base ?)?layer ?\d*)?",
    re.IGNORECASE,
)
_LAYERS = "Only the first animation layer of {} is read. Merge or bake the layers, and export it again."
_BEYOND = "{} has keys outside its start and end, which are left out."
_CYCLES = "Curves in {} go on past their last key, and are held there instead. Bake the animation."
_HIDING = "Keys that show or hide {} are left out."


class Channel(NamedTuple):
    """One number of a node's transform, or a morph target's weight."""

    owner: Record
    key: str
    axis: int
    source: Record | float  # its curve, or what the take holds it at


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    times: Floats  # of its frames, from 0
    values: dict[str, NDArray[Any]]  # by property, (frames, nodes, 3)
    morphs: dict[Record, Floats]  # (frames,) weights in percent


def read_takes(scene: Scene, nodes: Nodes) -> list[Take]:
    """Those that have keys."""
    shapes = [each for each in scene.objects["Deformer"] if each.type == "BlendShapeChannel"]
    driven = {source: (owner, key) for owner in (*nodes.records, *shapes) for source, key in owner.sources if key}
    stacks = scene.objects["AnimationStack"]
    layers = (layer for stack in stacks for layer in stack.below("AnimationLayer"))
    scene.limit(sum(len(layer.sources) for layer in layers), MAX_TRANSFORMS, "keyed properties in its takes")
    keyed = {stack: found for stack in stacks if (found := _channels(stack, driven, scene))}
    curves = (each.source for channels in keyed.values() for each in channels if isinstance(each.source, Record))
    scene.limit(sum(curve.values["KeyTime"]["count"] for curve in curves), MAX_KEYS, "keys in its takes")
    frames = {stack: _frames(stack, channels, scene, is_alone=len(keyed) == 1) for stack, channels in keyed.items()}
    transforms = sum(count for *_, count in frames.values()) * (len(nodes.records) + len(shapes))
    scene.limit(transforms, MAX_TRANSFORMS, "transforms (frames times nodes) in its takes")
    return [
        _sampled(stack.name, keyed[stack], first + np.arange(count) / rate, scene, nodes)
        for stack, (first, rate, count) in frames.items()
    ]


def name_clips(takes: list[str], file: str) -> list[str]:
    """A take whose name says nothing takes the file's, with a number if there are several such."""
    stem, names, count = posixpath.splitext(posixpath.basename(file.replace("\\", "/")))[0], [], 0
    for name in takes:
        is_generic = len(name) < 200 and bool(_GENERIC.fullmatch(name))
        count += is_generic
        names.append(name if not is_generic else stem if count == 1 else f"{stem} {count}")
    return names


def _channels(stack: Record, driven: dict[Record, tuple[Record, str]], scene: Scene) -> list[Channel]:
    """Those of its first layer that has keys."""
    layers = [each for each in stack.below("AnimationLayer") if not each.number("Mute") and each.number("Weight", 100)]
    found = (list(_in_layer(layer, driven, scene)) for layer in layers)
    keyed = [channels for channels in found if any(isinstance(each.source, Record) for each in channels)]
    if len(keyed) > 1:
        scene.lose(_LAYERS, stack.name)
    return list({each[:3]: each for each in keyed[0]}.values()) if keyed else []


def _in_layer(layer: Record, driven: dict[Record, tuple[Record, str]], scene: Scene) -> Iterator[Channel]:
    for group in layer.below("AnimationCurveNode"):
        if group not in driven:
            continue
        owner, key = driven[group]
        curves = {name: curve for curve, name in group.sources if len(curve.array("KeyTime"))}
        if key == "Visibility" and any(np.ptp(curve.array("KeyValueFloat")) for curve in curves.values()):
            scene.lose(_HIDING, owner.name)
        for name, axis in _AXES.items() if key == MORPH or key in PROPERTIES else ():
            if name in curves or name in group.values:
                yield Channel(owner, key, axis, curves.get(name) or group.number(name))


def _frames(stack: Record, channels: list[Channel], scene: Scene, is_alone: bool) -> tuple[float, float, int]:
    """The first one's time, their rate and their number. They cover as much of the take as has keys."""
    curves = list(dict.fromkeys(each.source for each in channels if isinstance(each.source, Record)))
    ticks = np.concatenate([curve.array("KeyTime") for curve in curves])
    falls = np.flatnonzero(~(ticks[1:] >= ticks[:-1])) + 1
    if not set(falls.tolist()) <= set(np.cumsum([len(curve.array("KeyTime")) for curve in curves]).tolist()):
        raise scene.error("its key times run backwards", where=stack)
    ticks.sort()
    keys = ticks[np.diff(ticks, prepend=-np.inf) > 0] / scene.ticks_per_s
    start, stop = (stack.number(key) / scene.ticks_per_s for key in ("LocalStart", "LocalStop"))
    if stop <= max(start, keys[0]) or start > keys[-1]:
        start, stop = keys[0], keys[-1]
    near = 0.5 / MAX_FPS
    inside = keys[(keys > start - near) & (keys < stop + near)]
    if is_alone and len(inside) < len(keys):
        scene.lose(_BEYOND, stack.name)
    if any(_goes_on(curve, start, stop, scene) for curve in curves):
        scene.lose(_CYCLES, stack.name)
    rate, first, last = _rate(inside, scene), max(start, keys[0]), min(stop, keys[-1])
    if len(inside):
        first = inside[0] - np.floor((inside[0] - first) * rate + ON_GRID) / rate
    return first, rate, int(np.ceil((last - first) * rate - ON_GRID)) + 1


def _goes_on(curve: Record, start: float, stop: float, scene: Scene) -> bool:
    """Whether it is set to repeat or to keep its slope, in a part of the take where it has no keys."""
    for key, kind in curve.values.items():
        if key.endswith("Extrapolation") and kind.get("Type") not in ("C", ord("C")):
            first, last = curve.array("KeyTime")[[0, -1]] / scene.ticks_per_s
            if first > start if key.startswith("Pre") else last < stop:
                return True
    return False


def _rate(keys: Floats, scene: Scene) -> float:
    own = _RATES.get(int(scene.settings.number("TimeMode"))) or scene.settings.number("CustomFrameRate")
    own = own if 1 <= own <= MAX_FPS else 30.0
    if len(keys) < 2:
        return own
    rate = Animation("", "", (Track(0, "translation", "LINEAR", keys, np.zeros((0, 3))),)).key_rate()
    frames = (keys - keys[0]) * own
    if rate >= BAKED_FPS and np.mean(np.abs(np.diff(keys) * rate - 1) < ON_GRID) > 0.5:
        return rate
    return own if np.abs(frames - np.round(frames)).max() < ON_GRID else max(rate, own)


def _sampled(name: str, channels: list[Channel], times: Floats, scene: Scene, nodes: Nodes) -> Take:
    take = Take(name, times - times[0], {}, {})
    for owner, key, axis, source in channels:
        values = sample(source, scene, times) if isinstance(source, Record) else np.full(len(times), source)
        if key == MORPH:
            take.morphs[owner] = values
        elif owner in nodes.numbers:
            if key not in take.values:
                take.values[key] = np.repeat(nodes.rest[key][None].astype(np.float32), len(times), axis=0)
            take.values[key][:, nodes.numbers[owner], axis] = values
    return take
