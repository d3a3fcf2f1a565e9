import json
import re

from rigproof.formats.review import Review
from rigproof.publish.reviews import judge
from rigproof.publish.subject import Subject
from support.command_line import in_process
from support.review_samples import FILM, note, review_bytes, verdict


def build(project, *arguments):
    done = in_process("build", "in", *arguments, cwd=project)
    return done, (project / "_site" / FILM / "index.html").read_text(), (project / "_site/index.html").read_text()


def marked_earlier(page):
    return len(re.findall(r'data-field="earlier">', page.split("<template")[0]))


def test_a_review_is_published_and_is_of_an_earlier_cut_once_its_film_changes(project):
    page = (project / "_site" / FILM / "index.html").read_text()
    assert "<p data-unseen>No critic has seen this film" in page
    cut, words = re.search(r'data-cut="(\w+)"', page)[1], "</script><b>{{ 7 * 7 }}"
    notes = [note("a", cut=cut, text=words), note("b", subject="films/private/", text="Not for this site")]
    (project / "in/seen.json").write_bytes(review_bytes(notes=notes))
    (project / "in/shared.json.txt").write_bytes(review_bytes(verdicts=[verdict("c", cut=cut, verdict="needs work")]))
    score = json.loads((project / "in/short.json").read_bytes())
    (project / "in/short.json").write_text("// laid out anew\n" + json.dumps(score, indent=2))

    done, page, front = build(project, "--draft")
    assert (done.returncode, "films/private/ is left out" in done.stderr) == (0, True)
    assert ("<p data-unseen hidden>" in page, "&lt;/script&gt;&lt;b&gt;{{ 7 * 7 }}" in page) == (True, True)
    assert (words not in page, marked_earlier(page), "1 needs work" in front) == (True, 0, True)
    published = json.loads((project / "_site/review.json").read_bytes())
    assert (published["notes"], len(published["verdicts"])) == (notes[:1], 1)

    (project / "in/short.json").write_text(json.dumps(score | {"seconds": 1.2}))
    _, page, front = build(project, "--draft")
    assert (marked_earlier(page), "earlier cut" in front, "1 needs work" in front) == (2, True, False)


def test_a_damaged_review_is_named_and_the_rest_is_built(project):
    (project / "in/seen.json").write_bytes(review_bytes(version=2))
    done, _, front = build(project)
    assert (done.returncode, "version 2" in done.stderr, "version 2" in front) == (2, True, True)
    assert done.stderr.index("--no-downloads") < done.stderr.index("Assembling")


def test_a_page_is_given_the_notes_that_were_written_on_it_and_went_with_a_kept_cut():
    kept = {"subject": "films/kept/"}
    notes = [note("a", moment={"page": FILM}, **kept), note("b", answer_to="a", **kept), note("c", moment=3, **kept)]
    judged = judge(Subject("films", FILM, "short.json", "", (), {}, "", {}, {}), Review(tuple(notes)))
    assert (sorted(each["id"] for each in judged.shown.notes), judged.open_notes) == (["a", "b"], [])
