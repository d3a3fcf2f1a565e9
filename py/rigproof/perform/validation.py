"""Reads a score from JSON, and gives the JSON Schema of scores."""

import math
from dataclasses import replace
from typing import Any

from rigproof.errors import InputError
from rigproof.formats.schema import Dialect, refuse_newer
from rigproof.formats.text import JsonFile, KeyPath, read_json
from rigproof.perform.cross_checks import check_references
from rigproof.perform.score.fields import MAX_DISTANCE_M
from rigproof.perform.score.files import ScoreFiles
from rigproof.perform.score.score import VERSION, Score

MAX_SCORE_BYTES = 16_000_000
MAX_NESTING = 8
MAX_NUMBER = 1e9


def read_score(data: bytes, file: str) -> Score:
    """The score in `data`, the bytes of a JSON file in any common encoding. `file` is its name, for messages.

    Raises InputError with the line and the key of the first thing that is wrong. What depends on a file that the score
    names is checked once that is loaded, by `rigproof.jobs.score_files.load_files`.
    """
    if len(data) > MAX_SCORE_BYTES:
        raise InputError(file, f"it is over {MAX_SCORE_BYTES // 1_000_000} MB", "Check that this is a score.")
    source = read_json(data, file)
    if not isinstance(source.value, dict):
        raise source.error((), "a score is one JSON object", 'Begin with { and give it "seconds" and "actors".')
    refuse_newer(source.value, source.error, "score", VERSION)
    given = _usable(source.value, (), source)
    given.pop("$schema", None)
    score: Score = Dialect(MAX_NUMBER).read(Score, given, source.error)
    if score.lacks_files:
        return replace(score, files=ScoreFiles(source=source))
    check_references(score, source)
    return score


def score_schema() -> dict[str, Any]:
    """JSON Schema, with which an editor completes keys and shows their meaning. Not available in the browser."""
    from pydantic import ConfigDict, TypeAdapter

    Score.__pydantic_config__ = ConfigDict(extra="forbid")  # type: ignore[attr-defined]  # its parts inherit this
    schema = TypeAdapter(Score).json_schema()
    del schema["properties"]["files"]
    schema["properties"]["$schema"] = {"type": "string", "description": "Where an editor finds this schema."}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "Rigproof score"}


def _usable(value: Any, path: KeyPath, source: JsonFile) -> Any:
    """A copy of `value`. Refuses what JSON allows and no key takes: NaN, huge numbers and half a surrogate pair."""
    if len(path) > MAX_NESTING:
        raise source.error(path, "no key of a score nests this deep", "Remove the extra brackets.")
    if isinstance(value, dict):
        return {_usable(key, path, source): _usable(item, (*path, key), source) for key, item in value.items()}
    if isinstance(value, list):
        return [_usable(item, (*path, index), source) for index, item in enumerate(value)]
    if isinstance(value, int | float):
        if isinstance(path[-1], int) and abs(value) > MAX_DISTANCE_M:
            raise source.error(path, f"a coordinate must be within {MAX_DISTANCE_M:,.0f} m of 0", "Give it in metres.")
        if abs(value) > MAX_NUMBER or math.isnan(value):
            raise source.error(path, "this is not a usable number", f"Keep it within ±{MAX_NUMBER:,.0f}.")
    if isinstance(value, str) and any("\ud800" <= letter <= "\udfff" for letter in value):
        raise source.error(path, "this text holds half of a \\u character", "Type the character itself.")
    return value + 0.0 if isinstance(value, float) else value  # -0.0 becomes 0.0: atan2 would tell them apart
