import json

import pytest

from support.clips.clip_samples import Motion, failed, measured
from support.command_line import contents, in_process, rigproof

SLIDING = Motion.walk(travel=1.2)


@pytest.fixture
def folder(tmp_path):
    (clips := tmp_path / "my clips é").mkdir()
    (clips / "Slide.BVH").write_bytes(SLIDING.bvh())
    (clips / "sound.glb").write_bytes(Motion.walk().glb())
    return clips


def test_contacts_prints_the_plants_and_fails_on_a_slide(folder):
    done = rigproof("contacts", folder / "Slide.BVH")
    assert done.returncode == 1
    assert all(words in done.stdout for words in ("leftFoot", "33–53", "centimetres", "rigproof lock"))


def test_the_json_has_the_agreed_shape(folder):
    done = in_process("contacts", folder / "sound.glb", "--json", "--clip", "walk")
    [clip] = json.loads(done.stdout)["clips"]
    assert (done.returncode, clip["name"], clip["fps"], clip["frames"]) == (0, "walk", 30, 113)
    assert {"first", "last", "drift_m"} <= set(clip["feet"]["leftFoot"]["plants"][0])
    assert {"id", "status", "measured", "limit", "message"} <= set(clip["findings"][0])


def test_several_clips_may_be_named(tmp_path):
    (path := tmp_path / "a.glb").write_bytes(SLIDING.glb(SLIDING.edited(name="run"), SLIDING.edited(name="limp")))
    done = in_process("contacts", path, "--json", "--clip", "limp", "--clip", "walk")
    assert [clip["name"] for clip in json.loads(done.stdout)["clips"]] == ["limp", "walk"]


def test_a_saved_contacts_file_is_obeyed_by_lock_and_never_overwritten(folder, tmp_path):
    clip, saved = folder / "Slide.BVH", folder / "Slide.contacts.json"
    in_process("contacts", clip, "--save")
    edits = json.loads(saved.read_bytes())
    edits["clips"]["Slide"]["feet"]["leftFoot"]["free"] = [[0, 112]]
    saved.write_text(json.dumps(edits))
    assert in_process("contacts", clip, "--save").returncode == 2
    assert json.loads(saved.read_bytes()) == edits
    assert in_process("lock", clip, "-o", tmp_path / "out.glb").returncode == 0
    feet = measured((tmp_path / "out.glb").read_bytes())["feet"]
    assert [feet[role]["plants"][1]["drift_m"] > 0.05 for role in ("leftFoot", "rightFoot")] == [True, False]


def test_one_bad_file_does_not_stop_a_folder(folder, tmp_path):
    (folder / "broken.bvh").write_bytes(SLIDING.bvh()[:500])
    before = contents(folder)
    done = in_process("lock", folder, "-o", tmp_path / "out", "--json")
    assert (done.returncode, len(json.loads(done.stdout))) == (2, 3)
    assert "broken.bvh" in done.stderr
    assert {name: failed(measured(data)) for name, data in contents(tmp_path / "out").items()} == {
        "Slide.BVH": [],
        "sound.glb": [],
    }
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-o", "Slide.BVH"], "never changed"),
        (["-o", "out.fbx"], ".glb, .bvh or .vrma"),
        (["-o", "o.bvh", "--units=x"], "cm"),
    ],
)
def test_bad_usage_writes_nothing(folder, arguments, words):
    before = contents(folder)
    done = in_process("lock", "Slide.BVH", *arguments, cwd=folder)
    assert (done.returncode, contents(folder)) == (2, before)
    assert words in done.stderr
