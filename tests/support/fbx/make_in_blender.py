"""Makes the FBX files in this folder: `blender -b --factory-startup -P make_in_blender.py -- FOLDER`.

A small walker as Mixamo delivers one: in centimetres, with `mixamorig:` bones and a take called mixamo.com. It has two
meshes on one skeleton, a keyed morph target, five weights on some vertices and two textures. `posed.json` holds
Blender's own skinned vertices, in metres with Y up.
"""

import json
import math
import sys
from pathlib import Path

import bpy
from mathutils import Vector

TEXTURES = Path("/home/animator/private-job/textures")  # there is no such folder: tests look for it in outputs
FRAMES, POSED = 25, (0, 7, 16)
TRUNK = {"Hips": (None, 98, 110), "Spine": ("Hips", 110, 148), "Neck": ("Spine", 148, 156), "Head": ("Neck", 156, 180)}
LIMBS = {
    "UpLeg": ("Hips", (9, 0, 94), (9, -2, 52)),
    "Leg": ("UpLeg", (9, -2, 52), (9, 0, 8)),
    "Foot": ("Leg", (9, 0, 8), (9, -16, 3)),
    "Arm": ("Spine", (17, 0, 144), (44, 1, 144)),
    "ForeArm": ("Arm", (44, 1, 144), (70, 0, 144)),
    "Hand": ("ForeArm", (70, 0, 144), (84, 0, 144)),
}
BONES = {name: (parent, (0, 0, low), (0, 0, high)) for name, (parent, low, high) in TRUNK.items()} | {
    side + name: (parent if parent in TRUNK else side + parent, *((x * sign, y, z) for x, y, z in ends))
    for side, sign in (("Left", 1), ("Right", -1))
    for name, (parent, *ends) in LIMBS.items()
}
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def linked(name, data):
    bpy.context.collection.objects.link(made := bpy.data.objects.new(name, data))
    bpy.context.view_layer.objects.active = made
    return made


def armature():
    rig = linked("Armature", bpy.data.armatures.new("Armature"))
    rig.scale = (0.01,) * 3
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in BONES.items():
        bone = rig.data.edit_bones.new(f"mixamorig:{name}")
        bone.head, bone.tail, bone.parent = head, tail, rig.data.edit_bones.get(f"mixamorig:{parent}")
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def boxes(name, bones, rig, texture):
    points, faces = [], []
    for bone in bones:
        spans = [(min(pair), max(pair)) for pair in zip(*BONES[bone][1:], strict=True)]
        xs, ys, zs = ((low, high) if high - low > 7 else (max(low, 3) - 5, high + 5) for low, high in spans)
        faces += [[len(points) + corner for corner in side] for side in SIDES]
        points += [(x, y, max(z, 0)) for x in xs for y in ys for z in zs]
    body = linked(name, bpy.data.meshes.new(name))
    body.data.from_pydata(points, [], faces)
    body.data.uv_layers.new()
    body.parent, body.modifiers.new("Skin", "ARMATURE").object = rig, rig
    for number, bone in enumerate(bones):
        body.vertex_groups.new(name=f"mixamorig:{bone}").add(range(8 * number, 8 * number + 8), 1, "ADD")
    body.data.materials.append(painted(texture))
    return body


def painted(texture):
    image = bpy.data.images.new(texture.name, 2, 2)
    image.pixels = [0.9, 0.4, 0.2, 1, 0.2, 0.4, 0.9, 1] * 2
    image.pack()
    image.filepath_raw = str(texture)
    material = bpy.data.materials.new(texture.stem)
    material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    material.node_tree.links.new(node.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def walk(rig, smile):
    for frame in range(FRAMES):
        phase, bones = 2 * math.pi * frame / (FRAMES - 1), rig.pose.bones
        bones["mixamorig:Hips"].location = (0, -4 * math.sin(phase) ** 2, 4.5 * frame)
        bones["mixamorig:Hips"].keyframe_insert("location", frame=frame)
        for side, turn in (("Left", phase), ("Right", phase + math.pi)):
            for name, angle in (("UpLeg", -0.33 * math.sin(turn)), ("Leg", 0.7 * max(math.cos(turn), 0)), ("Arm", -1)):
                bone = bones[f"mixamorig:{side}{name}"]
                bone.rotation_mode, bone.rotation_euler = "XYZ", (angle, 0, 0)
                bone.keyframe_insert("rotation_euler", frame=frame)
        smile.value = frame / (FRAMES - 1)
        smile.keyframe_insert("value", frame=frame)


def make(textures):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, rig = bpy.context.scene, armature()
    scene.name, scene.frame_start, scene.frame_end = "mixamo.com", 0, FRAMES - 1
    body = boxes("Body", [name for name in BONES if name != "Head"], rig, textures / "skin.png")
    for name in ("Spine", "Neck", "LeftUpLeg", "RightUpLeg"):
        body.vertex_groups[f"mixamorig:{name}"].add([0, 1], 0.25, "ADD")
    head = boxes("Face", ["Head"], rig, textures / "face.png")
    head.shape_key_add(name="Basis")
    smile = head.shape_key_add(name="Smile")
    smile.data[0].co += Vector((-4, -6, 2))
    walk(rig, smile)
    return body, head


def posed(meshes, frame):
    bpy.context.scene.frame_set(frame)
    solved = [mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()) for mesh in meshes]
    points = (mesh.matrix_world @ vertex.co for mesh in solved for vertex in mesh.data.vertices)
    return [[round(each, 5) for each in (x, z, -y)] for x, y, z in points]


def export(path, **options):
    takes = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "bake_anim_use_all_bones": False}
    bpy.ops.export_scene.fbx(filepath=str(path), **(takes | {"add_leaf_bones": False} | options))
    here = bytes(path.resolve().parent)  # Blender writes this folder into the file, where a stand-in must be as long
    path.write_bytes(path.read_bytes().replace(here, b"/private-job".ljust(len(here), b"_")[: len(here)]))


if __name__ == "__main__":
    folder, meshes = Path(sys.argv[-1]), make(TEXTURES)
    (folder / "posed.json").write_text(json.dumps({frame: posed(meshes, frame) for frame in POSED}))
    bpy.context.scene.frame_set(0)
    export(folder / "walker.fbx", path_mode="COPY", embed_textures=True)
    export(
        folder / "z_up.fbx", path_mode="ABSOLUTE", axis_up="Z", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL"
    )
