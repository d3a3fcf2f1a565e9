"""What has been loaded of the files that a score names. It travels with the score, and is no part of its JSON."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rigproof.formats.suffixes import CLIP_SUFFIXES

if TYPE_CHECKING:
    from rigproof.formats.gltf.licence import Licence
    from rigproof.formats.text import JsonFile
    from rigproof.perform.cast.casting import Casting, Placement
    from rigproof.perform.cast.model_file import ModelFile
    from rigproof.perform.play.take import Take


def is_a_file(clip: str) -> bool:
    """Or else it is the name of a clip in the actor's own model."""
    return clip.lower().endswith(CLIP_SUFFIXES)


class ScoreFiles:
    """`rigproof.jobs.score_files` fills it in. The stepper needs only `castings`; a recording needs the rest too."""

    def __init__(
        self,
        *,
        castings: "Mapping[str, Casting] | None" = None,
        models: "Mapping[str, ModelFile] | None" = None,
        placements: "Mapping[str, Placement] | None" = None,
        takes: "Mapping[tuple[str, str, str | None], Take] | None" = None,
        licences: "Mapping[str, Licence] | None" = None,
        played: frozenset[str] = frozenset(),
        source: "JsonFile | None" = None,
    ) -> None:
        self.castings = castings or {}  # by actor
        self.models = models or {}  # by the path that the score gives
        self.placements = placements or {}  # by the names of `Score.modelled`: each puts its base at the origin
        self.takes = takes or {}  # by the actor, the "clip" and the "name" of a "play"
        self.licences = licences or {}  # by each file's path from the score's folder
        self.played = played  # the paths of those whose clips are played
        self.source = source  # until they are loaded: the score's text, for the line of an error

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "any"}
