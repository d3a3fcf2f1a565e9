import base64
import io

import pytest
from PIL import Image

from rigproof.disk.input_file import read_input
from support.fbx.text_files import textured


def picture(kind="PNG"):
    Image.new("RGB", (2, 2), (200, 10, 30)).save(stored := io.BytesIO(), kind)
    return stored.getvalue()


def read_with(tmp_path, path, files):
    for name, data in ({"job/card.fbx": textured(path).text().encode()} | files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    return read_input(tmp_path / "job/card.fbx", "card.fbx")


@pytest.mark.parametrize(
    ("path", "place"),
    [
        ("a\\b\\c\\d\\e\\Skin É.png", "a/b/c/d/e/skin é.PNG"),
        ("C:\\Users\\ann\\job\\maps\\skin.png", "maps/skin.png"),
        ("..\\..\\sourceimages\\skin.png", "skin.png"),
        ("/home/ann/skin.png", "card.fbm/skin.png"),
        ("\\\\server\\share\\skin.png", "Textures/skin.png"),
    ],
)
def test_a_texture_is_found_beside_or_below_the_file(tmp_path, path, place):
    source = read_with(tmp_path, path, {f"job/{place}": picture()})
    assert (source.gltf().model.meshes[0].surface.image, source.gltf().losses) == (picture(), ())
    assert not any(folder in source.data for folder in (b"ann", b"sourceimages", b"server"))


@pytest.mark.parametrize(
    "path", ["../secret.png", "..\\secret.png", "{top}/secret.png", "a/../../secret.png", "link/secret.png", "ln.png"]
)
def test_no_path_leads_out_of_the_folder(tmp_path, path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/link").symlink_to(tmp_path)
    (tmp_path / "job/ln.png").symlink_to(tmp_path / "secret.png")
    source = read_with(tmp_path, path.format(top=tmp_path), {"secret.png": picture()})
    (warning,) = source.gltf().losses
    assert picture() not in source.data
    assert "is not in the file" in warning
    assert "/" not in warning


def test_a_tga_becomes_a_png_and_what_is_no_picture_is_not_embedded(tmp_path):
    image = read_with(tmp_path, "skin.tga", {"job/skin.tga": picture("TGA")}).gltf().model.meshes[0].surface.image
    assert (image[:4], Image.open(io.BytesIO(image)).getpixel((0, 0))) == (b"\x89PNG", (200, 10, 30))
    source = read_with(tmp_path, "notes.txt", {"job/notes.txt": b"the door code"})
    assert b"door code" not in source.data
    assert '"notes.txt" cannot be read' in source.gltf().losses[0]


def test_a_text_file_embeds_its_texture_in_pieces():
    first, second = (base64.b64encode(piece).decode() for piece in (picture()[:20], picture()[20:]))
    (mesh,) = textured("C:/skin.png", f'Content: ,\n "{first}",\n "{second}"\n').opened().model.meshes
    assert mesh.surface.image == picture()
    assert mesh.surface.uvs.tolist() == [[0, 1], [1, 1], [0, 0]]  # glTF's V runs down
