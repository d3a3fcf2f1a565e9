"""Loads the files that a score names, from bytes, and casts its characters."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rigproof.character.character import Character
from rigproof.character.reading import read_character
from rigproof.errors import InputError
from rigproof.formats.companions import SIDECAR_SUFFIX
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.formats.gltf.uris import path_beside
from rigproof.formats.input_file import InputFile
from rigproof.formats.suffixes import CHARACTER_SUFFIXES
from rigproof.formats.text import JsonFile, KeyPath
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.live import with_cast
from rigproof.perform.cast.measure import cast
from rigproof.perform.cast.model_file import ModelFile
from rigproof.perform.cast.standing import CannotActError
from rigproof.perform.cross_checks import check_references
from rigproof.perform.score.files import ScoreFiles
from rigproof.perform.score.score import Actor, Score
from rigproof.rig.sidecar import read_sidecar, sidecar_file

LEGS = {"dog": "four", "person": "two"}


def load_files(score: Score, fetch: Fetch | None, decoders: Decoders | None = None) -> Score:
    """The score with every file that it names, ready for `build_scene` and `perform`. Raises InputError.

    fetch: gives the bytes of a file by its path from the score's folder, or raises InputError.
    decoders: for Draco, meshopt and FBX.
    """
    folder = _Folder(score.files.source or JsonFile("the score", {}, ""), fetch, decoders)
    castings = {name: folder.cast(name, actor) for name, actor in score.actors.items() if actor.model is not None}
    score = with_cast(replace(score, files=ScoreFiles(models=folder.models)), castings)
    check_references(score, folder.score)
    return score


@dataclass
class _Folder:
    """The score's. Each file in it is read once, however many entries name it."""

    score: JsonFile
    fetch: Fetch | None
    decoders: Decoders | None
    models: dict[str, ModelFile] = field(default_factory=dict)
    characters: dict[str, Character] = field(default_factory=dict)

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
            except (InputError, LookupError):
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
            character = Character(document, *read_character(document, sidecar, forward), sidecar, forward)
            self.characters[written] = character
            self.models[written] = ModelFile.of(path_beside(written)[0], source, document, character.rest.skeleton)
        return self.characters[written]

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
