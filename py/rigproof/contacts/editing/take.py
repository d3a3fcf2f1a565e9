"""A clip while it is edited: every node's transforms and every other animated value, on one set of frames."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from rigproof.contacts.edits import Edits, FootEdits, Frames
from rigproof.formats.gltf.animations import Track
from rigproof.maths.arrays import Floats, dots
from rigproof.maths.quaternions import normalize
from rigproof.maths.series import Flags
from rigproof.model import Clip
from rigproof.rig.roles import opposite

ON_A_FRAME = 1e-3  # frames: a moment this near to one gets its values exactly


@dataclass(frozen=True, eq=False)
class Curves:
    """Animated values of one kind."""

    kind: str  # "translation", "rotation", "scale", or "number" for such as a morph weight
    values: Floats  # (frames, curves, width)
    stepped: Flags  # (curves,): it holds each key until the next

    @property
    def moving(self) -> list[int]:
        return np.flatnonzero((self.values != self.values[0]).any(axis=(0, 2))).tolist()

    def beside(self, values: Floats, others: Floats) -> Floats:
        """`values`, with each quaternion's sign chosen so that it can be subtracted from its like in `others`."""
        return values * np.where(dots(values, others) < 0, -1.0, 1.0)[..., None] if self.kind == "rotation" else values

    def valid(self, values: Floats) -> Floats:
        """After a sum: rotations of unit length, and numbers within the range that they had."""
        if self.kind == "number":
            return np.clip(values, self.values.min(axis=0), self.values.max(axis=0))
        return normalize(values) if self.kind == "rotation" else values


@dataclass(frozen=True, eq=False)
class Take:
    clip: Clip
    sources: Floats  # (frames,): the frame of the input that each one shows
    others: Mapping[int, Curves] = field(default_factory=dict)  # what moves no node, by its glTF channel's number
    stepped: frozenset[tuple[int, str]] = frozenset()  # nodes and their paths
    mirrored: bool = False

    @classmethod
    def of(cls, clip: Clip) -> "Take":
        return cls(clip, np.arange(float(clip.frames)))

    def changed(self, change: Callable[[Curves], Floats]) -> "Take":
        """With one change made to all that is animated."""

        def of_nodes(path: str, values: Floats) -> Floats:
            stepped = np.array([(node, path) in self.stepped for node in range(values.shape[1])], dtype=bool)
            return change(Curves(path, values, stepped))

        clip = replace(
            self.clip,
            translations=of_nodes("translation", self.clip.translations),
            rotations=of_nodes("rotation", self.clip.rotations),
            scales=None if self.clip.scales is None else of_nodes("scale", self.clip.scales),
        )
        others = {key: replace(curves, values=change(curves)) for key, curves in self.others.items()}
        return replace(self, clip=clip, others=others)

    def cut(self, first: int, last: int) -> "Take":
        kept = slice(first, last + 1)
        return replace(self.changed(lambda curves: curves.values[kept]), sources=self.sources[kept])

    def at(self, moments: Floats, fps: float) -> "Take":
        """Its poses at these moments, which count frames, as the frames of a clip at another rate."""
        frames = np.arange(float(self.clip.frames))

        def sampled(curves: Curves) -> Floats:
            values = np.repeat(curves.values[:1], len(moments), axis=0)
            for index in curves.moving:
                how = "STEP" if curves.stepped[index] else "LINEAR"
                values[:, index] = Track(0, curves.kind, how, frames, curves.values[:, index]).sample(
                    moments, ON_A_FRAME
                )
            return values

        take = self.changed(sampled)
        return replace(take, clip=replace(take.clip, fps=fps), sources=np.interp(moments, frames, self.sources))

    def played_on(self) -> "Take":
        """One frame longer, at the pace that it had."""

        def longer(curves: Curves) -> Floats:
            last, before = curves.values[-1], curves.beside(curves.values[-2], curves.values[-1])
            onward = np.where(
                curves.stepped[:, None] | (last == before).all(-1, keepdims=True), last, 2 * last - before
            )
            return np.concatenate([curves.values, curves.valid(onward)[None]])

        return replace(self.changed(longer), sources=np.append(self.sources, self.sources[-1]))

    def differs(self, other: "Take") -> Flags:
        """The frames in which it is not the other, which has as many."""
        pairs = [(self.clip.translations, other.clip.translations), (self.clip.rotations, other.clip.rotations)]
        pairs += (
            [(self.clip.scales, other.clip.scales)]
            if self.clip.scales is not None and other.clip.scales is not None
            else []
        )
        pairs += [(curves.values, other.others[key].values) for key, curves in self.others.items()]
        return np.asarray(np.any([(own != theirs).any(axis=(1, 2)) for own, theirs in pairs], axis=0))

    def restored(self, other: "Take", frames: Flags) -> "Take":
        """With those frames as the other has them."""

        def mixed(own: Floats, theirs: Floats) -> Floats:
            return np.where(frames[:, None, None], theirs, own)

        own, theirs = self.clip, other.clip
        scales = None if own.scales is None or theirs.scales is None else mixed(own.scales, theirs.scales)
        clip = Clip(
            own.name,
            own.fps,
            mixed(own.translations, theirs.translations),
            mixed(own.rotations, theirs.rotations),
            scales,
        )
        others = {
            key: replace(each, values=mixed(each.values, other.others[key].values)) for key, each in self.others.items()
        }
        return replace(self, clip=clip, others=others)

    def moved_edits(self, edits: Edits) -> Edits:
        """What a contacts file says of the input's frames and feet, said of this take's."""

        def moved(stretches: Frames) -> Frames:
            ends = (np.searchsorted(self.sources, (first - 0.5, last + 0.5)).tolist() for first, last in stretches)
            return tuple((start, stop - 1) for start, stop in ends if stop > start)

        feet = {
            opposite(role) if self.mirrored else role: FootEdits(
                None if own.plants is None else moved(own.plants), moved(own.add), moved(own.trim), moved(own.free)
            )
            for role, own in edits.feet.items()
        }
        return replace(edits, feet=feet)
