"""Finds the recipe that suits a garment, by playing one after another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rigproof.character.clipping.clinging import clung
from rigproof.character.clipping.finding import MAX_DEPTH_M
from rigproof.character.clipping.garments import Garment
from rigproof.character.clipping.gauge import Gauge
from rigproof.character.clipping.recipes import Recipe, Tailor
from rigproof.character.clipping.swinging import Swung, swing
from rigproof.character.clipping.trial import Result, Trial, read_take, stride_for
from rigproof.character.figure import Figure
from rigproof.model import Model

MAX_STRETCH = 3.0  # times an edge's length, or as much as it was stretched before: beyond that it counts as torn
EASY_STRETCH = 1.5
STRETCH_COST_M = 0.008  # the depth that is as bad as stretching an edge by its own length
TEAR_COST_M = 0.05  # likewise, beyond the limit
AIM = 0.6  # of the finding's limit: players differ, so the search leaves room
MIN_GAIN_M = 0.001  # a measure that buys less is not taken
READINGS = 80  # of one attempt
MAX_OWN_TAKES = 3
ROUNDS = 2

# Each is tried on the best recipe so far, until one is good enough.
_MEASURES: tuple[dict[str, Any], ...] = (
    {},
    {"breadth": 0.8, "margin": 0.025, "lane": 0.008},
    {"breadth": 0.8, "margin": 0.025, "lane": 0.008, "steady": True},
    {"cling": 0.06},
    {"cling": 0.14},
    {"cling": 0.3},
    {"thighs": 6.0},
    {"squareness": 1.0},
    {"squareness": 3.0},
    {"passes": 3},
    {"margin": 0.04},
    {"breadth": 0.3},
    {"drag": 0.6},
    {"steady": True},
    {"lane": 0.0},
)


@dataclass(frozen=True, eq=False)
class Attempt:
    recipe: Recipe
    model: Model  # its springs are the garment's alone
    depths_m: tuple[float, ...]  # of each take
    stretch: float

    def passes(self, limit: float) -> bool:
        return max(self.depths_m) <= AIM * MAX_DEPTH_M + MIN_GAIN_M and self.stretch <= limit

    def cost(self, limit: float) -> float:
        strain = STRETCH_COST_M * max(self.stretch - EASY_STRETCH, 0) + TEAR_COST_M * max(self.stretch - limit, 0)
        return (max(self.depths_m) + float(np.mean(self.depths_m))) / 2 + strain


class Search:
    def __init__(self, figure: Figure, garment: Garment, before: Trial) -> None:
        """`before` is the garment as it came, in every take. The search plays the worst of them, and ignores arms."""
        self.figure, self.garment, self._gauge = figure, garment, before.gauge
        ranked = sorted(before.results, key=lambda result: -result.reading.depth)
        kept = [each for each in ranked if each.take.animation][:MAX_OWN_TAKES]
        kept += [each for each in before.results if not each.take.animation]
        self.takes, self._motions = [each.take for each in kept], [each.swung.unsprung for each in kept]
        self.limit = max(MAX_STRETCH, before.stretch)
        if any(each.take.animation for each in kept):
            kept = self._read(self._gauge, [each.swung for each in kept])
        self.depth_m = max(each.reading.depth for each in kept) / figure.metre
        poses = np.concatenate([motion[::4] for motion in self._motions])
        self._tailor = Tailor(figure, before.gauge.outfit, garment, poses)
        self._dressings = {(0.0, 1.0): (figure.model, before.gauge)}

    def attempt(self, recipe: Recipe) -> Attempt:
        model, gauge = self._dressed(recipe)
        springs = self._tailor.springs(recipe, model.springs)
        results = self._read(gauge, swing(model.skeleton, springs, self._motions))
        depths = tuple(result.reading.depth / self.figure.metre for result in results)
        stretch = max(result.reading.stretch for result in results)
        return Attempt(recipe, replace(model, springs=springs), depths, stretch)

    def candidates(self) -> Iterator[Attempt]:
        """Those that pass, as they are found; then any others that help without tearing, the best first."""
        leading, tried = Recipe(), dict[Recipe, Attempt]()
        for measure in _MEASURES * ROUNDS:
            recipe = replace(leading, **measure)
            if recipe.thighs != 1 and not recipe.cling:
                recipe = replace(recipe, cling=0.14)
            if recipe not in tried:
                attempt = tried[recipe] = self.attempt(recipe)
                if attempt.passes(self.limit):
                    yield attempt
            if tried[recipe].cost(self.limit) < tried[leading].cost(self.limit) - MIN_GAIN_M:
                leading = recipe
        for attempt in sorted(tried.values(), key=lambda each: each.cost(self.limit)):
            helps = attempt.stretch <= self.limit and max(attempt.depths_m) < self.depth_m - MIN_GAIN_M
            if helps and not attempt.passes(self.limit):
                yield attempt

    def _dressed(self, recipe: Recipe) -> tuple[Model, Gauge]:
        if (key := (recipe.cling, recipe.thighs)) not in self._dressings:
            outfit, model = self._gauge.outfit, self.figure.model
            changed = replace(model, meshes=clung(self.figure, outfit, self.garment, *key))
            self._dressings[key] = changed, self._gauge.reweighted(outfit.reweighted(model, changed))
        return self._dressings[key]

    def _read(self, gauge: Gauge, played: list[Swung]) -> list[Result]:
        stride, floor = stride_for(self.takes, READINGS), AIM * MAX_DEPTH_M * self.figure.metre
        return [read_take(gauge, *pair, stride, False, floor) for pair in zip(self.takes, played, strict=True)]
