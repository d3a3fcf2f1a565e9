import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rigproof.errors import InputError
from rigproof.formats.review import Review, read_review, threads
from rigproof.formats.text import write_json
from support.review_samples import DAMAGED, note, review_bytes, verdict


def read(**lists):
    return read_review(review_bytes(**lists), "review.json")


def test_an_edit_replaces_its_original_and_two_edits_of_one_note_both_stay():
    original, ours, theirs = note("a"), note("b", replaces=["a"]), note("c", replaces=["a"], resolved=True)
    merged = read(notes=[ours]) | read(notes=[original]) | read(notes=[theirs, original])
    assert sorted(each["id"] for each in merged.notes) == ["b", "c"]


def test_an_entry_that_was_changed_by_hand_stays_beside_its_twin():
    merged = read(notes=[note("a")]) | read(notes=[note("a", text="Other words"), dict(reversed(note("a").items()))])
    assert len(merged.notes) == 2


def test_unknown_keys_of_an_entry_are_kept():
    written = write_json(read(verdicts=[verdict("a", stars=4)]).to_json())
    assert read_review(written, "again.json").verdicts == (verdict("a", stars=4),)


@given(st.lists(st.lists(st.integers(0, 5), max_size=4), min_size=2, max_size=4))
def test_the_order_of_merging_does_not_matter(files):
    history = [note(str(index), replaces=[str(old) for old in range(index % 2, index, 2)]) for index in range(6)]
    reviews = [read(notes=[history[index] for index in chosen]) for chosen in files]
    forward = backward = Review()
    for first, last in zip(reviews, reversed(reviews), strict=True):
        forward, backward = forward | first, backward | last
    assert forward == backward == forward | forward


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_review_reads_the_same_however_an_editor_saved_it(encoding):
    text = json.dumps(json.loads(review_bytes(notes=[note("a", text="déjà vu")])), indent="\t", ensure_ascii=False)
    assert read_review(text.replace("\n", "\r\n").encode(encoding), "r.json").notes == (note("a", text="déjà vu"),)


@pytest.mark.parametrize("words", DAMAGED)
def test_a_damaged_review_is_refused_by_name(words):
    with pytest.raises(InputError, match=rf"^review\.json.*{words}"):
        read_review(DAMAGED[words], "review.json")


def test_whole_numbers_may_have_a_point():
    review = read(version=1.0, notes=[note("a", first=3.0)])
    assert write_json(review.to_json()) == write_json(read(notes=[note("a")]).to_json())


def test_a_review_keeps_only_small_jpegs_of_its_own_notes():
    jpeg = "data:image/jpeg;base64,AAAA"
    pictures = {"kept": jpeg, "remote": "x.jpg", "large": jpeg + "A" * 50_000, "number": 3, "nobody's": jpeg}
    notes = [note(name, picture=name) for name in list(pictures)[:-1]]
    review = read_review(review_bytes(notes=[*notes, note("odd", picture=[])], pictures=pictures), "r.json")
    assert (len(review.notes), review.to_json()["pictures"]) == (5, {"kept": jpeg})
    deleted = read_review(review_bytes(notes=[note("x", deleted=True, replaces=["kept"])]), "r.json")
    assert "pictures" not in (review | deleted).to_json()


def test_an_answer_stays_with_its_note_through_edits_and_stands_alone_without_it():
    said = [note("b", replaces=["a"]), note("c", answer_to="a"), note("d", answer_to="lost"), note("e", deleted=True)]
    assert [(each["id"], [one["id"] for one in each["answers"]]) for each in threads(said)] == [("b", ["c"]), ("d", [])]
