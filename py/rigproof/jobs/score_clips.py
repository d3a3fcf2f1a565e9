"""The clips that a score plays, each retargeted to the actor who plays it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rigproof.character.character import Character
from rigproof.errors import InputError, suggest
from rigproof.formats.gltf.licence import Licence
from rigproof.jobs.clip_files import Reading, clip_names, find_clip
from rigproof.jobs.parcel import Parcel
from rigproof.jobs.retarget_library import read_library
from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import inverse, multiply
from rigproof.model import Clip
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.cast.casting import Casting
from rigproof.perform.play.take import Take, take_of
from rigproof.perform.recording import model_of
from rigproof.perform.scene import build_scene
from rigproof.perform.score.score import Score, Stage
from rigproof.perform.stepper import start
from rigproof.retarget.source import Source
from rigproof.retarget.target import Target, prepare
from rigproof.retarget.transfer import refusal, retarget_clip
from rigproof.rig.bone_map.resolve import resolve_roles
from rigproof.rig.measure import measure_rig
from rigproof.rig.rest_pose import measure_rest_pose
from rigproof.rig.roles import ROLES
from rigproof.rig.sidecar import Sidecar


@dataclass(frozen=True, eq=False)
class Performer:
    """An actor as a target for clips, and the way back from that target's nodes to those of its plan."""

    plan: BodyPlan
    target: Target
    to_stage: Floats  # (4, 4), from the target's space
    carriers: list[int]  # for each node of the plan, a node of the target
    within: Floats  # (nodes, 4, 4): and its frame in that node's space
    casting: Casting | None = None

    @classmethod
    def cast(cls, plan: BodyPlan, character: Character, casting: Casting) -> "Performer":
        anchors, to_stage = [casting.anchors[role] for role in plan.bones.names], np.eye(4)
        within = np.tile(np.eye(4), (len(anchors), 1, 1))
        within[:, :3] = np.array([anchor.frame for anchor in anchors]).mT
        to_stage[:3, :3] = character.rig.axes * casting.placement.scale
        target = prepare(character.rig, character.rest)
        carriers, rest = [anchor.node for anchor in anchors], target.rig.rest
        hips = target.bones["hips"].node  # the stand-in's may ride on a bone above it, which a clip need not move
        carriers[0], within[0] = hips, np.linalg.pinv(rest[hips]) @ rest[carriers[0]] @ within[0]
        return cls(plan, target, to_stage, carriers, within, casting)

    @classmethod
    def built_in(cls, score: Score, name: str) -> "Performer":
        """It is measured as it stands, like any other character."""
        actor = replace(score.actors[name], position=(0.0, 0.0), facing="+z")
        scene = build_scene(Score(seconds=1, stage=Stage(), actors={name: actor}))
        model, player = model_of(start(scene)), scene.players[name]
        rest = measure_rest_pose(replace(model, meshes=model.meshes[-1:]), [player.nodes])
        roles = {role: node for role, node in player.roles.items() if role in ROLES}
        rig = measure_rig(
            rest,
            resolve_roles(rest, sidecar=Sidecar(roles, "biped" if scene.plans[name].arms else "quadruped"), vrm=roles),
        )
        within = np.tile(np.eye(4), (len(player.nodes), 1, 1))
        return cls(scene.plans[name], prepare(rig, rest), np.eye(4), list(player.nodes), within)

    def take(self, source: Source, seconds: float) -> Take:
        """At most the first `seconds` of it."""
        clip, skeleton, first = (
            retarget_clip(source, self.target, "root_motion").clip,
            self.target.rig.skeleton,
            source.footwork.start,
        )
        frames = slice(first, first + int(seconds * clip.fps) + 2)
        world = self.to_stage @ clip.world(skeleton, frames)[:, self.carriers] @ self.within
        rest = self.to_stage @ self.target.rig.rest[self.carriers] @ self.within
        world[..., 1, 3] -= min(rest[leg.nodes.end, 1, 3] for leg in self.plan.legs)
        thighs = [leg.nodes.root for leg in self.plan.legs if self.plan.bones.parents[leg.nodes.root] == 0]
        world[:, 0, :, 3] = world[:, thighs].mean(axis=1)[..., 3]
        held = np.zeros((len(world), len(self.plan.legs)), dtype=np.bool_)
        for role, bearing in source.bearings.feet.items():
            if limb := next((each for each in self.target.rig.legs if each.role == role), None):
                hips = (
                    rest[[leg.nodes.root for leg in self.plan.legs], :3, 3]
                    - (self.to_stage @ self.target.rig.rest[limb.hip])[:3, 3]
                )
                held[:, np.linalg.norm(hips, axis=1).argmin()] = bearing.held[frames]
        return take_of(self.plan, world, held, self._curls(clip, frames), clip.fps)

    def _curls(self, clip: Clip, frames: slice) -> Floats:
        """How far each hand is closed, on the whole."""
        fingers = self.casting.puppet.fingers if self.casting else ()
        closed, span = np.zeros((len(clip.rotations[frames]), 2 * bool(fingers))), np.full(2 * bool(fingers), 1e-9)
        for node, hand, rest, axis, flat, shut, _ in fingers:
            turn = multiply(inverse(rest), clip.rotations[frames, node])
            turn *= np.where(turn[:, 3:] < 0, -1.0, 1.0)
            closed[:, hand] += (2 * np.arctan2(turn[:, :3] @ axis, turn[:, 3]) - flat) * (shut - flat)
            span[hand] += (shut - flat) ** 2
        return np.asarray(np.clip(closed / span, 0.0, 1.5))


def chosen_clip(
    parcel: Parcel, name: str | None, performer: Performer, error: Callable[[str, str], InputError]
) -> tuple[Source, Licence]:
    """`error` makes the score's error from a cause and a fix."""
    file = parcel.source.file
    names = clip_names(parcel.source.data, file)
    if not names:
        raise error(f'"{file}" has no clip', "Export it with its animation.")
    if name is None and len(names) > 1:
        raise error(f'"{file}" has {len(names)} clips', f'Choose one with "name". {suggest("", names)}')
    number = 0 if name is None else find_clip(name, names, error)
    library = read_library(parcel, Reading(), None if len(names) == 1 else [names[number]])
    if not library.clips:
        raise next(iter(library.unusable.values()), error(f'"{file}" has no clip', "Export it with its animation."))
    if cause := refusal(library.clips[0].source.rig, performer.target.rig):
        raise error(f'"{file}" cannot be played: {cause}', "Choose a clip of the same kind of body.")
    return library.clips[0].source, library.licence
