"""The generated pages, rendered by Jinja2. Everything from a user's file is escaped."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from rigproof.findings import WORST_FIRST, Finding, in_words, quantity
from rigproof.formats.review import Review
from rigproof.formats.text import write_json
from rigproof.publish.assets import ASSETS, digest
from rigproof.publish.compare import NO_TIMELINE, Comparable
from rigproof.publish.fingerprints import TABLE_FILE, Fingerprints
from rigproof.publish.kinds import MAKERS
from rigproof.publish.kinds.retarget.pages import table_of
from rigproof.publish.overview import overview
from rigproof.publish.reviews import PUBLISHED, judge
from rigproof.publish.sources import Notice
from rigproof.publish.subject import Subject
from rigproof.publish.summary import Summary

Judged = TypeVar("Judged", Subject, Finding)

NOTICES_UP_FRONT = 20


class _CompiledTemplates(BytecodeCache):
    """Kept between the builds of one process. Jinja2 compiles a template again if its text has changed."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _CompiledTemplates()


def render_pages(
    made: Sequence[tuple[Subject, Path]],
    notices: Sequence[Notice],
    review: Review,
    extra: Mapping[str, Any],
    review_file: str = PUBLISHED,
) -> dict[str, bytes]:
    """By address in the site."""
    environment = Environment(
        loader=FileSystemLoader(ASSETS / "templates"),
        bytecode_cache=_COMPILED,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "digest": digest,
        "quantity": quantity,
        "words": in_words,
        "prose": _prose,
        "linked": _linked,
        "worst_first": _worst_first,
        "finding": Finding.from_json,
    }
    published = f"{review_file}?v={digest(write_json(review.to_json()))}" if review != Review() else ""
    environment.globals |= {"judge": partial(judge, review=review), "published_review": published}
    environment.tests["finger"] = re.compile("Thumb|Index|Middle|Ring|Little").search
    pages = {TABLE_FILE: Fingerprints([subject for subject, _ in made]).as_module()}
    environment.globals["subjects_module"] = f"{TABLE_FILE}?v={digest(pages[TABLE_FILE])}"

    def render(url: str, template: str, **context: Any) -> None:
        base_url = "/".join([".."] * url.count("/")) or "."
        text = environment.get_template(f"pages/{template}.html").render(
            base_url=base_url, config={"extra": extra}, **context
        )
        pages[url] = text.encode(errors="replace")  # JSON can hold a lone surrogate, and UTF-8 cannot

    site = [subject for subject, _ in made]
    comparable = Comparable()
    for subject, folder in made:
        for page in MAKERS[subject.kind].pages(subject, folder, site):
            render(subject.url + page.name, page.template, subject=subject, **page.context)
            pages |= comparable.add(subject, page.context)
    render("compare/index.html", "compare", cuts=comparable.listed(), timeline=NO_TIMELINE)
    sizes = {each.url + name: (folder / name).stat().st_size for each, folder in made for name in each.files}
    listing = overview(site, review, sizes.__getitem__)
    notices = sorted(notices, key=lambda notice: notice.status != "unreadable")
    if rigs := [card.subject for card in listing.cards if card.subject.kind == "rigs"]:
        render("rigs/index.html", "roster", rigs=rigs, notices=notices)
    if retargets := [subject for subject in site if subject.kind == "retargets"]:
        render("retargets/index.html", "retargets", table=table_of(retargets))
    if notices[NOTICES_UP_FRONT:]:
        render("not-built.html", "not_built", notices=notices)
    render("editor/index.html", "editor", films=_editable(site))
    scene = next(subject for subject in site if subject.kind == "scene")
    front = {"overview": listing, "summary": Summary(listing.cards, notices), "scene": scene, "notices": notices}
    render("index.html", "operator", notices_up_front=NOTICES_UP_FRONT, **front)
    return pages


def _editable(site: Sequence[Subject]) -> list[dict[str, str]]:
    """The films whose scores are published."""
    films = (each for each in site if "source/score.json" in each.files)
    return [
        {"name": each.url.split("/")[1], "title": each.title, "url": each.url, "version": each.key} for each in films
    ]


def _prose(message: str) -> Markup:
    """A message as text, in which `this` is set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _linked(text: str) -> Markup:
    """A web address as a link that shows its host and path. Anything else stays text."""
    if not (match := re.fullmatch(r"https?://([^\s?#]+)\S*", text)):
        return escape(text)
    return Markup('<a href="{}" rel="nofollow noreferrer">{}</a>').format(text, match[1].rstrip("/"))


def _worst_first(items: Sequence[Judged]) -> list[Judged]:
    return sorted(items, key=lambda item: WORST_FIRST.index(item.status))
