"""Casting a character and fitting a clip take seconds, so they are done again only for an edit that bears on them."""

from dataclasses import replace
from typing import Any

from rigproof.browser.upload import Upload
from rigproof.formats.schema import plain
from rigproof.jobs.perform import with_files
from rigproof.perform.cross_checks import check_references
from rigproof.perform.score.files import ScoreFiles
from rigproof.perform.score.score import Score

_PLACING = ("position", "facing")


class KeptFiles:
    def __init__(self) -> None:
        self._key: object = None
        self._files = ScoreFiles()

    def loaded(self, score: Score, upload: Upload, file: str) -> Score:
        """`score` is from `read_score`. Raises InputError."""
        if not (source := score.files.source):
            return score
        if (key := _depends_on(score, upload)) != self._key:
            score = with_files(score, upload.beside(file), upload.decoders)
            self._key, self._files = key, score.files
            return score
        from rigproof.perform.cast.live import with_cast

        score = replace(with_cast(score, self._files.castings), files=self._files)
        check_references(score, source)
        return score


def _depends_on(score: Score, upload: Upload) -> object:
    takes = {(who, play.clip, play.name) for who, play in score.plays}
    things = [{name: _unplaced(each) for name, each in group.items()} for group in (score.actors, score.props)]
    return upload.key, set(score.named_files), things, score.stage.scenery, takes, takes and score.seconds


def _unplaced(entry: object) -> dict[str, Any]:
    return {key: value for key, value in plain(entry).items() if key not in _PLACING}
