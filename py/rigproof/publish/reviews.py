"""The reviews that a build was given, and what they say of each subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rigproof.disk import files
from rigproof.errors import InputError
from rigproof.formats.review import Entry, Review, read_review, threads
from rigproof.publish.fingerprints import JUDGED_KINDS as JUDGED_KINDS
from rigproof.publish.fingerprints import Fingerprints
from rigproof.publish.sources import Notice
from rigproof.publish.subject import Subject

PUBLISHED = "review.json"


@dataclass(frozen=True)
class Judgement:
    review: Review  # of one subject
    cut: str  # the subject's current cut

    @property
    def notes(self) -> list[Entry]:
        """Each with its `answers`."""
        return sorted(threads(self.review.notes), key=lambda note: (note.get("clip", ""), note.get("first") or 0))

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
    return Judgement(review.where(lambda entry: entry["subject"] == subject.url), subject.cut)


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
