"""The proof that everything which comes `after` a choice got its turn."""

from typing import Any

from rigproof.findings import Finding
from rigproof.perform.direction.schedule import TIMED_LISTS, missed_deadlines
from rigproof.perform.performance import Performance
from rigproof.perform.proofs.actions import BLOCKED_CURE
from rigproof.perform.proofs.wording import with_article


def timing(performance: Performance) -> list[Finding]:
    """No finding for a score whose times are all typed."""
    score = performance.scene.score
    waiting = [
        (f"{key}[{index}]", entry)
        for key in TIMED_LISTS
        for index, entry in enumerate(getattr(score, key))
        if entry.after
    ]
    if not waiting:
        return []
    faults = [fault for place, entry in waiting if (fault := _fault(performance, place, entry))]
    if not faults:
        return [Finding("timing", "pass", "Everything that comes after a choice begins within the film.", 0, 0)]
    begun = {score.choices[index].id for index in performance.timing.spans}
    _, message, cure = min(faults, key=lambda fault: fault[0] not in begun)  # the cause before its consequences
    more = f" That is one of {len(faults)} that miss their time." if len(faults) > 1 else ""
    return [Finding("timing", "fail", message + more, len(faults), 0, cure=cure)]


def _blocker(performance: Performance, choice_id: str) -> str:
    """In words, what the choice is still held up by when the film ends. Empty if nothing."""
    score = performance.scene.score
    unended = (each for each in performance.demands if each.choice.id == choice_id and each.last is None)
    name = next((each.blocked_by for each in unended if each.blocked_by), "")
    return with_article(name) if name in score.actors | score.props else name


def _fault(performance: Performance, place: str, entry: Any) -> tuple[str, str, str] | None:
    """The id that it waits for, the message and the cure."""
    at, seconds = performance.timing.begins(entry), performance.scene.score.seconds
    what = f'The "{entry.do}" in {place}' if hasattr(entry, "do") else f"The entry {place}"
    if at is None:
        message = f'{what} never begins: it comes after "{entry.after}", which has not ended when the film does.'
        if blocker := _blocker(performance, entry.after):
            return entry.after, f"{message} Its way is blocked by {blocker}.", BLOCKED_CURE
        return entry.after, message, f'Raise "seconds", or see what keeps "{entry.after}" from ending.'
    if at > seconds:
        message = f"{what} would begin at {at:.2f} s, after the end of the film at {seconds:g} s."
        return entry.after, message, 'Raise "seconds", or shorten what comes before it.'
    for key in missed_deadlines(entry, at):
        message = f'{what} begins at {at:.2f} s, too late for its "{key}" of {getattr(entry, key):g} s.'
        return entry.after, message, f'Raise "{key}", which counts from the start of the film.'
    return None
