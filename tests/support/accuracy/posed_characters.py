"""Every measure is taken on the posed file as it is written and read back."""

import pickle

import numpy as np

from rigproof.browser.character import gate_jobs
from rigproof.browser.character.pose_jobs import posed
from rigproof.browser.character.posing import Poser
from rigproof.browser.character.to_json import transforms
from rigproof.decoders import DECODERS
from rigproof.formats.gltf import read_gltf


class Posed:
    def __init__(self, upload, file="a.glb"):
        self.upload, self.file = upload, file
        self.rig = pickle.loads(gate_jobs.inspect(upload, file)["rig"])
        self.poser = Poser(self.rig)
        self.rest = self.rig.skeleton.world()
        self.start = {name: handle.target for name, handle in self.poser.pose({}).handles.items()}
        self.legs = [limb for limb in self.poser.limbs if limb.bears_weight and limb.middle]

    def written(self, dragged):
        """The handles, and the world matrices of the file that is downloaded."""
        pose, nodes = self.poser.pose(dragged), self.poser.moving_nodes()
        rows = transforms(pose.translations, pose.rotations, pose.scales)[nodes].tolist()
        data = posed(self.upload, self.file, nodes, rows)["model"]
        return pose.handles, read_gltf(data, "posed.glb", decoders=DECODERS).model.skeleton.world()

    def end(self, world, limb):
        """Of the hand or foot bone itself, where there is one."""
        if limb.role in self.rig.skeleton.roles:
            return world[self.rig.skeleton.roles[limb.role], :3, 3]
        return limb.end.placed(world)

    def near(self, first, second):
        return np.linalg.norm(first - second) <= 1e-4 * self.rig.extent


def assert_poses_well(it):
    rig, hips = it.rig, it.rig.skeleton.roles.get("hips")
    assert all(handle.residual < 1e-9 * rig.extent for handle in it.poser.pose({}).handles.values())
    if it.legs:
        crouch = -0.15 * (it.rest[it.legs[0].nodes[0], :3, 3] - it.legs[0].end.placed(it.rest)) @ rig.up * rig.up
        handles, world = it.written({"hips": it.start["hips"] + crouch})
        assert it.near(world[hips, :3, 3], it.start["hips"] + crouch)
        for leg in it.legs:
            assert it.near(it.end(world, leg), leg.end.placed(it.rest)), leg.role
            assert handles[leg.role].status == "planted"
            knee = leg.nodes[leg.middle]
            assert (world[knee, :3, 3] - it.rest[knee, :3, 3] - crouch / 2) @ it.rest[leg.hip, :3, :3] @ leg.bend > 0
            if (foot := rig.skeleton.roles.get(leg.role)) is not None:
                scale = np.abs(it.rest[foot, :3, :3]).max()
                np.testing.assert_allclose(world[foot, :3, :3], it.rest[foot, :3, :3], atol=1e-3 * scale)
    for limb in (limb for limb in it.poser.limbs if limb.middle):
        root = it.rest[limb.nodes[0], :3, 3]
        goal = (
            root
            + 0.7 * (limb.end.placed(it.rest) - root)
            + 0.2 * np.linalg.norm(limb.end.placed(it.rest) - root) * rig.facing
        )
        handles, world = it.written({limb.role: goal + limb.paw.placed(it.rest) - limb.end.placed(it.rest)})
        paw = it.end(world, limb) + limb.paw.placed(world) - limb.end.placed(world)
        assert it.near(paw, handles[limb.role].target), limb.role
        assert handles[limb.role].status == "reached"
    if rig.neck:
        head = rig.neck[-1]
        target = it.start["gaze"] + 0.2 * rig.extent * (np.cross(rig.up, rig.facing) + 0.3 * rig.up)
        _, world = it.written({"gaze": target})
        sight = world[head, :3, :3] @ np.linalg.solve(it.rest[head, :3, :3], rig.facing)
        away = target - rig.eye.placed(world)
        assert sight @ away / np.linalg.norm(sight) / np.linalg.norm(away) > 0.99999
        assert all(it.near(it.end(world, limb), limb.end.placed(it.rest)) for limb in it.poser.limbs)
