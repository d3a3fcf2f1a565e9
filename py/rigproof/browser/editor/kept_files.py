"""Casting a character and fitting a clip take seconds, so they are done again only for an edit that bears on them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rigproof.browser.upload import Upload
from rigproof.jobs.perform import with_files
from rigproof.perform.cross_checks import check_references
from rigproof.perform.score.score import Score


class KeptFiles:
    _loaded: Score  # the last that was loaded. Its models have filled in such keys as a body and a size.

    def __init__(self) -> None:
        self._key: object = None

    def loaded(self, score: Score, upload: Upload, file: str) -> Score:
        """`score` is from `read_score`. Raises InputError."""
        if not (source := score.files.source):
            return score
        if (key := _depends_on(score, upload)) != self._key:
            self._loaded, self._key = with_files(score, upload.beside(file), upload.decoders), key
            return self._loaded
        old = self._loaded
        score = replace(
            score,
            actors=_filled_in(score.actors, old.actors),
            props=_filled_in(score.props, old.props),
            stage=replace(old.stage, floors=score.stage.floors, walls=score.stage.walls),
            files=old.files,
        )
        check_references(score, source)
        return score


def _depends_on(score: Score, upload: Upload) -> object:
    takes = {(who, play.clip, play.name) for who, play in score.plays}
    players = {who for who, _, _ in takes}
    things = {
        name: replace(each, position=(0.0, 0.0), facing="+z")
        for name, each in _all(score).items()
        if getattr(each, "model", None) or name in players
    }
    return upload.key, things, replace(score.stage, floors=(), walls=()), takes, takes and score.seconds


def _all(score: Score) -> dict[str, Any]:
    return {**score.actors, **score.props}


def _filled_in(written: Mapping[str, Any], loaded: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: replace(loaded[name], position=each.position, facing=each.facing)
        if getattr(each, "model", None)
        else each
        for name, each in written.items()
    }
