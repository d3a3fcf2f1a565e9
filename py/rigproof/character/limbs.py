"""Which chains are the legs and which the arms, from symmetry, size and place. No direction of the world is used.

Every score is a sum of evidence on one rough scale: 1 is a good hint, 3 is nearly decisive.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from rigproof.character.chains import Bones, Chain
from rigproof.character.directions import across, length, unit
from rigproof.character.survey import Survey
from rigproof.kinematics.rotations import Floats

MIN_REACH = 0.06  # of the body's size: anything shorter is an eye or a finger
MAX_MISMATCH = 0.6  # between nameless twins; see _mismatch
MAX_SIBLINGS = 24  # compared under one parent, the largest first
MAX_PAIRS = 16
MIN_LEG_SCORE = 1.0  # below this, the best pair is fins, ears or the arms of a body with no legs
GROUND_GAP = 0.3  # of a leg's drop: a limb that ends this near the ground stands on it


@dataclass(frozen=True, eq=False)
class Pair:
    """Twin chains. Which of them is the left one is settled later, once the facing is known."""

    survey: Survey
    chains: tuple[Chain, Chain]
    mismatch: float

    @cached_property
    def root(self) -> Floats:
        return np.asarray(self.survey.at[[chain.nodes[0] for chain in self.chains]].mean(axis=0))

    @cached_property
    def tip(self) -> Floats:
        return (self.chains[0].tip + self.chains[1].tip) / 2

    @cached_property
    def reach(self) -> float:
        return (self.chains[0].reach + self.chains[1].reach) / 2

    @cached_property
    def mass(self) -> float:
        return self.chains[0].mass + self.chains[1].mass

    @cached_property
    def lateral(self) -> Floats:
        first, second = (self.survey.at[list(chain.nodes[:2])].mean(axis=0) for chain in self.chains)
        return unit(first - second + 0.1 * (self.chains[0].tip - self.chains[1].tip))

    @cached_property
    def drop(self) -> Floats:
        """From between the roots to between the tips: what the two chains do together."""
        return self.tip - self.root

    @cached_property
    def parent(self) -> int:
        return self.survey.skeleton.parents[self.chains[0].nodes[0]]

    @cached_property
    def nodes(self) -> frozenset[int]:
        tops = [node for chain in self.chains for node in (chain.nodes[0], *chain.grafts)]
        return frozenset(node for top in tops for node in self.survey.below(top))

    @cached_property
    def named(self) -> str:
        """What its names call it: "arm", "leg", "wing", "extra" or ""."""
        hints = [self.survey.hints[node] for chain in self.chains for node in chain.nodes]
        if girdles := [hint.girdle for hint in hints if hint.girdle]:
            return max(girdles, key=girdles.count)
        parts = {hint.part for hint in hints}
        return "wing" if "wing" in parts else "extra" if parts & {"extra", "tail", "eye", "jaw"} else ""


@dataclass(frozen=True)
class Limbs:
    legs: Pair
    arms: Pair | None
    more_legs: tuple[Pair, ...]  # beyond four: a spider's, an insect's
    on_all_fours: bool


def find_limbs(bones: Bones) -> Limbs | None:
    pairs = _pairs(bones)
    merits = {pair: _merit(pair, pairs) for pair in pairs}
    best: tuple[float, Pair, Pair | None] | None = None
    for legs in pairs:
        as_legs = merits[legs] + _as_legs(legs)
        if as_legs < MIN_LEG_SCORE:
            continue
        for arms in (None, *(pair for pair in pairs if pair.nodes.isdisjoint(legs.nodes))):
            score = as_legs + (merits[arms] + _as_arms(arms, legs) if arms else 0.0)
            if best is None or score > best[0]:
                best = score, legs, arms
    if best is None:
        return None
    _, legs, arms = best
    fours = arms is not None and _stands_beside(arms, legs)
    taken = legs.nodes | (arms.nodes if arms else frozenset())
    others = [pair for pair in pairs if fours and pair.nodes.isdisjoint(taken) and pair.named not in ("extra", "wing")]
    more = tuple(pair for pair in others if pair.reach > 0.6 * legs.reach and _reaches_ground(pair, legs))
    return Limbs(legs, arms, more, fours)


def _pairs(bones: Bones) -> list[Pair]:
    survey = bones.survey
    twins = sorted(_twins(bones), key=lambda twin: -bones.mass[twin[0]] * bones.reach[twin[0]])[: 4 * MAX_PAIRS]
    pairs = [Pair(survey, (bones.chain(first), bones.chain(second)), cost) for first, second, cost in twins]
    grafted = {node for pair in pairs if pair.named != "extra" for chain in pair.chains for node in chain.grafts}
    pairs = [pair for pair in pairs if pair.chains[0].nodes[0] not in grafted and pair.reach > MIN_REACH * survey.size]
    return sorted(pairs, key=lambda pair: (pair.named not in ("arm", "leg"), -pair.mass * pair.reach))[:MAX_PAIRS]


def _twins(bones: Bones) -> Iterator[tuple[int, int, float]]:
    """Siblings that mirror each other, the best matches first."""
    survey = bones.survey
    for parent, children in bones.children.items():
        large = [child for child in children if bones.reach[child] > 0.5 * MIN_REACH * survey.size]
        large = sorted(large, key=lambda child: -bones.mass[child] * bones.reach[child])[:MAX_SIBLINGS]
        costs = [(_mismatch(bones, parent, a, b), a, b) for a, b in combinations(large, 2)]
        costs = [(cost, a, b) for cost, a, b in costs if cost < MAX_MISMATCH]
        if len(costs) > 1:  # four like legs on one bone: only the body's mirror plane says which go together
            costs = [(cost + _asymmetry(survey, a, b), a, b) for cost, a, b in costs]
        taken = set[int]()
        for cost, first, second in sorted(costs):
            if taken.isdisjoint((first, second)):
                taken.update((first, second))
                yield min(first, second), max(first, second), max(cost, 0.0)


def _mismatch(bones: Bones, parent: int, first: int, second: int) -> float:
    """0 for perfect twins. It compares only what a pose leaves unchanged, since a rest pose may be a stance."""
    survey = bones.survey
    one, other = survey.hints[first], survey.hints[second]
    if one.side * other.side < 0 and one.stem.rstrip("0123456789 ") == other.stem.rstrip("0123456789 "):
        return -1.0 if one.stem == other.stem else _unlikeness(bones, parent, first, second) - 0.5
    if one.side * other.side > 0 or (one.part != other.part and one.part and other.part):
        return np.inf
    return _unlikeness(bones, parent, first, second)


def _unlikeness(bones: Bones, parent: int, first: int, second: int) -> float:
    both, at = [first, second], bones.survey.at
    scale = float(bones.reach[both].max())
    offsets = np.linalg.norm(at[both] - (at[parent] if parent >= 0 else bones.survey.flesh.centre), axis=1)
    lengths = 2 * np.ptp(offsets) + np.ptp(bones.span[both]) + 0.5 * np.ptp(bones.reach[both])
    bulk = np.ptp(bones.mass[both]) / (bones.mass[both].sum() + 1e-9) + np.ptp(bones.count[both]) / sum(
        bones.count[both]
    )
    return float(lengths / scale + 0.7 * bulk)


def _asymmetry(survey: Survey, first: int, second: int) -> float:
    """How far the joints are from being mirrored in the plane between the two, from 0 to about 0.3."""
    joints = survey.at[np.argsort(-survey.mass, kind="stable")[: min(40, np.count_nonzero(survey.mass))]]
    normal = unit(survey.at[first] - survey.at[second])
    mirrored = joints - 2 * np.outer((joints - (survey.at[first] + survey.at[second]) / 2) @ normal, normal)
    return float(np.linalg.norm(joints[:, None] - mirrored, axis=2).min(axis=1).mean()) / survey.size


def _merit(pair: Pair, pairs: list[Pair]) -> float:
    """Is it a pair of limbs at all?"""
    survey = pair.survey
    score = 1.5 * min(pair.reach / survey.size / 0.3, 1.0) + 1.5 * min(np.sqrt(pair.mass / 0.12), 1.0) - 1.5
    score -= 2 * pair.mismatch + {"extra": 6.0, "wing": 1.0}.get(pair.named, 0.0)
    if any(other is not pair and other.nodes < pair.nodes and other.mass > 0.2 * pair.mass for other in pairs):
        score -= 2.0 * (not pair.named)  # the front and the back half of a beast can look like twins
    return float(score + _jointedness(pair.chains[0], survey))


def _jointedness(chain: Chain, survey: Survey) -> float:
    """A limb has two long bones and then short ones; a braid, a skirt or a tentacle has many of one length."""
    steps = np.linalg.norm(np.diff(survey.at[list(chain.nodes)], axis=0), axis=1)
    steps = steps[steps > 0.01 * chain.reach]
    even = len(steps) >= 3 and steps.min() > 0.65 * steps.max()
    return 1.0 * chain.fans_out - 1.5 * bool(even)


def _as_legs(pair: Pair) -> float:
    """Legs go the same way, end where the body ends, and carry most of it."""
    flesh, down = pair.survey.flesh, unit(pair.drop)
    together = length(pair.drop) / pair.reach
    beyond = flesh.share_beyond(pair.tip + 0.15 * pair.reach * down, down)
    carried = flesh.share_beyond(pair.root + 0.3 * pair.drop, -down)
    score = 3 * min(together / 0.5, 1.0) - 2 - min(20 * beyond, 3.0) - 6 * max(0.4 - carried, 0.0)
    return score + {"leg": 4.0, "arm": -6.0, "wing": -6.0}.get(pair.named, 0.0)


def _as_arms(pair: Pair, legs: Pair) -> float:
    """Arms leave the spine further on, parallel to the hips, with a head beyond them."""
    survey, flesh = pair.survey, pair.survey.flesh
    spine = pair.root - legs.root
    onward = unit(spine)
    score = 2 * min(length(spine) / survey.size / 0.12, 1.0) - 2 + 2 * (abs(pair.lateral @ legs.lateral) - 1)
    score -= 3 * max(float(onward @ unit(legs.drop)) - 0.3, 0.0)
    rest = survey.flesh_of(set(range(len(survey.mass))) - pair.nodes - legs.nodes)
    ahead, behind = rest.points @ onward > pair.root @ onward, rest.points @ onward < legs.root @ onward
    score += min(float(rest.areas[ahead].sum()) / 0.04, 1.0) - 0.5
    score += float(np.clip(3 * (ahead.sum() - behind.sum()) / len(flesh), -0.7, 0.7))  # a face has detail, a tail none
    if legs.parent != pair.parent:
        score += 1.0 * (legs.parent in survey.above(pair.chains[0].nodes[0]))
        score -= 1.0 * (pair.parent in survey.above(legs.chains[0].nodes[0]))
    score += 1.5 * _stands_beside(pair, legs)
    return float(score + {"arm": 4.0, "leg": 0.0 if _stands_beside(pair, legs) else -4.0}.get(pair.named, 0.0))


def _stands_beside(pair: Pair, legs: Pair) -> bool:
    """Does it reach the ground as the legs do, some way along it?"""
    stride = across(across(pair.tip - legs.tip, unit(legs.drop + pair.drop)), legs.lateral)
    level = abs(unit(pair.root - legs.root) @ unit(legs.drop + pair.drop)) < 0.75
    return bool(level and length(stride) > 0.3 * length(legs.drop) and _reaches_ground(pair, legs))


def _reaches_ground(pair: Pair, legs: Pair) -> bool:
    down = unit(unit(legs.drop) + unit(pair.drop))
    along = unit(across(pair.tip - legs.tip, legs.lateral))
    if abs(along @ down) > 0.6 or pair.drop @ down < 0.4 * (legs.drop @ down):
        return False
    down = unit(across(down, along))  # square to the line between the feet: they stand if nothing is below it
    below = pair.survey.flesh.share_beyond(legs.tip + GROUND_GAP * length(legs.drop) * down, down)
    return bool(below < 0.03 and pair.drop @ down > 0.25 * pair.reach)
