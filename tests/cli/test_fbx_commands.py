import json
import subprocess

import pytest

from rigproof.examples.clips import example_clips
from rigproof.formats.gltf import read_gltf
from rigproof.tools.fbx_parser import PARSER
from support.command_line import contents, in_process
from support.fbx.text_files import WALKER, Z_UP


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/Walker.FBX").write_bytes(WALKER)
    return tmp_path


def clips_in(path):
    return [each.name for each in read_gltf(path.read_bytes(), path.name).animations]


def test_a_folder_starts_the_parser_once_and_goes_on_after_a_bad_file(folder, monkeypatch):
    (folder / "in/a_cut.fbx").write_bytes(WALKER[:40_000])
    (folder / "in/z_up.fbx").write_bytes(Z_UP)
    PARSER.stop()
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda command, **rest: started.append(command) or popen(command, **rest))
    done = in_process("check", "in", "--json", cwd=folder)
    walker, cut, z_up = json.loads(done.stdout)
    assert (done.returncode, walker["verdict"], cut["verdict"], z_up["verdict"]) == (2, "pass", "unreadable", "pass")
    assert done.stderr.count("cut short") == 1
    assert sum("serve.mjs" in " ".join(map(str, command)) for command in started) == 1
    assert '"skin.png"' in next(each["message"] for each in z_up["findings"] if each["id"] == "structure")


def test_an_oversized_file_is_refused_unread(folder):
    with (folder / "huge.fbx").open("wb") as sparse:
        sparse.truncate(900 * 2**20)
    assert "0.9 GB, and the limit is 0.5 GB" in in_process("check", "huge.fbx", cwd=folder).stderr


@pytest.mark.parametrize("command", ["fix", "lock", "convert"])
def test_what_is_written_for_an_fbx_is_a_glb_with_no_local_path(folder, command):
    assert in_process(command, "in", "-o", "out", cwd=folder).returncode in (0, 1)
    assert clips_in(folder / "out/Walker.glb") == ["Walker"]
    assert not any(b"private-job" in data for data in contents(folder / "out").values())
    assert in_process(command, "in/Walker.FBX", "-o", "other.fbx", cwd=folder).returncode == 2
    assert not (folder / "other.fbx").exists()


def test_an_fbx_and_a_glb_of_one_name_both_get_an_output(folder):
    in_process("convert", "in/Walker.FBX", "-o", "in/Walker.glb", cwd=folder)
    assert in_process("fix", "in", "-o", "out", cwd=folder).returncode == 0
    assert sorted(path.name for path in (folder / "out").glob("*.glb")) == ["Walker.FBX.glb", "Walker.glb"]


def test_its_sidecar_is_read_and_its_losses_are_told_with_its_clips(folder):
    (folder / "in/z_up.fbx").write_bytes(Z_UP)
    (clip,) = json.loads(in_process("contacts", "in/z_up.fbx", "--json", cwd=folder).stdout)["clips"]
    assert [each["status"] for each in clip["findings"] if "skin.png" in each["message"]] == ["warn"]
    (folder / "in/Walker.rig.json").write_text('{"roles": {"head": "mixamorig:Neck"}}')
    (report,) = json.loads(in_process("check", "in/Walker.FBX", "--json", cwd=folder).stdout)
    assert report["roles"]["head"]["name"] == "mixamorig:Neck"


def test_motion_goes_from_an_fbx_and_onto_one(folder):
    (folder / "step.bvh").write_bytes(next(data for name, data in example_clips().items() if name.endswith(".bvh")))
    (folder / "jog.fbx").write_bytes(Z_UP)
    in_process("retarget", "step.bvh", "jog.fbx", "--onto", "in/Walker.FBX", "-o", "hero.glb", cwd=folder)
    assert sorted(clips_in(folder / "hero.glb")) == ["Walker", "jog", "step"]


def test_a_score_casts_an_fbx(folder):
    actor = {"model": "in/Walker.FBX", "position": [0, 0]}
    (folder / "score.json").write_text(json.dumps({"version": 1, "seconds": 0.3, "actors": {"ann": actor}}))
    done = in_process("perform", "score.json", "-o", "out", cwd=folder)
    assert done.returncode in (0, 1), done.stderr
    performance = (folder / "out/performance.glb").read_bytes()
    assert "ann_mixamorig:Hips" in read_gltf(performance, "performance.glb").model.skeleton.names
    assert b"private-job" not in performance
