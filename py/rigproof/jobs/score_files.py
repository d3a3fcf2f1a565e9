"""Loads the files that a score names, from bytes, and casts its characters."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rigproof.character.character import Character
from rigproof.character.reading import read_character
from rigproof.errors import InputError
from rigproof.formats.companions import CONTACTS_SUFFIX, SIDECAR_SUFFIX
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.formats.gltf.licence import Licence
from rigproof.formats.gltf.uris import path_beside
from rigproof.formats.input_file import InputFile
from rigproof.formats.suffixes import CHARACTER_SUFFIXES, CLIP_SUFFIXES
from rigproof.formats.text import JsonFile, KeyPath
from rigproof.jobs.cast_pose import as_modelled
from rigproof.jobs.parcel import Parcel
from rigproof.perform.cast.casting import Casting, Placement
from rigproof.perform.cast.live import with_cast
from rigproof.perform.cast.measure import cast
from rigproof.perform.cast.model_file import ModelFile
from rigproof.perform.cast.prop_model import corners_of, fit_item, fit_seat, fit_set_piece
from rigproof.perform.cast.standing import CannotActError
from rigproof.perform.cross_checks import check_references
from rigproof.perform.play.take import Take
from rigproof.perform.scene import plan_of
from rigproof.perform.score.actions import Play
from rigproof.perform.score.files import ScoreFiles, is_a_file
from rigproof.perform.score.props import SIZES_M, Item, Seat, SetPiece
from rigproof.perform.score.score import Actor, Door, Score
from rigproof.rig.sidecar import read_sidecar, sidecar_file

if TYPE_CHECKING:
    from rigproof.jobs.score_clips import Performer

LEGS = {"dog": "four", "person": "two"}


def load_files(score: Score, fetch: Fetch | None, decoders: Decoders | None = None) -> Score:
    """The score with every file that it names, ready for `build_scene` and `perform`. Raises InputError.

    fetch: gives the bytes of a file by its path from the score's folder, or raises InputError.
    decoders: for Draco, meshopt and FBX.
    """
    folder = _Folder(score.files.source or JsonFile("the score", {}, ""), fetch, decoders)
    castings = {name: folder.cast(name, actor) for name, actor in score.actors.items() if actor.model is not None}
    props, placements = folder.furnish(score)
    score = with_cast(replace(score, props=props, files=ScoreFiles(models=folder.models)), castings)
    check_references(score, folder.score)
    takes = dict[tuple[str, str, str | None], Take]()
    for index, play in enumerate(score.choices):
        if (
            isinstance(play, Play)
            and (key := (play.who or next(iter(score.actors)), play.clip, play.name)) not in takes
        ):
            takes[key] = folder.take(score, key[0], play, ("choices", index, "clip"))
    files = ScoreFiles(
        castings=castings,
        placements=placements,
        models=folder.models,
        takes=takes,
        licences=folder.licences,
        played=frozenset(folder.played),
    )
    return replace(score, files=files)


@dataclass
class _Folder:
    """The score's. Each file in it is read once, however many entries name it."""

    score: JsonFile
    fetch: Fetch | None
    decoders: Decoders | None
    models: dict[str, ModelFile] = field(default_factory=dict)
    characters: dict[str, Character] = field(default_factory=dict)
    performers: "dict[str, Performer]" = field(default_factory=dict)  # by actor
    played: set[str] = field(default_factory=set)
    licences: dict[str, Licence] = field(default_factory=dict)

    def open(self, written: str, key: KeyPath, suffixes: tuple[str, ...]) -> InputFile:
        """The file that the score names at `key`, with its sidecar."""
        path, problem = path_beside(written)
        if problem:
            raise self.score.error(key, f"{path!r} {problem}, and is not read", "Put that file beside the score.")
        if not path.lower().endswith(suffixes):
            raise self.score.error(key, f'"{path}" is not a kind of file that goes here', f"Use {', '.join(suffixes)}.")
        if (fetch := self.fetch) is None:
            raise self.score.error(key, f'it needs the file "{path}", which was not given', "Give it with the score.")
        try:
            data = fetch(path)
        except InputError as error:
            raise self.score.error(key, error.cause, error.cure) from None
        shown = posixpath.join(posixpath.dirname(self.score.file), path)
        return InputFile(data, shown, _from_folder_of(path, fetch), self.decoders, self.companion(path, SIDECAR_SUFFIX))

    def companion(self, path: str, suffix: str) -> bytes | None:
        """`walk.glb.rig.json` if it exists, else `walk.rig.json`."""
        for name in (path, posixpath.splitext(path)[0]) if self.fetch else ():
            try:
                return self.fetch(name + suffix) if self.fetch else None
            except (InputError, LookupError, FileNotFoundError):
                continue
        return None

    def character(self, written: str, key: KeyPath) -> Character:
        if written not in self.characters:
            source = self.open(written, key, CHARACTER_SUFFIXES)
            document = source.gltf()
            if not document.model.meshes:
                raise self.score.error(key, f'"{written}" cannot act: it has no mesh', "Export it with its skin.")
            sidecar = read_sidecar(source.sidecar, sidecar_file(source.file), document.model.skeleton.names)
            forward = document.vrm.forward if document.vrm else "+Z"
            character = as_modelled(Character(document, *read_character(document, sidecar, forward), sidecar, forward))
            self.characters[written] = character
            self.models[written] = ModelFile.of(path_beside(written)[0], source, document, character.rest.skeleton)
            self.licences[self.models[written].path] = self.models[written].licence
        return self.characters[written]

    def furnish(self, score: Score) -> tuple[dict[str, Door | Item | Seat], dict[str, Placement]]:
        """The props with the sizes of their models, and the placement of each model that is no actor."""
        props, placements = dict(score.props), {}
        for name, described in score.modelled.items():
            key: KeyPath = ("props", name, "model") if name in props else ("stage", "models", int(name[6:]), "model")
            corners = corners_of(self.model(described.model or "", key))
            if not len(corners) or not np.isfinite(corners).all():
                raise self.score.error(key, f'"{described.model}" has no mesh to show', "Export it with its mesh.")
            if isinstance(described, SetPiece):
                placements[name] = fit_set_piece(described, corners)
                continue
            assert isinstance(described, Item | Seat)
            fit = fit_item(described, corners) if isinstance(described, Item) else fit_seat(described, corners)
            props[name], placements[name] = fit
            if (size := max(fit[0].size or ())) > SIZES_M[1]:
                cause = f'"{described.model}" is {size:,.0f} m across, and a prop may be {SIZES_M[1]:g} m'
                raise self.score.error(key, cause, 'Give it a "height" in metres.')
        return props, placements

    def model(self, written: str, key: KeyPath) -> ModelFile:
        if written not in self.models:
            source = self.open(written, key, CHARACTER_SUFFIXES)
            self.models[written] = ModelFile.of(path_beside(written)[0], source, source.gltf())
            self.licences[self.models[written].path] = self.models[written].licence
        return self.models[written]

    def take(self, score: Score, who: str, play: Play, key: KeyPath) -> Take:
        from rigproof.jobs.score_clips import Performer, chosen_clip  # late: retargeting is slow to import

        model, casting = score.actors[who].model or "", score.files.castings.get(who)
        written, name = (play.clip, play.name) if is_a_file(play.clip) or not model else (model, play.clip)
        source, path = self.open(written, key, CLIP_SUFFIXES), path_beside(written)[0]
        if who not in self.performers:
            own = Performer.cast(plan_of(score, who), self.characters[model], casting) if casting else None
            self.performers[who] = own or Performer.built_in(score, who)
        self.played.add(path)
        parcel = Parcel(source, self.companion(path, CONTACTS_SUFFIX))
        clip, self.licences[path] = chosen_clip(parcel, name, self.performers[who], partial(self.score.error, key))
        return self.performers[who].take(clip, score.seconds)

    def cast(self, name: str, actor: Actor) -> Casting:
        key = ("actors", name, "model")
        character = self.character(actor.model or "", key)
        try:
            casting = cast(character.rest, character.rig, actor.height)
        except CannotActError as error:
            raise self.score.error(key, f'"{actor.model}" cannot act: {error.cause}', error.cure) from None
        if actor.body not in (None, casting.body):
            cause = f'"{actor.model}" stands on {LEGS[casting.body]} legs, so it cannot be a {actor.body}'
            raise self.score.error(("actors", name, "body"), cause, 'Leave "body" out, or cast another model.')
        return casting


def _from_folder_of(path: str, fetch: Fetch) -> Callable[[str], bytes]:
    return lambda reference: fetch(posixpath.join(posixpath.dirname(path), reference))
