"""A mesh's vertices, triangles, skin weights and morph targets, in the space that the file has them in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.formats.fbx.records import Record, Scene
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints, groups

MAX_INFLUENCES = 16  # for one vertex
MAX_MATERIALS = 1000  # on one mesh

_CUT_WEIGHTS = f"Vertices of {{}} have more than {MAX_INFLUENCES} weights, and keep the strongest."
_LAYERS = {  # by attribute: the layer, its values, its indices and their width
    "NORMAL": ("LayerElementNormal", "Normals", "NormalsIndex", 3),
    "TEXCOORD_0": ("LayerElementUV", "UV", "UVIndex", 2),
    "COLOR_0": ("LayerElementColor", "Colors", "ColorIndex", 4),
}


@dataclass(frozen=True, eq=False)
class Part:
    """The triangles of one material. A point of the file becomes a vertex for each normal, UV and colour it has."""

    material: int
    points: Ints  # (vertices,)
    attributes: dict[str, NDArray[Any]]  # (vertices, width)
    triangles: Ints


@dataclass(frozen=True, eq=False)
class Morph:
    """One shape of a channel. A channel with in-between shapes passes through each of them in turn."""

    name: str
    channel: Record
    shape: Record
    stops: tuple[float, ...]  # the channel's percentages at which nothing, and then each shape, is shown in full
    number: int  # among the stops

    @property
    def weight(self) -> float:
        return float(self.weights_at(np.array([self.channel.number("DeformPercent")]))[0])

    def weights_at(self, percents: Floats) -> Floats:
        if len(self.stops) == 2:
            return np.asarray(percents / self.stops[1])
        order = np.argsort(self.stops)
        return np.asarray(np.interp(percents, np.array(self.stops)[order], order == self.number))


def read_parts(geometry: Record, scene: Scene) -> list[Part]:
    stored, corners = geometry.integers("PolygonVertexIndex"), geometry.integers("Triangles")
    is_last = stored < 0
    points = np.where(is_last, ~stored, stored)[corners]
    if points.max() >= len(geometry.array("Vertices")) // 3:
        raise scene.error("a polygon refers to a vertex that it does not have", where=geometry)
    places = {"ByPolygonVertex": corners, "ByPolygon": (np.cumsum(is_last) - is_last)[corners]}
    places |= {"ByVertice": points, "ByVertex": points, "AllSame": np.zeros_like(points)}
    layers = {name: _layer(geometry, *keys, places, scene) for name, keys in _LAYERS.items()}
    attributes = {name: values for name, values in layers.items() if values is not None}
    slots = _layer(geometry, "LayerElementMaterial", "Materials", "", 1, places, scene)
    materials = np.zeros_like(points) if slots is None else slots[:, 0].astype(np.intp)
    by_material = groups(materials := np.repeat(materials[::3], 3))
    scene.limit(len(by_material), MAX_MATERIALS, "materials on one mesh")
    return [_part(int(materials[chosen[0]]), chosen, points, attributes) for chosen in by_material]


def _layer(
    geometry: Record, name: str, key: str, index_key: str, width: int, places: dict[str, Ints], scene: Scene
) -> NDArray[Any] | None:
    """Its values at each corner of each triangle."""
    layer = geometry.part(name)
    values, mapping = layer.array(key), layer.text("MappingInformationType")
    if not len(values) or mapping not in places:
        return None
    rows, chosen, indices = values.reshape(-1, width), places[mapping], layer.integers(index_key)
    is_indexed = len(indices) and layer.text("ReferenceInformationType") != "Direct"
    if chosen.max() >= len(indices if is_indexed else rows) or (is_indexed and indices.max() >= len(rows)):
        scene.lose(f"The {key.lower()} of {{}} do not fit its polygons, and are left out.", layer.name)
        return None
    return np.nan_to_num(rows[np.maximum(indices[chosen], 0) if is_indexed else chosen].astype(np.float32))


def _part(material: int, chosen: Ints, points: Ints, attributes: dict[str, NDArray[Any]]) -> Part:
    points, attributes = points[chosen], {name: values[chosen] for name, values in attributes.items()}
    rows = np.column_stack([points.astype(">u4").view("<u4"), *(each.view("<u4") for each in attributes.values())])
    _, firsts, vertices = np.unique(rows.view(f"V{rows.shape[1] * 4}").ravel(), return_index=True, return_inverse=True)
    kept = {name: values[firsts] for name, values in attributes.items()}
    return Part(material, points[firsts], kept, vertices.reshape(-1, 3))


def read_weights(clusters: list[Record], geometry: Record, scene: Scene) -> tuple[Ints, Floats]:
    """(points, influences): numbers among `clusters`, and weights, the strongest first. They add up to 1 or to 0."""
    count, listed = len(geometry.array("Vertices")) // 3, [cluster.integers("Indexes") for cluster in clusters]
    for cluster, points in zip(clusters, listed, strict=True):
        if len(points) != len(cluster.array("Weights")) or ((points < 0) | (points >= count)).any():
            raise scene.error("its skin weights do not fit its vertices", where=geometry)
    points, owners = np.concatenate(listed), np.repeat(np.arange(len(clusters)), [len(each) for each in listed])
    strengths = np.concatenate([cluster.array("Weights") for cluster in clusters])
    order = np.lexsort((-strengths, points))
    order = order[strengths[order] > 0]
    ranks = np.arange(len(order)) - np.searchsorted(points[order], points[order])
    if (width := ranks.max(initial=0) + 1) > MAX_INFLUENCES:
        scene.lose(_CUT_WEIGHTS, geometry.name)
        order, ranks, width = order[ranks < MAX_INFLUENCES], ranks[ranks < MAX_INFLUENCES], MAX_INFLUENCES
    numbers, weights = np.zeros((count, width + -width % 4), np.intp), np.zeros((count, width + -width % 4))
    numbers[points[order], ranks], weights[points[order], ranks] = owners[order], strengths[order]
    totals = weights.sum(axis=1, keepdims=True)
    return numbers, weights / np.where(totals > 0, totals, 1.0)


def read_morphs(geometry: Record) -> Iterator[Morph]:
    for deformer in geometry.below("Deformer", "BlendShape"):
        for channel in deformer.below("Deformer", "BlendShapeChannel"):
            shapes, full = channel.below("Geometry", "Shape"), channel.array("FullWeights").tolist()
            if len(full) != len(shapes) or not all(full):  # Blender has kept a weight for each vertex there
                full = [100.0 * (number + 1) / len(shapes) for number in range(len(shapes))]
            name = channel.name.removeprefix(f"{deformer.name}.")  # Maya writes both names
            for number, shape in enumerate(shapes, 1):
                own = name if number == len(shapes) else f"{name} {full[number - 1]:g}%"
                yield Morph(own, channel, shape, (0.0, *full), number)
