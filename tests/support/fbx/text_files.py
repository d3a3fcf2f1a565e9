"""Small ASCII FBX files, and the two binary ones that Blender made."""

import itertools
import struct
from pathlib import Path

import numpy as np

from rigproof.decoders import DECODERS
from rigproof.formats.input_file import InputFile

FOLDER = Path(__file__).parent
WALKER, Z_UP = ((FOLDER / name).read_bytes() for name in ("walker.fbx", "z_up.fbx"))
TICKS = 46_186_158_000  # in a second
LINEAR = 0x4
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def opened(data, file="scene.fbx", fetch=None):
    return InputFile(data, file, fetch, DECODERS).gltf()


def world_at(document, seconds=None, clip=0):
    skeleton = document.model.skeleton
    if seconds is None:
        return skeleton.world()
    return skeleton.world(*document.animations[clip].poses(skeleton, np.array([seconds])))[0]


def vertices_at(document, seconds=None, clip=0):
    return np.concatenate([mesh.skinned(world_at(document, seconds, clip)) for mesh in document.model.meshes])


def apart(points, others):
    """How far the worst point of either set is from the other set."""
    points, others = np.asarray(points), np.asarray(others)
    squares = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T
    return max(squares.min(axis=0).max(), squares.min(axis=1).max(), 0) ** 0.5


def array(name, values):
    numbers = np.ravel(values).tolist()
    return f"{name}: *{len(numbers)} {{\na: {','.join(map(str, numbers))}\n}}\n"


def properties(values):
    def line(name, value):
        kind = "Vector3D" if np.ndim(value) else "KTime" if name.startswith("Local") else "double"
        return f'P: "{name.replace("Lcl_", "Lcl ")}", "{kind}", "", "A",{",".join(map(str, np.ravel(value)))}\n'

    return "Properties70:  {\n" + "".join(itertools.starmap(line, values.items())) + "}\n"


class TextFile:
    """In metres, with Y up and 30 frames a second, unless `settings` say otherwise."""

    def __init__(self, **settings):
        self.settings = {"UnitScaleFactor": 100, "TimeMode": 6} | settings
        self.objects, self.connections = [], []

    def add(self, kind, name="", type="", into=None, key="", body="", **values):
        number = 9000 - len(self.objects)  # falling, so that the order of numbers is not that of the file
        self.objects.append(f'{kind}: {number}, "{kind}::{name}", "{type}" {{\n{properties(values)}{body}}}\n')
        if into is not None:
            self.connect(number, into, key)
        return number

    def connect(self, source, target, key=""):
        named = f', "{key.replace("Lcl_", "Lcl ")}"' if key else ""
        self.connections.append(f'C: "{"OP" if key else "OO"}",{source},{target}{named}\n')

    def node(self, name, parent=0, type="LimbNode", **values):
        return self.add("Model", name, type, parent, **{"InheritType": 1} | values)

    def mesh(self, node, points=TRIANGLE, polygons=((0, 1, 2),), body=""):
        indices = [index for *others, last in polygons for index in (*others, ~last)]
        arrays = array("Vertices", points) + array("PolygonVertexIndex", indices)
        return self.add("Geometry", "shape", "Mesh", node, body=arrays + body)

    def skin(self, geometry, weights, body=""):
        """`weights` are by bone and then by point. Everything was bound at the origin."""
        skin = self.add("Deformer", "", "Skin", geometry, body=body)
        for bone, by_point in weights.items():
            arrays = array("Indexes", list(by_point)) + array("Weights", list(by_point.values()))
            arrays += array("Transform", np.eye(4)) + array("TransformLink", np.eye(4))
            self.connect(bone, self.add("Deformer", "", "Cluster", skin, body=arrays))

    def take(self, name="Move", span=(0, 0)):
        """Returns its first layer."""
        self.stack = self.add(
            "AnimationStack", name, LocalStart=round(span[0] * TICKS), LocalStop=round(span[1] * TICKS)
        )
        return self.add("AnimationLayer", into=self.stack)

    def keys(self, layer, owner, key, times, flags=LINEAR, numbers=(0, 0, 0, 0), body="", **curves):
        """`curves` are values by channel, such as X. Every key has the same flags and four numbers."""
        group = self.add("AnimationCurveNode", into=layer)
        self.connect(group, owner, key)
        bits = struct.unpack("<4i", struct.pack("<ffIf", *numbers))
        for channel, values in curves.items():
            arrays = array("KeyTime", [round(time * TICKS) for time in times]) + array("KeyValueFloat", values)
            arrays += array("KeyAttrFlags", flags) + array("KeyAttrDataFloat", bits)
            self.add(
                "AnimationCurve", "", "", group, f"d|{channel}", arrays + array("KeyAttrRefCount", len(times)) + body
            )

    def text(self):
        return (
            "; FBX 7.4.0 project file\nFBXHeaderExtension:  {\nFBXVersion: 7400\n}\n"
            f"GlobalSettings:  {{\n{properties(self.settings)}}}\n"
            f"Objects:  {{\n{''.join(self.objects)}}}\nConnections:  {{\n{''.join(self.connections)}}}\n"
        )

    def opened(self, file="scene.fbx", fetch=None):
        return opened(self.text().encode(), file, fetch)


def textured(path, content=""):
    """A triangle whose colour is the picture at `path`."""
    file = TextFile()
    node = file.node("Card", type="Mesh")
    uvs = 'MappingInformationType: "ByVertice"\nReferenceInformationType: "Direct"\n' + array("UV", [0, 0, 1, 0, 0, 1])
    file.mesh(node, body=f"LayerElementUV: 0 {{\n{uvs}}}\n")
    named = f'RelativeFilename: "{path}"\n'
    texture = file.add(
        "Texture", "paint", into=file.add("Material", "paint", into=node), key="DiffuseColor", body=named
    )
    file.add("Video", "paint", "Clip", texture, body=named + content)
    return file
