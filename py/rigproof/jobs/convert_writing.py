"""Edited takes written in the format that was asked for, with what must be said beside the file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from rigproof.contacts.editing.editor import Editor
from rigproof.contacts.edits import Edits
from rigproof.formats.bvh import BvhDocument, rewrite_bvh
from rigproof.formats.bvh.write import on_frames, suits_every_reader, with_offsets
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.packing import as_text
from rigproof.formats.gltf.pruning import keep_animations
from rigproof.formats.input_file import InputFile
from rigproof.jobs.clip_files import ClipFile
from rigproof.jobs.clip_vrma import as_vrma, is_vrma
from rigproof.jobs.clip_writing import Written, as_glb, as_new_bvh
from rigproof.jobs.contact_edits import VERSION, base_name, editable_json
from rigproof.jobs.convert_takes import Loaded, is_retimed, key_times, store
from rigproof.jobs.retarget_events import restate

Target = Literal["glb", "gltf", "vrm", "bvh", "vrma"]
TARGETS: tuple[Target, ...] = ("glb", "gltf", "vrm", "bvh", "vrma")

SMOOTHING_DEG = 0.02  # by which a rotation may be off, to even out its Euler curves through 90°


@dataclass(frozen=True, eq=False)
class Edited:
    loaded: Loaded
    editor: Editor


def write(
    source: InputFile,
    opened: ClipFile,
    draft: Draft | None,
    edited: Mapping[int, Edited],
    to: Target,
    keep: bool,
    rekeyed: bool,
) -> Written:
    """`keep` keeps a glTF file's other clips. `rekeyed` gives every track a key on each frame."""
    document, takes = opened.document, [each.editor.take for each in edited.values()]
    if to == "vrma" and not is_vrma(opened):
        return as_vrma(opened, [take.clip for take in takes])
    if to == "bvh":
        [take] = takes
        if isinstance(document, BvhDocument) and suits_every_reader(
            document := with_offsets(document, take.clip), take.clip
        ):
            nearest = on_frames(document, np.round(take.sources).astype(np.intp).tolist(), take.clip.fps)
            return Written(rewrite_bvh(nearest, take.clip, SMOOTHING_DEG), opened.rigs)
        return as_new_bvh(opened, take.clip)
    if draft is None:
        written = as_glb(opened, {0: (takes[0].clip, takes[0].clip)}, source)
    else:
        for number, each in edited.items():
            loaded, take = each.loaded, each.editor.take
            whole = rekeyed or is_retimed(loaded, take)
            store(draft, number, opened.skeleton, loaded, take, whole)
            if is_retimed(loaded, take) or take.differs(loaded.take).any():
                work = next(iter(each.editor.works), None)
                restate(draft.root.at("animations", number).value, take, work, key_times(loaded, take, whole))
        written = Written(draft.pack(), opened.rigs)
        if not keep and list(edited) != list(range(len(opened.names))):
            keep_animations(fewer := source.holding(written.data).editor(), edited)
            written = replace(written, data=fewer.pack())
    return replace(written, data=as_text(written.data, source.file)) if to == "gltf" else written


def contacts_file(output: str, reading: Mapping[str, Any], said: Mapping[str, Edits]) -> bytes | None:
    """What the written file cannot say itself; None if that is nothing. `said` is by each clip's label in it."""
    clips = {name: entry for name, edits in said.items() if (entry := _entry(edits))}
    if not reading and not clips:
        return None
    return editable_json(
        {"version": VERSION, "file": base_name(output), **reading, **({"clips": clips} if clips else {})}
    )


def _entry(edits: Edits) -> dict[str, Any]:
    feet = {
        role: {key: value for key, value in vars(foot).items() if value or (key == "plants" and value is not None)}
        for role, foot in edits.feet.items()
    }
    ground = None if edits.ground is None else [round(each, 6) + 0.0 for each in (edits.ground, *edits.steps)]
    entry = {"ground": ground, "loop": edits.loop, "in_place": edits.in_place, "feet": feet or None}
    return {key: value for key, value in entry.items() if value is not None}
