"""The author and the licence that a source states, for its page, and whether that licence lets it be published."""

import re
from collections.abc import Sequence
from typing import Any

from rigproof.errors import InputError
from rigproof.formats.gltf.container import unpack
from rigproof.formats.gltf.licence import Licence, read_licence
from rigproof.formats.text import decode_text, read_json
from rigproof.publish.sources import Source

CREDIT_KEYS = ("author", "copyright", "licence", "license")  # of a .stk
MAX_LETTERS = 1000  # of one statement on a page

_OPENINGS = (
    r"copyright\b(?! (?:is|was|has|had|may|might)\b)|\(c\)|CC[ -]?(?:BY|0)\b|public domain|permission is hereby",
    r"(?:licen[cs]e|licen[cs]ing|authors?|author\(s\)|creator|credits?|attribution|rights|terms of use)\s*[:=]",
    r"SPDX-[\w-]+:|licen[cs]e (?:CC|MIT|BSD|Apache|L?GPL)|creative commons",
    r"(?:(?:this|these|the)(?: \w+){1,3} (?:is|are) )?"
    r"(?:(?:licen[cs]ed|released|distributed) under|licen[cs]ed (?:to|by|CC)|in the public domain)\b",
    r"(?:(?:motion|mocap|data|animation) )?(?:captured|created|made|recorded|performed|animated) by\b",
    r"(?:著作権?者?|作者|版权|ライセンス)\s*[:：]|版权所有",
)
_CREDIT = re.compile(  # a line that states a credit, and not one that only speaks of it
    rf"^[\s#/*=-]*+(?:{'|'.join(_OPENINGS)})|©|(?:copyright|\(c\)) ?(?:\(c\)|\d{{4}})|all rights reserved",
    re.IGNORECASE,
)
_FIRST_JOINT = re.compile(r"^\s*ROOT\b", re.IGNORECASE | re.MULTILINE)


def is_credit(comment: str) -> bool:
    return bool(_CREDIT.search(comment))


def licence_of(source: Source, data: bytes) -> Licence:
    if source.kind in ("films", "scene"):
        return Licence()
    if source.kind == "cutouts":
        try:
            return _of_svg(data, source.shown) if source.path.suffix.lower() == ".svg" else _of_stk(data, source.shown)
        except InputError:  # the subject's own build reports the error
            return Licence()
    try:
        return read_licence(unpack(data, source.shown)[0].value)
    except InputError:
        return _of_bvh(data) if source.path.suffix.lower() == ".bvh" else Licence()


def joined(licences: Sequence[Licence]) -> Licence:
    """Of something that is made from several files: every credit, and the strictest terms."""
    return Licence(
        tuple(dict.fromkeys(text for each in licences for text in each.authors)),
        tuple(dict.fromkeys(text for each in licences for text in each.copyright)),
        tuple(dict.fromkeys(text for each in licences for text in each.terms)),
        any(each.forbids_copies for each in licences),
        any(each.forbids_changes for each in licences),
        max(each.doubt for each in licences),
    )


def credit_facts(licence: Licence, withheld: bool) -> dict[str, Any]:
    """For the `credit` macro."""
    stated = {"authors": licence.authors, "copyright": licence.copyright, "terms": licence.terms}
    facts: dict[str, Any] = {key: [_cut(text) for text in texts] for key, texts in stated.items()}
    against = licence.against_publishing
    return facts | {"withheld": against if withheld else "", "allowed": bool(against) and not withheld}


def _cut(text: str) -> str:
    return text if len(text) <= MAX_LETTERS else f"{text[:MAX_LETTERS]}…"


def _of_bvh(data: bytes) -> Licence:
    header = _FIRST_JOINT.split(decode_text(data), maxsplit=1)[0]
    comments = (each.strip() for each in re.findall(r"(?:#|//)+(.*)", header))
    return Licence(copyright=tuple(dict.fromkeys(filter(is_credit, comments))))


def _of_stk(data: bytes, shown: str) -> Licence:
    stored = read_json(data, shown).value
    said = {key: stored.get(key) for key in CREDIT_KEYS} if isinstance(stored, dict) else {}
    extras = {"author": said.get("author"), "license": [said.get("licence"), said.get("license")]}
    return read_licence({"asset": {"copyright": said.get("copyright"), "extras": extras}})


def _of_svg(data: bytes, shown: str) -> Licence:
    """From the Dublin Core metadata that Inkscape writes."""
    from rigproof.formats.svg.tree import parse_tree

    metadata = [each for child in parse_tree(data, shown).children if child.tag == "metadata" for each in child.walk()]

    def said(tag: str) -> tuple[str, ...]:
        within = (part for each in metadata if each.tag == tag for part in each.walk())
        texts = ("".join(part.text).strip() or part.attributes.get("resource", "") for part in within)
        return tuple(dict.fromkeys(filter(None, texts)))

    return Licence(said("creator"), said("rights"), said("license"))
