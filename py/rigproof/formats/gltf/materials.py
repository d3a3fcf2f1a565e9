"""As much of a material as a picture needs: base colour, its texture, transparency and the kind of shading."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from rigproof.errors import InputError
from rigproof.formats.gltf import uris
from rigproof.formats.gltf.accessors import Accessors
from rigproof.formats.gltf.entry import Entry
from rigproof.maths.arrays import Floats
from rigproof.model.mesh import Surface, Wrap

_BLEND_CUTOFF = 0.35  # a still has no transparency: what is fainter than this is left out
_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST = 9728


def to_srgb(linear: Floats) -> Floats:
    clipped = np.clip(linear, 0.0, 1.0)
    return np.where(clipped <= 0.0031308, clipped * 12.92, 1.055 * clipped ** (1 / 2.4) - 0.055)


class Materials:
    """A texture that cannot be loaded affects no measurement, so it is listed in `missing` and reading goes on."""

    def __init__(self, accessors: Accessors) -> None:
        self.missing: list[InputError] = []
        self._accessors = accessors
        self._images: dict[int, bytes | None] = {}

    def surface(self, primitive: Entry, uv_set: Callable[[int], Floats | None]) -> Surface:
        if "material" not in primitive:
            return Surface()
        material = primitive.follow("material", "materials")
        glossy = material.extension("KHR_materials_pbrSpecularGlossiness")
        colours, prefix = (glossy, "diffuse") if glossy else (material.child("pbrMetallicRoughness"), "baseColor")
        *linear, alpha = colours.numbers(f"{prefix}Factor", (1.0, 1.0, 1.0, 1.0))
        red, green, blue = to_srgb(np.array(linear)).tolist()
        cutoffs = {"MASK": material.number("alphaCutoff", 0.5), "BLEND": _BLEND_CUTOFF}
        mode = material.text("alphaMode", "")
        surface = Surface(
            (red, green, blue, alpha),
            cutoff=cutoffs.get(mode, 0.0),
            blended=mode == "BLEND",
            double_sided=material.value.get("doubleSided") is True,
            shading=_shading(material, primitive.index("material", "materials")),
        )
        if f"{prefix}Texture" in colours:
            try:
                reference = colours.child(f"{prefix}Texture")
                texture = reference.follow("index", "textures")
                surface = replace(surface, image=self._image(texture), uvs=_transformed(reference, uv_set))
                surface = _sampled(surface, texture)
            except InputError as error:
                self.missing.append(error)
        return surface

    def _image(self, texture: Entry) -> bytes | None:
        holder = texture if "source" in texture else texture.extension("EXT_texture_webp")
        if holder is None:
            return None
        index = holder.index("source", "images")
        if index not in self._images:
            self._images[index] = None  # so that a failure is noted once
            image, accessors = holder.root.at("images", index), self._accessors
            data = uris.load(image, accessors.fetch) if "uri" in image else accessors.view(image)
            accessors.spend(image, len(data) // 8)
            self._images[index] = bytes(data)
        return self._images[index]


def _shading(material: Entry, index: int) -> Literal["lit", "toon", "unlit"]:
    """An MToon material is also marked unlit, for the programs that do not know it."""
    vrm = material.root.extension("VRM")
    own = vrm.items("materialProperties")[index : index + 1] if vrm else []
    shaders = [each.get("shader") for each in own if isinstance(each, dict)]
    if "VRM/MToon" in shaders or material.extension("VRMC_materials_mtoon") is not None:
        return "toon"
    return "lit" if material.extension("KHR_materials_unlit") is None else "unlit"


def _sampled(surface: Surface, texture: Entry) -> Surface:
    if texture.value.get("sampler", -1) == -1:  # Unity's exporter writes -1 for none
        return surface
    sampler = texture.follow("sampler", "samplers")
    across, down = (_WRAPS.get(sampler.integer(key, 0), "repeat") for key in ("wrapS", "wrapT"))
    return replace(surface, wrap=(across, down), nearest=sampler.integer("magFilter", 0) == _NEAREST)


def _transformed(reference: Entry, uv_set: Callable[[int], Floats | None]) -> Floats | None:
    transform = reference.extension("KHR_texture_transform")
    chosen = reference.integer("texCoord", 0)
    uvs = uv_set(transform.integer("texCoord", chosen) if transform else chosen)
    if uvs is None or transform is None:
        return uvs
    angle = transform.number("rotation", 0.0)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    scaled = uvs * transform.numbers("scale", (1.0, 1.0))
    return np.asarray(scaled @ rotation + transform.numbers("offset", (0.0, 0.0)))
