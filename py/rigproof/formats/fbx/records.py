"""An FBX file's objects and their connections, as the parser hands them over."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rigproof.errors import InputError
from rigproof.formats.fbx import MAX_BYTES
from rigproof.formats.text import decode_text
from rigproof.formats.unsupported import refuse_foreign
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints

MAX_TEXT_BYTES = 2**28  # a JavaScript string holds no more than twice this
EXPORT_AGAIN = "Download, copy or export it again."
EXPORT_LESS = "Export the character alone, or with fewer takes and smaller textures."

_BINARY = b"Kaydara FBX Binary"
_TEXT_VERSION = re.compile(r"^\s*FBXVersion:\s*(\d{1,9})", re.MULTILINE)
_HEADER_BYTES = 2**16  # a text file states its version well within these
_EXPORT_7 = "Export it as FBX 2011 or later."
_TEMPLATES = {"Model": "FbxNode", "AnimationLayer": "FbxAnimLayer", "Texture": "FbxFileTexture"}


@dataclass(eq=False, slots=True)
class Record:
    """An object, or a part of one. A text file gives most numbers as strings."""

    kind: str  # such as "Model"
    name: str
    type: str  # such as "LimbNode"
    values: dict[str, Any]
    words: Floats  # all the file's arrays
    sources: list[tuple["Record", str]] = field(default_factory=list)  # connected to it, or to the property named

    def below(self, kind: str, type: str | None = None) -> list["Record"]:
        return [each for each, _ in self.sources if each.kind == kind and type in (None, each.type)]

    def part(self, key: str) -> "Record":
        """Empty if there is none. Of numbered parts, such as sets of UVs, the first."""
        values = self.values.get(key) or {}
        if (first := next(iter(values), "")).isdigit():
            values = values[first]
        return Record(key, self.name, "", values, self.words)

    def text(self, key: str) -> str:
        value = self.values.get(key)
        return value if isinstance(value, str) else ""

    def number(self, key: str, default: float = 0.0) -> float:
        value = self.values.get(key)
        return default if value is None else float(value)

    def vector(self, key: str, default: float = 0.0) -> Sequence[float]:
        value = self.values.get(key, (default,) * 3)
        return [float(each) for each in (value.split(",") if isinstance(value, str) else value)[:3]]

    def array(self, key: str) -> Floats:
        place = self.values.get(key)
        return self.words[place["at"] : place["at"] + place["count"]] if place and "count" in place else self.words[:0]

    def integers(self, key: str) -> Ints:
        return self.array(key).astype(np.intp)

    def matrix(self, key: str) -> Floats:
        return self.array(key).reshape(4, 4).T

    def content(self) -> bytes:
        """An embedded file. A text file holds it in one or more pieces of base64."""
        stored = self.values.get("Content")
        if isinstance(stored, str):
            return b"".join(base64.b64decode(piece + "==") for piece in re.findall(r"[\w+/]+", stored))
        if not stored or "bytes" not in stored:
            return b""
        return self.words[stored["at"] :].view(np.uint8)[: stored["bytes"]].tobytes()


@dataclass(eq=False)
class Scene:
    file: str
    is_text: bool
    settings: Record
    ticks_per_s: float
    objects: dict[str, list[Record]]  # by kind, in the file's order
    losses: dict[str, list[str]] = field(default_factory=dict)

    def lose(self, sentence: str, name: str) -> None:
        """Notes what glTF does not get. The names that are given with one sentence take the place of its {}."""
        self.losses.setdefault(sentence, []).append(name)

    def error(self, cause: str, cure: str = EXPORT_AGAIN, where: Record | None = None) -> InputError:
        return InputError(self.file, cause, cure, f'{where.kind} "{where.name[:80]}"' if where else "")

    def limit(self, count: float, most: int, what: str) -> None:
        if not count <= most:
            raise self.error(f"it has {count:,.0f} {what}, and the limit is {most:,}", EXPORT_LESS)


def read_scene(data: bytes, file: str, parse: Callable[[bytes], bytes]) -> Scene:
    is_text = not data.startswith(_BINARY)
    try:
        answer = parse(decode_text(data).encode() if is_text else data)
    except ValueError as error:
        raise InputError(file, str(error), EXPORT_LESS) from None
    size = int.from_bytes(answer[:8], "little")
    parsed, words = json.loads(answer[8 : 8 + size]), np.frombuffer(answer, "<f8", offset=8 + size + -size % 8)
    if refusal := parsed.get("refusal"):
        raise InputError(file, refusal[1], EXPORT_LESS if refusal[0] == "limit" else EXPORT_AGAIN)
    # Since FBX 2020 a file may count time by a second clock, and then says so.
    ticks_per_s = 46_186_158_000.0 if float(parsed["clock"].get("TCDefinition", 127)) == 127 else 141_120_000.0
    settings = Record("GlobalSettings", "", "", parsed["settings"], words)
    return Scene(file, is_text, settings, ticks_per_s, _connected(parsed, words))


def refuse_unfit(data: bytes, file: str) -> None:
    """By its size and its header, before any parser is fetched or started."""
    is_text = not data.startswith(_BINARY)
    if len(data) > (most := MAX_TEXT_BYTES if is_text else MAX_BYTES):
        cause = f"it is {len(data) / 2**20:,.0f} MB, and the limit for {'ASCII' if is_text else 'binary'} FBX is"
        raise InputError(file, f"{cause} {most >> 20} MB", EXPORT_LESS)
    if not is_text:
        version = int.from_bytes(data[23:27], "little") if len(data) >= 27 else None
    elif stated := _TEXT_VERSION.search(decode_text(data[:_HEADER_BYTES])):
        version = int(stated[1])
    elif b"FBX" in data[:256]:
        version = None
    else:
        refuse_foreign(data, file)
        raise InputError(file, "this is not an FBX file", "Give it the suffix of its own format, or export it again.")
    if version is None:
        raise InputError(file, "the file is cut short inside its header", EXPORT_AGAIN)
    if not 7000 <= version < 8000:
        cause = f"it is FBX version {version / 1000:.1f} ({version}), and Rigproof reads 7.x"
        raise InputError(file, cause, _EXPORT_7 if version < 7000 else "Export it as FBX 2020.")


def _connected(parsed: dict[str, Any], words: Floats) -> dict[str, list[Record]]:
    defaults = {kind: parsed["templates"].get(name, {}) for kind, name in _TEMPLATES.items()}
    by_id: dict[str, Record] = {}
    by_kind = defaultdict[str, list[Record]](list)
    for kind, number, name, type, values in parsed["objects"]:
        record = Record(kind, name, type, defaults[kind] | values if kind in defaults else values, words)
        if by_id.setdefault(number, record) is record:
            by_kind[kind].append(record)
    for source, target, key in parsed["connections"]:
        if source in by_id and target in by_id:
            by_id[target].sources.append((by_id[source], key.replace(" ", "_")))
    return by_kind
