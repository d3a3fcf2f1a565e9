"""The operator page's contents: what loads first and what is deferred, so that it stays small for any site."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rigproof.findings import WORST_FIRST
from rigproof.formats.review import Review
from rigproof.publish.reviews import JUDGED_KINDS, judge
from rigproof.publish.subject import Subject

FEATURED_FILM = "films/threshold/"  # leads the page where a site has it; else the first film does
SHELVES = {"films": "Films", "rigs": "Characters", "clips": "Clips", "retargets": "Retargeted", "cutouts": "Cutouts"}
CARDS_UP_FRONT = 6  # on each shelf; the rest are folded away as short lines
PICTURE_BUDGET = 50_000  # bytes of cards' pictures that may load with the page; others wait until they are in view


@dataclass(frozen=True)
class Card:
    subject: Subject
    standing: str  # the critics' verdict; empty for a kind that they do not judge
    open_notes: int = 0
    was_disliked: bool = False  # an earlier cut needed work, and nobody has judged this one

    @property
    def is_unjudged(self) -> bool:
        return self.standing in ("unjudged", "earlier cut")

    @property
    def marks(self) -> list[str]:
        """What the page counts and filters it by, besides its status."""
        holds = {
            "approved": self.standing == "approved",
            "disliked": self.standing == "needs work",
            "unjudged": self.is_unjudged,
            "noted": self.open_notes > 0,
            "again": self.was_disliked,
        }
        return [mark for mark, is_so in holds.items() if is_so]

    @property
    def picture(self) -> str:
        return next((name for name in ("card.jpg", "placement.png") if name in self.subject.files), "puppet.svg")

    @property
    def trouble(self) -> list[str]:
        """The ids of the findings that gave it its status."""
        status = self.subject.status
        return list(dict.fromkeys(each.id for each in self.subject.findings if each.status == status != "pass"))


@dataclass(frozen=True)
class Shelf:
    kind: str
    title: str
    front: Sequence[Card]
    rest: Sequence[Card]


@dataclass(frozen=True)
class Overview:
    cards: Sequence[Card]  # worst first
    shelves: Sequence[Shelf]
    film: Card | None
    pictured: set[str]  # the subjects whose pictures load with the page


def overview(subjects: Sequence[Subject], review: Review, size_of: Callable[[str], int]) -> Overview:
    """`size_of` takes an address in the site."""
    cards = sorted((_card(each, review) for each in subjects if each.kind in SHELVES), key=_badness)
    shelves = [
        Shelf(kind, title, own[:CARDS_UP_FRONT], own[CARDS_UP_FRONT:])
        for kind, title in SHELVES.items()
        if (own := [card for card in cards if card.subject.kind == kind])
    ]
    featured = featured_first(subjects)[:1]
    film = next((card for card in cards if card.subject in featured), None)
    return Overview(cards, shelves, film, _within_budget(shelves, size_of))


def featured_first(subjects: Sequence[Subject]) -> list[Subject]:
    """The films, the featured one first."""
    return sorted((each for each in subjects if each.kind == "films"), key=lambda film: film.url != FEATURED_FILM)


def _card(subject: Subject, review: Review) -> Card:
    if subject.kind not in JUDGED_KINDS:
        return Card(subject, "")
    judged = judge(subject, review)
    was_disliked = judged.standing == "earlier cut" and any(each["verdict"] == "needs work" for each in judged.verdicts)
    return Card(subject, judged.standing, len(judged.open_notes), was_disliked)


def _badness(card: Card) -> tuple[int, bool, bool, int]:
    """Among those that fail, a rejected character comes first, and then whatever fails most findings."""
    subject = card.subject
    rejected = subject.kind == "rigs" and subject.facts["before"]["verdict"] == "rejected"
    failures = sum(each.status == "fail" for each in subject.findings)
    return WORST_FIRST.index(subject.status), not rejected, card.standing != "needs work", -failures


def _within_budget(shelves: Sequence[Shelf], size_of: Callable[[str], int]) -> set[str]:
    """The pictures that fit the budget, taking each shelf's worst, then each one's second worst, and so on."""
    pictured, left = set(), PICTURE_BUDGET
    for rank in zip_longest(*(shelf.front for shelf in shelves)):
        for card in filter(None, rank):
            if (size := size_of(card.subject.url + card.picture)) <= left:
                pictured.add(card.subject.url)
                left -= size
    return pictured
