"""A file of clips, opened as its options, its contacts file and rigproof.toml say, in that order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rigproof.formats.bvh import is_bvh
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import ClipRule
from rigproof.jobs.clip_files import ClipFile, Reading, open_clips
from rigproof.jobs.contact_edits import EditsFile, base_name, edits_file

LIFE_SIZE_LEG_M = (0.1, 4.0)


class Opened(NamedTuple):
    clips: ClipFile
    said: EditsFile  # without a contacts file that is another file's
    reading: Reading


def open_as_said(source: InputFile, options: Reading, edits: bytes | None, rules: Sequence[ClipRule] = ()) -> Opened:
    """walk.bvh and walk.glb share the name walk.contacts.json, and what it says of one is wrong for the other."""
    file = source.file

    def opened(said: EditsFile, note: str = "") -> Opened:
        reading = options.over(said.reading())
        clips = open_clips(source, reading)
        return Opened(replace(clips, notes=(*clips.notes, note)) if note else clips, said, reading)

    def without_edits(why: str) -> Opened:
        cure = f"This file's own would be {base_name(file)}{CONTACTS_SUFFIX}."
        return opened(EditsFile(rules=rules), f"{base_name(edits_file(file))} is not applied: {why}. {cure}")

    said, unitless = replace(EditsFile.read(edits, file), rules=rules), is_bvh(source.data, file)
    if (is_its_own := said.is_for(unitless)) is False:
        return without_edits(f"it is for {base_name(said.source.value['file'])[:200]}")
    if is_its_own or unitless:
        return opened(said)
    if said.own_reading().fps:
        return without_edits("it gives a frame rate, so it is for a BVH file")
    found = opened(said)
    if said.own_reading().units and not (options.units or options.height) and found.clips.rigs:
        leg, (low, high) = found.clips.rigs[0].leg_length, LIFE_SIZE_LEG_M
        if leg < low <= leg / found.clips.metres <= high:
            return without_edits("its units would shrink a life-sized body to a speck, so it is for another file")
    return found
