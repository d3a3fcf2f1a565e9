"""The reviews that a build was given, and what they say of each subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rigproof.disk import files
from rigproof.errors import InputError
from rigproof.formats.review import Entry, Review, read_review, threads
from rigproof.jobs.compare_matching import Outline, follow
from rigproof.publish.fingerprints import JUDGED_KINDS as JUDGED_KINDS
from rigproof.publish.fingerprints import Fingerprints
from rigproof.publish.sources import Notice
from rigproof.publish.subject import Subject

PUBLISHED = "review.json"


@dataclass(frozen=True)
class Judgement:
    review: Review  # of one subject
    cut: str  # the subject's current cut
    outlines: Mapping[str, Outline] = field(default_factory=dict)  # by the clip's name; a film's has none
    inherited: Review = field(default_factory=Review)  # written on its page, and now of a kept earlier cut

    @property
    def shown(self) -> Review:
        """What its page is given."""
        return self.review | self.inherited

    @property
    def notes(self) -> list[Entry]:
        """Each with its `answers`, its frames in this cut, and `gone`: its choice or plant, if this cut lacks it."""
        placed = (self._placed({**note, "gone": ""}) for note in threads(self.review.notes))
        return sorted(placed, key=lambda note: (note.get("clip", ""), note.get("first") or 0))

    def _placed(self, note: Entry) -> Entry:
        outline = self.outlines.get(note.get("clip", ""))
        return {**note, **follow(note, outline)} if outline and note.get("cut") != self.cut else note

    @property
    def open_notes(self) -> list[Entry]:
        return [note for note in self.notes if not note.get("resolved")]

    @property
    def verdicts(self) -> list[Entry]:
        return [each for each in self.review.verdicts if not each.get("deleted")]

    @property
    def standing(self) -> str:
        """The overall verdict on this cut: one "needs work" overrides any approvals."""
        said = {each["verdict"] for each in self.verdicts if each.get("cut") == self.cut}
        if said:
            return "needs work" if "needs work" in said else "approved"
        return "earlier cut" if self.verdicts else "unjudged"


def judge(subject: Subject, review: Review) -> Judgement:
    own = review.where(lambda entry: entry["subject"] == subject.url)
    return Judgement(own, subject.cut, outlines_of(subject), _inherited(subject.url, review))


def _inherited(page: str, review: Review) -> Review:
    """With their answers. site/js/notes/moments.js decides which of them the page shows."""
    moved = [note for note in review.notes if note["subject"] != page and isinstance(note.get("moment"), dict)]
    ids = {id for note in moved if note["moment"].get("page") == page for id in (note["id"], *note.get("replaces", ()))}
    return review.where(lambda entry: entry["id"] in ids or str(entry.get("answer_to")) in ids) if ids else Review()


def outlines_of(subject: Subject) -> dict[str, Outline]:
    if "outline" in subject.facts:
        return {"": subject.facts["outline"]}
    return {clip["name"]: clip["outline"] for clip in subject.facts.get("clips", ()) if "outline" in clip}


def gather(given: Mapping[Path, str], subjects: Sequence[Subject]) -> tuple[Review, list[Notice]]:
    """Merges the files. Entries get their subject's current address; those with no subject here are dropped."""
    subject_of = Fingerprints(subjects).subject_of
    merged, notices = Review(), []
    for path, shown in given.items():
        try:
            review = read_review(files.read_file(path, shown), shown)
        except InputError as error:
            notices.append(Notice.unreadable(error))
            continue
        merged |= review.readdressed(subject_of)
        said = (entry for entry in (*review.notes, *review.verdicts) if not entry.get("deleted"))
        if absent := sorted({entry["subject"] for entry in said if not subject_of(entry)}):
            message = f"{shown}: what it says of {', '.join(absent)} is left out, as that file is not in this site."
            notices.append(Notice("skipped", shown, message))
    return merged, notices
