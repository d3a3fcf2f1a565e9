"""A file opened for editing. What is not touched keeps its bytes, and nothing is ever renumbered.

An extension that we do not know may refer to any node, accessor or view by number, so new data takes the place of
what it replaces, or goes at the end.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rigproof.formats.gltf import packing
from rigproof.formats.gltf.accessors import COMPONENTS, WIDTHS, Accessors, Array
from rigproof.formats.gltf.compression import DRACO, MESHOPT, Decoders
from rigproof.formats.gltf.container import unpack
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.uris import Fetch
from rigproof.maths.arrays import Floats

VERTICES, INDICES = 34962, 34963  # a view's target
MAX_SPARSE_FRACTION = 0.5  # of non-zero rows, above which an accessor is smaller stored dense

_CODES = {np.dtype(dtype): code for code, dtype in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}
_LAYOUT = ("bufferView", "byteOffset", "sparse", "min", "max", "normalized")


@dataclass
class _Version:
    """New values for an accessor, and the references that will point to them."""

    values: Array
    target: int | None
    normalized: bool
    bounds: bool
    references: list[tuple[Entry, str]] = field(default_factory=list)


class Draft:
    """Edit `root.value` freely; give accessors new values with `rewrite`, then `commit`; and `pack` at the end."""

    def __init__(self, data: bytes, file: str, fetch: Fetch | None = None, decoders: Decoders | None = None) -> None:
        self.root, binary = unpack(data, file)
        self.accessors = Accessors(self.root, binary, fetch, decoders or Decoders())
        self._pending: dict[int, dict[Hashable, _Version]] = {}
        self._left: set[int] = set()  # views that something has stopped using, and that may now be free
        self._free: list[int] = []

    def append(self, key: str, value: dict[str, Any]) -> int:
        entries = self.root.value[key] = self.root.items(key)
        entries.append(value)
        return len(entries) - 1

    def primitives(self) -> Iterator[Entry]:
        return (primitive for mesh in self.root.children("meshes") for primitive in mesh.children("primitives"))

    def rewrite(
        self,
        owner: Entry,
        key: str,
        how: Hashable,
        values: Callable[[], Array],
        target: int | None = None,
        normalized: bool = False,
    ) -> None:
        """At the next commit, `owner[key]` gets `values()`, (count, width). Floats are stored in 32 bits.

        Other users of the accessor keep its old values. Calls with the same `how` share one new accessor.
        """
        versions = self._pending.setdefault(owner.index(key, "accessors") if key in owner else -1, {})
        if how not in versions:
            new = values()
            stored = new.astype("<f4") + np.float32(0) if new.dtype.kind == "f" else new  # adding 0 turns -0 into 0
            versions[how] = _Version(stored, target, normalized, key in ("POSITION", "input"))
        versions[how].references.append((owner, key))

    def transform(
        self, owner: Entry, key: str, width: int, how: Hashable, change: Callable[[Floats], Floats], target: int | None
    ) -> None:
        """Rewrite an accessor as a function of its present values, however those are stored."""
        self.rewrite(owner, key, how, lambda: change(self.accessors.floats(owner, key, width)), target)

    def release(self, owner: Entry) -> None:
        """`owner` is about to stop using its bufferView."""
        if "bufferView" in owner:
            self._left.add(owner.index("bufferView", "bufferViews"))

    def commit(self) -> None:
        users = Counter(holder.integer(key) for holder, key in self.accessor_users())
        writes = list[tuple[Entry, _Version, bool]]()
        for old, versions in self._pending.items():
            source = self.root.at("accessors", old) if old >= 0 else Entry(self.root.file, {})
            vacated = old >= 0 and sum(len(version.references) for version in versions.values()) >= users[old]
            was_sparse = "sparse" in source
            for version in versions.values():
                index = old if vacated else self.append("accessors", dict(source.value))
                for owner, key in version.references:
                    owner.value[key] = index
                writes.append((self.root.at("accessors", index), version, was_sparse))
                vacated = False
        for accessor, version, _ in writes:
            version.bounds |= "min" in accessor
            self._empty(accessor)
        writes += self._evicted()
        self._free += sorted(self._left - {each.integer("bufferView") for each in self.view_users()} - set(self._free))
        for accessor, version, was_sparse in writes:
            self._store(accessor, version, was_sparse)
        self._pending, self._left = {}, set()
        self.accessors.forget()

    def pack(self, stand_in: bytes | None = None) -> bytes:
        """One .glb. An image that cannot be read keeps its uri, or becomes the PNG `stand_in`."""
        self.commit()
        while self._free:
            self._add_view(bytes(4), {})
        return packing.packed(self.accessors, stand_in)

    def accessor_users(self) -> Iterator[tuple[Entry, str]]:
        """Each use of an accessor that glTF itself defines."""
        holders = [(skin, "inverseBindMatrices") for skin in self.root.children("skins")]
        for primitive in self.primitives():
            tables = (primitive.child("attributes"), *primitive.children("targets"))
            holders += [(primitive, "indices"), *((table, key) for table in tables for key in table.value)]
        for animation in self.root.children("animations"):
            holders += [(sampler, key) for sampler in animation.children("samplers") for key in ("input", "output")]
        return ((holder, key) for holder, key in holders if key in holder)

    def view_users(self) -> Iterator[Entry]:
        holders = [part for accessor in self.root.children("accessors") for part in _parts(accessor)]
        holders += self.root.children("images")
        holders += filter(None, (primitive.extension(DRACO) for primitive in self.primitives()))
        return (holder for holder in holders if "bufferView" in holder)

    def _empty(self, accessor: Entry) -> None:
        for part in _parts(accessor):
            self.release(part)
        for key in _LAYOUT:
            accessor.value.pop(key, None)

    def _evicted(self) -> list[tuple[Entry, _Version, bool]]:
        """Moves other accessors out of views whose data was replaced, so that the old bytes can be dropped."""
        moves = []
        for accessor in self.root.children("accessors"):
            if accessor.integer("bufferView", -1) in self._left and accessor.text("type") in WIDTHS:
                view = accessor.follow("bufferView", "bufferViews")
                if not any(map(view.extension, MESHOPT)):
                    target = view.integer("target", VERTICES if "byteStride" in view else 0) or None
                    normalized = accessor.value.get("normalized") is True
                    version = _Version(self.accessors.stored(accessor).copy(), target, normalized, "min" in accessor)
                    moves.append((accessor, version, False))
                    self._empty(accessor)
        return moves

    def _store(self, accessor: Entry, version: _Version, was_sparse: bool) -> None:
        values, entry = version.values, accessor.value
        entry.update(componentType=_CODES[values.dtype], count=len(values), type=_TYPES[values.shape[1]])
        if version.normalized:
            entry["normalized"] = True
        if version.bounds:
            entry.update(min=values.min(axis=0).tolist(), max=values.max(axis=0).tolist())
        if was_sparse and len(rows := np.flatnonzero(values.any(axis=1))) <= MAX_SPARSE_FRACTION * len(values):
            rows = rows if len(rows) else np.zeros(1, np.intp)
            indices = {"bufferView": self._add_view(rows.astype("<u4").tobytes(), {}), "componentType": 5125}
            patch = {"bufferView": self._add_view(values[rows].tobytes(), {})}
            entry["sparse"] = {"count": len(rows), "indices": indices, "values": patch}
            return
        view = {} if version.target is None else {"target": version.target}
        data = np.ascontiguousarray(values).view(np.uint8)
        if version.target == VERTICES and data.shape[1] % 4:  # each vertex must start on a multiple of four bytes
            data = np.pad(data, ((0, 0), (0, -data.shape[1] % 4)))
            view["byteStride"] = data.shape[1]
        entry["bufferView"] = self._add_view(data.tobytes(), view)

    def _add_view(self, data: bytes, view: dict[str, Any]) -> int:
        index = self._free.pop(0) if self._free else self.append("bufferViews", {})
        self.root.value["bufferViews"][index] = {"buffer": 0, "byteLength": len(data)} | view
        self.accessors.hold(index, data)
        return index


def _parts(accessor: Entry) -> tuple[Entry, ...]:
    """The parts of an accessor that can have a bufferView."""
    if "sparse" not in accessor:
        return (accessor,)
    return accessor, accessor.child("sparse").child("indices"), accessor.child("sparse").child("values")
