"""Run by Blender: imports the .bvh named last on its command line, and prints where each bone begins in frame 20."""

import json
import sys

import bpy

bpy.ops.import_anim.bvh(filepath=sys.argv[-1], axis_forward="Y", axis_up="Z")
armature = bpy.context.object
bpy.context.scene.frame_set(21)  # it counts from 1
print("PLACES", json.dumps({bone.name: list(armature.matrix_world @ bone.head) for bone in armature.pose.bones}))
