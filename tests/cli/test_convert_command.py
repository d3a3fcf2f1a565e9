"""`rigproof convert` on files and folders."""

import json

import pytest

from support.clips.clip_samples import Motion
from support.command_line import contents, in_process
from support.paths import FAULT_FILES

WALK = Motion.walk(cycles=1.5)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/walk.BVH").write_bytes(WALK.bvh())
    (tmp_path / "in/deep/two.glb").write_bytes(WALK.glb(WALK.edited(name="Rig|../Again")))
    (tmp_path / "in/own.vrma").write_bytes((FAULT_FILES / "walk.vrma").read_bytes())
    return tmp_path


def test_a_file_is_written_in_the_format_of_its_name_and_reported(folder):
    done = in_process("convert", "in/walk.BVH", "-o", "out.gltf", "--mirror", "--trim", "5:25", "--json", cwd=folder)
    report = json.loads(done.stdout)
    assert (done.returncode, report["output"], report["format"]) == (0, "out.gltf", "gltf")
    assert report["clips"][0]["after"]["frames"] == 20
    assert json.loads((folder / "out.gltf").read_bytes())["animations"][0]["name"] == "walk"


def test_a_folder_keeps_its_formats_or_takes_one_with_a_file_for_each_clip(folder):
    given = contents(folder / "in")
    assert in_process("convert", "in", "-o", "same", "--fps", "24", cwd=folder).returncode == 0
    assert contents(folder / "same").keys() == given.keys() == contents(folder / "in").keys()
    for _ in range(2):  # the second time it replaces its own files
        assert in_process("convert", "in", "-o", "out", "--to", "bvh", cwd=folder).returncode == 0
    assert set(contents(folder / "out")) == {"walk.bvh", "own.bvh", "deep/two-walk.bvh", "deep/two-Again.bvh"}
    assert len(json.loads(in_process("contacts", "in", "--json", cwd=folder).stdout)) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["in/walk.BVH", "-o", "in/walk.BVH", "--loop", "--force"], "inputs are never changed"),
        (["in", "-o", "in/deep"], "inputs are never changed"),
        (["in", "-o", "theirs", "--to", "glb"], "--force"),
        (["in", "-o", "all.glb"], "--to glb"),
        (["in/walk.BVH", "-o", "a.fbx"], ".glb, .gltf, .bvh or .vrma"),
        (["in/walk.BVH", "-o", "a.vrm"], "does not turn it into a VRM"),
        (["in/deep/two.glb", "-o", "a.bvh"], "--clip"),
        (["in", "-o", "out", "--trim", "x"], "10:90"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(folder, arguments, words):
    (folder / "theirs").mkdir()
    (folder / "theirs/walk.glb").write_bytes(b"mine")
    before = contents(folder)
    done = in_process("convert", *arguments, cwd=folder)
    assert (done.returncode, done.stderr.count(words)) == (2, 1)
    assert contents(folder) == before


def test_one_bad_file_and_two_of_one_name_stop_no_other(folder):
    (folder / "in/cut.glb").write_bytes(WALK.glb()[:500])
    (folder / "in/walk.glb").write_bytes(WALK.moved((1, 0, 0)).glb())
    done = in_process("convert", "in", "-o", "out", "--to", "glb", cwd=folder)
    assert (done.returncode, "two inputs" in done.stderr) == (2, True)
    assert set(contents(folder / "out")) == {"walk.glb", "own.glb", "deep/two.glb"}
