"""Removes what people and exporters add to a glTF's JSON: `extras`, XMP metadata and extensions of their own.

A key is text too, so whole entries go. The credit stays, and so does what viewers and engines read.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from rigproof.formats.gltf.licence import EXTRAS_KEYS

# Morph targets' names, when each level of detail shows, and a retargeted clip's speed and foot events.
_NEEDED_EXTRAS = ("targetNames", "MSFT_screencoverage", "rigproof")
_READ_BY_ENGINES = re.compile(r"VRM$|(?:KHR|EXT|VRMC|ADOBE|AGI|CESIUM|FB|GODOT|MOZ|MPEG|MSFT|NV|OMI)_")
_XMP = ("KHR_xmp_json_ld", "KHR_xmp")
_CREDIT = re.compile(r"authors?|creators?|copyright|licen[cs]e(?:_?url)?|credits?|attribution", re.IGNORECASE)
_NEEDED_XMP = re.compile(
    r"@context|(?:xmpRights|cc|model3d):\w+|photoshop:Credit"
    r"|dc(?:terms)?:(?:creator|contributor|publisher|rights|rightsHolder|license|source|title)"
)


def without_custom_data(document: Mapping[str, Any]) -> dict[str, Any]:
    required, removed, kept = document.get("extensionsRequired"), set[str](), set[str]()

    def extensions(given: Any) -> dict[str, Any]:
        public = {}
        for name, body in _only(given, bool).items():
            if name in _XMP:
                public[name] = _public_xmp(body)
            elif _READ_BY_ENGINES.match(name) or (isinstance(required, list) and name in required):
                public[name] = clean(body)
            elif credit := _only(body, _CREDIT.fullmatch):
                public[name] = credit
            (kept if name in public else removed).add(name)
        return public

    def clean(value: Any) -> Any:
        if isinstance(value, list):
            return [clean(each) for each in value]
        if not isinstance(value, dict):
            return value
        needed = (*EXTRAS_KEYS, "copyright", "licence") if value is document["asset"] else _NEEDED_EXTRAS
        public = {}
        for key, each in value.items():
            if key not in ("extras", "extensions"):
                public[key] = clean(each)
            elif (left := _only(each, needed.__contains__) if key == "extras" else extensions(each)) or each == {}:
                public[key] = left
        return public

    public: dict[str, Any] = clean(document)
    if (gone := list(removed - kept)) and isinstance(used := public.get("extensionsUsed"), list):
        public["extensionsUsed"] = [name for name in used if name not in gone]
        if not public["extensionsUsed"]:  # glTF allows no empty list
            del public["extensionsUsed"]
    return public


def _public_xmp(body: Any) -> dict[str, Any]:
    """Packets are referred to by number, so an emptied one keeps its place."""
    public = _only(body, ("@context", "packet", "packets").__contains__)
    if "packets" in public:
        packets = public["packets"] if isinstance(public["packets"], list) else []
        public["packets"] = [_only(packet, _NEEDED_XMP.fullmatch) for packet in packets]
    return public


def _only(table: Any, is_kept: Callable[[str], object]) -> dict[str, Any]:
    return {key: each for key, each in table.items() if is_kept(key)} if isinstance(table, dict) else {}
