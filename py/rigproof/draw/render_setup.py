"""How a performance is handed to the renderer: its solids, limbs and meshes, and the light of its time of day."""

import math
from dataclasses import replace

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.framing import Shot
from rigproof.draw.lighting import Lamp, Lighting, Source, sun_at
from rigproof.draw.toon.boxes import Boxes
from rigproof.draw.toon.meshes.figure import Figure
from rigproof.draw.toon.subject import DrawnLimb, Subject
from rigproof.kinematics.hierarchy import lineage
from rigproof.model import Box
from rigproof.model.solids import srgb
from rigproof.perform.performance import Performance
from rigproof.perform.score.presentation import Light, Sky
from rigproof.perform.score.score import Score
from rigproof.perform.stage.furnishing import Furnishing

STAGE_NODE = 0
LAND_COLOUR = "#6f8a55"
LAND_SIZE_M = 2000.0
SUN_BESIDE_CAMERA = math.radians(66)
SUN_ELEVATION = math.radians(46)
SUNLIGHT = (0.40, 0.35, 0.24)
LAMP_GAINS: dict[Sky, float] = {"day": 0.25, "dusk": 0.8, "night": 0.85}  # the eye adapts: by day a lamp adds little

SKIES: dict[Sky, Lighting] = {
    "day": Lighting(
        zenith=(0.50, 0.70, 0.90),
        horizon=(0.92, 0.94, 0.92),
        haze=(0.47, 0.60, 0.50),
        ambient=(0.70, 0.74, 0.84),
        fill=(0.10, 0.08, 0.04),
    ),
    "dusk": Lighting(
        zenith=(0.17, 0.20, 0.40),
        horizon=(0.95, 0.62, 0.44),
        haze=(0.14, 0.17, 0.27),
        ambient=(0.52, 0.54, 0.76),
        fill=(0.30, 0.24, 0.10),
        stars=0.5,
    ),
    "night": Lighting(
        zenith=(0.04, 0.06, 0.15),
        horizon=(0.20, 0.27, 0.44),
        haze=(0.10, 0.14, 0.23),
        ambient=(0.34, 0.40, 0.62),
        fill=(0.22, 0.24, 0.24),
        stars=0.8,
    ),
}


def lighting_of(score: Score, first_lens: Lens) -> Lighting:
    """By day the sun stands beside the first camera, and stays there through the cuts."""
    sources: list[Source] = [_lamp(light, score.picture.sky) for light in score.lights if light.strength]
    if score.picture.sky == "day":
        x, _, z = -first_lens.axes[2]
        sources.append(sun_at(math.atan2(x, z) + SUN_BESIDE_CAMERA, SUN_ELEVATION, SUNLIGHT))
    return replace(SKIES[score.picture.sky], sources=tuple(sources))


def _lamp(light: Light, sky: Sky) -> Lamp:
    red, green, blue = (float(part) for part in srgb(light.colour) * light.strength * LAMP_GAINS[sky])
    return Lamp(light.position, (red, green, blue), light.reach)


def subject_of(performance: Performance, shot: Shot) -> Subject:
    """The model, on land that runs to the horizon under its lowest box."""
    model, limbs = performance.model, []
    rest = model.skeleton.world()
    stand_ins = {node for player in performance.scene.players.values() if player.casting for node in player.nodes}
    for player in (player for player in performance.scene.players.values() if not player.casting):
        on_all_fours = all(limb.walks for limb in player.limbs.values())
        for limb in player.limbs.values():
            hips = player.roles["hips"]
            body = hips if model.skeleton.parents[limb.root] == hips else player.roles["chest"]
            side = 1 if (rest[limb.root, :3, 3] - rest[body, :3, 3]) @ rest[body, :3, 0] > 0 else -1
            rings = (limb.middle, limb.wrist) if on_all_fours else (limb.middle,)
            limbs.append(DrawnLimb((limb.root, limb.middle, limb.wrist, limb.end), rings, body, side))
    stage = [solid for solid in model.solids if isinstance(solid, Box) and solid.node == STAGE_NODE]
    lowest = min((box.centre[1] - box.size[1] / 2 for box in stage), default=0.0)
    land = Box(STAGE_NODE, (0.0, lowest - 0.5, 0.0), (LAND_SIZE_M, 1.0, LAND_SIZE_M), LAND_COLOUR)
    stand_ins |= {prop.node for name, prop in performance.scene.props.items() if name in performance.score.modelled}
    solids = [solid for solid in model.solids if solid.node not in stand_ins]
    figures = tuple(Figure.of(part.mesh for part in each.graft.parts) for each in performance.placed)
    return Subject((land, *solids), _still_nodes(performance), tuple(limbs), _cut_away(performance, shot), figures)


def _still_nodes(performance: Performance) -> tuple[int, ...]:
    """The stage's, and those of each prop and model that is no actor and never moves."""
    clip, parents, still = performance.clip, performance.model.skeleton.parents, [STAGE_NODE]
    for node in (prop.node for prop in performance.scene.props.values() if isinstance(prop, Furnishing)):
        still += [node] * (
            not any(np.ptp(track[:, node], axis=0).any() for track in (clip.translations, clip.rotations))
        )
    for each in performance.placed:
        nodes = [*lineage(parents, each.nodes[0]), *each.nodes]
        tracks = (track[:, nodes] for track in (clip.translations, clip.rotations))
        if each.name not in performance.scene.players and not any(np.ptp(track, axis=0).any() for track in tracks):
            still += each.nodes
    return tuple(still)


def _cut_away(performance: Performance, shot: Shot) -> frozenset[Box]:
    """A door goes or stays whole, by where it is when the shot begins."""
    boxes = [solid for solid in performance.model.solids if isinstance(solid, Box) and solid.group != "floor"]
    if not shot.cutaway_m:
        return frozenset()
    world = performance.clip.world(performance.model.skeleton, shot.frames[0])
    ahead = np.cross((0, 1, 0), shot.lens.axes[0])  # level, so that all the boards of one wall are as far
    depths, nodes = (Boxes.posed(boxes, world).centres - shot.lens.eye) @ ahead, np.array([box.node for box in boxes])
    for prop in (prop for prop in performance.scene.props.values() if prop.node in nodes):
        depths[nodes == prop.node] = np.inf if isinstance(prop, Furnishing) else depths[nodes == prop.node].mean()
    return frozenset(box for box, depth in zip(boxes, depths, strict=True) if depth < shot.cutaway_m)
