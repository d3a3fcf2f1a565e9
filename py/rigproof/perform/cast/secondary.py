"""What follows a cast actor's pose by itself: VRM node constraints, and springs."""

from dataclasses import replace

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_matrix, multiply, normalize
from rigproof.model import Clip, Model
from rigproof.rig.springs.constraints import apply_constraints
from rigproof.rig.springs.simulate import STEPS_PER_S, Simulation

SETTLING_STEPS = 60  # in the first pose, so that hair hangs as the film begins
BLOCK_FRAMES = 256  # at a time, which bounds the memory of a long film


def add_secondary_motion(model: Model, clip: Clip) -> None:
    """Changes the clip's rotations in place. It is in the file's own space, where the springs' sizes are given."""
    skeleton, springs = model.skeleton, model.springs
    for first in range(0, clip.frames if springs.constraints else 0, BLOCK_FRAMES):
        block = slice(first, first + BLOCK_FRAMES)
        part = replace(clip, translations=clip.translations[block], rotations=clip.rotations[block])
        apply_constraints(skeleton, springs.constraints, part)
    if not springs.chains:
        return
    before = clip.world(skeleton, 0)[None]
    simulation, steps = Simulation(skeleton, springs, before), -SETTLING_STEPS
    nodes = np.array([bone.joint.node for bone in simulation.bones], dtype=np.intp)
    parents = np.array(skeleton.parents)[nodes]
    for first in range(0, clip.frames, BLOCK_FRAMES):
        worlds, swung = clip.world(skeleton, slice(first, first + BLOCK_FRAMES)), []
        for frame, world in enumerate(worlds, first):
            due = round(frame * STEPS_PER_S / clip.fps)
            for step in range(steps + 1, due + 1):
                deltas = simulation.step(before + (world - before) * (step - steps) / (due - steps))[0]
            swung.append(deltas)
            before, steps = world[None], due
        own, above = (np.array(swung)[:, simulation.carriers[each], :3, :3] for each in (nodes, parents))
        block = slice(first, first + len(worlds))
        turns = in_parents(worlds[:, parents, :3, :3], above.mT @ own)
        clip.rotations[block, nodes] = normalize(multiply(turns, clip.rotations[block, nodes]))


def in_parents(parents: Floats, turns: Floats) -> Floats:
    """Rotations in the world, as quaternions in the frames of parents that may be scaled."""
    left, _, right = np.linalg.svd(parents)
    return from_matrix((left @ right).mT @ turns @ left @ right)
