import json

import pytest

from support.clips.clip_project import hero
from support.command_line import in_process
from support.scores.casts import made
from support.scores.cuts import EARLIER, LATER, PAUSE_FRAMES, WALK_FRAMES, walk_bvh


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    cast = {"seconds": 0.5, "actors": {"ada": {"model": "ada.glb"}}}
    scores = {"a": EARLIER, "b": LATER, "cast": cast, "leaning": cast | {"choices": [{"do": "lean", "forward": 0.6}]}}
    inputs = {f"{name}.json": json.dumps(score).encode() for name, score in scores.items()}
    inputs |= {"walk.bvh": walk_bvh(), "paused.bvh": walk_bvh(paused=True), "skating.bvh": walk_bvh(travel=1.3)}
    for name, data in (inputs | {"hero.glb": hero(), "ada.glb": made("ada.glb"), "cut.json": b'{"seconds": '}).items():
        (folder / name).write_bytes(data)
    return lambda *arguments: in_process("compare", *arguments, cwd=folder)


def test_two_scores_are_lined_up_by_their_choices(run):
    report = json.loads(run("a.json", "b.json", "--json").stdout)
    assert report["frames"] == [[0, 0], list(WALK_FRAMES)]
    changes = [(each["change"], each["do"], each["who"]) for each in report["choices"]]
    assert changes == [
        ("moved", "walk", "rex"),
        ("removed", "crouch", "rex"),
        ("added", "walk", "rex"),
        ("added", "look", "rex"),
    ]


def test_a_score_with_a_cast_says_where_the_body_differs(run):
    lines = [" ".join(line.split()) for line in run("cast.json", "leaning.json").stdout.splitlines()]
    assert "added ada lean 0" in lines
    assert any(line.startswith("differs ada head 11 11 by 0.") for line in lines)


def test_two_clips_are_lined_up_by_their_plants(run):
    report = json.loads(run("walk.bvh", "paused.bvh", "--json").stdout)
    assert [b - a for a, b in report["frames"] if a > 18] == [PAUSE_FRAMES] * 5
    assert {each["change"] for each in report["choices"]} == {"moved", "changed"}


def test_the_exit_status_is_that_of_the_later_cut(run):
    worse, better = run("walk.bvh", "skating.bvh", "--json"), run("skating.bvh", "walk.bvh", "--json")
    slides = [
        next(each for each in json.loads(done.stdout)["findings"] if each["id"] == "slide") for done in (worse, better)
    ]
    assert [(each["change"], each["status"], each["before"]["status"]) for each in slides] == [
        ("worse", "fail", "pass"),
        ("better", "pass", "fail"),
    ]
    assert (worse.returncode, better.returncode) == (1, 0)
    assert "are the same" in run("walk.bvh", "walk.bvh").stdout


def test_clips_of_a_file_are_chosen_by_name_and_formats_may_differ(run):
    def clips(*arguments):
        report = json.loads(run(*arguments, "--json").stdout)
        return [(each["a"]["clip"], each["b"]["clip"]) for each in (report, *report["other_clips"])]

    assert clips("walk.bvh", "hero.glb", "--clip", "sound") == [("walk", "Rig|sound")]
    assert clips("hero.glb", "hero.glb", "--clip", "sound", "--clip", "skating") == [("Rig|sound", "Rig|skating")]
    assert clips("skating.bvh", "hero.glb") == [("skating", "Rig|skating")]
    assert len(clips("hero.glb", "hero.glb")) == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a.json", "walk.bvh"], "walk.bvh: this is not a score"),
        (["walk.bvh", "hero.glb"], "--clip"),
        (["walk.bvh", "hero.glb", "--clip", "snd"], "sound"),
        (["walk.bvh", "ada.glb"], "ada.glb: it has no animation"),
        (["cut.json", "a.json"], "cut.json"),
        (["a.json", "missing.json"], "missing.json"),
        (["a.json", "."], "this is a folder"),
        (["a.json", "b.json", "--clip", "walk"], "are for clips"),
    ],
)
def test_what_cannot_be_compared_gets_one_message(run, arguments, words):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr
