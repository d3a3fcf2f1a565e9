"""How a camera moves: after an actor, and from one set-up to another."""

import math
from dataclasses import replace

import numpy as np

from rigproof.draw.camera import Lens, rounded_point
from rigproof.maths.arrays import Floats
from rigproof.maths.easing import mix, smoothstep, wrap
from rigproof.perform.performance import Performance

STEADY_S = 0.3  # the deviation of the bell that smooths an actor's path: it takes out the bob and sway of a step


def path_of(performance: Performance, actor: str, frames: range) -> Floats:
    """(frames, 3): where the actor is, as a steady hand would follow it."""
    clip, deviation = performance.clip, STEADY_S * performance.clip.fps
    reach = math.ceil(3 * deviation)
    around = np.arange(frames.start - reach, frames.stop + reach).clip(0, clip.frames - 1)
    hips = clip.translations[around, performance.scene.players[actor].nodes[0]]
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    return np.column_stack([np.convolve(axis, bell / bell.sum(), "valid") for axis in hips.T])


def following(lens: Lens, shifts: Floats, pans: bool) -> list[Lens]:
    """The lens with its target moved by each of the shifts, and its eye too unless it pans."""
    targets = shifts + lens.target
    if not pans:
        pairs = zip(shifts + lens.eye, targets, strict=True)
        return [replace(lens, eye=rounded_point(eye), target=rounded_point(target)) for eye, target in pairs]
    targets[np.linalg.norm(targets - lens.eye, axis=1) < 1e-3, 2] -= 1.0
    return [replace(lens, target=rounded_point(target)) for target in targets]


def between(start: Lens, end: Lens, fraction: float) -> Lens:
    """Eased in and out. The eye swings round what it looks at, and so does not pass through it."""
    if fraction >= 1.0:
        return end
    eased = smoothstep(fraction)
    (yaw, pitch), (to_yaw, to_pitch) = _bearing(start), _bearing(end)
    yaw, pitch = yaw + eased * wrap(to_yaw - yaw), mix(pitch, to_pitch, eased)
    target = np.add(start.target, eased * np.subtract(end.target, start.target))
    way = np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])
    eye = target + way * mix(start.focus_m, end.focus_m, eased)
    if start.eye == end.eye:  # a pan
        eye, target = np.array(end.eye), target + end.eye - eye
    fov_deg = mix(start.fov_deg, end.fov_deg, eased)
    return replace(end, eye=rounded_point(eye), target=rounded_point(target), fov_deg=fov_deg)


def _bearing(lens: Lens) -> tuple[float, float]:
    """Of the eye from the target: radians round, and up."""
    x, y, z = np.subtract(lens.eye, lens.target)
    return math.atan2(x, z), math.atan2(y, math.hypot(x, z))
