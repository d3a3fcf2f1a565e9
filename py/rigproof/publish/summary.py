"""The first page's verdict in words. site/js/page/standings.js says the same of the review that a browser holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from rigproof.publish.overview import Card
from rigproof.publish.sources import Notice

MOST_NAMED = 4  # rows of failures and doubts, which leave room for the film on a phone's first screen
MOST_WORRIED = 2  # rows of what critics have asked for

Count = tuple[str, str]  # what the cards are filtered by to show it, and its words


@dataclass(frozen=True)
class Summary:
    cards: Sequence[Card]  # worst first
    notices: Sequence[Notice]

    @property
    def unreadable(self) -> list[str]:
        return [notice.file for notice in self.notices if notice.status == "unreadable"]

    @property
    def is_calm(self) -> bool:
        """Something was checked, and nothing fails or is unreadable."""
        return bool(self.cards) and not self.unreadable and not _failing(self.cards)

    @property
    def besides(self) -> list[str]:
        """What keeps a calm site from passing, apart from its review."""
        counts = ((len(_doubtful(self.cards)), "to look at"), (len(self.notices), "not built"))
        return [f"{number} {words}" for number, words in counts if number]

    @property
    def headline(self) -> str:
        failing, unreadable = len(_failing(self.cards)), len(self.unreadable)
        if failing:
            also = f", {unreadable} unreadable" if unreadable else ""
            return f"{failing} of {len(self.cards)} {'fails' if failing == 1 else 'fail'}{also}"
        if unreadable:
            return f"{unreadable} of {len(self.cards) + unreadable} could not be read"
        if not self.cards:
            return "Nothing was checked"
        clauses = [words for _, words in self._asked] + self.besides
        return ", ".join(["Nothing fails", *clauses]) if clauses else "Everything passes"

    @property
    def named(self) -> list[Card]:
        return [*_failing(self.cards), *_doubtful(self.cards)][: MOST_NAMED - bool(self.unreadable)]

    @property
    def unnamed(self) -> list[Count]:
        """How many failures and doubts got no row."""
        failing, doubtful = (len(kind(self.cards)) - len(kind(self.named)) for kind in (_failing, _doubtful))
        more = "more " if _doubtful(self.named) else ""
        return [
            *_count("fail", failing, "more fails", "more fail"),
            *_count("warn waived skipped", doubtful, f"{more}to look at"),
        ]

    @property
    def worried(self) -> list[Card]:
        """The first few of those on which a critic has asked for something, "needs work" first."""
        asked = (card for card in self.cards if {"disliked", "noted", "again"} & set(card.marks))
        return sorted(asked, key=lambda card: (card.standing != "needs work", card.subject.url))[:MOST_WORRIED]

    @property
    def review(self) -> list[Count]:
        approved, unjudged = self._marked("approved"), self._marked("unjudged")
        return [*self._asked, *_count("approved", approved, "approved"), *_count("unjudged", unjudged, "not judged")]

    @property
    def _asked(self) -> list[Count]:
        return [
            *_count("disliked", self._marked("disliked"), "needs work", "need work"),
            *_count("noted", sum(card.open_notes for card in self.cards), "open note", "open notes"),
            *_count("again", self._marked("again"), "to judge again"),
        ]

    def _marked(self, mark: str) -> int:
        return sum(mark in card.marks for card in self.cards)


def _failing(cards: Sequence[Card]) -> list[Card]:
    return [card for card in cards if card.subject.status == "fail"]


def _doubtful(cards: Sequence[Card]) -> list[Card]:
    return [card for card in cards if card.subject.status not in ("fail", "pass")]


def _count(only: str, number: int, one: str, several: str = "") -> list[Count]:
    return [(only, f"{number} {one if number == 1 else several or one}")] if number else []
