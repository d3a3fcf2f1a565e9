import ast

import pytest

from rigproof.browser.character.page_words import on_the_page
from rigproof.publish.assets import PACKAGE

FINDINGS = [
    "character/checks",
    "character/cloth",
    "character/clipping",
    "character/hold",
    "contacts",
    "retarget/proofs",
]


def sentences(path):
    """The strings of a module but for its docstrings, with X for each value of an f-string."""
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    skipped = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            skipped.update(node.values)
            yield "".join(part.value if isinstance(part, ast.Constant) else "+X" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in skipped:
            yield node.value


def test_no_finding_names_a_command_on_the_page():
    said = [text for folder in FINDINGS for path in (PACKAGE / folder).rglob("*.py") for text in sentences(path)]
    assert sum("`rigproof" in text for text in said) > 15
    assert [text for text in map(on_the_page, said) if "`rigproof" in text or " --" in text] == []


@pytest.mark.parametrize(
    ("cure", "shown"),
    [
        ("Run `rigproof fix --height 1.7`.", "Press “Repair”."),
        ("To make it swing, run `rigproof fix --grow-chains`.", "To make it swing, press “Grow chains”."),
        ("If your engine wants -Z, give --forward -Z.", "If your engine wants -Z, choose -Z as “Facing” below."),
    ],
)
def test_a_fix_names_the_control_that_does_the_same(cure, shown):
    assert on_the_page(cure) == shown
