import pytest

from rigproof.findings import Finding
from rigproof.publish.overview import Card
from rigproof.publish.sources import Notice
from rigproof.publish.subject import Subject
from rigproof.publish.summary import Summary

SKIPPED, UNREADABLE = (Notice(status, "a.blend", "") for status in ("skipped", "unreadable"))


def card(status="pass", standing="unjudged", **review):
    subject = Subject("clips", "clips/a/", "a.bvh", "a", (Finding("slide", status, ""),), {}, "", {}, {})
    return Card(subject, standing, **review)


@pytest.mark.parametrize(
    ("cards", "notices", "headline"),
    [
        ([card(), card(standing="approved")], [], "Everything passes"),
        ([card(standing="approved", open_notes=1)], [], "Nothing fails, 1 open note"),
        ([card(standing="needs work", open_notes=2)], [], "Nothing fails, 1 needs work, 2 open notes"),
        ([card(standing="earlier cut", was_disliked=True)], [], "Nothing fails, 1 to judge again"),
        ([card("waived"), card(standing="needs work")], [], "Nothing fails, 1 needs work, 1 to look at"),
        ([card()], [SKIPPED], "Nothing fails, 1 not built"),
        ([card()], [UNREADABLE], "1 of 2 could not be read"),
        ([card("fail"), card()], [UNREADABLE], "1 of 2 fails, 1 unreadable"),
        ([], [SKIPPED], "Nothing was checked"),
    ],
)
def test_everything_passes_only_when_nothing_else_is_to_be_said(cards, notices, headline):
    assert Summary(cards, notices).headline == headline


@pytest.mark.parametrize(
    ("failing", "doubtful", "unnamed"),
    [(4, 0, []), (5, 0, ["1 more fails"]), (9, 2, ["5 more fail", "2 to look at"]), (1, 5, ["2 more to look at"])],
)
def test_every_failure_is_named_or_counted(failing, doubtful, unnamed):
    summary = Summary([card("fail")] * failing + [card("warn")] * doubtful + [card()], [])
    assert (len(summary.named), [words for _, words in summary.unnamed]) == (4, unnamed)
