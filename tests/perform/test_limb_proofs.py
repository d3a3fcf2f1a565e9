"""Proofs of a cast actor's limbs where they must allow something: each still catches the fault that lies next to it."""

from dataclasses import replace

import numpy as np
import pytest

from rigproof.formats.gltf import write_glb
from rigproof.jobs.perform import write_and_prove
from rigproof.maths.quaternions import from_axis_angle, multiply
from rigproof.model.mesh import join
from support.characters.rig_families import rig_of
from support.scores.casts import folder
from support.scores.performing import Take

HOCKED = """Hips - 0,.9,0:.14; Spine ^ 0,1.05,0:.12; Chest ^ 0,1.2,0:.12; Neck ^ 0,1.4,0:.04; Head ^ 0,1.55,0:.1
UpperArm.{} Chest .19,1.35,0:.04; Forearm.{} ^ .45,1.35,-.01:.03; Hand.{} ^ .68,1.35,0:.025; Hand_end.{} ^ .8,1.35,0:0 0
Thigh.{} Hips .1,.87,0:.07; Shin.{} ^ .1,.46,-.12:.05; Foot.{} ^ .1,.04,0:.04; Foot_end.{} ^ .1,.04,.14:0 0"""


def changed(take, change):
    """The findings once `change` has had the translations and the rotations of the clip."""
    performance = take.result.performance
    clip = replace(
        performance.clip, **{key: getattr(performance.clip, key).copy() for key in ("translations", "rotations")}
    )
    change(clip, {name: node for node, name in enumerate(performance.model.skeleton.names)}.get)  # not the stand-in's
    return {finding.id: finding for finding in write_and_prove(replace(performance, clip=clip)).findings}


def test_a_leg_that_bends_backwards_is_judged_by_the_hips_whichever_way_the_chest_faces():
    files = {"a.glb": write_glb(rig_of(HOCKED).model)}
    take = Take({"seconds": 0.25, "actors": {"A": {"model": "a.glb", "facing": "+z"}}}, folder(files))
    assert take.failed == set()
    assert take.result.performance.scene.plans["A"].legs[0].bends == -1

    def twist_and_invert(clip, node):
        for name, frames, axis, angle in (("A_Spine", slice(2, 5), (0, 1, 0), 3.0), ("A_Shin.L", 4, (1, 0, 0), 1.2)):
            own = np.linalg.solve(take.world[0, take.names.index(name), :3, :3], axis)
            turn = from_axis_angle(own / np.linalg.norm(own), angle)
            clip.rotations[frames, node(name)] = multiply(clip.rotations[frames, node(name)], turn)

    finding = changed(take, twist_and_invert)["bend_side"]
    assert (finding.measured, finding.frame, finding.node) == (1, 4, "A_Shin.L")


def test_a_ball_may_touch_a_palm_between_its_vertices_but_not_hover_off_it():
    props = {"ball": {"kind": "object", "shape": "ball", "size": [0.04, 0.04, 0.04], "position": [0.4, 0]}}
    choices = [{"do": "pick_up", "prop": "ball"}]
    take = Take({"seconds": 2.5, "actors": {"A": {"model": "ada.glb"}}, "props": props, "choices": choices})
    assert take.failed == set()
    middle = (take.world[-1, take.names.index("ball")] @ (0, 0.02, 0, 1))[:3]
    skin = join([mesh for mesh in take.model.meshes if mesh.name not in ("stage_mesh", "ball_mesh")])
    assert np.linalg.norm(skin.blended(take.world[-1]) - middle, axis=1).min() > 0.02 + 0.01
    hand = next(event["node"] for event in take.events if event["state"] == "grip")

    def move_off(clip, node):
        clip.translations[-1, node("ball")] += 0.75 * (middle - take.path(hand)[-1])

    finding = changed(take, move_off)["palm_contact"]
    assert (finding.status, finding.frame) == ("fail", len(take.world) - 1)
    assert finding.measured == pytest.approx(0.015, abs=0.002)
