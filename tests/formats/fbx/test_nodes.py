import numpy as np
import pytest

from rigproof.maths.transforms import rigid, turn
from support.fbx.text_files import TextFile, opened, vertices_at, world_at

ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")
PIVOTS = ("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot")
NOWHERE = np.zeros(3)


def shift(offset):
    return rigid(np.eye(3), np.asarray(offset, float))


def scaling(scale):
    return np.diag([*scale, 1.0])


def rotation(degrees, order="xyz"):
    matrix = np.eye(3)
    for axis in map("xyz".index, order):
        matrix = turn(np.eye(3)[axis], degrees[axis]) @ matrix
    return rigid(matrix, NOWHERE)


def local(values):
    """The product that Autodesk's manual gives for a node."""
    offset, pivot, scaling_offset, scaling_pivot = (shift(values[key]) for key in PIVOTS)
    turned = rotation(values["PreRotation"]) @ rotation(values["Lcl_Rotation"], ORDERS[values["RotationOrder"]])
    turned = pivot @ turned @ rotation(values["PostRotation"]).T @ np.linalg.inv(pivot)
    scaled = scaling_pivot @ scaling(values["Lcl_Scaling"]) @ np.linalg.inv(scaling_pivot)
    return shift(values["Lcl_Translation"]) @ offset @ turned @ scaling_offset @ scaled


@pytest.mark.parametrize("order", range(6))
def test_pivots_and_pre_rotations_hold_at_rest_and_in_a_take(order):
    random, file = np.random.default_rng(order), TextFile(UnitScaleFactor=2.54)

    def drawn():
        values = {key: random.uniform(-2, 2, 3) for key in ("Lcl_Translation", *PIVOTS)}
        values |= {key: random.uniform(-170, 170, 3) for key in ("PreRotation", "Lcl_Rotation", "PostRotation")}
        return values | {"Lcl_Scaling": random.uniform(0.5, 3, 3), "RotationOrder": order, "RotationActive": 1}

    upper, lower, layer = drawn(), drawn(), file.take()
    parent = file.node("Upper", **upper)
    file.mesh(file.node("Lower", parent, "Mesh", **lower, GeometricTranslation=(1, 2, 3), GeometricRotation=(0, 0, 90)))
    later = {key: drawn()[key] for key in ("Lcl_Translation", "Lcl_Rotation", "Lcl_Scaling")}
    for key, end in later.items():
        file.keys(layer, parent, key, (0, 1), **dict(zip("XYZ", zip(upper[key], end, strict=True), strict=True)))
    document, corners = file.opened(), np.array([(1, 2, 3, 1), (1, 3, 3, 1), (0, 2, 3, 1)])
    halfway = upper | {key: (upper[key] + end) / 2 for key, end in later.items()}
    for seconds, values in ((None, upper), (0.5, halfway), (1, upper | later)):
        expected = (corners @ (local(values) @ local(lower)).T)[:, :3] * 0.0254
        assert vertices_at(document, seconds) == pytest.approx(expected, abs=1e-5)


def test_a_pre_rotation_that_is_switched_off_does_not_count():
    file = TextFile()
    file.node("Tip", file.node("Off", PreRotation=(0, 0, 90), RotationActive=0), Lcl_Translation=(1, 0, 0))
    assert world_at(file.opened())[1, :3, 3] == pytest.approx([1, 0, 0])


@pytest.mark.parametrize("stretch", [(2, 2, 2), (3, 1, 1)])
@pytest.mark.parametrize("inherit", [0, 1, 2])
def test_each_way_of_inheriting_scale(inherit, stretch):
    file, turned = TextFile(), rotation((0, 0, 30))
    arm = file.node("Arm", file.node("Group", type="Null", Lcl_Scaling=(5, 5, 5)))
    file.mesh(file.node("Hand", arm, "Mesh", Lcl_Translation=(1, 0, 0), Lcl_Rotation=(0, 0, 30), InheritType=inherit))
    file.keys(file.take(), arm, "Lcl_Scaling", (0, 1), X=(1, stretch[0]), Y=(1, stretch[1]), Z=(1, stretch[2]))
    document = file.opened()
    linear = (turned @ scaling(stretch), scaling(stretch) @ turned, turned)[inherit][:3, :3]
    expected = 5 * (np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)]) @ linear.T + (stretch[0], 0, 0))
    assert vertices_at(document, 1) == pytest.approx(expected, abs=1e-5)
    assert ("Hand_unscaled" in document.model.skeleton.names) == (inherit != 1 and stretch == (3, 1, 1))
    assert (document.model.skeleton.scales == 1).all()


@pytest.mark.parametrize(
    ("axes", "expected"),
    [
        ({"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}, (1, 3, -2)),
        ({"UpAxis": 0, "CoordAxis": 1, "CoordAxisSign": -1}, (-2, 1, 3)),
        ({"FrontAxisSign": -1}, (1, 2, -3)),  # left-handed
    ],
)
def test_the_files_axes_become_ours_and_faces_stay_outwards(axes, expected):
    file = TextFile(**axes)
    node = file.node("Card", type="Mesh", Lcl_Rotation=(0, 0, 90))
    file.mesh(node, [(2, -1, 3), (0, 0, 0), (0, 0, 1)])
    plain = TextFile()
    plain.objects, plain.connections = file.objects, file.connections
    document = file.opened()
    assert vertices_at(document)[0] == pytest.approx(expected, abs=1e-5)
    assert np.linalg.det(world_at(document)[0]) > 0
    is_flipped = (document.model.meshes[0].triangles != plain.opened().model.meshes[0].triangles).any()
    assert is_flipped == (axes == {"FrontAxisSign": -1})


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "spaces and comments": lambda text: text.replace("\n", " ; a {note}\n\n    ").encode(),
    "wrapped arrays": lambda text: text.replace("a: 0,0,", "a: 0,\n0\n,").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_as_people_save_it_reads_the_same_and_names_keep_their_signs(variant):
    file, name = TextFile(), "rig:Épaule gauche, {1}; a.b/c"
    file.mesh(file.node(name, type="Mesh", Lcl_Translation=(0, 0, 2)))
    document = opened(VARIANTS[variant](file.text()), "SCENE.FBX")
    assert document.model.skeleton.names == (name,)
    assert vertices_at(document).tolist() == [[0, 0, 2], [1, 0, 2], [0, 1, 2]]
