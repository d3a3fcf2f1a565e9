import json
import shutil
from xml.etree import ElementTree

import pytest

from rigproof.examples.characters import example_characters
from support.command_line import contents, in_process, rigproof

WAIVER = '[[waivers]]\nglob = "*backwards*"\nfinding = "facing"\nmeasured = {}\nreason = "Seen from <behind>."\n'


@pytest.fixture
def cast(tmp_path):
    (tmp_path / "cast" / "extras").mkdir(parents=True)
    for name, data in example_characters().items():
        (tmp_path / "cast" / ("extras" if "backwards" in name else "") / name).write_bytes(data)
    (tmp_path / "rigproof.toml").write_text('[[characters]]\nglob = "*.glb"\nheight = 1.75\n')
    return tmp_path / "cast"


def statuses(done):
    (report,) = json.loads(done.stdout)
    return {finding["id"]: finding["status"] for finding in report["findings"]}


def test_a_roster_is_listed_worst_first_and_written_as_junit(cast):
    (cast / "old\x01.fbx").write_bytes(b"Kaydara FBX Binary  \0")
    done = rigproof("check", "cast", "--junit", "out/report.xml", cwd=cast.parent)
    assert (done.returncode, "cut short" in done.stderr) == (2, True)
    assert [line.split()[0] for line in done.stdout.splitlines()[-5:-1]] == ["unreadable", "fixable", "fixable", "pass"]
    root = ElementTree.parse(cast.parent / "out/report.xml").getroot()
    assert (root.get("errors"), root.get("failures"), len(root)) == ("1", "3", 4)
    assert {case.get("name") for case in root.iterfind(".//testcase[failure]")} == {"posture", "scale", "facing"}


def test_fix_repairs_a_tree_to_the_rosters_height_and_changes_no_input(cast):
    before = contents(cast)
    assert in_process("fix", "cast", "-o", "fixed", cwd=cast.parent).returncode == 0
    assert contents(cast) == before
    reports = json.loads(in_process("check", cast.parent / "fixed", "--json").stdout)
    assert [(each["verdict"], round(each["height_m"], 2)) for each in reports] == [("pass", 1.75)] * 3
    assert (cast.parent / "fixed/extras/courier_backwards.rig.json").is_file()
    in_process("fix", "fixed", "-o", "again", cwd=cast.parent)
    assert contents(cast.parent / "again") == contents(cast.parent / "fixed")


def test_a_waived_fault_passes_ci_is_not_repaired_and_fails_again_when_worse(cast):
    model = cast / "extras" / "courier_backwards.glb"
    (cast / "rigproof.toml").write_text(WAIVER.format(180))
    done = in_process("check", model, "--json")
    assert (done.returncode, statuses(done)["facing"]) == (0, "waived")
    assert in_process("fix", model, "-o", cast.parent / "out.gltf").returncode == 0
    assert statuses(in_process("check", cast.parent / "out.gltf", "--json"))["facing"] == "fail"
    (cast / "rigproof.toml").write_text(WAIVER.format(90))
    done = in_process("check", model, "--json")
    assert (done.returncode, statuses(done)["facing"]) == (1, "fail")


def test_a_role_that_the_roster_requires_must_be_there(cast):
    (cast / "rigproof.toml").write_text('[[characters]]\nglob = "*"\nrequired_roles = ["leftLittleDistal"]')
    assert statuses(in_process("check", cast / "courier.glb", "--json"))["roles"] == "fail"


def test_a_correction_in_the_written_sidecar_survives_a_second_run(cast):
    arguments = ("fix", cast / "courier_toppled.glb", "-o", cast.parent / "out.glb", "--rename-bones", "godot")
    in_process(*arguments)
    sidecar = json.loads((cast.parent / "out.rig.json").read_bytes())
    (cast.parent / "out.rig.json").write_text(
        json.dumps(sidecar | {"roles": {"neck": None, "leftHand": "LeftHand"}, "notes": "mine"})
    )
    assert in_process(*arguments).returncode == 0
    sidecar = json.loads((cast.parent / "out.rig.json").read_bytes())
    assert (sidecar["roles"]["neck"], sidecar["notes"]) == (None, "mine")


@pytest.mark.parametrize(
    ("given", "out"),
    [
        ("courier.glb", "courier.glb"),
        ("courier.glb", "."),
        ("courier.glb", "link.glb"),
        (".", "extras"),
        ("courier.glb", "a.fbx"),
    ],
)
def test_fix_never_writes_over_an_input(cast, given, out):
    (cast / "link.glb").symlink_to("courier.glb")
    before = contents(cast)
    assert in_process("fix", given, "-o", out, cwd=cast).returncode == 2
    assert contents(cast) == before


def test_two_characters_of_one_name_do_not_share_a_written_sidecar(cast):
    shutil.copy(cast / "courier_toppled.glb", cast / "courier.vrm")
    done = in_process("fix", cast, "-o", cast.parent / "out")
    assert (done.returncode, "Rename one" in done.stderr) == (2, True)
    assert (cast.parent / "out/courier.glb").exists()


def test_a_slip_in_the_roster_is_told_once_with_its_path(cast):
    (cast / "rigproof.toml").write_text('[[characters]]\nglob = "*"\nhieght = 2')
    done = in_process("check", "cast", cwd=cast.parent)
    assert (done.returncode, done.stderr.count("cast/rigproof.toml, line 3")) == (2, 1)


def test_a_rejected_file_is_not_written(corpus, tmp_path):
    shutil.copytree(corpus / "gltf-conformance" / "SimpleSparseAccessor", tmp_path / "prop")
    done = in_process("fix", "prop", "-o", "out", "--json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)[0]["verdict"], (tmp_path / "out").exists()) == (
        1,
        "rejected",
        False,
    )
