"""Materials and their textures, which are embedded in the file or lie beside or below it."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from rigproof.errors import InputError
from rigproof.formats.fbx.records import Record, Scene
from rigproof.formats.gltf.uris import Fetch
from rigproof.formats.gltf.write import Buffer

_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}  # all that glTF holds
_COLOUR = ("DiffuseColor", "Maya|baseColor", "Maya|TEX_color_map", "3dsMax|Parameters|base_color_map")
_NORMAL = ("NormalMap", "Maya|normalCamera", "Maya|TEX_normal_map")
_EMISSIVE = ("EmissiveColor", "Maya|emissionColor", "Maya|TEX_emissive_map")
_ALPHA = ("TransparentColor", "TransparencyFactor", "Maya|opacity")
_REPEAT, _CLAMP = 10497, 33071
_MOVED = "KHR_texture_transform"
_FOLDERS_KEPT = 3  # of a path from another machine, at most so many of its last folders are looked for here

_MISSING = "The texture {} is not in the file, nor beside or below it. Put it beside the file."
_UNREADABLE = "The texture {} cannot be read here. Save it as a PNG or a JPEG."
_UNUSED = "The texture {} is left out: only those for colour, normals and emission are kept."


class Materials:
    def __init__(self, scene: Scene, buffer: Buffer, fetch: Fetch | None, to_png: Callable[[bytes], bytes] | None):
        self._scene, self._buffer, self._fetch, self._to_png = scene, buffer, fetch, to_png
        self._numbers: dict[tuple[Record | None, bool], int] = {}
        self._images: dict[str, int | None] = {}
        self._embedded = {_path(each): data for each in scene.objects["Video"] if (data := each.content())}
        self.content: dict[str, list[Any]] = {
            key: [] for key in ("materials", "textures", "images", "samplers", "extensionsUsed")
        }

    def number(self, material: Record | None, has_uvs: bool) -> int:
        if (material, has_uvs) not in self._numbers:
            entry = self._material(material, has_uvs) if material else {"pbrMetallicRoughness": {"metallicFactor": 0}}
            self._numbers[material, has_uvs] = self._add("materials", entry)
        return self._numbers[material, has_uvs]

    def _add(self, key: str, entry: Any, once: bool = False) -> int:
        if not (once and entry in self.content[key]):
            self.content[key].append(entry)
        return self.content[key].index(entry) if once else len(self.content[key]) - 1

    def _material(self, material: Record, has_uvs: bool) -> dict[str, Any]:
        linked = [(key, each) for source, key in material.sources for each in _textures(source) if has_uvs]
        maps = dict(reversed(linked))  # of a layered texture, the first layer
        chosen = [next((maps[key] for key in keys if key in maps), None) for keys in (_COLOUR, _NORMAL, _EMISSIVE)]
        colour, normal, emissive = (self._texture(each) if each else None for each in chosen)
        kept = {_path(each) for each in chosen if each}
        for path in (_path(each) for _, each in linked if _path(each) not in kept):
            self._scene.lose(_UNUSED, posixpath.basename(path))
        tint, opacity = (1, 1, 1) if colour else material.vector("DiffuseColor", 0.8), material.number("Opacity", 1)
        shininess = max(material.number("ShininessExponent", material.number("Shininess")), 0.0)
        glow = np.array((1, 1, 1) if emissive else material.vector("EmissiveColor"))
        glow = glow * material.number("EmissiveFactor", 1)
        is_cut_out = colour and any(key in _ALPHA and _path(each) in kept for key, each in linked)
        return _given(
            name=material.name,
            pbrMetallicRoughness=_given(
                baseColorFactor=_clipped([*tint, opacity]),
                baseColorTexture=colour,
                metallicFactor=0,
                roughnessFactor=round((2 / (2 + shininess)) ** 0.25, 3),  # gives Phong's highlight its width
            ),
            normalTexture=normal,
            emissiveFactor=_clipped(glow) if glow.any() else None,
            emissiveTexture=emissive,
            alphaMode="BLEND" if opacity < 1 else "MASK" if is_cut_out else None,
        )

    def _texture(self, texture: Record) -> dict[str, Any] | None:
        if (path := _path(texture)) not in self._images:
            self._images[path] = self._image(path, texture)
        if (image := self._images[path]) is None:
            return None
        across, down = (_CLAMP if texture.number(key) else _REPEAT for key in ("WrapModeU", "WrapModeV"))
        sampler = self._add("samplers", {"wrapS": across, "wrapT": down}, once=True)
        reference: dict[str, Any] = {"index": self._add("textures", {"source": image, "sampler": sampler})}
        (u, v, _), (wide, tall, _) = texture.vector("Translation"), texture.vector("Scaling", 1)
        if (u, v, wide, tall) != (0, 0, 1, 1):
            self._add("extensionsUsed", _MOVED, once=True)
            reference["extensions"] = {_MOVED: {"offset": [u, 1 - tall - v], "scale": [wide, tall]}}
        return reference

    def _image(self, path: str, texture: Record) -> int | None:
        """Only a picture is ever embedded, whatever file the path names. Only its name is ever told."""
        name, paths = posixpath.basename(path), [path, *map(_path, texture.below("Video"))]
        data = next((self._embedded[each] for each in paths if each in self._embedded), None) or self._beside(path)
        if data and not _type_of(data) and self._to_png:
            with suppress(ValueError):
                data = self._to_png(data)
        if not data or not (kind := _type_of(data)):
            self._scene.lose(_UNREADABLE if data else _MISSING, name)
            return None
        return self._add("images", {"name": name, "mimeType": kind, "bufferView": self._buffer.add_bytes(data)})

    def _beside(self, path: str) -> bytes | None:
        for place in dict.fromkeys(_places(path, self._scene.file)) if self._fetch else ():
            with suppress(InputError):
                return self._fetch and self._fetch(place)
        return None


def _places(path: str, file: str) -> Iterator[str]:
    """Where to look, as paths with no root and no `..`: the file's own path is usually of another machine."""
    names = path.split("/")
    unsafe = [at for at, name in enumerate(names) if name in ("", "..") or ":" in name or not name.isprintable()]
    if not (names := [name for name in names[max(unsafe, default=-1) + 1 :] if name != "."]):
        return
    if not unsafe:
        yield "/".join(names)
    yield from ("/".join(names[-count:]) for count in range(_FOLDERS_KEPT + 1, 0, -1))
    stem = posixpath.splitext(posixpath.basename(file.replace("\\", "/")))[0]
    yield from (f"{folder}/{names[-1]}" for folder in (f"{stem}.fbm", "textures"))


def _path(record: Record) -> str:
    return (record.text("RelativeFilename") or record.text("FileName") or record.text("Filename")).replace("\\", "/")


def _textures(source: Record) -> list[Record]:
    found = source.below("Texture") if source.kind == "LayeredTexture" else [source] * (source.kind == "Texture")
    return [each for each in found if _path(each)]


def _type_of(data: bytes) -> str:
    return next((kind for mark, kind in _TYPES.items() if data.startswith(mark)), "")


def _clipped(numbers: Any) -> list[float]:
    return [round(min(max(float(each), 0.0), 1.0), 6) for each in numbers]


def _given(**entry: Any) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value is not None}
