"""Fingerprints: the keys by which a review note finds its subject after a rename or a change of address.

A note lists its subject's fingerprints, best evidence first, and belongs to the subject that has the first of them.
site/js/notes/fingerprints.js looks them up in the same way, in the table that is written here.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from rigproof.formats.review import Entry
from rigproof.formats.text import write_json
from rigproof.publish.assets import digest
from rigproof.publish.subject import Subject

JUDGED_KINDS = ("films", "clips", "retargets", "rigs")
TABLE_FILE = "subjects.js"
MAX_FORMER = 100  # about twenty renamings


def _fingerprints(subject: Subject) -> list[str]:
    kind, identity = subject.kind, subject.identity
    if not identity.project:
        return []
    facts = {
        "file": (subject.file, identity.content),
        "content": (identity.content,),
        "path": (identity.path,),
        "name": (subject.file,),
    }
    return [f"{name}:{digest(kind, *values)}" for name, values in facts.items()]


def _by_page(url: str, cut: str) -> list[str]:
    """Fallback keys for a note without fingerprints: its page's address and its cut."""
    return [url + cut, f"{url.partition('/')[0]}:{cut}", url]


def former_fingerprints(before: Subject, now: Subject, contents: Collection[str]) -> tuple[str, ...]:
    """Old keys to keep after a move or copy. `contents` has every subject's digest. A plain edit needs none."""
    old, new = ([*_fingerprints(each), *_by_page(each.url, each.cut)] for each in (before, now))
    stayed = (before.url, before.file, before.identity.path) == (now.url, now.file, now.identity.path)
    copied = before.identity.content != now.identity.content and before.identity.content in contents
    outdated = [] if stayed and not copied else old
    return tuple(each for each in dict.fromkeys([*outdated, *before.identity.formerly]) if each not in new)[:MAX_FORMER]


class Fingerprints:
    """The site's lookup table. A key that several subjects share is left out; a current key overrides a former one."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.subjects = [each for each in subjects if each.kind in JUDGED_KINDS]
        current = [(key, each.url) for each in self.subjects for key in _fingerprints(each)]
        current += [(key, each.url) for each in self.subjects for key in _by_page(each.url, each.cut)]
        former = [(key, each.url) for each in self.subjects for key in each.identity.formerly]
        self.urls = _unshared(former) | _unshared(current)

    def subject_of(self, entry: Entry) -> str | None:
        """The current address of the entry's subject."""
        keys = entry.get("fingerprints") or _by_page(entry["subject"], entry.get("cut", ""))
        return next((self.urls[key] for key in keys if key in self.urls), None)

    def as_module(self) -> bytes:
        """A JavaScript module and not JSON, so that a page has it before it shows or takes a note."""
        table = {}
        for subject in self.subjects:
            others = [*_by_page(subject.url, subject.cut), *subject.identity.formerly]
            table[subject.url] = {"cut": subject.cut} | {
                name: [key for key in keys if self.urls.get(key) == subject.url]
                for name, keys in (("fingerprints", _fingerprints(subject)), ("others", others))
            }
        project = next((each.identity.project for each in self.subjects), "")
        return b"export default " + write_json({"project": project, "subjects": table})


def _unshared(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    distinct = set(pairs)
    counts = Counter(key for key, _ in distinct)
    return {key: url for key, url in distinct if counts[key] == 1}
