"""An animation curve's value at any time: its keys are stepped, linear or Bézier."""

import numpy as np

from rigproof.formats.fbx.records import Record, Scene
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints

# The bits of KeyAttrFlags. A key's flags and its four numbers describe the span that follows it.
_STEP, _CUBIC, _STEP_TO_NEXT = 0x2, 0x8, 0x100
_TCB, _USER = 0x200, 0x400  # a cubic key with neither has automatic tangents, which are not stored
_FLAT_AT_HOLDS, _BY_NEIGHBOURS, _NO_OVERSHOOT = 0x1000, 0x2000, 0x4000
_WEIGHTED = (0x1000000, 0x2000000)  # the span's two handles
_HALVINGS = 24  # to find a time on a weighted span, to the precision of a float32
_ON_KEY_S = 1e-5  # times are rounded to ticks, and some exporters' went through a float32


def sample(curve: Record, scene: Scene, times: Floats) -> Floats:
    """Beyond its keys, the nearest one holds."""
    keys, values = curve.array("KeyTime") / scene.ticks_per_s, curve.array("KeyValueFloat")
    if len(keys) != len(values):
        raise scene.error(f"a curve has {len(keys):,} key times but {len(values):,} values")
    if len(keys) == 1 or not any(int(flags) & (_STEP | _CUBIC) for flags in curve.array("KeyAttrFlags").tolist()):
        return np.interp(times, keys, values)
    before = np.clip(np.searchsorted(keys, times + _ON_KEY_S, side="right") - 1, 0, len(keys) - 1)
    sampled: Floats = values[before]
    between = np.flatnonzero((times > keys[before] + _ON_KEY_S) & (before < len(keys) - 1))
    if len(between):
        sampled[between] = _between(keys, values, *_attributes(curve, scene), before[between], times[between])
    return sampled


def _attributes(curve: Record, scene: Scene) -> tuple[Ints, Floats, Floats]:
    """For each key: its flags, its four numbers, and the lengths of its span's two handles as fractions of the span."""
    counts, stored = curve.integers("KeyAttrRefCount"), curve.array("KeyAttrDataFloat")
    if counts.min() < 0 or counts.sum(dtype=float) != len(curve.array("KeyTime")):
        raise scene.error("a curve's tangents do not match its keys")
    as_bits = scene.is_text and bool((stored == np.round(stored)).all())  # as text has had them since version 7.2
    floats = stored.astype(np.int64).astype("<u4").view("<f4") if as_bits else stored.astype("<f4")
    flags, numbers = np.repeat(curve.integers("KeyAttrFlags"), counts), np.repeat(floats.reshape(-1, 4), counts, axis=0)
    packed = numbers.view("<u2")[:, 4:6] / 10_000  # the third number is really two integers
    return flags, numbers.astype(float), np.where(flags[:, None] & _WEIGHTED, packed, 1 / 3)


def _between(
    keys: Floats, values: Floats, flags: Ints, numbers: Floats, handles: Floats, span: Ints, times: Floats
) -> Floats:
    start, end, seconds = values[span], values[span + 1], keys[span + 1] - keys[span]
    fraction = (times - keys[span]) / seconds
    arriving, leaving = _slopes(keys, values, flags, numbers, handles)
    out, back = handles[span].T
    place = _place(fraction, out, 1 - back) if (flags[span, None] & _WEIGHTED).any() else fraction
    first, second = start + leaving[span] * out * seconds, end - arriving[span + 1] * back * seconds
    curved = _bezier(place, start, first, second, end)
    stepped = np.where(flags[span] & _STEP_TO_NEXT, end, start)
    straight = start + fraction * (end - start)
    return np.where(flags[span] & _STEP, stepped, np.where(flags[span] & _CUBIC, curved, straight))


def _slopes(keys: Floats, values: Floats, flags: Ints, numbers: Floats, handles: Floats) -> tuple[Floats, Floats]:
    """On each side of each key, in units a second."""
    chords = np.diff(values) / np.maximum(np.diff(keys), _ON_KEY_S)
    left, right = np.append(chords[0], chords), np.append(chords, chords[-1])
    automatic = _automatic(keys, left, right, flags, handles)
    tension, continuity, bias = numbers[:, :3].T
    back, ahead = (1 - tension) * (1 + bias) * left / 2, (1 - tension) * (1 - bias) * right / 2
    is_tcb, is_automatic = flags & (_CUBIC | _TCB) == _CUBIC | _TCB, flags & (_CUBIC | _TCB | _USER) == _CUBIC
    stored = np.roll(np.where(is_tcb, 0.0, numbers[:, 1]), 1), numbers[:, 0]
    arriving, leaving = (
        np.select([is_tcb, is_automatic], [back * (1 - side) + ahead * (1 + side), automatic], slope)
        for side, slope in zip((continuity, -continuity), stored, strict=True)
    )
    return arriving, leaving


def _automatic(keys: Floats, left: Floats, right: Floats, flags: Ints, handles: Floats) -> Floats:
    """A mean of the chords on both sides of a key, flattened as its flags ask."""
    gaps = np.maximum(np.diff(keys), _ON_KEY_S)
    earlier, later = np.append(gaps[0], gaps), np.append(gaps, gaps[-1])
    slope = np.where(flags & _BY_NEIGHBOURS, (left * earlier + right * later) / (earlier + later), (left + right) / 2)
    slope[(flags & _FLAT_AT_HOLDS != 0) & (left * right == 0)] = 0.0
    reaches = np.maximum([np.roll(handles[:, 1], 1), handles[:, 0]], 1e-9)
    steepest = np.maximum((np.sign(slope) * [left, right] / reaches).min(axis=0), 0.0)
    steepest[[0, -1]] = 0.0
    return np.where(flags & _NO_OVERSHOOT, np.clip(slope, -steepest, steepest), slope)


def _place(fraction: Floats, first: Floats, second: Floats) -> Floats:
    """The Bézier parameter at which a span, with handles at these fractions of it, reaches `fraction` of its time."""
    place = np.full(len(fraction), 0.5)
    for halving in range(2, _HALVINGS + 2):
        place += np.sign(fraction - _bezier(place, 0.0, first, second, 1.0)) / 2**halving
    return place


def _bezier(t: Floats, start: Floats | float, first: Floats, second: Floats, end: Floats | float) -> Floats:
    rest = 1 - t
    return np.asarray(rest**3 * start + 3 * rest * t * (rest * first + t * second) + t**3 * end)
