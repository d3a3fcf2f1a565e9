import json
import os
import re
import shutil
import signal
import struct

import pytest

from rigproof.examples.characters import example_characters
from rigproof.publish import swap
from rigproof.publish.build import LICENCE_WARNING
from rigproof.publish.kinds.scene.pages import EXAMPLES
from support.command_line import contents, in_process, rigproof, start, wait_for_line


def made(done):
    return set(re.findall(r"^Making (\S+)", done.stderr, re.M))


def lengthen_the_film(project, seconds):
    score = project / "in" / "short.json"
    score.write_text(json.dumps(json.loads(score.read_text()) | {"seconds": seconds}))


def test_with_nothing_changed_nothing_is_made_or_written(project):
    before = (project / "_site" / "index.html").stat()
    os.utime(project / "in" / "hero.glb")
    done = rigproof("build", "in", cwd=project)
    assert (done.returncode, done.stderr) == (0, f"{LICENCE_WARNING}\n")
    assert (project / "_site" / "index.html").stat().st_ino == before.st_ino
    assert "serve _site" in done.stdout.splitlines()[-1]


def test_a_changed_character_does_not_render_the_film_again(project, no_hold_pictures):
    (project / "in" / "hero.glb").write_bytes(list(example_characters().values())[1])
    assert made(in_process("build", "in", cwd=project)) == {"rigs/hero/"}
    assert json.loads((project / "_site/rigs/hero/report.json").read_bytes())["verdict"] != "pass"
    assert (project / "_site/films/short/film.mp4").is_file()
    assert in_process("build", "in", "--strict", cwd=project).returncode == 1


def test_an_option_remakes_only_what_it_concerns(project, no_hold_pictures):
    assert made(in_process("build", "in", "--height", "3", cwd=project)) == {"rigs/hero/"}


def test_a_roster_remakes_only_the_characters_that_it_covers(project, no_hold_pictures):
    (project / "rigproof.toml").write_text('[[characters]]\nglob = "heor.glb"\nheight = 3')
    assert made(in_process("build", "in", cwd=project)) == set()
    assert "no file matches heor.glb" in (project / "_site/index.html").read_text()
    (project / "rigproof.toml").write_text('[[characters]]\nglob = "hero.glb"\nheight = 3')
    assert made(in_process("build", "in", cwd=project)) == {"rigs/hero/"}
    assert json.loads(in_process("check", project / "_site/rigs/hero/repaired.glb", "--json").stdout)[0][
        "height_m"
    ] == pytest.approx(3, rel=0.01)


def test_no_downloads_publishes_no_model_and_no_motion(project):
    assert "--no-downloads" in in_process("build", "in", cwd=project).stderr
    in_process("build", "in", "--no-downloads", "--height", "3", cwd=project)
    models = {path.relative_to(project / "_site").as_posix() for path in (project / "_site").rglob("*.glb")}
    assert models <= {f"scene/{name}" for name in EXAMPLES}  # Rigproof's own
    assert not [
        page
        for page in ("rigs/hero", "films/short")
        if re.search(r'"\w+\.glb', (project / "_site" / page / "index.html").read_text())
    ]
    assert (project / "_site/rigs/hero/after-front.png").is_file()
    cutout = {path.name: path.read_bytes() for path in (project / "_site/cutouts/puppet").iterdir()}
    assert cutout.keys() == {"index.html", "mount.json", "pictures.json", "family.png", "placement.png"}
    assert not [name for name, data in cutout.items() if b"<path" in data]
    assert b'href="placement.png' in cutout["index.html"]
    assert "cutouts/puppet/placement.png" in (project / "_site/index.html").read_text()


def test_a_buffer_that_changes_beside_its_gltf_is_noticed(project, no_hold_pictures):
    glb = (project / "in" / "hero.glb").read_bytes()
    size = struct.unpack_from("<I", glb, 12)[0]
    document = json.loads(glb[20 : 20 + size])
    document["buffers"][0]["uri"] = "split.bin"
    (project / "in" / "split.gltf").write_text(json.dumps(document))
    (project / "in" / "split.bin").write_bytes(glb[28 + size :])
    assert made(in_process("build", "in", cwd=project)) == {"rigs/split/"}
    (project / "in" / "split.bin").write_bytes(glb[28 + size :][:100])
    assert in_process("build", "in", cwd=project).returncode == 2
    assert not (project / "_site/rigs/split").exists()


def test_a_damaged_site_is_mended_to_the_same_bytes(project):
    whole = contents(project / "_site")
    (project / "_site/cutouts/puppet/mount.json").write_text("{}")
    (project / "_site/docs/index.html").unlink()
    assert made(in_process("build", "in", cwd=project)) == {"cutouts/puppet/"}
    assert contents(project / "_site") == whole


def test_what_was_added_to_a_site_is_kept_and_what_is_gone_is_dropped(project):
    (project / "_site/CNAME").write_text("example.org")
    (project / "_site/.git/refs").mkdir(parents=True)
    (project / "in/puppet.stk").unlink()
    in_process("build", "in", cwd=project)
    assert (project / "_site/CNAME").read_text() == "example.org"
    assert (project / "_site/.git/refs").is_dir()
    assert not (project / "_site/cutouts").exists()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_build_leaves_the_last_site_whole(project, how):
    whole = contents(project / "_site")
    lengthen_the_film(project, 30)
    with start("build", project / "in", "-o", project / "_site") as build:
        wait_for_line(build, "frames")
        build.send_signal(how)
        rest, _ = build.communicate(timeout=120)  # ends only once the workers, which share the pipe, are gone too
    assert "Traceback" not in rest
    assert contents(project / "_site") == whole
    lengthen_the_film(project, 1)
    assert in_process("build", "in", cwd=project).returncode == 0
    assert sorted(path.name for path in project.iterdir()) == ["_site", "in", "rigproof.toml"]


def test_a_swap_without_an_atomic_exchange_can_be_undone(tmp_path, monkeypatch):
    monkeypatch.setattr(swap, "_exchange", lambda *_: False)
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "old").touch()
    with pytest.raises(FileNotFoundError):
        swap.swap(tmp_path / "missing", tmp_path / "site", tmp_path / "aside")
    assert (tmp_path / "site" / "old").exists()


def test_a_bad_input_gets_a_line_and_the_rest_is_built(project):
    (project / "in" / "<b>old & bad.fbx").write_bytes(b"Kaydara FBX Binary  \0")
    (project / "in" / "cut.glb").write_bytes((project / "in" / "hero.glb").read_bytes()[:500])
    (project / "in" / "package.json").write_text('{"autosave": {"seconds": 30}}')
    done = in_process("build", project / "in", cwd=project)
    page = (project / "_site/index.html").read_text()
    assert done.returncode == 2
    assert "&lt;b&gt;old &amp; bad.fbx: the file is cut short" in page
    assert ("cut.glb" in page, "cut.glb" in done.stderr) == (True, True)
    assert ("package.json" in page, "not a score" in done.stderr) == (False, True)
    assert 'href="rigs/hero/"' in page
    assert not [name for name, data in contents(project / "_site").items() if str(project).encode() in data]


def test_a_mistyped_name_does_not_empty_the_site(project):
    whole = contents(project / "_site")
    assert in_process("build", "in/herro.glb", cwd=project).returncode == 2
    assert contents(project / "_site") == whole


def test_two_inputs_with_one_name_get_two_pages(project):
    (project / "in" / "more").mkdir()
    for name in ("more/Puppet.STK", "more/pùppet.stk"):
        shutil.copy(project / "in/puppet.stk", project / "in" / name)
    in_process("build", "in", "in/puppet.stk", cwd=project)
    assert sorted(path.name for path in (project / "_site/cutouts").iterdir()) == ["Puppet-2", "puppet", "puppet-3"]


@pytest.mark.parametrize(
    "arguments", [("_site/films/short/performance.glb",), ("-o", "in"), ("-o", "."), ("-o", "in/hero.glb")]
)
def test_a_build_never_replaces_what_is_not_its_own(project, arguments):
    before = contents(project)
    done = in_process("build", *arguments, cwd=project)
    assert (done.returncode, "-o" in done.stderr) == (2, True)
    assert contents(project) == before


def test_a_build_never_replaces_a_file_that_an_input_links_to(project):
    (project / "in/linked.glb").symlink_to(project / "_site/rigs/hero/model.glb")
    before = contents(project)
    done = in_process("build", project / "in", "-o", project / "_site")
    assert (done.returncode, "linked.glb leads into" in done.stderr, contents(project) == before) == (2, True, True)


def test_watch_shows_an_edit_as_a_draft_of_some_frames(project):
    arguments = ("--draft", "--frames", "6:18", "--watch")
    with start("build", project / "in/short.json", "-o", project / "_site", *arguments) as build:
        try:
            wait_for_line(build, "Watching")
            lengthen_the_film(project, 2)
            wait_for_line(build, "Built")
        finally:
            build.terminate()
    assert "A draft: frames 6 to 17 of 48" in (project / "_site/index.html").read_text()
