import json

import numpy as np
import pytest

from rigproof.decoders import DECODERS
from rigproof.formats.input_file import InputFile
from rigproof.jobs.check import check
from support.fbx.text_files import FOLDER, WALKER, Z_UP, TextFile, apart, array, opened, vertices_at, world_at
from support.node.gltf_peers import ask_peers


def morphed_at(source, seconds):
    """Skinned vertices, with the morph targets that the reader itself leaves out."""
    document, draft = source.gltf(), source.editor()
    (animation,), floats = draft.root.children("animations"), draft.accessors.floats
    shown = [node for node in draft.root.value["scenes"][0]["nodes"] if "mesh" in draft.root.value["nodes"][node]]
    for channel in (each for each in animation.value["channels"] if each["target"]["path"] == "weights"):
        sampler, node = animation.children("samplers")[channel["sampler"]], channel["target"]["node"]
        (primitive,) = draft.root.at("nodes", node).follow("mesh", "meshes").children("primitives")
        times, targets = floats(sampler, "input", 1)[:, 0], primitive.children("targets")
        for target, weights in zip(targets, floats(sampler, "output", 1).reshape(len(times), -1).T, strict=True):
            offsets = np.interp(seconds, times, weights) * floats(target, "POSITION", 3)
            mesh = document.model.meshes[shown.index(node)]
            vars(mesh)["positions"] = mesh.positions + offsets
    return vertices_at(document, seconds)


@pytest.mark.parametrize("data", [WALKER, Z_UP], ids=["centimetres", "z up"])
def test_a_character_from_blender_moves_as_it_did_there(data):
    source = InputFile(data, "walker.fbx", None, DECODERS)
    for frame, expected in json.loads((FOLDER / "posed.json").read_bytes()).items():
        assert apart(morphed_at(source, int(frame) / 24), expected) < 1e-4


def test_a_mixamo_character_is_one_unscaled_skeleton_of_its_own_names_in_metres():
    report, document = check(WALKER, "in/Happy Walk.fbx", decoders=DECODERS), opened(WALKER, "in/Happy Walk.fbx")
    skeleton = document.model.skeleton
    assert (report.verdict, report.body, report.up, report.facing) == ("pass", "biped", "+Y", "+Z")
    assert report.height_m == pytest.approx(1.8, abs=0.03)
    assert (len(document.skins), skeleton.names.count("mixamorig:Hips"), len(set(skeleton.names))) == (1, 1, 19)
    assert (skeleton.scales == 1).all()
    assert [each.name for each in document.animations] == ["Happy Walk"]
    assert [each["extras"]["targetNames"] for each in document.json["meshes"] if "extras" in each] == [["Smile"]]
    assert max((mesh.weights > 0).sum(axis=1).max() for mesh in document.model.meshes) == 5
    assert all(mesh.surface.image.startswith(b"\x89PNG") for mesh in document.model.meshes)


def loose_point():
    """Two bones with no common root, and a third point that neither carries."""
    file = TextFile()
    first, second = file.node("First"), file.node("Second")
    file.skin(file.mesh(file.node("Cloth", type="Mesh")), {first: {0: 1}, second: {1: 0.5}})
    for bone in (first, second):
        file.keys(file.take() if bone == first else file.stack - 1, bone, "Lcl_Translation", (0, 1), Z=(0, 2))
    return file


def test_a_point_with_no_weights_stays_behind_with_a_warning():
    document = loose_point().opened()
    assert vertices_at(document, 1).tolist() == [[0, 0, 2], [1, 0, 2], [0, 1, 0]]
    assert ['"Cloth" have no skin weights' in each for each in document.losses] == [True]


def test_weights_past_the_sixteenth_and_dual_quaternions_are_warnings():
    file = TextFile()
    root = file.node("Root")
    weights = {
        file.node(f"Bone{n}", root, Lcl_Translation=(0, 0, n == 1)): dict.fromkeys(range(3), n) for n in range(1, 18)
    }
    file.skin(file.mesh(file.node("Cloth", type="Mesh")), weights, 'SkinningType: "DualQuaternion"\n')
    document = file.opened()
    assert vertices_at(document)[:, 2].tolist() == [0, 0, 0]  # the weakest bone is the one that has moved
    assert sorted("16 weights" in each for each in document.losses) == [False, True]


def in_between():
    file = TextFile()
    node, bone = file.node("Face", type="Mesh"), file.node("Head")
    file.skin(geometry := file.mesh(node), {bone: dict.fromkeys(range(3), 1)})
    shapes = file.add("Deformer", "faces", "BlendShape", geometry)
    channel = file.add("Deformer", "faces.Blink", "BlendShapeChannel", shapes, body=array("FullWeights", [50, 100]))
    for offset in ((0, 0, 1), (0, 0, -1)):
        file.add("Geometry", "", "Shape", channel, body=array("Indexes", 0) + array("Vertices", offset))
    file.keys(file.take(), channel, "DeformPercent", (0, 2), DeformPercent=(0, 100))
    return file


def test_a_morph_passes_through_its_in_between_shape():
    source = InputFile(in_between().text().encode(), "face.fbx", None, DECODERS)
    assert [morphed_at(source, seconds)[0, 2] for seconds in (0, 0.5, 1, 1.5, 2)] == pytest.approx([0, 0.5, 1, 0, -1])
    assert source.gltf().json["meshes"][0]["extras"]["targetNames"] == ["Blink 50%", "Blink"]


@pytest.mark.parametrize("way", [1, -1])
def test_a_concave_polygon_keeps_its_area_and_its_side(way):
    file, outline = TextFile(), [(2, 0, 0), (2, 0, 1), (1, 0, 1), (1, 0, 2), (0, 0, 2), (0, 0, 0)]
    file.mesh(file.node("L", type="Mesh"), outline, [range(6)[::way]])
    (mesh,) = (document := file.opened()).model.meshes
    corners = mesh.skinned(world_at(document))[mesh.triangles]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 1] / 2
    assert (areas.sum(), np.abs(areas).sum()) == (-3 * way, 3)


def test_each_polygon_gets_its_own_material():
    file = TextFile()
    node = file.node("Card", type="Mesh")
    slots = 'MappingInformationType: "ByPolygon"\nReferenceInformationType: "IndexToDirect"\n' + array(
        "Materials", [1, 0]
    )
    points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 2, 0)]
    file.mesh(node, points, [(0, 1, 2, 3), (3, 2, 4)], f"LayerElementMaterial: 0 {{\n{slots}}}\n")
    for colour in ((1, 0, 0), (0, 0, 1)):
        file.add("Material", into=node, DiffuseColor=colour)
    painted = {len(mesh.triangles): np.round(mesh.surface.tint[:3]).tolist() for mesh in file.opened().model.meshes}
    assert painted == {1: [1, 0, 0], 2: [0, 0, 1]}


def test_what_is_made_passes_the_gltf_validator():
    files = [WALKER, Z_UP, loose_point().text().encode(), in_between().text().encode()]
    verdicts = ask_peers([InputFile(data, "a.fbx", None, DECODERS).data for data in files])
    assert [each["errors"] + each["warnings"] for each in verdicts] == [[]] * len(files)
