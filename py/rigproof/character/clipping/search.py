"""Searches for the collider settings that suit a garment, by simulating one after another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rigproof.character.character import Character
from rigproof.character.clipping.collider_settings import ColliderBuilder, ColliderSettings
from rigproof.character.clipping.evaluate import MAX_READINGS, Result, Trial, read_take, stride_for
from rigproof.character.clipping.finding import MAX_DEPTH_M
from rigproof.character.clipping.garments import Garment
from rigproof.character.clipping.penetration import Gauge
from rigproof.character.clipping.weight_transfer import transfer_weights
from rigproof.model import Model
from rigproof.rig.springs.simulate import Swung, swing

MAX_STRETCH = 3.0  # times an edge's length: beyond that, and beyond what it was before, it counts as torn
EASY_STRETCH = 1.5
STRETCH_COST_M = 0.008  # the depth that is as bad as stretching an edge by its own length
TEAR_COST_M = 0.05  # likewise, beyond the limit
AIM = 0.6  # of the finding's limit: spring runtimes differ, so the search leaves a margin
MIN_GAIN_M = 0.001  # a change that gains less is not made
READINGS = 80  # frames measured in an attempt; a promising one is then measured as densely as the finding does
MAX_OWN_TAKES = 3
ROUNDS = 2

BROAD = {"breadth": 0.8, "margin": 0.028, "rail_gap": 0.008}
_USUAL = BROAD | {"transfer": 0.06, "ignore_root_motion": False, "drag": 0.0}
# Each is tried on the best settings so far, until one is good enough. Those that change the motion least come first.
_CHANGES: tuple[dict[str, Any], ...] = (
    {},
    _USUAL,
    _USUAL | {"drag": 0.6},
    _USUAL | {"ignore_root_motion": True},
    _USUAL | {"drag": 0.6, "ignore_root_motion": True},
    {"transfer": 0.0},
    {"margin": 0.042},
    {"margin": 0.015},
    {"squareness": 3.0},
    {"transfer": 0.3},
    {"transfer": 0.14},
    {"squareness": 1.0},
    {"breadth": 0.3},
    {"rail_gap": 0.0},
    {"ignore_root_motion": True},
    {"drag": 0.6},
)


def stretch_limit(before: Trial) -> float:
    return max(MAX_STRETCH, before.stretch)


@dataclass(frozen=True, eq=False)
class Attempt:
    settings: ColliderSettings
    model: Model  # its springs are the garment's alone
    depths_m: tuple[float, ...]  # of each take
    stretch: float

    def passes(self, limit: float) -> bool:
        return max(self.depths_m) <= AIM * MAX_DEPTH_M + MIN_GAIN_M and self.stretch <= limit

    def cost(self, limit: float) -> float:
        strain = STRETCH_COST_M * max(self.stretch - EASY_STRETCH, 0) + TEAR_COST_M * max(self.stretch - limit, 0)
        return (max(self.depths_m) + float(np.mean(self.depths_m))) / 2 + strain


class Search:
    def __init__(self, character: Character, garment: Garment, before: Trial) -> None:
        """`before` is the original garment in every take, without arms. The search simulates the worst takes."""
        self.character, self.garment, self._gauge = character, garment, before.gauge
        ranked = sorted(before.results, key=lambda result: -result.reading.depth)
        kept = [each for each in ranked if each.take.animation][:MAX_OWN_TAKES]
        kept += [each for each in before.results if not each.take.animation]
        self.takes, self._motions = [each.take for each in kept], [each.swung.unsprung for each in kept]
        self.limit = stretch_limit(before)
        self.depth_m = max(each.reading.depth for each in kept) / character.rig.metre
        poses = np.concatenate([motion[::4] for motion in self._motions])
        self._builder = ColliderBuilder(character, before.gauge.outfit, garment, poses)
        self._transfers = {0.0: (character.model, before.gauge)}

    def attempt(self, settings: ColliderSettings, to_beat: float = np.inf) -> Attempt:
        model, gauge = self._with_transfer(settings.transfer)
        springs = self._builder.springs(settings, model.springs)
        played = swing(model.skeleton, springs, self._motions)
        for readings in (READINGS, MAX_READINGS):
            results = self._read(gauge, played, readings)
            depths = tuple(result.reading.depth / self.character.rig.metre for result in results)
            stretch = max(result.reading.stretch for result in results)
            found = Attempt(settings, replace(model, springs=springs), depths, stretch)
            if not found.passes(self.limit) and found.cost(self.limit) >= to_beat:
                break
        return found

    def candidates(self) -> Iterator[Attempt]:
        """Attempts that pass, as they are found; then any others that help without tearing, the best first."""
        leading, tried = ColliderSettings(), dict[ColliderSettings, Attempt]()
        for change in _CHANGES * ROUNDS:
            if (settings := replace(leading, **change)) not in tried:
                to_beat = tried[leading].cost(self.limit) - MIN_GAIN_M if tried else 0.0
                attempt = tried[settings] = self.attempt(settings, to_beat)
                if attempt.passes(self.limit):
                    yield attempt
            if tried[settings].cost(self.limit) < tried[leading].cost(self.limit) - MIN_GAIN_M:
                leading = settings
        for attempt in sorted(tried.values(), key=lambda each: each.cost(self.limit)):
            helps = attempt.stretch <= self.limit and max(attempt.depths_m) < self.depth_m - MIN_GAIN_M
            if helps and not attempt.passes(self.limit):
                yield attempt

    def _with_transfer(self, transfer: float) -> tuple[Model, Gauge]:
        if transfer not in self._transfers:
            outfit, model = self._gauge.outfit, self.character.model
            changed = replace(model, meshes=transfer_weights(self.character, outfit, self.garment, transfer))
            self._transfers[transfer] = changed, self._gauge.reweighted(outfit.reweighted(model, changed))
        return self._transfers[transfer]

    def _read(self, gauge: Gauge, played: list[Swung], readings: int = READINGS) -> list[Result]:
        stride, floor = stride_for(self.takes, readings), AIM * MAX_DEPTH_M * self.character.rig.metre
        return [read_take(gauge, *pair, stride, False, floor) for pair in zip(self.takes, played, strict=True)]
