"""A .glb with some of its animations, and without the keys of the others."""

from collections.abc import Collection, Iterable

from rigproof.formats.gltf.container import KNOWN_EXTENSIONS
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.entry import Entry


def keep_animations(draft: Draft, numbers: Iterable[int]) -> None:
    """For a draft with no edit pending. Where an unknown extension might refer to them by number, the keys stay."""
    root = draft.root
    root.value["animations"] = [root.items("animations")[number] for number in numbers]
    if all(str(name).startswith(KNOWN_EXTENSIONS) for name in root.items("extensionsUsed")):
        _renumber(root, "accessors", list(draft.accessor_users()))
        _renumber(root, "bufferViews", [(holder, "bufferView") for holder in draft.view_users()])


def _renumber(root: Entry, key: str, users: Collection[tuple[Entry, str]]) -> None:
    used = [holder.index(name, key) for holder, name in users]
    numbers = {old: new for new, old in enumerate(sorted(set(used)))}
    root.value[key] = [root.items(key)[old] for old in numbers]
    for (holder, name), old in zip(users, used, strict=True):
        holder.value[name] = numbers[old]
