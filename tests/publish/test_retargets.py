"""`[[retarget]]` in rigproof.toml, and the pages that it gives."""

import json
import re
from types import SimpleNamespace

import pytest

from rigproof.errors import InputError
from rigproof.formats.gltf import read_gltf
from rigproof.jobs import retarget_library
from rigproof.publish.cache import parcel_of, subject_files, subject_key
from rigproof.publish.kinds.retarget.pages import table_of
from rigproof.publish.pairings import analyse_motions, with_pairings
from rigproof.publish.sources import find_sources
from rigproof.publish.subject import Options
from rigproof.workers import InProcess
from support.clips.retarget_project import WALK, courier, library, write_tree
from support.gltf.gltf_samples import Sample

RULE = '[[retarget]]\nmotion = "clips"\nonto = "cast"\n'
PROJECT = {"cast/a.glb": courier(), "clips/walk.bvh": WALK, "rigproof.toml": RULE}


def paired(*inputs):
    found = with_pairings(find_sources(inputs))
    return [each for each in found.sources if each.kind == "retargets"], found.notices


def made(root):
    """Each character's subject and files."""
    sources, options = paired(root)[0], Options()
    libraries = analyse_motions(sources, options, InProcess())
    return [
        subject_files(each, parcel_of(each, options), "", options, *(libraries[one.reading] for one in each.pairings))
        for each in sources
    ]


def test_the_example_pair_passes_and_is_on_the_front_page_and_in_the_table(example_site):
    report = json.loads((example_site / "retargets/courier/data/retarget.json").read_bytes())
    assert [(clip["name"], clip["status"]) for clip in report["clips"]] == [("sliding_walk", "pass")]
    lanes = json.loads((example_site / "retargets/courier/data/0.json").read_bytes())
    skate = next(each for each in lanes["findings"] if each["id"] == "skate")
    worst = max(plant["drift_m"] for foot in lanes["feet"] for plant in foot["plants"])
    assert (worst, lanes["max_drift_m"]) == pytest.approx((skate["measured"], skate["limit"]), abs=1e-5)
    assert 'href="retargets/courier/"' in (example_site / "index.html").read_text()
    assert "retargets/courier/#clip=sliding_walk" in (example_site / "retargets/index.html").read_text()


def test_each_character_gets_every_rules_clips_from_one_analysis_and_nothing_private(tmp_path, monkeypatch):
    rules = (
        RULE
        + 'clip = "walk"\n[[retarget]]\nmotion = "set.glb"\nonto = "b.glb"\nclip = ["Run", "Rnu"]\nroot_motion = true'
    )
    files = {"cast/b.glb": courier(), "set.glb": library("Run", "Idle"), "clips/cut.bvh": "HIERARCHY"}
    files |= {"clips/walk.bvh": b"# Copyright 2020 Ann\n# take 3, for Project Secret\n" + WALK, "rigproof.toml": rules}
    analysed, analyse = [], retarget_library.analyse
    monkeypatch.setattr(retarget_library, "analyse", lambda *given: analysed.append(1) or analyse(*given))
    (first, _), (second, written) = made(write_tree(tmp_path, PROJECT | files))
    assert (len(analysed), [clip["name"] for clip in first.facts["clips"]]) == (2, ["walk"])
    walk, run = (each["extras"]["rigproof"] for each in read_gltf(written["animated.glb"], "b.glb").json["animations"])
    assert (walk["credit"], run["in_place"], bool(run["events"])) == (["Copyright 2020 Ann"], False, True)
    assert second.facts["credit"]["copyright"] == ["Copyright 2020 Ann"]
    assert list(second.facts["unreadable"]) == ["clips/cut.bvh", "Rnu"]
    assert not any(re.search(b"Secret|" + re.escape(bytes(tmp_path)), data) for data in written.values())


def test_motion_that_may_not_be_redistributed_withholds_the_result_until_its_owner_allows(tmp_path):
    motion = Sample(library("Walk"))
    motion.json["extensions"] = {"VRM": {"meta": {"author": "Ann", "licenseName": "Redistribution_Prohibited"}}}
    write_tree(tmp_path, {"cast/a.glb": courier(), "clips/set.glb": motion.glb(), "rigproof.toml": RULE})
    [(subject, written)] = made(tmp_path)
    assert (subject.facts["credit"]["authors"], bool(subject.facts["credit"]["withheld"])) == (["Ann"], True)
    assert {name.rpartition(".")[2] for name in written} == {"jpg", "json"}
    assert not any(name.startswith("motion/") for name in written)
    write_tree(tmp_path, {"rigproof.toml": RULE + '[[characters]]\nglob = "set.glb"\nowner_allows = true'})
    assert "animated.glb" in made(tmp_path)[0][1]


def test_it_is_made_again_when_anything_that_the_motion_is_read_from_changes(tmp_path):
    external = Sample(library("Run"))
    write_tree(tmp_path, PROJECT | {"clips/set.gltf": external.gltf("set.bin"), "clips/set.bin": bytes(external.data)})
    changes = [{}, {"clips/set.bin": bytes(len(external.data))}, {"clips/walk.contacts.json": "{}"}]
    changes += [{"clips/walk.rig.json": "{}"}, {"clips/walk.bvh": WALK + b"\n"}, {"clips/more.bvh": WALK}]
    changes += [{"rigproof.toml": RULE + more} for more in ("in_place = true", '[[clips]]\nglob = "*.bvh"\nfps = 60')]
    keys = [
        subject_key(paired(write_tree(tmp_path, change))[0][0], Options()) for change in (*changes, {"x.bvh": WALK})
    ]
    assert (len(set(keys)), keys[-1]) == (len(changes), keys[-2])


def test_motion_that_the_build_was_not_given_is_not_taken(tmp_path):
    sources, (notice,) = paired(write_tree(tmp_path, PROJECT) / "cast")
    assert (sources, notice.status) == ([], "skipped")
    assert "no file of clips among the inputs matches clips" in notice.message


def test_a_rule_that_contradicts_itself_is_refused_with_its_line(tmp_path):
    write_tree(tmp_path, PROJECT | {"rigproof.toml": RULE + "in_place = true\nroot_motion = true"})
    with pytest.raises(InputError, match=r"line 5.*either in place or"):
        subject_key(find_sources([tmp_path]).sources[0], Options())


def test_the_table_has_the_worst_character_and_the_worst_clip_first():
    def character(**statuses):
        clips = [
            {"source_file": "set.glb", "source_name": name, "status": status, "badness": [len(status), 0]}
            for name, status in statuses.items()
        ]
        return SimpleNamespace(facts={"clips": clips})

    good, bad = character(idle="pass", run="warn"), character(idle="pass", run="fail", roll="fail")
    table = table_of([good, bad])
    assert (table.clips, [row[0] for row in table.rows]) == (["run", "roll", "idle"], [bad, good])
    assert [cell and cell["status"] for cell in table.rows[1][1]] == ["warn", None, "pass"]
