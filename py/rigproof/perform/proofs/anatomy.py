"""Proofs of the body: joints bend the right way and within their limits, and bones keep their length."""

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding
from rigproof.kinematics.two_bone_core import MAX_EXTENSION, MIN_FOLD
from rigproof.perform.actor.body_plan import (
    HEAD_YAW,
    HEAD_YAW_BACK,
    SHOULDER_MIDDLE,
    SHOULDER_SWING,
    WRIST_BEND,
    bowed_over,
)
from rigproof.perform.proofs.evidence import Chain, Evidence
from rigproof.perform.proofs.wording import CHAINS, Proof
from rigproof.perform.scene import Player
from rigproof.perform.score.actions import LookBack

ROUNDING = 2e-5  # radians, or a fraction of a length: what 32-bit keys lose along a chain
MAX_STRETCH = 1e-4  # of a bone's length
RETURN_SECONDS = 0.5  # that a head has to come round again after a look back
MOVE_IT = "Move the target of that limb, or give the move more time."

BEND_SIDE = Proof(
    "bend_side",
    "",
    "No elbow or knee is inverted, of {chains}.",
    "{part} bends the wrong way, first at {when}.",
    MOVE_IT,
)
JOINT_LIMITS = Proof(
    "joint_limits",
    "",
    "Every limb's extension and fold, every wrist and shoulder, the neck and the head stay within their limits.",
    "{part} goes past its limit, first at {when}.",
    MOVE_IT,
)
BONE_LENGTHS = Proof(
    "bone_lengths",
    "",
    "Every bone keeps its length.",
    "The bone that ends at {part} changes its length, first at {when}.",
    "Perform the score again.",
)


def bend_side(evidence: Evidence) -> Finding:
    inverted = {chain.nodes.middle: ~(chain.bend_side > 0.0) for chain in evidence.chains}
    frames, bodies = len(evidence.points), [evidence.scene.plans[chain.actor].body for chain in evidence.chains]
    chains = " and ".join(f"{frames * bodies.count(body):,} {noun}" for body, noun in CHAINS.items() if body in bodies)
    return evidence.count(BEND_SIDE, inverted, chains=chains)


def joint_limits(evidence: Evidence) -> Finding:
    broken = {chain.nodes.middle: _limb_past_limits(evidence, chain) for chain in evidence.chains}
    for chain in evidence.chains:
        if not chain.nodes.walks:
            broken |= _arm_past_limits(evidence, chain)
    for player in evidence.scene.players.values():
        lying = _lying(evidence, player)
        broken[player.roles["head"]] = _head_past_limit(evidence, player, lying)
        if limits := evidence.scene.plans[player.name].neck_rise:
            neck = evidence.points[:, player.roles["head"]] - evidence.points[:, player.roles["neck"]]
            rise = neck[:, 1] / np.linalg.norm(neck, axis=-1)
            lowest = np.where(lying, limits.lowest_lying, limits.lowest)
            broken[player.roles["neck"]] = (rise > limits.highest) | (rise < lowest)
    return evidence.count(JOINT_LIMITS, broken)


def bone_lengths(evidence: Evidence) -> Finding:
    scene, stretched = evidence.scene, {}
    cast = [player for player in scene.players.values() if player.casting]
    own = {node for player in cast for limb in player.limbs.values() for node in (limb.middle, limb.wrist)}
    for node, parent in enumerate(scene.parents):  # of a stand-in, only the limbs' joints lie on the character's own
        if parent >= 0 and (node in own or all(node not in player.nodes for player in cast)):
            lengths = np.linalg.norm(evidence.points[:, node] - evidence.points[:, parent], axis=-1)
            stretched[node] = ~(np.abs(lengths / np.linalg.norm(scene.offsets[node]) - 1.0) <= MAX_STRETCH)
    return evidence.count(BONE_LENGTHS, stretched)


def _limb_past_limits(evidence: Evidence, chain: Chain) -> NDArray[np.bool_]:
    root, middle, wrist = (
        evidence.points[:, node] for node in (chain.nodes.root, chain.nodes.middle, chain.nodes.wrist)
    )
    upper, lower = np.linalg.norm(root - middle, axis=-1), np.linalg.norm(wrist - middle, axis=-1)
    extension = np.linalg.norm(wrist - root, axis=-1) / (upper + lower)
    fold = np.arccos(np.clip(np.sum((root - middle) * (wrist - middle), axis=-1) / (upper * lower), -1.0, 1.0))
    return np.asarray((extension > MAX_EXTENSION + ROUNDING) | (fold < MIN_FOLD - ROUNDING))


def _arm_past_limits(evidence: Evidence, chain: Chain) -> dict[int, NDArray[np.bool_]]:
    """By node: the shoulder and the wrist."""
    nodes, chest = chain.nodes, evidence.scene.players[chain.actor].roles["chest"]
    upper, lower = np.diff(evidence.points[:, [nodes.root, nodes.middle, nodes.wrist]], axis=1).transpose(1, 0, 2)
    middle = evidence.axes[:, chest] @ np.multiply(SHOULDER_MIDDLE, (chain.plan.side, 1.0, 1.0))
    fingers = -evidence.axes[:, nodes.wrist, :, 1]
    return {
        nodes.root: np.sum(upper * middle, axis=-1) < np.cos(SHOULDER_SWING) * np.linalg.norm(upper, axis=-1),
        nodes.wrist: np.sum(lower * fingers, axis=-1) < np.cos(WRIST_BEND) * np.linalg.norm(lower, axis=-1),
    }


def _lying(evidence: Evidence, player: Player) -> NDArray[np.bool_]:
    """The frames in which a body with a level neck has its chest over halfway down. Its neck may then bend more."""
    paws = evidence.points[:, [limb.end for limb in player.limbs.values() if limb.walks], 1].min(axis=1)
    chest = evidence.points[:, player.roles["chest"], 1] - paws
    plan = evidence.scene.plans[player.name]
    halfway_down = (plan.chest_height + plan.chest_radius) / 2
    return np.asarray((chest < halfway_down) & (plan.neck_rise is not None))


def _head_past_limit(evidence: Evidence, player: Player, lying: NDArray[np.bool_]) -> NDArray[np.bool_]:
    free, grace = lying.copy(), round(RETURN_SECONDS * evidence.scene.score.fps)
    for demand in evidence.performance.demands:
        if demand.who == player.name and isinstance(demand.choice, LookBack):
            free[demand.first : None if demand.last is None else demand.last + grace + 1] = True
    chest, head = (evidence.axes[:, player.roles[role], :, 2].astype(np.float64) for role in ("chest", "head"))
    up = evidence.axes[:, player.roles["chest"], :, 1]
    chest = chest + up * bowed_over(chest[:, 1:2], up[:, 1:2])
    yaw = np.angle((head[:, 2] + 1j * head[:, 0]) / (chest[:, 2] + 1j * chest[:, 0]))
    return np.asarray(np.abs(yaw) > np.where(free, HEAD_YAW_BACK, HEAD_YAW))
