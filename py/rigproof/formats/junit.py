"""Findings as JUnit XML, which every CI service shows: a suite for each file and a case for each finding."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rigproof.findings import Finding

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_OUTCOMES = {"fail": "failure", "skipped": "skipped", "waived": "skipped"}


def write_junit(files: Iterable[tuple[str, Sequence[Finding]]]) -> bytes:
    """A file that could not be read is an error. A warning passes, and its text is the case's output."""
    root = Element("testsuites", name="rigproof")
    for file, findings in files:
        suite = SubElement(root, "testsuite", name=_clean(file))
        for finding in findings:
            case = SubElement(suite, "testcase", classname=_clean(file), name=finding.id)
            if outcome := "error" if finding.id == "read" else _OUTCOMES.get(finding.status):
                SubElement(case, outcome, message=_clean(finding.message)).text = _details(finding)
            else:
                SubElement(case, "system-out").text = _details(finding)
        _count(suite)
    _count(root)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _details(finding: Finding) -> str:
    measured, limit = finding.shown
    measures = [f"Measured {measured}."] * bool(measured) + [f"{limit[:1].upper()}{limit[1:]}."] * bool(limit)
    return _clean(" ".join([f"{finding.status}: {finding.message}", *measures, finding.cure]).strip())


def _count(element: Element) -> None:
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(attribute, str(len(element.findall(f".//{tag}"))))


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
