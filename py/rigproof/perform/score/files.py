"""What has been loaded of the files that a score names. It travels with the score, and is no part of its JSON."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rigproof.formats.gltf.licence import Licence
    from rigproof.formats.text import JsonFile
    from rigproof.perform.cast.casting import Casting
    from rigproof.perform.cast.model_file import ModelFile


class ScoreFiles:
    """`rigproof.jobs.score_files` fills it in. The stepper needs only `castings`; a recording needs `models` too."""

    def __init__(
        self,
        *,
        castings: "Mapping[str, Casting] | None" = None,
        models: "Mapping[str, ModelFile] | None" = None,
        source: "JsonFile | None" = None,
    ) -> None:
        self.castings = castings or {}  # by actor
        self.models = models or {}  # by the path that the score gives
        self.source = source  # until they are loaded: the score's text, for the line of an error

    @property
    def licences(self) -> "dict[str, Licence]":
        """By each file's path from the score's folder."""
        return {each.path: each.licence for each in self.models.values()}

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "any"}
