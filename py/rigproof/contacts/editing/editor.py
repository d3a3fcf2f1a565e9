"""The edits of one clip, carried out in turn. Each finds the contacts afresh in what the last one left."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rigproof.contacts.editing import despike, placing
from rigproof.contacts.editing.cycle import MAX_GAP, Cycle, Poses, pose_cycle, poses_of, step_cycle
from rigproof.contacts.editing.mirror import mirrored, off_the_mirror, with_sides_swapped
from rigproof.contacts.editing.seam import closed
from rigproof.contacts.editing.take import ON_A_FRAME, Take
from rigproof.contacts.editing.twins import Twins
from rigproof.contacts.editing.wishes import Wishes
from rigproof.contacts.edits import Edits
from rigproof.contacts.findings import MAX_SEAM, judge, stretches
from rigproof.contacts.footwork import Footwork, find_footwork
from rigproof.contacts.lock.search import best_lock
from rigproof.contacts.lock.settings import Terms
from rigproof.contacts.lock.verdict import worsened
from rigproof.contacts.root_conversion import SWAY
from rigproof.contacts.root_motion import CLOSED, CYCLE_GAP
from rigproof.contacts.soles import HORIZONTAL
from rigproof.findings import quantity
from rigproof.maths.arrays import Floats, length, lengths
from rigproof.model import Marker, Skeleton
from rigproof.rig.rig import Rig

FEWEST_FRAMES = 4  # of a clip that can be looped or despiked
ONE_OF_SEVERAL = 0.6  # of a loop: a cycle that is shorter is not the whole of it
MAX_WATCHED = 64  # nodes of a thing with no legs, by which its poses are compared


@dataclass(frozen=True, eq=False)
class Stage:
    """What a file's clips have in common."""

    skeleton: Skeleton
    rigs: Sequence[Rig]  # the first one leads
    twins: Twins | None = None  # for a mirror
    movable: Container[int] | None = None  # the nodes whose translation the file can animate; None for all
    has_root_bone: bool = True  # false where the format moves only the hips
    is_capture: bool = False  # its skeleton is its own, and no mesh or other clip depends on the bones' lengths


@dataclass(eq=False)
class Editor:
    stage: Stage
    take: Take
    edits: Sequence[Edits]  # of each rig, on the input's frames
    sided: Mapping[int, Sequence[str]] = field(default_factory=dict)  # the names of the take's other curves
    told: dict[str, str] = field(default_factory=dict)  # what each edit did
    refused: set[str] = field(default_factory=set)  # the edits that could not be made
    mirror_error: float = 0.0  # metres
    _measured: tuple[Take, list[Footwork]] | None = None

    @property
    def works(self) -> list[Footwork]:
        if self._measured is None or self._measured[0] is not self.take:
            pairs = zip(self.stage.rigs, self.edits, strict=True)
            works = [find_footwork(rig, self.take.clip, self.take.moved_edits(own)) for rig, own in pairs]
            self._measured = self.take, works
        return self._measured[1]

    def apply(self, wishes: Wishes) -> None:
        """All but the trim, which is made as the take is read."""
        for wanted, edit in (
            (wishes.despike, self.despike),
            (wishes.mirror, self.mirror),
            (wishes.loop, self.loop),
            (wishes.fps, lambda: self.resample(wishes.fps or 0.0)),
            (wishes.in_place or wishes.root_motion, lambda: self.travel(wishes.in_place)),
            (wishes.ground, self.ground),
        ):
            if wanted:
                edit()

    def trimmed(self, whole: Take) -> None:
        """The take is part of that one, so it is no longer the loop that it may have been."""
        if self.take.clip.frames < whole.clip.frames:
            self.edits = [replace(each, loop=each.loop and None) for each in self.edits]
        self.told["trim"] = f"It is cut to {self._frames(np.ones(self.take.clip.frames, dtype=bool))}."

    def despike(self) -> None:
        told = []
        if first := max(map(despike.opening_frames, self.works), default=0):
            told.append(f"The T-pose in {self._frames(np.arange(self.take.clip.frames) < first)} is cut off.")
            self.take = self.take.cut(first, self.take.clip.frames - 1)
        given = self.take
        if (frames := given.clip.frames) >= FEWEST_FRAMES:
            self._smooth(despike.without_spikes(given, self._sizes(), despike.popped_frames(self.works, frames)))
            self._smooth(despike.without_jumps(self.take, self._sizes(), despike.glitches(self.works, frames)))
            for every_track in (False, True):
                popped = despike.popped_frames(self.works, frames)
                self._smooth(despike.without_jitter(self.take, self._sizes(), popped, every_track))
        if (changed := self.take.differs(given)).any():
            told.append(f"Pops are taken out of {self._frames(changed)}.")
        self.told["despike"] = " ".join(told) or "It has no spike and no T-pose, and is left as it was."

    def mirror(self) -> None:
        """Where one leg is the longer, the same turns move a foot. Feet that held still are held again."""
        before, twins = self.works, self.stage.twins
        assert twins
        self.take = with_sides_swapped(
            mirrored(self.take, self.stage.skeleton, twins, self.stage.is_capture), self.sided
        )
        self.mirror_error = max(
            float(lengths(off_the_mirror(was.rig, was.clip, self.take.clip, twins)).max()) for was in before
        )
        self.told["mirror"] = "Left and right are changed over." + self._relocked(before, only_if_clean=True)

    def loop(self) -> None:
        if start := max((work.start for work in self.works), default=0):
            self.take = self.take.cut(start, self.take.clip.frames - 1)
        given, before = self.take, self.works
        if given.clip.frames < FEWEST_FRAMES:
            return self._refuse("loop", "It is too short to loop.")
        cycle, is_closed = self._cycle()
        self.edits = [replace(each, loop=True) for each in self.edits] if is_closed else self.edits
        if is_closed:
            self.told["loop"] = "It loops already, and is left as it was."
            return None
        if cycle.gap > (CYCLE_GAP if before and before[0].loop else MAX_GAP):
            self.take = given
            return self._refuse("loop", "It never comes back to a pose that it had, so it is not looped.")
        frames = self._frames(np.isin(np.arange(self.take.clip.frames), range(cycle.first, cycle.last + 1)))
        what = "one cycle of its steps" if cycle.has_steps else "the stretch that loops best"
        gap = f" Its ends were {quantity(cycle.gap * before[0].rig.leg_length, 'm')} apart." if before else ""
        is_whole = cycle.last - cycle.first + 1 == self.take.clip.frames
        self._close(cycle)
        self.edits = [replace(each, loop=True) for each in self.edits]
        self.told["loop"] = (
            ("Its seam is closed." if is_whole else f"It is cut to {what}, {frames}.") + gap + self._relocked(before)
        )
        return None

    def resample(self, fps: float) -> None:
        """A loop is made a whole number of frames long, which changes its pace by under half a frame."""
        old, lead = self.take.clip, next(iter(self.works), None)
        start, loop = (lead.start, lead.loop) if lead else (0, None)
        self.told["fps"] = f"It is resampled at {fps:.5g} fps."
        if abs(old.fps - fps) < 1e-6 * fps:
            return
        runs_on = bool(loop and loop.period == old.frames)  # its last frame is the one before its first
        take = self.take.played_on() if runs_on else self.take
        last = take.clip.frames - 1
        count = max(round(last * fps / old.fps), min(last, 1) + runs_on)
        moments = np.arange(count + 1) * (
            last / max(count, 1) if loop or "loop" in self.told.keys() - self.refused else old.fps / fps
        )
        moments = np.where(moments > ON_A_FRAME, np.maximum(moments, start), 0.0)  # a T-pose is never blended
        self.take = take.at(np.minimum(moments[: count + 1 - runs_on], last), fps)

    def travel(self, stays: bool) -> None:
        stage, lead = self.stage, self.works[0]
        clip = (
            placing.in_place(stage.rigs, lead)
            if stays
            else placing.with_root_motion(stage.rigs, lead, not stage.has_root_bone)
        )
        old, self.take = self.take, replace(self.take, clip=clip)
        self.edits = [replace(each, in_place=None, speed=0.0) for each in self.edits]
        moved = self.take.differs(old).any()
        self.told["travel"] = (
            ("Its root motion is taken out." if moved else "It was in place already.")
            if stays
            else ("It is given root motion." if moved else "It has no motion in place to turn into root motion.")
        )

    def ground(self) -> None:
        if (floor := placing.floor_of(self.works[0])) is None:
            self.told["ground"] = "No foot ever stands, so it has no floor and is left where it was."
            return
        given, before = self.take, self.works[0]
        self.take = replace(given, clip=placing.lifted(self.stage.rigs, given.clip, -floor))
        if abs(floor) < placing.leeway(before) and worsened(judge(before), judge(self.works[0])):
            self.take, floor = given, 0.0
        self.edits = [
            replace(each, ground=each.ground and each.ground - floor, steps=tuple(step - floor for step in each.steps))
            for each in self.edits
        ]
        told = f"It is {'lowered' if floor > 0 else 'raised'} by {quantity(round(abs(floor), 4), 'm')}."
        self.told["ground"] = told if self.take.differs(given).any() else "It stands at zero already."

    def _smooth(self, mended: Take) -> None:
        """Takes it on, but for the stretches that it has made rougher."""
        if (changed := mended.differs(self.take)).any():
            given, before, self.take = self.take, self.works, mended
            if (rougher := despike.made_rougher(before, self.works, changed)).any():
                self.take = mended.restored(given, rougher)

    def _cycle(self) -> tuple[Cycle, bool]:
        """And whether the take is that cycle already. A loop that stops a frame short of its start is played on."""
        lead, poses = next(iter(self.works), None), self._poses()
        steps, last = lead and step_cycle(poses, lead), poses.count - 1
        if steps and steps.last - steps.first < ONE_OF_SEVERAL * last and steps.gap < CLOSED:
            return steps, False
        whole = Cycle(0, last, poses.gap(0, last), bool(steps))
        if lead and lead.loop:
            if all(work.loop and work.loop.period == last for work in self.works) and whole.gap < CLOSED / 10:
                return whole, True
            if lead.loop.period > last:
                self.take = self.take.played_on()
                whole = replace(whole, last=last + 1, gap=lead.loop.gap / lead.rig.leg_length)
            if whole.gap < max(steps.gap if steps else MAX_GAP, MAX_SEAM):
                return whole, False
        return steps if steps and steps.gap <= MAX_GAP else pose_cycle(poses), False

    def _close(self, cycle: Cycle) -> None:
        advance, basis = np.zeros(3), np.eye(3)
        if self.works:
            lead = self.works[0]
            advance, basis = (lead.hips[cycle.last] - lead.hips[cycle.first]) * HORIZONTAL, lead.rig.basis
            least = CLOSED if cycle.has_steps else SWAY
            advance *= lead.root_velocity is None and length(advance) > least * lead.rig.leg_length
        self.take = closed(self.take, cycle, self.stage.skeleton, basis, advance)

    def _poses(self) -> Poses:
        if self.works:
            return poses_of(self.works)
        skeleton, clip = self.stage.skeleton, self.take.clip
        nodes = skeleton.order[:: len(skeleton.order) // MAX_WATCHED + 1]
        size = self._size()
        axes = size / 10 / np.maximum(lengths(skeleton.world()[:, 0, :3]), 1e-12)  # so that a turn on the spot shows
        markers = [Marker(node, tuple(axes[node] * axis)) for node in nodes for axis in np.eye(3)[:2]]
        return Poses(clip.trace(skeleton, markers, np.eye(3)), np.zeros((clip.frames, 3)), size, clip.fps)

    def _size(self) -> float:
        """In the file's units: a leg, or else the whole."""
        if rigs := self.stage.rigs:
            return rigs[0].leg_length * rigs[0].metre
        return float(np.ptp(self.stage.skeleton.world()[:, :3, 3], axis=0).max()) or 1.0

    def _sizes(self) -> Floats:
        skeleton = self.stage.skeleton
        scales = np.append(lengths(skeleton.world()[:, :3, :3].mT).max(axis=1), 1.0)[list(skeleton.parents)]
        return np.asarray(self._size() / np.maximum(scales, 1e-12))

    def _relocked(self, before: Sequence[Footwork], only_if_clean: bool = False) -> str:
        """Locks the feet of each body that the last edit has made slide, and says so."""
        told = ""
        for index, was in enumerate(before):
            old, new = (next(each for each in judge(work) if each.id == "slide") for work in (was, self.works[index]))
            if new.status == "fail" and worsened([old], [new]) and not (only_if_clean and old.status == "fail"):
                self.take = replace(
                    self.take, clip=best_lock(self.works[index], Terms(movable=self.stage.movable)).clip
                )
                told = " That made its feet slide, so they are locked."
        return told

    def _frames(self, flags: np.ndarray) -> str:
        """As the input numbers them."""
        sources = np.round(self.take.sources[flags]).astype(np.intp).clip(0)
        return stretches(np.bincount(sources) > 0)

    def _refuse(self, edit: str, why: str) -> None:
        self.told[edit] = why
        self.refused.add(edit)
