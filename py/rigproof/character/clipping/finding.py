"""The `clipping` finding."""

from dataclasses import dataclass

import numpy as np

from rigproof.character.character import Character, Outcome
from rigproof.character.checks.placement import joined
from rigproof.character.clipping.evaluate import Result, Trial, evaluate
from rigproof.character.clipping.garment_split import PARTS, Outfit, is_part, outfit_of
from rigproof.character.clipping.stress_clips import takes_of
from rigproof.findings import Finding, in_words
from rigproof.maths.arrays import Floats
from rigproof.rig.roles import ARM
from rigproof.rig.springs.simulate import STEPS_PER_S

MAX_DEPTH_M = 0.01
SHOWN_DEPTH_M = 0.002  # a place that is less deep than this is not marked in the picture
CURE = "Run `rigproof fix --fit-colliders`."
ARM_CURE = "Move the arm clear in that clip, or give it a collider."  # the fitting gives arms no colliders

_WORDS = {"UpperLeg": "thigh", "LowerLeg": "shin", "LowerArm": "forearm", "spine": "waist", "upperChest": "chest"}


@dataclass(frozen=True, eq=False)
class Clipping:
    """The worst moment. Points are in the world."""

    world: Floats  # (nodes, 4, 4), with the springs simulated
    outfit: Outfit
    buried: Floats  # points of the garment that are inside the body
    deepest: Floats | None
    depth_m: float
    moment: str  # 'frame 12 of "Run"'
    result: Result  # the whole take that it is in


def garment_of(character: Character) -> Outfit | str:
    """The outfit, or why there is nothing to measure."""
    springs = character.model.springs
    if not springs.chains:
        damage = f"Its springs are damaged ({springs.faults[0]})" if springs.faults else "It has no springs"
        return f"{damage}, so no garment or hair swings."
    outfit = outfit_of(character)
    if outfit is None or not len(outfit.garment):
        return "Its springs move no mesh, so there is no garment to measure."
    if not len(outfit.body) or not character.rig.height:
        return "All of it swings, so there is no body to go through a garment."
    return outfit


def check_clipping(character: Character) -> Outcome[Clipping]:
    outfit = garment_of(character)
    if isinstance(outfit, str):
        return Outcome(Finding.skipped("clipping", outfit))
    if not (takes := takes_of(character)):
        return Outcome(Finding.skipped("clipping", "It has no clips, and only a biped can be given a run."))
    trial = evaluate(character, outfit, takes)
    worst = trial.worst
    depth_m, frame = worst.reading.depth / character.rig.metre, _frame(worst, character)
    moment = f"frame {frame} of {worst.take.title}"
    bone, stuff = _deepest_in_words(character, trial) if depth_m else (None, "")
    if depth_m < 0.0005:
        message = "The body stays clear of all that swings."
    else:
        message = f"The {part_in_words(worst.reading.part)} goes {depth_m * 1000:.0f} mm through the {stuff}"
        message += f' on "{bone}", at {moment}.'
    message += f" {_played(character, trial)} Its edges stretch to {trial.stretch:.1f} times their length at most."
    if faults := character.model.springs.faults:
        message += f" Damaged springs were left out ({faults[0]})."
    at, cure = frame if depth_m else None, ARM_CURE if is_arm(worst.reading.part) else CURE
    finding = Finding.at_most("clipping", depth_m, MAX_DEPTH_M, message, unit="m", cure=cure, frame=at, node=bone)
    return Outcome(finding, _evidence(character, trial, moment))


def is_arm(part: int) -> bool:
    return part >= 0 and PARTS[part].endswith(ARM)


def part_in_words(part: int) -> str:
    role = PARTS[part] if part >= 0 else "body"
    for name, word in _WORDS.items():
        role = role.replace(name, word.capitalize())
    return in_words(role).replace("hips", "pelvis")


def _frame(result: Result, character: Character) -> int:
    """The frame number, at the clip's own rate."""
    animation, seconds = result.take.animation, (result.step - result.take.lead_in) / STEPS_PER_S
    return round(seconds * (animation.clip(character.model.skeleton).fps if animation else STEPS_PER_S))


def _deepest_in_words(character: Character, trial: Trial) -> tuple[str, str]:
    """The bone that carries the deepest point, and a noun for its mesh."""
    gauge, probe = trial.gauge, trial.worst.reading.probe
    vertex = gauge.probe_corners[probe, gauge.probe_weights[probe].argmax()]
    is_hair = is_part(gauge.outfit.parts[vertex], ("head",))
    stuff = "hair" if is_hair else "garment" if character.bone_map.body == "biped" else "swinging part"
    return character.rest.label(int(gauge.outfit.owners[vertex])), stuff


def _played(character: Character, trial: Trial) -> str:
    own = sum(result.take.animation is not None for result in trial.results)
    every = len(character.document.animations)
    clips = "its clip" if every == 1 else f"its {every} clips" if own == every else f"{own} of its {every} clips"
    generated = [
        f"{result.take.clip.name} ({result.reading.depth / character.rig.metre * 1000:.0f} mm)"
        for result in trial.results[own:]
    ]
    played = [clips] * bool(own) + [f"a generated {joined(generated)}" for _ in generated[:1]]
    return f"Played: {', and '.join(played)}."


def _evidence(character: Character, trial: Trial, moment: str) -> Clipping:
    worst, gauge = trial.worst, trial.gauge
    world = worst.swung.world(worst.step)
    probes, depths = gauge.probes(world), gauge.depths(world, worst.take.animation is not None)
    deepest = np.asarray(probes[worst.reading.probe]) if worst.reading.depth else None
    buried = probes[depths > SHOWN_DEPTH_M * character.rig.metre]
    return Clipping(world, gauge.outfit, buried, deepest, worst.reading.depth / character.rig.metre, moment, worst)
