import json
import re

import numpy as np
import pytest

from rigproof.formats.gltf import read_gltf
from rigproof.formats.gltf.packing import WHITE_PIXEL
from rigproof.jobs import retarget as job
from rigproof.jobs import retarget_library
from support.clips.retarget_project import WALK, courier, library, quadruped, write_tree
from support.command_line import contents, in_process
from support.gltf.gltf_samples import Sample
from support.paths import MANUAL

PAIR = {"walk.bvh": WALK, "hero.glb": courier()}


def retarget(folder, *arguments):
    return in_process("retarget", *arguments, cwd=folder)


def clips_in(path):
    return [each.name for each in read_gltf(path.read_bytes(), path.name).animations]


def test_the_manuals_first_pair_passes(tmp_path):
    page = (MANUAL / "retarget.md").read_text("utf-8")
    first, second = (in_process(*line.split(), cwd=tmp_path) for line in re.findall(r"(?m)^rigproof (.*)", page)[:2])
    assert (first.returncode, second.returncode) == (0, 0), second.stdout
    assert "The soles hold still" in second.stdout
    assert clips_in(tmp_path / "courier_walking.glb") == ["sliding_walk"]


def test_folders_give_a_file_a_character_and_bad_files_stop_nothing(tmp_path, monkeypatch):
    external = Sample(courier())
    cast = {"a.glb": courier(), "sub/b.gltf": external.gltf("b.bin"), "sub/b.bin": bytes(external.data)}
    cast |= {"broken.glb": b"glTF", "dog.glb": quadruped().glb(clip=False), "a.rig.json": '{"version": 1}'}
    clips = {
        "walk.bvh": WALK,
        "set.glb": library("Idle", "walk"),
        "cut.bvh": "HIERARCHY",
        "trot.glb": quadruped().glb(),
    }
    write_tree(tmp_path / "cast", cast)
    write_tree(tmp_path / "clips", clips | {"no clips.glb": courier()})
    analysed, analyse = [], retarget_library.analyse
    monkeypatch.setattr(retarget_library, "analyse", lambda *given: analysed.append(1) or analyse(*given))
    done = retarget(tmp_path, "clips", "--onto", "cast", "-o", "out", "--json")
    assert (done.returncode, len(analysed)) == (2, 4)
    assert [line.split(",")[0].split(":")[0] for line in done.stderr.splitlines()] == [
        "clips/cut.bvh",
        "cast/broken.glb",
    ]
    assert sorted(contents(tmp_path / "out")) == ["a.glb", "a.rig.json", "dog.glb", "sub/b.gltf"]
    assert clips_in(tmp_path / "out/a.glb") == clips_in(tmp_path / "out/sub/b.gltf") == ["Idle", "walk", "walk (2)"]
    entries = {each["file"]: each for each in json.loads(done.stdout)}
    assert (entries["cast/broken.glb"]["output"], entries["cast/a.glb"]["output"]) == (None, "out/a.glb")
    assert [each["source_file"] for each in entries["cast/dog.glb"]["clips"]] == ["clips/trot.glb"]
    assert [(each["id"], each["status"]) for each in entries["cast/a.glb"]["findings"]] == [
        ("read", "fail"),
        ("body", "skipped"),
    ]


def test_the_table_has_the_worst_first_and_a_waiver_is_obeyed(tmp_path, monkeypatch):
    def prove(source, *_):
        return [job.Finding.at_most("skate", {"Fine": 0.01, "Bad": 0.03, "Worse": 0.09}[source.clip.name], 0.02, "")]

    monkeypatch.setattr(job, "prove", prove)
    write_tree(tmp_path, {"set.glb": library("Fine", "Bad", "Worse"), "hero.glb": courier()})
    arguments = ("set.glb", "--onto", "hero.glb", "-o", "out.glb")
    done = retarget(tmp_path, *arguments)
    assert (done.returncode, re.findall(r"hero.glb +(\w+)", done.stdout)) == (1, ["Worse", "Bad", "Fine"])
    waiver = '[[waivers]]\nglob = "hero.glb"\nfinding = "skate"\nmeasured = 0.03\nreason = "Ice."'
    write_tree(tmp_path, {"rigproof.toml": waiver})
    clips = json.loads(retarget(tmp_path, *arguments, "--json").stdout)["clips"]
    assert [each["status"] for each in clips] == ["pass", "waived", "fail"]


def test_a_fault_of_ours_in_one_clip_costs_no_other(tmp_path, monkeypatch):
    real = job.retarget_clip
    monkeypatch.setattr(job, "retarget_clip", lambda s, *a, **k: 1 / 0 if s.clip.name == "B" else real(s, *a, **k))
    write_tree(tmp_path, {"set.glb": library("A", "B"), "hero.glb": courier()})
    done = retarget(tmp_path, "set.glb", "--onto", "hero.glb", "-o", "out.glb")
    assert (done.returncode, clips_in(tmp_path / "out.glb")) == (2, ["A"])
    assert "set.glb, B on hero.glb: Rigproof stumbled" in done.stderr


def test_a_chosen_clip_whose_file_is_damaged_stops_no_other(tmp_path):
    write_tree(tmp_path, PAIR | {"run.bvh": "HIERARCHY"})
    done = retarget(tmp_path, "walk.bvh", "run.bvh", "--onto", "hero.glb", "-o", "a.glb", "--clip=run", "--clip=walk")
    assert (done.returncode, clips_in(tmp_path / "a.glb")) == (2, ["walk"])


def test_a_clip_is_chosen_among_all_the_files_and_read_as_its_neighbours_say(tmp_path):
    rule = '[[clips]]\nglob = "walk.bvh"\nfps = 60'
    edits = '{"feet": {"leftFoot": {"plants": [[3, 9]]}}}'
    write_tree(tmp_path, PAIR | {"set.glb": library("Rig|Run", "Idle"), "rigproof.toml": rule})
    write_tree(tmp_path, {"walk.contacts.json": edits})
    arguments = ("walk.bvh", "set.glb", "--onto", "hero.glb", "-o", "out.glb", "--json")
    walk, run = json.loads(retarget(tmp_path, *arguments, "--clip", "run", "--clip", "w*", "--in-place").stdout)[
        "clips"
    ]
    assert (walk["name"], walk["fps"], walk["in_place"], run["name"]) == ("walk", 60, True, "Rig|Run")
    assert [each["frame"] for each in walk["events"] if each["part"] == "leftFoot"] == [3, 10]
    (run,) = json.loads(retarget(tmp_path, *arguments, "--clip", "run", "--root-motion").stdout)["clips"]
    assert (run["in_place"], run["speed_m_s"]) == (False, pytest.approx(1, abs=0.1))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("walk.bvh --onto hero.glb -o hero.glb", "is an input"),
        ("walk.bvh --onto hero.glb -o . --force", "is an input"),
        ("walk.bvh --onto hero.glb -o mine", "no record that Rigproof wrote it"),
        ("walk.bvh --onto mine -o mine/out", "is within mine"),
        ("walk.bvh --onto mine -o out.glb", "-o needs a folder"),
        ("walk.bvh --onto hero.glb -o out.fbx", "-o needs a name that ends in .glb"),
        ("walk.bvh mine/set.glb --onto hero.glb -o out.vrma", "there are 2 clips, and a .vrma file plays one"),
        ("walk.bvh --onto hero.glb -o out.vrm", "does not turn it into a VRM"),
        ("walk.bvh --onto hero.glb -o out.glb --clip wlak", 'Did you mean "walk"?'),
        ("walk.bvh --onto hero.glb -o out.glb --in-place --root-motion", "either in place or"),
        ("walk.bvh --onto hero.glb -o out.glb --hold rilfe", 'Did you mean "rifle"?'),
        ("walk.bvh --onto heor.glb -o out.glb", 'Did you mean "hero.glb"'),
        ("hero.glb --onto walk.bvh -o out.glb", "Give the clips first"),
        ("trot.glb --onto hero.glb -o out.glb", "the clip is of a quadruped and the character is a biped"),
    ],
)
def test_a_refusal_is_one_message_and_writes_nothing(tmp_path, arguments, words):
    write_tree(tmp_path, PAIR | {"mine/hero.glb": courier(), "trot.glb": quadruped().glb()})
    write_tree(tmp_path, {"mine/set.glb": library("Idle")})
    before, done = contents(tmp_path), retarget(tmp_path, *arguments.split())
    assert (done.returncode, len(done.stderr.splitlines()), contents(tmp_path)) == (2, 1, before), done.stderr
    assert words in done.stderr


def test_a_folder_of_clips_goes_on_a_character_beside_the_output(tmp_path):
    write_tree(tmp_path, {"clips/walk.bvh": WALK, "hero.glb": courier()})
    retarget(tmp_path, "clips", "clips/walk.bvh", "--onto", "hero.glb", "-o", "out")
    assert clips_in(tmp_path / "out/hero.glb") == ["walk"]


def test_a_texture_goes_into_the_file_or_is_named_as_missing(tmp_path):
    model = Sample(courier())
    model.json |= {"images": [{"uri": "skin tone.png"}], "textures": [{"source": 0}]}
    model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": 0}
    model.primitive["attributes"]["TEXCOORD_0"] = model.accessor(np.zeros((model.json["accessors"][0]["count"], 2)))
    write_tree(tmp_path, {"walk.bvh": WALK, "hero.gltf": model.gltf()})
    arguments = ("walk.bvh", "--onto", "hero.gltf", "-o", "out/a.glb")
    assert '"skin tone.png", which is missing' in retarget(tmp_path, *arguments).stdout
    assert "missing" not in retarget(write_tree(tmp_path, {"skin tone.png": WHITE_PIXEL}), *arguments).stdout
    assert WHITE_PIXEL in (tmp_path / "out/a.glb").read_bytes()


def test_a_licence_that_forbids_changes_is_named_until_its_owner_allows_them(tmp_path):
    model = Sample(courier())
    model.json["extensions"] = {"VRMC_vrm": {"specVersion": "1.0", "meta": {"authors": ["Ann"]}}}
    write_tree(tmp_path, {"walk.bvh": WALK, "a.vrm": model.glb()})
    arguments = ("walk.bvh", "--onto", "a.vrm", "-o", "b.vrm")
    assert "a.vrm: Its licence forbids changes. Ask Ann" in retarget(tmp_path, *arguments).stdout
    write_tree(tmp_path, {"rigproof.toml": '[[characters]]\nglob = "a.vrm"\nowner_allows = true'})
    entry = json.loads(retarget(tmp_path, *arguments, "--json").stdout)
    assert (entry["output"], entry["licence"]) == ("b.vrm", None)


@pytest.mark.parametrize("out", ["out.vrma", "out.bvh"])
def test_a_clip_alone_is_written_on_the_characters_skeleton_with_its_feet_held(tmp_path, out):
    done = retarget(write_tree(tmp_path, PAIR), "walk.bvh", "--onto", "hero.glb", "-o", out, "--json")
    found = {each["id"]: each["status"] for each in json.loads(done.stdout)["clips"][0]["findings"]}
    assert (done.returncode, found["skate"], found["pose"]) == (0, "pass", "pass")
    (clip,) = json.loads(in_process("contacts", out, "--json", cwd=tmp_path).stdout)["clips"]
    assert {each["id"]: each["status"] for each in clip["findings"]}["slide"] == "pass"
    assert (b"VRMC_vrm_animation" if out.endswith("vrma") else b"HIERARCHY") in (tmp_path / out).read_bytes()
