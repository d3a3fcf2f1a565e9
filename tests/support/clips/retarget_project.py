"""A small library and roster, for the tests of `retarget` and of its pages."""

from dataclasses import replace
from functools import cache

from rigproof.examples.characters import biped
from rigproof.examples.clips import as_centimetre_bvh, walk
from rigproof.formats.gltf import write_glb
from rigproof.model import Model
from support.characters.generated_bodies import generated_body
from support.gltf.gltf_samples import Sample

WALK = as_centimetre_bvh(*walk(cycles=1))


@cache
def courier():
    return write_glb(biped("#3f8f8a"))


@cache
def library(*names):
    """A bare skeleton with a walk in place under each name."""
    skeleton, clip = walk(cycles=1, travel=0)
    return write_glb(Model(skeleton), [replace(clip, name=name) for name in names])


@cache
def quadruped():
    return generated_body(1, legs=4, wings=False, zero_pose="standing", named=True)


def stretched(data, scale):
    """Under one more node, with that scale."""
    sample = Sample(data)
    scene = sample.json["scenes"][0]
    scene["nodes"] = [sample.append("nodes", {"name": "Wrapper", "scale": scale, "children": scene["nodes"]})]
    return sample.glb()


def write_tree(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return root
