"""The generated pages, rendered by Jinja2. Everything from a user's file is escaped."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from rigproof.findings import WORST_FIRST, Finding, quantity
from rigproof.formats.review import Review
from rigproof.formats.text import write_json
from rigproof.publish.assets import ASSETS, digest
from rigproof.publish.kinds import MAKERS
from rigproof.publish.reviews import PUBLISHED, judge
from rigproof.publish.sources import Notice
from rigproof.publish.subject import Subject

Judged = TypeVar("Judged", Subject, Finding)

FEATURED_FILM = "films/threshold/"  # leads the operator page where a site has it; else the first film does


def render_pages(
    made: Sequence[tuple[Subject, Path]], notices: Sequence[Notice], review: Review, extra: Mapping[str, Any]
) -> dict[str, bytes]:
    """By address in the site."""
    environment = Environment(
        loader=FileSystemLoader(ASSETS / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "quantity": quantity,
        "words": _words,
        "prose": _prose,
        "worst_first": _worst_first,
        "finding": Finding.from_json,
    }
    published = f"{PUBLISHED}?v={digest(write_json(review.to_json()))}" if review != Review() else ""
    environment.globals |= {"judge": partial(judge, review=review), "published_review": published}
    environment.tests["finger"] = re.compile("Thumb|Index|Middle|Ring|Little").search
    pages: dict[str, bytes] = {}

    def render(url: str, template: str, **context: Any) -> None:
        base_url = "/".join([".."] * url.count("/")) or "."
        text = environment.get_template(f"pages/{template}.html").render(
            base_url=base_url, config={"extra": extra}, **context
        )
        pages[url] = text.encode(errors="replace")  # JSON can spell half a surrogate pair, and UTF-8 cannot

    site = [subject for subject, _ in made]
    for subject, folder in made:
        for page in MAKERS[subject.kind].pages(subject, folder, site):
            render(subject.url + page.name, page.template, subject=subject, **page.context)
    scene = next(subject for subject, _ in made if subject.kind == "scene")
    listed = sorted((subject for subject, _ in made if subject is not scene), key=_badness)
    films = sorted((each for each in listed if each.kind == "films"), key=lambda film: film.url != FEATURED_FILM)
    if rigs := [subject for subject in listed if subject.kind == "rigs"]:
        render("rigs/index.html", "roster", rigs=rigs, notices=notices)
    render("index.html", "operator", subjects=listed, film=next(iter(films), None), scene=scene, notices=notices)
    return pages


def _badness(subject: Subject) -> tuple[int, bool, int]:
    """Among those that fail, a rejected character comes first, and then whatever fails most findings."""
    rejected = subject.kind == "rigs" and subject.facts["before"]["verdict"] == "rejected"
    return WORST_FIRST.index(subject.status), not rejected, -sum(each.status == "fail" for each in subject.findings)


def _words(name: str) -> str:
    """`leftUpperArm` and `left_upper_arm` as "left upper arm"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def _prose(message: str) -> Markup:
    """A message as text, in which `this` is set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _worst_first(items: Sequence[Judged]) -> list[Judged]:
    return sorted(items, key=lambda item: WORST_FIRST.index(item.status))
