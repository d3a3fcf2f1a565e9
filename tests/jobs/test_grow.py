import base64
import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from rigproof.character.cloth import missing_chains
from rigproof.character.cloth.merged_mesh import merge_meshes
from rigproof.character.cloth.skin_weights import blended
from rigproof.decoders import DECODERS
from rigproof.formats.gltf import read_gltf, write_glb
from rigproof.jobs.fix import fix
from rigproof.model import Clip, Model
from rigproof.tools import programs
from support.characters import wardrobe
from support.characters.wardrobe import COURIER, character_of, dressed, split, worn
from support.command_line import in_process
from support.gltf.gltf_samples import Sample
from support.gltf.whole_file_faults import wrapped
from support.node.gltf_peers import ask_peers
from support.paths import NODE_SCRIPTS

OUTFIT = dressed(worn(wardrobe.forked(), "Head"), worn(wardrobe.skirt(), "Hips"))


class Grown:
    def __init__(self, data, file="test.glb", **options):
        self.data, self.report = data, fix(data, file, decoders=DECODERS, grow_chains=True, **options)
        self.character = character_of(self.report.model_bytes, decoders=DECODERS)
        self.merged, self.chains = merge_meshes(self.character), self.character.model.springs.chains
        self.names = [chain.name for chain in self.chains]
        self.lines = [self.character.rest.at[list(chain.nodes)] for chain in self.chains]
        self.points = self.merged.in_world(self.merged.points)
        self.swing = self.on(self.chains)
        self.cloth = next(finding for finding in self.report.after.findings if finding.id == "cloth")

    def on(self, chains):
        nodes = [node for chain in chains for node in chain.nodes]
        return self.merged.weight_on(np.isin(np.arange(len(self.merged.joints)), nodes)) * self.merged.drawn

    def swung_meshes(self):
        parts = zip(self.character.model.meshes, np.split(self.swing, self.merged.starts[1:-1]), strict=True)
        return {mesh.name for mesh, swing in parts if swing.any()}


@pytest.fixture(scope="module")
def outfit():
    return Grown(OUTFIT)


@pytest.fixture(scope="module")
def godette(corpus):
    original = (corpus / "characters/godette.vrm").read_bytes()
    return character_of(original), Grown(wardrobe.stripped(original), "godette.vrm")


@pytest.mark.parametrize("surface", [wardrobe.ponytail(), split(wardrobe.ponytail())])
def test_a_ponytail_gets_one_chain_from_the_head_to_its_tip_and_the_head_keeps_a_share(surface):
    grown = Grown(dressed(worn(surface, "Head")))
    (line,) = grown.lines
    assert grown.character.model.skeleton.parents[grown.chains[0].nodes[0]] == grown.character.roles["head"]
    assert np.linalg.norm(line[0] - wardrobe.SKULL) < 0.18
    assert np.linalg.norm(line[-1] - (0, 1.25, -0.32)) < 0.03
    assert not grown.swing[grown.points[:, 1] > 1.66].any()
    assert 0.8 < grown.swing.max() < 0.86
    assert (grown.cloth.status, grown.swung_meshes()) == ("pass", {"Part"})


@pytest.mark.parametrize("surface", [wardrobe.forked(), wardrobe.forked_in_pieces()])
def test_each_prong_of_a_fork_gets_a_chain_that_leaves_the_other_alone(surface):
    grown = Grown(dressed(worn(surface, "Head")))
    assert sorted(np.sign(line[-1, 0]) for line in grown.lines) == [-1, 1]
    for chain, line in zip(grown.chains, grown.lines, strict=True):
        tips = grown.points[:, 1] < 1.35
        assert set(np.sign(grown.points[tips & (grown.on([chain]) > 0), 0])) == {np.sign(line[-1, 0])}
    assert grown.cloth.status == "pass"


def test_a_skirt_gets_an_even_ring_of_chains_that_share_the_cloth_between_them(outfit):
    ring = [chain for chain in outfit.chains if chain.name.startswith("Skirt")]
    hems = outfit.character.rest.at[[chain.nodes[-1] for chain in ring]]
    steps = np.diff(np.sort(np.arctan2(hems[:, 0], hems[:, 2])))
    assert len(ring) == 12
    assert steps == pytest.approx(2 * np.pi / len(ring), rel=0.15)
    assert hems[:, 1] == pytest.approx(0.55, abs=0.02)
    shares = np.array([outfit.on([chain]) for chain in ring])[:, -36:]
    assert shares.sum(axis=0) == pytest.approx(0.85, abs=0.01)
    assert np.abs(shares - np.roll(shares, 1, axis=1)).max() < 0.35
    assert not outfit.on(ring)[outfit.points[:, 1] > 0.93].any()


def test_hair_of_a_piece_with_the_head_swings_and_the_head_does_not():
    grown = Grown(dressed(worn(wardrobe.head_with_tail(), "Head"), headless=True))
    assert grown.names == ["Hair_1"]
    assert not grown.swing[np.linalg.norm(grown.points - wardrobe.SKULL, axis=1) < 0.12].any()


def test_a_cape_gets_chains_abreast_and_a_badge_on_it_goes_along():
    badge = wardrobe.rings([(0, 0.8, -0.355), (0, 0.78, -0.355)], [0.01, 0.01], columns=6)
    grown = Grown(dressed(worn(wardrobe.cape(), "Chest"), worn(badge, "Chest", "Badge")))
    assert grown.names == ["Cape_1", "Cape_2", "Cape_3"]
    assert grown.swing[-12:] == pytest.approx(0.85, abs=0.01)


def test_a_sword_a_helmet_a_horn_and_tight_clothes_are_left_alone_without_their_names():
    parts = {wardrobe.sword: "Hips", wardrobe.shirt: "Spine", wardrobe.shorts: "Hips", wardrobe.horn: "Head"}
    helmet = worn(wardrobe.dome(0.135, 125, (50, 310)), "Head")
    data = dressed(helmet, *(worn(make(), bone) for make, bone in parts.items()))
    report = fix(data, "test.glb", grow_chains=True)
    assert report.model_bytes == data
    assert report.changes == ("Grew no chains: it has no loose hair or cloth without bones.",)


def test_a_name_settles_what_the_shape_leaves_open():
    assert Grown(dressed(worn(wardrobe.sword(), "Hips", "Sash"))).names == ["Cloth_1"]
    assert not Grown(dressed(worn(wardrobe.ponytail(), "Head", "HelmetSpike"))).names


def test_a_chain_that_fails_on_the_written_file_is_taken_back_by_name(monkeypatch):
    def misfit(clumps):
        first, *others = fit(clumps)
        return [replace(first, joints=first.joints + np.array([0.3, 0, 0])), *others]

    fit = missing_chains.fit_chains
    monkeypatch.setattr(missing_chains, "fit_chains", misfit)
    grown = Grown(dressed(worn(wardrobe.ponytail(), "Head", "Tail"), worn(wardrobe.cape(), "Chest", "Cape")))
    assert grown.report.changes[1].startswith('Took back "Hair_1", which lies')
    assert not [name for name in grown.character.model.skeleton.names if name.startswith("Hair")]
    assert (grown.cloth.status, grown.swung_meshes()) == ("pass", {"Cape"})


def test_growing_again_changes_nothing(outfit):
    assert fix(outfit.report.model_bytes, "test.glb", grow_chains=True).model_bytes == outfit.report.model_bytes


def test_it_is_repaired_first_and_then_grown_the_same(outfit):
    grown = Grown(wrapped(OUTFIT, 100 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])), rename_bones="godot")
    assert grown.names == outfit.names
    assert np.concatenate(grown.lines) == pytest.approx(np.concatenate(outfit.lines), abs=0.01)


def test_a_rest_pose_that_is_not_the_bind_pose_stays_where_it_was():
    sample = Sample(dressed(worn(wardrobe.ponytail(), "Head")))
    sample.json["nodes"][sample.node("Head")]["rotation"] = [0, 0.15, 0, 0.988686]
    grown, before = Grown(sample.glb()), merge_meshes(character_of(sample.glb()))
    assert grown.names == ["Hair_1"]
    assert grown.points == pytest.approx(before.in_world(before.points), abs=1e-5)


def test_morphs_clips_and_unknown_data_are_kept():
    skeleton, hair = COURIER.skeleton, worn(wardrobe.ponytail(), "Head")
    travel = skeleton.translations + np.linspace(0, 0.1, 3)[:, None, None]
    clip = Clip("drift", 30, travel, np.tile(skeleton.rotations, (3, 1, 1)))
    sample = Sample(write_glb(Model(skeleton, (hair, *COURIER.meshes)), [clip]))
    offsets = sample.accessor(np.full(hair.positions.shape, 0.0078125, "f4"), min=[0.0078125] * 3, max=[0.0078125] * 3)
    sample.primitive.update(targets=[{"POSITION": offsets}], extras={"kept": True})
    sample.json["meshes"][0]["weights"] = [1.0]
    grown = Grown(sample.glb())
    before, after = read_gltf(grown.data, "test.glb"), grown.character.document
    assert grown.names == ["Hair_1"]
    assert [after.json[key] == before.json[key] for key in ("meshes", "materials", "animations")] == [True] * 3
    assert np.array_equal(after.model.meshes[0].positions, before.model.meshes[0].positions)
    assert np.array_equal(
        after.clips()[0].translations[:, : len(skeleton.names)],
        before.clips()[0].translations[:, : len(skeleton.names)],
    )


def test_a_full_vertex_keeps_its_strongest_bone_and_the_chains_keep_their_total():
    pulls = np.array([[[0.3, 0.2], [0.25, 0.1], [0, 0]]])
    joints, weights = blended(
        np.array([[1, 2, 3, 4]]), np.array([[0.2, 0.4, 0.3, 0.1]]), 10 + np.arange(6).reshape(1, 3, 2), pulls
    )
    assert {2, 10, 12} < set(joints[0])
    assert (weights[joints >= 10].sum(), weights.sum()) == pytest.approx((0.85, 1))


def test_godette_gets_back_her_buns_her_fringe_and_her_ribbon(godette):
    original, grown = godette
    assert not character_of(grown.data).model.springs.chains
    assert (grown.cloth.status, grown.report.after.verdict) == ("pass", "pass")
    assert "VRMC_springBone" not in grown.character.document.json["extensions"]
    merged = merge_meshes(original)
    for chain in original.model.springs.chains:
        carried = merged.drawn & (merged.weight_on(np.isin(np.arange(len(merged.joints)), chain.nodes)) > 0.25)
        assert np.mean(grown.swing[carried] > 0.1) >= 0.5, chain.name
    face = (np.abs(grown.points[:, 0]) < 0.13) & (grown.points[:, 1] > 0.97) & (grown.points[:, 1] < 1.18)
    assert not grown.swing[face & (grown.points[:, 2] < 0)].any()
    assert fix(grown.report.model_bytes, "godette.vrm", grow_chains=True).model_bytes == grown.report.model_bytes


def test_real_characters_get_chains_on_hair_and_garments_alone(corpus):
    names = ("kaykit_knight", "quaternius_witch", "valid_aian_f1_meshopt", "quaternius_robot", "quaternius_cyberpunk")
    files = [(corpus / f"characters/{name}.glb").read_bytes() for name in names]
    knight, witch, avatar = map(Grown, files[:3])
    assert (knight.swung_meshes(), avatar.swung_meshes()) == ({"Knight_Cape"}, {"h_wig"})
    assert {name.split("_")[0] for name in witch.names} == {"Hair", "Skirt"}
    assert not witch.swing[witch.points[:, 1] > 1.8].any()
    assert not any(missing_chains.plan_growth(character_of(robot)).fits for robot in files[3:])
    peers = ask_peers([data for each in (knight, witch, avatar) for data in (each.data, each.report.model_bytes)])
    for before, after in zip(peers[::2], peers[1::2], strict=True):
        assert after["errors"] == before["errors"]
        assert np.array(after["poses"]) == pytest.approx(np.array(before["poses"]), abs=1e-4)


def shaken(folder, grown_by_name):
    """Every bone is a joint to three-vrm; it lies still at rest, and lags when its anchor turns."""
    for name, grown in grown_by_name.items():
        (folder / name).write_bytes(grown.report.model_bytes)
    command = [
        *programs.node(),
        NODE_SCRIPTS / "shake_in_three_vrm.mjs",
        *map(folder.joinpath, grown_by_name),
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-4000:]
    peers = ask_peers([data for each in grown_by_name.values() for data in (each.data, each.report.model_bytes)])
    assert [each["errors"] for each in peers[1::2]] == [each["errors"] for each in peers[::2]]
    for grown, seen in zip(grown_by_name.values(), json.loads(done.stdout.splitlines()[-1]), strict=True):
        assert seen["joints"] == sum(len(chain.nodes) - (not chain.open_ended) for chain in grown.chains)
        assert seen["atRest"] < 1e-3
        assert seen["turned"] >= len(grown.chains)


def test_three_vrm_plays_the_springs_of_plain_gltf_and_of_vrm_1(outfit, tmp_path):
    sample = Sample(OUTFIT)
    bones = {role: {"node": node} for role, node in outfit.character.roles.items()}
    meta = {"name": "Courier", "authors": ["Rigproof"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
    sample.json["extensions"] = {"VRMC_vrm": {"specVersion": "1.0", "meta": meta, "humanoid": {"humanBones": bones}}}
    sample.json["extensionsUsed"] = ["VRMC_vrm"]
    shaken(tmp_path, {"plain.glb": outfit, "one.vrm": Grown(sample.glb(), "one.vrm")})


def test_three_vrm_plays_the_springs_of_vrm_0(godette, tmp_path):
    shaken(tmp_path, {"godette.vrm": godette[1]})


def test_the_browser_runtime_grows_the_same_chains(run_in_pyodide, outfit):
    source = f"""
import base64, json
from rigproof.jobs.fix import fix
json.dumps(fix(base64.b64decode({base64.b64encode(OUTFIT)!r}), "test.glb", grow_chains=True).changes)
"""
    assert run_in_pyodide(source) == list(outfit.report.changes)


def test_hair_is_grown_and_then_kept_out_of_the_body_in_one_go():
    grown = Grown(dressed(worn(wardrobe.forked(), "Head")), fit_colliders=True)
    clipping = next(finding for finding in grown.report.after.findings if finding.id == "clipping")
    assert grown.report.changes[0].startswith("Grew 2 chains")
    assert grown.report.changes[1].startswith("Fitted its hair")
    assert grown.cloth.status == "pass"
    assert clipping.status == "pass"


def test_the_command_grows_chains_only_when_asked(tmp_path):
    (tmp_path / "in.glb").write_bytes(OUTFIT)
    assert in_process("fix", "in.glb", "-o", "same.glb", cwd=tmp_path).returncode == 0
    assert (tmp_path / "same.glb").read_bytes() == OUTFIT
    done = in_process("fix", "in.glb", "-o", "out.glb", "--grow-chains", cwd=tmp_path)
    assert done.returncode == 0
    assert '"Skirt_1"' in done.stdout
    assert character_of((tmp_path / "out.glb").read_bytes()).model.springs.chains
