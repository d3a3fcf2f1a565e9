"""The other libraries, each in the tightest loop we could write for it, with the settings to try for each.

All stop as soon as every end is within the referee's distance. Those that start cold try again from a random pose when
an attempt fails, as Rigproof does.
"""

import json
import math
import subprocess
import warnings
from itertools import product
from pathlib import Path

import ikpy.chain
import ikpy.link
import mink
import mujoco
import numpy as np
import pinocchio
from solver_ours import timed
from solver_work import HERE, NEAR, success_of_poses

from rigproof.tools import programs

ATTEMPTS = 12


def grid(**options):
    return [dict(zip(options, values, strict=True)) for values in product(*options.values())]


def starts_for(rig):
    low, high = np.clip(rig.ranges, -math.pi, math.pi)
    angles = np.vstack([rig.start, np.random.default_rng(0).uniform(low, high, (ATTEMPTS, len(low)))])
    return np.hstack([np.tile([0, 0, 0, 0, 0, 0, 1.0], (len(angles), 1)), angles]) if rig.floating else angles


def drive(work, attempt, order=slice(None)):
    """`attempt(pose, targets)` gives a pose and whether it arrived. `order` is the library's layout of a pose."""
    starts = list(starts_for(work.rig)[:, order])

    def solve():
        poses = [starts[0]]
        for targets in work.targets:
            for start in poses[-1:] if work.warm else starts:
                pose, arrived = attempt(start, targets)
                if arrived:
                    break
            poses.append(pose)
        return poses[1:]

    back = np.argsort(np.arange(len(starts[0]))[order])
    return timed(solve, lambda poses: success_of_poses(work, np.array(poses)[:, back]))


def _mujoco_model(rig):
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    bodies = [spec.worldbody.add_body()]
    if rig.floating:
        bodies[0].add_freejoint()
    for parent, offset, axis, low, high in rig.hinges:
        bodies.append(bodies[parent].add_body(pos=offset))
        bodies[-1].add_joint(axis=axis, **({} if low is None else {"range": (low, high)}))
    for body in bodies:
        body.add_geom(size=(0.01, 0, 0), contype=0, conaffinity=0)
    for index, (parent, offset) in enumerate(rig.ends):
        bodies[parent].add_site(name=str(index), pos=offset)
    return spec.compile()


def with_mink(work, damping, steps, follow):
    """`follow` gives each target the end's present orientation, which keeps the position error straight."""
    model = _mujoco_model(work.rig)
    configuration, limits = mink.Configuration(model), [mink.ConfigurationLimit(model, gain=1.0)]
    names = [str(index) for index in range(len(work.rig.ends))]
    tasks = [mink.FrameTask(name, "site", 1.0, 0.0, lm_damping=damping) for name in names]
    sites, reached = [model.site(name).id for name in names], configuration.data.site_xpos

    def attempt(start, targets):
        configuration.update(start)
        for step in range(steps + 1):
            if (arrived := _arrived(reached.take(sites, axis=0) - targets)) or step == steps:
                break
            if follow or not step:
                for task, target in zip(tasks, targets, strict=True):
                    frame = configuration.get_transform_frame_to_world(task.frame_name, "site")
                    frame.wxyz_xyz[4:] = target
                    task.set_target(frame)
            configuration.integrate_inplace(mink.solve_ik(configuration, tasks, 1.0, "daqp", 1e-6, limits=limits), 1.0)
        return configuration.q, arrived

    return drive(work, attempt, [0, 1, 2, 6, 3, 4, 5, *range(7, model.nq)] if work.rig.floating else slice(None))


def _arrived(errors):
    return all(x * x + y * y + z * z <= NEAR * NEAR for x, y, z in errors.tolist())


def _pinocchio_model(rig):
    model = pinocchio.Model()

    def at(offset):
        return pinocchio.SE3(np.eye(3), np.array(offset, dtype=float))

    joints = [model.addJoint(0, pinocchio.JointModelFreeFlyer(), at(HERE), "root") if rig.floating else 0]
    kinds = pinocchio.JointModelRX, pinocchio.JointModelRY, pinocchio.JointModelRZ
    for parent, offset, axis, *_ in rig.hinges:
        joints.append(model.addJoint(joints[parent], kinds[axis.index(1.0)](), at(offset), str(len(joints))))
    frames = [pinocchio.Frame(f"end{end}", joints[end], 0, at(offset), pinocchio.OP_FRAME) for end, offset in rig.ends]
    return model, [model.addFrame(frame) for frame in frames]


def with_pinocchio(work, damping, steps, lock):
    """Damped least squares, clamped to the limits. `lock` solves a step again without the joints that were clamped."""
    rig = work.rig
    model, frames = _pinocchio_model(rig)
    data, identity, aligned = model.createData(), np.eye(3 * len(frames)), pinocchio.LOCAL_WORLD_ALIGNED
    low, high = np.hstack([np.tile([[-math.inf], [math.inf]], 7 * rig.floating), rig.ranges])

    def measure_one(pose, targets):
        jacobian = pinocchio.computeFrameJacobian(model, data, pose, frames[0], aligned)[:3]
        error = targets[0] - pinocchio.updateFramePlacement(model, data, frames[0]).translation
        return None if error.dot(error) <= NEAR * NEAR else (error, jacobian)

    def measure_all(pose, targets):
        pinocchio.computeJointJacobians(model, data, pose)
        errors = targets - [pinocchio.updateFramePlacement(model, data, frame).translation for frame in frames]
        if _arrived(errors):
            return None
        return errors.ravel(), np.concatenate([pinocchio.getFrameJacobian(model, data, f, aligned)[:3] for f in frames])

    def move(pose, error, jacobian):
        system = jacobian.dot(jacobian.T) + identity * (damping * error.dot(error) + 1e-6)
        step = np.linalg.solve(system, error).dot(jacobian)
        return pinocchio.integrate(model, pose, step) if rig.floating else pose + step

    measure = measure_one if len(frames) == 1 else measure_all

    def attempt(pose, targets):
        for _ in range(steps):
            if (found := measure(pose, targets)) is None:
                return pose, True
            moved = move(pose, *found)
            if lock and not (free := ((moved > low) | (pose > low)) & ((moved < high) | (pose < high))).all():
                moved = move(pose, found[0], found[1] * free[-model.nv :])
            pose = np.minimum(np.maximum(moved, low), high)
        return pose, False

    return drive(work, attempt)


def with_ikpy(work, method, tolerance):
    rig = work.rig
    links = [
        ikpy.link.URDFLink("", offset, HERE, rotation=axis, bounds=None if low is None else (low, high))
        for _, offset, axis, low, high in rig.hinges
    ]
    links.append(ikpy.link.URDFLink("", rig.ends[0][1], HERE, joint_type="fixed"))
    chain = ikpy.chain.Chain(links, active_links_mask=[True] * len(rig.hinges) + [False])
    options = {"method": method, "gtol": tolerance}

    def attempt(start, targets):
        with warnings.catch_warnings(action="ignore"):
            pose = chain.inverse_kinematics(targets[0], initial_position=[*start, 0], optimizer_kwargs=options)
        return pose[:-1], _arrived(chain.forward_kinematics(pose)[None, :3, 3] - targets)

    return drive(work, attempt)


def with_three(work, steps, turn):
    """Timed inside Node, after its compiler has warmed up."""
    rig = work.rig
    job = {"hinges": rig.hinges, "end": rig.ends[0][1], "starts": starts_for(rig).tolist(), "near": NEAR}
    text = json.dumps(job | {"targets": work.targets[:, 0].tolist(), "steps": steps, "turn": turn})

    def run():
        command = [*programs.node(), Path(__file__).with_name("solver_three.mjs")]
        answer = json.loads(subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout)
        return answer["seconds"], success_of_poses(work, answer["poses"])

    return run


PEERS = {
    "mink": (with_mink, grid(damping=(0.01, 0.03, 0.1, 0.3, 1.0), steps=(10, 25), follow=(True, False))),
    "Pinocchio": (with_pinocchio, grid(damping=(0.03, 0.1, 0.3, 1.0, 3.0), steps=(8, 15, 30), lock=(True, False))),
    "ikpy": (with_ikpy, grid(method=("trf", "dogbox"), tolerance=(1e-3, 1e-4, 1e-5))),
    "three.js CCD": (with_three, grid(steps=(50, 200, 1000), turn=(0.5, math.pi))),
}
CHAINS_ONLY = ("ikpy", "three.js CCD")  # they cannot move a root for several goals together
