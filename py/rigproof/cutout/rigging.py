"""The puppet as a skinned .glb: flat, unlit, upright on the ground and facing +Z."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.cutout.filling import Filler, Region
from rigproof.cutout.mounting import Mount
from rigproof.cutout.posing import ends_of
from rigproof.cutout.puppet import Bones, PosedBone, hips_of, on_screen, sheets
from rigproof.cutout.strokes import stroke_pieces
from rigproof.errors import RigproofError
from rigproof.formats.gltf.container import unpack
from rigproof.formats.gltf.write import pack_glb, write_glb
from rigproof.formats.stk import Ring, Shape
from rigproof.formats.svg.colours import Rgba, parse_colour
from rigproof.kinematics.rotations import Floats
from rigproof.model import Clip, Mesh, Model, Skeleton

HEIGHT_M = 1.75
LAYER_STEP = 2e-4  # of the height: a 24-bit depth buffer tells this apart from across a room
MAX_THICKNESS = 0.05  # of the height
_UNLIT = "KHR_materials_unlit"

Paint = tuple[str, Rgba, Floats]  # a part, a colour, and (triangles, 3, 2) corners on the screen


def rigged_glb(
    mounts: Mapping[str, Mount], rest: Bones, posed: Bones | None = None, height_m: float = HEIGHT_M
) -> bytes:
    """Each shape is wholly on its part's bone. A pose is kept as an animation of one frame."""
    paints = list(_paints(mounts, rest))
    if not paints:
        raise RigproofError("none of its parts has a fill or a stroke to make a mesh of")
    corners = np.concatenate([triangles.reshape(-1, 2) for _, _, triangles in paints])
    scale = height_m / float(np.ptp(corners[:, 1]))
    to_world = np.array([[scale, 0, -scale * hips_of(rest)[0]], [0, -scale, scale * corners[:, 1].max()]])
    skeleton = _skeleton(rest, rest, to_world)
    step = height_m * min(LAYER_STEP, MAX_THICKNESS / len(paints))
    by_alpha: dict[float, list[tuple[Paint, float]]] = defaultdict(list)
    for index, paint in enumerate(paints):
        by_alpha[paint[1][3]].append((paint, (index - len(paints) / 2) * step))
    meshes = tuple(_mesh(alpha, layers, skeleton, to_world) for alpha, layers in by_alpha.items())
    clips = []
    if posed is not None:
        moved = _skeleton(rest, posed, to_world)
        clips.append(Clip("pose", 1.0, moved.translations[None], moved.rotations[None]))
    return _unlit(write_glb(Model(skeleton, meshes), clips), list(by_alpha))


def _paints(mounts: Mapping[str, Mount], rest: Bones) -> Iterator[Paint]:
    filler, matrices = Filler(), on_screen(mounts, rest)
    for name, shapes in sheets(mounts):
        for colour, pieces in (each for shape in shapes for each in _convex_pieces(shape, filler)):
            fans = [(piece[0], piece[i], piece[i + 1]) for piece in pieces for i in range(1, len(piece) - 1)]
            triangles = np.array(fans).reshape(-1, 3, 2) @ matrices[name][:2, :2].T + matrices[name][:2, 2]
            first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
            areas = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
            triangles[areas > 0] = triangles[areas > 0, ::-1]  # anticlockwise once Y is up
            if (solid := np.abs(areas) > 1e-9).any():
                yield name, colour, triangles[solid]


def _convex_pieces(shape: Shape, filler: Filler) -> Iterator[tuple[Rgba, Sequence[Ring]]]:
    fill, stroke = _colour(shape.fill, (0.0, 0.0, 0.0, 1.0)), _colour(shape.stroke, (0.0, 0.0, 0.0, 0.0))
    if fill[3]:
        yield fill, list(filler.trapezoids([Region(shape.rings, shape.fill_rule)]))
    if stroke[3] and shape.width:
        pieces = stroke_pieces(shape)
        yield stroke, pieces if stroke[3] == 1 else list(filler.trapezoids([Region(pieces)]))  # or overlaps would show


def _colour(text: str, otherwise: Rgba) -> Rgba:
    """A .stk may name a colour that no browser knows, which then paints its default."""
    try:
        return parse_colour(text)
    except ValueError:
        return otherwise


def _skeleton(rest: Bones, bones: Bones, to_world: Floats) -> Skeleton:
    """Each node's +Y points along its bone. The torso turns at the hips, as animators expect."""
    hips = hips_of(rest)
    nodes = {"hips": ("", hips_of(bones), 0.0)}
    trunk = "torso" if "torso" in rest else "hips"
    for name in sorted(rest, key=lambda name: (name != "torso", "lower" in name)):
        bone, upper = bones[name], name.replace("lower", "upper")
        if name == "torso":
            top = max(rest[name].joint, rest[name].tip, key=lambda end: math.dist(end, hips))
            bone = PosedBone(hips, top, rest[name].direction).moved(bone.frame @ np.linalg.inv(rest[name].frame))
        parent = upper if upper != name and upper in rest else "hips" if "leg" in name or name == trunk else trunk
        nodes[name] = (parent, bone.joint, math.atan2(bone.joint[0] - bone.tip[0], bone.joint[1] - bone.tip[1]))
    nodes |= {target: (name, bones[name].tip, nodes[name][2]) for target, name in ends_of(rest).items()}
    offsets, rotations = [], []
    for parent, joint, angle in nodes.values():
        above = nodes[parent][2] if parent else 0.0
        x, y = to_world @ (*joint, 1.0) - (to_world @ (*nodes[parent][1], 1.0) if parent else 0.0)
        offsets.append((x * math.cos(above) + y * math.sin(above), y * math.cos(above) - x * math.sin(above), 0.0))
        rotations.append((0.0, 0.0, math.sin((angle - above) / 2), math.cos((angle - above) / 2)))
    names = list(nodes)
    parents = [names.index(parent) if parent else -1 for parent, _, _ in nodes.values()]
    return replace(
        Skeleton.from_offsets(names, parents, np.round(offsets, 7) + 0.0), rotations=np.round(rotations, 8) + 0.0
    )


def _mesh(alpha: float, layers: list[tuple[Paint, float]], skeleton: Skeleton, to_world: Floats) -> Mesh:
    rows, triangles, count = [], [], 0
    for (name, colour, corners), depth in layers:
        flat = (corners.reshape(-1, 2) @ to_world[:, :2].T + to_world[:, 2]).round(7)
        points, indices = np.unique(flat[:, 0] + 1j * flat[:, 1], return_inverse=True)
        shared = np.tile([depth, *colour[:3], skeleton.names.index(name)], (len(points), 1))
        rows.append(np.column_stack([points.real, points.imag, shared]))
        faces = indices.reshape(-1, 3)
        triangles.append(faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)] + count)
        count += len(points)
    table = np.concatenate(rows)
    return Mesh(
        _name(alpha),
        table[:, :3],
        np.concatenate(triangles).astype(np.int32),
        table[:, 6:].astype(np.int32),
        np.ones((count, 1)),
        np.arange(len(skeleton.names), dtype=np.int32),
        np.linalg.inv(skeleton.world()).round(7) + 0.0,
        np.tile([0.0, 0.0, 1.0], (count, 1)),
        table[:, 3:6],
    )


def _name(alpha: float) -> str:
    return "puppet" if alpha == 1 else f"puppet_{alpha:.0%}_opaque".replace("%", "")


def _unlit(glb: bytes, alphas: list[float]) -> bytes:
    """A drawing has its light painted in, and is seen from behind when the puppet turns round."""
    root, binary = unpack(glb, "puppet.glb")
    document: dict[str, Any] = root.value | {"extensionsUsed": [_UNLIT], "materials": []}
    for index, alpha in enumerate(alphas):
        document["meshes"][index]["primitives"][0]["material"] = index
        document["materials"].append(
            {
                "name": _name(alpha),
                "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha], "metallicFactor": 0},
                "alphaMode": "OPAQUE" if alpha == 1 else "BLEND",
                "doubleSided": True,
                "extensions": {_UNLIT: {}},
            }
        )
    return pack_glb(document, bytes(binary or b""))
