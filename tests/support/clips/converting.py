"""What `convert` wrote, read back; and clips with more in them than a body."""

import numpy as np

from rigproof.formats.bvh import read_bvh
from rigproof.formats.gltf import read_gltf
from rigproof.formats.gltf.accessors import Accessors
from rigproof.formats.gltf.compression import Decoders
from rigproof.formats.gltf.container import unpack
from rigproof.jobs.convert import convert
from support.clips.clip_samples import Motion
from support.gltf.gltf_samples import CORNERS, Sample


def motion_of(data):
    """In metres: a BVH file is taken to be in centimetres if its hips are over 10 up."""
    if data[:4] == b"glTF" or data[:1] == b"{":
        document = read_gltf(data, "a.glb")
        return Motion(document.model.skeleton, document.clips()[0])
    document = read_bvh(data, "a.bvh")
    motion = Motion(document.skeleton, document.clip)
    return motion.edited(translations=motion.clip.translations / 100) if motion.places()[..., 1].max() > 10 else motion


def places(motion, names):
    return motion.places()[:, [*map(motion.node, names)]]


def converted(motion, kind="glb", **options):
    report = convert(getattr(motion, kind)(), f"walk.{kind}", **options)
    return motion_of(report.data), report


def statuses(report):
    return {each.id: each.status for each in report.findings}


def add_channel(sample, target, times, values, interpolation="LINEAR", dtype="f4"):
    animation = sample.json["animations"][0]
    keys = sample.accessor(times, min=[float(np.float32(times[0]))], max=[float(np.float32(times[-1]))])
    animation["samplers"].append(
        {"input": keys, "output": sample.accessor(values, dtype), "interpolation": interpolation}
    )
    animation["channels"].append({"sampler": len(animation["samplers"]) - 1, "target": target})


def with_a_face_and_a_prop(motion):
    """A wink that closes with time, a head that swells, and a ball that travels beside it and vanishes at 1 s."""
    sample, end = Sample(motion.glb()), (motion.clip.frames - 1) / motion.clip.fps
    corners = {"POSITION": sample.accessor(CORNERS, min=[0, 0, 0], max=[1, 2, 0])}
    mesh = {
        "primitives": [{"attributes": corners, "targets": [corners] * 2}],
        "extras": {"targetNames": ["Wink_L", "Wink_R"]},
    }
    face, ball = (
        sample.append("nodes", node)
        for node in ({"name": "Face", "mesh": sample.append("meshes", mesh)}, {"name": "Ball"})
    )
    sample.append("skins", {"joints": list(range(len(motion.skeleton.names)))})
    sample.json["scenes"][0]["nodes"] += [face, ball]
    add_channel(sample, {"node": face, "path": "weights"}, [0, end], [0, 0, 1, 0])
    add_channel(sample, {"node": motion.node("Head"), "path": "scale"}, [0, end], [[1, 1, 1], [2, 2, 2]])
    add_channel(
        sample, {"node": ball, "path": "translation"}, [0, end], motion.clip.translations[[0, -1], 0] + (0.5, 0, 0)
    )
    add_channel(sample, {"node": ball, "path": "scale"}, [0, 1], [[1, 1, 1], [0, 0, 0]], "STEP")
    return sample.glb()


def keys_of(data, name, path):
    """The times and the values of one channel, as they are stored."""
    root, binary = unpack(data, "a.glb")
    accessors, node = Accessors(root, binary, None, Decoders()), Sample(data).node(name)
    animation = root.at("animations", 0)
    [number] = [
        each["sampler"] for each in animation.items("channels") if each["target"] == {"node": node, "path": path}
    ]
    times, values = (accessors.floats(animation.at("samplers", number), key, 1, 3, 4) for key in ("input", "output"))
    return times[:, 0], values.reshape(len(times), -1)
