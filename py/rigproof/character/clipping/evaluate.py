"""Simulates a character's springs through its takes, and finds the deepest clipping in each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rigproof.character.character import Character
from rigproof.character.clipping.garment_split import Outfit
from rigproof.character.clipping.penetration import Gauge, Reading
from rigproof.character.clipping.stress_clips import Take, standing, unsprung
from rigproof.rig.springs.simulate import Swung, swing

MAX_READINGS = 300  # with more steps than this, every nth is read, and then all those around each take's worst


@dataclass(frozen=True, eq=False)
class Result:
    take: Take
    swung: Swung
    step: int  # of the deepest reading
    reading: Reading  # its stretch is the worst of the whole take


@dataclass(frozen=True, eq=False)
class Trial:
    gauge: Gauge
    results: tuple[Result, ...]

    @property
    def worst(self) -> Result:
        return max(self.results, key=lambda result: result.reading.depth)

    @property
    def stretch(self) -> float:
        return max(result.reading.stretch for result in self.results)


def evaluate(character: Character, outfit: Outfit, takes: Sequence[Take], arms: bool = True) -> Trial:
    model = character.model
    motions = [unsprung(model, clip) for clip in (standing(model.skeleton), *(take.clip for take in takes))]
    settled, *played = swing(model.skeleton, model.springs, motions)
    gauge = Gauge(outfit, character.rig.height, [character.rest.world, settled.world(-1)])
    return _read(gauge, takes, played, arms)


def with_arms(trial: Trial) -> Trial:
    """A trial that left out the arms, measured again with them."""
    takes = [result.take for result in trial.results]
    if not any(take.animation for take in takes):
        return trial
    return _read(trial.gauge, takes, [result.swung for result in trial.results], True)


def _read(gauge: Gauge, takes: Sequence[Take], played: Sequence[Swung], arms: bool) -> Trial:
    """Arms count only in the character's own clips: in a generated one, we chose their path."""
    stride, pairs = stride_for(takes, MAX_READINGS), zip(takes, played, strict=True)
    results = (read_take(gauge, take, swung, stride, arms and bool(take.animation)) for take, swung in pairs)
    return Trial(gauge, tuple(results))


def stride_for(takes: Sequence[Take], readings: int) -> int:
    return math.ceil(sum(take.clip.frames - take.lead_in for take in takes) / readings)


def read_take(gauge: Gauge, take: Take, swung: Swung, stride: int, arms: bool, floor: float = 0.0) -> Result:
    """Depths below `floor` are reported as `floor`, which saves measuring them."""
    steps, worst = range(take.lead_in, take.clip.frames), Result(take, swung, take.lead_in, Reading(floor))

    def deeper(worst: Result, step: int) -> Result:
        reading = gauge.read(swung.world(step), arms, worst.reading.depth)
        step, deepest = (step, reading) if reading.depth > worst.reading.depth else (worst.step, worst.reading)
        return Result(take, swung, step, replace(deepest, stretch=max(reading.stretch, worst.reading.stretch)))

    for step in reversed(steps[::stride]):  # deep frames come late, and each saves work on shallower ones
        worst = deeper(worst, step)
    for step in range(worst.step - stride + 1, worst.step + stride):
        if step in steps and step not in steps[::stride]:
            worst = deeper(worst, step)
    return worst
