"""NAME.rig.json: a user's own word on a character's roles."""

import difflib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from rigproof.character.roles import ROLES, Body
from rigproof.errors import suggest
from rigproof.formats.text import JsonFile, decode_text, read_json
from rigproof.model import Skeleton

SUFFIX = ".rig.json"
VERSION = 1
_KEYS = ("version", "body", "roles", "old_names", "notes")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|//[^\n]*|/\*(?s:.*?)\*/')
_ROLE_FORMS = 'Give the bone\'s name, its node number, or null for "there is none".'


@dataclass(frozen=True)
class Sidecar:
    roles: Mapping[str, int | None] = field(default_factory=dict)  # None: the character has no such bone
    body: Body | None = None
    old_names: Mapping[int, str] = field(default_factory=dict)  # of the nodes that were renamed
    stored: Mapping[str, Any] = field(default_factory=dict)  # the file's whole JSON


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
        near = difflib.get_close_matches(key.casefold(), _KEYS, 1, 0.75)  # any other key is the user's own
        if key in ROLES:
            raise source.error([key], f'"{key}" is a role', 'Move it into "roles": {...}.')
        if near and near[0] not in top and near[0] != "notes":
            raise source.error([key], f'"{key}" is not a key of a sidecar', suggest(key, _KEYS))
    body = top.get("body")
    if body is not None and body not in get_args(Body):
        raise source.error(["body"], f'"{body}" is not a kind of body', suggest(str(body), get_args(Body)))
    renamed = top.get("old_names", {})
    if not isinstance(renamed, dict) or not all(isinstance(name, str) for name in renamed.values()):
        raise source.error(["old_names"], "old_names must give the old name of each new one", "Mend it, or delete it.")
    old_names = {node: renamed[name] for node, name in enumerate(skeleton.names) if name in renamed}
    if not renamed.keys() <= set(skeleton.names) and set(filter(None, renamed.values())) <= set(skeleton.names):
        new_names = {old: new for new, old in renamed.items() if old}  # it lies beside the file that it was made from
        skeleton, old_names = replace(skeleton, names=tuple(new_names.get(n, n) for n in skeleton.names)), {}
    return Sidecar(_roles(source, top.get("roles", {}), skeleton), body, old_names, top)


def write_sidecar(
    given: Sidecar,
    given_bytes: bytes | None,
    body: Body,
    roles: Mapping[str, int],
    names: Sequence[str],
    renamed: Mapping[int, str],
) -> bytes:
    """The given sidecar with `roles` filled in, for nodes with these `names` of which some are being `renamed`.

    Each role is one name, or one number where the name would not do, so that there is one thing to correct.
    """
    now = [renamed.get(node, name) for node, name in enumerate(names)]
    uses = Counter(unicodedata.normalize("NFC", name) for name in now)

    def entry(role: str, node: int | None) -> Any:
        if node is None:
            return None
        own = given.stored.get("roles", {}).get(role)
        if isinstance(own, dict):
            return own | {key: value for key, value in (("node", node), ("name", now[node])) if key in own}
        return now[node] if now[node] and uses[unicodedata.normalize("NFC", now[node])] == 1 else node

    merged = {**roles, **given.roles}
    value = {"version": VERSION, **given.stored, "body": body}
    value["roles"] = {role: entry(role, merged[role]) for role in ROLES if role in merged}
    first_names = {node: names[node] for node in renamed} | dict(given.old_names)
    value["old_names"] = {now[node]: name for node, name in sorted(first_names.items()) if name != now[node]}
    if not value["old_names"]:
        del value["old_names"]
    if given_bytes is not None and value == given.stored:
        return given_bytes
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    comments = "".join(f"{comment}\n" for comment in _comments(given_bytes or b""))
    return (comments + text).encode(errors="backslashreplace")


def _comments(data: bytes) -> list[str]:
    """A user's comments outlive a rewrite, gathered at the top."""
    return [found[0] for found in _STRING_OR_COMMENT.finditer(decode_text(data)) if found[0].startswith("/")]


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
