import io
import json

import pytest
from PIL import Image

from rigproof.formats.roster import Expected
from rigproof.publish.cache import make_subject, subject_key
from rigproof.publish.kinds.task import BuildResult
from rigproof.publish.sources import find_sources
from rigproof.publish.subject import Options
from support.command_line import contents
from support.fbx.text_files import Z_UP, TextFile, opened, textured

OPTIONS = Options(flags=Expected())


def test_its_pages_go_by_what_it_holds(tmp_path):
    motion = TextFile()
    motion.keys(motion.take(), motion.node("Hips"), "Lcl_Translation", (0, 1), X=(0, 1))
    files = {"both": Z_UP, "cut": Z_UP[:999], "motion": motion.text().encode(), "still": textured("a").text().encode()}
    for name, data in files.items():
        (tmp_path / f"{name}.fbx").write_bytes(data)
    found = find_sources([tmp_path])
    assert [each.url for each in found.sources] == ["rigs/both/", "clips/both/", "clips/motion/", "rigs/still/"]
    assert [(each.file, each.status) for each in found.notices] == [("cut.fbx", "unreadable")]


def test_a_page_is_rebuilt_when_a_texture_comes_or_changes(tmp_path, monkeypatch):
    (tmp_path / "walker.fbx").write_bytes(Z_UP)
    source, keys = find_sources([tmp_path]).sources[0], []
    monkeypatch.setattr("rigproof.publish.fbx_sources._converted", None)  # it is not converted again
    for data in (None, None, b"one", b"two"):
        if data:
            (tmp_path / "skin.png").write_bytes(data)
        keys.append(subject_key(source, OPTIONS))
    assert (keys[0] == keys[1], len(set(keys))) == (True, 3)


@pytest.mark.slow
def test_a_site_gets_its_gltf_with_its_textures_and_none_of_its_paths(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/walker.fbx").write_bytes(Z_UP)
    Image.new("RGB", (2, 2)).save(png := io.BytesIO(), "PNG")
    (tmp_path / "in/skin.png").write_bytes(png.getvalue())
    assert b"private-job" in Z_UP
    for source in find_sources([tmp_path / "in"]).sources:
        subject = make_subject(source, "key", OPTIONS, tmp_path / "site" / source.kind)
        written = [repr(subject).encode(), *contents(tmp_path / "site" / source.kind).values()]
        assert any(data.startswith(b"glTF") and png.getvalue() in data for data in written)
        assert not any(words in data for data in written for words in (b"private-job", b"animator", b"Kaydara"))


def test_a_film_follows_its_models_textures_and_records_none_of_their_folders(tmp_path, monkeypatch):
    def only_cast(task):
        opened(task.fetch("cast/walker.fbx"), "cast/walker.fbx", lambda place: task.fetch(f"cast/{place}"))
        return BuildResult()

    monkeypatch.setattr("rigproof.publish.kinds.film.pages.make", only_cast)
    (tmp_path / "cast").mkdir()
    (tmp_path / "cast/walker.fbx").write_bytes(Z_UP)
    score = {"version": 1, "seconds": 1, "actors": {"ann": {"model": "cast/walker.fbx", "position": [0, 0]}}}
    (tmp_path / "score.json").write_text(json.dumps(score))
    (source,) = find_sources([tmp_path / "score.json"]).sources
    subject = make_subject(source, key := subject_key(source, OPTIONS), OPTIONS, tmp_path / "film")
    assert list(subject.reads) == ["cast/walker.fbx"]
    (tmp_path / "cast/skin.png").write_bytes(b"new")
    assert subject_key(source, OPTIONS) != key
