"""NAME.rig.json: a user's own word on a character's roles."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from rigproof.character.roles import ROLES, Body
from rigproof.errors import suggest
from rigproof.formats.text import JsonFile, read_json
from rigproof.model import Skeleton

VERSION = 1
_KEYS = ("version", "body", "roles", "notes")
_ROLE_FORMS = 'Give the bone\'s name, its node number, or null for "there is none".'


@dataclass(frozen=True)
class Sidecar:
    roles: Mapping[str, int | None] = field(default_factory=dict)  # None: the character has no such bone
    body: Body | None = None


def read_sidecar(data: bytes, file: str, skeleton: Skeleton) -> Sidecar:
    source = read_json(data, file)
    top = source.value
    if not isinstance(top, dict):
        raise source.error((), "a sidecar is a JSON object", 'Start from {"version": 1, "roles": {}}.')
    version = top.get("version", VERSION)
    if isinstance(version, bool) or not isinstance(version, int | float) or version < 1:
        raise source.error(["version"], "this is not a version number", f"Write {VERSION}.")
    if version > VERSION:
        cause = f"it is a version {version} sidecar, and this Rigproof reads version {VERSION}"
        raise source.error(["version"], cause, "Upgrade Rigproof.")
    for key in top:
        if key not in _KEYS:
            raise source.error([key], f'"{key}" is not a key of a sidecar', suggest(key, _KEYS))
    body = top.get("body")
    if body is not None and body not in get_args(Body):
        raise source.error(["body"], f'"{body}" is not a kind of body', suggest(str(body), get_args(Body)))
    return Sidecar(_roles(source, top.get("roles", {}), skeleton), body)


def _roles(source: JsonFile, entries: Any, skeleton: Skeleton) -> dict[str, int | None]:
    if not isinstance(entries, dict):
        raise source.error(["roles"], "roles must be an object", 'Write {"hips": "NAME OF THE BONE", ...}.')
    roles: dict[str, int | None] = {}
    for role, entry in entries.items():
        if role not in ROLES:
            raise source.error(["roles", role], f'"{role}" is not a role', suggest(role, ROLES))
        node = None if entry is None else _node(source, role, entry, skeleton)
        if node is not None and (other := next((name for name in roles if roles[name] == node), None)):
            raise source.error(["roles", role], f"node {node} is already {other}", "Give each bone one role.")
        roles[role] = node
    return roles


def _node(source: JsonFile, role: str, entry: Any, skeleton: Skeleton) -> int:
    """A name outlives a new export and a number does not, so the number only chooses among nodes of one name."""
    path = ["roles", role]
    if not isinstance(entry, dict):
        entry = {"name" if isinstance(entry, str) else "node": entry}
    name, number = entry.get("name"), entry.get("node")
    if name and isinstance(name, str):
        composed = unicodedata.normalize("NFC", name)
        matches = [node for node, each in enumerate(skeleton.names) if unicodedata.normalize("NFC", each) == composed]
        if not matches:
            raise source.error(path, f'the character has no bone "{name}"', suggest(name, filter(None, skeleton.names)))
        if len(matches) > 1 and number not in matches:
            numbers = ", ".join(map(str, matches[:10]))
            raise source.error(path, f'several nodes are named "{name}"', f"Give its number instead: one of {numbers}.")
        return matches[matches.index(number) if number in matches else 0]
    if type(number) is not int:
        raise source.error(path, "this names no bone", _ROLE_FORMS)
    if not 0 <= number < len(skeleton.names):
        raise source.error(path, f"there is no node {number}: the character has {len(skeleton.names)}", _ROLE_FORMS)
    return number
