"""A humanoid skeleton with its clips, as a .vrma."""

from collections.abc import Sequence

import numpy as np

from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.new_animation import add_animation
from rigproof.formats.gltf.vrm import VRMA
from rigproof.formats.gltf.write import write_glb
from rigproof.model import Clip, Model, Skeleton


def write_vrma(skeleton: Skeleton, clips: Sequence[Clip], credit: str = "") -> bytes:
    """Its roles become the humanoid's bones. It must rest in a T-pose, and the clips may translate only its hips.

    Every bone gets a track, so that a player which blends from another animation leaves none where it was.
    """
    draft, roles = Draft(write_glb(Model(skeleton)), ""), skeleton.roles
    for clip in clips:
        add_animation(draft, skeleton, clip, np.arange(clip.frames) / clip.fps, [roles["hips"]], roles.values())
    bones = {role: {"node": node} for role, node in roles.items()}
    draft.root.value["extensionsUsed"] = [VRMA]
    draft.root.value["extensions"] = {VRMA: {"specVersion": "1.0", "humanoid": {"humanBones": bones}}}
    if credit:
        draft.root.value["asset"]["copyright"] = credit
    return draft.pack()
