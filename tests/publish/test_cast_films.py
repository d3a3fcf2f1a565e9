"""A film with a cast: its models are its inputs, and their licences and private parts are respected."""

import json
from concurrent.futures import ThreadPoolExecutor

from rigproof.cli.run.build import _snapshot
from rigproof.publish.cache import make_subject, subject_key
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options
from support.command_line import in_process
from support.gltf.gltf_samples import Sample
from support.scores.casts import made

SCORE = {"seconds": 0.1, "picture": {"width": 64, "height": 64}, "actors": {"Ada": {"model": "cast/ada.vrm"}}}


def model(author):
    sample = Sample(made("courier.glb"))
    meta = {"authors": [author], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
    sample.json["extensions"] = {"VRMC_vrm": {"specVersion": "1.0", "meta": meta, "humanoid": {"humanBones": {}}}}
    sample.json["materials"][0] |= {"name": "/home/secret/coat.png", "extras": {"note": "secret"}}
    return sample.glb()


def test_a_licence_is_obeyed_and_credited_and_a_changed_model_or_permission_rebuilds_the_film(tmp_path):
    source, options = Source("films", tmp_path / "cast.json", "cast.json", "films/cast/"), Options(draft=True)

    def built(name):
        with ThreadPoolExecutor(1) as executor:
            film = make_subject(source, subject_key(source, options), options, tmp_path / name, executor)
        models = [path.read_bytes() for path in (tmp_path / name).rglob("*") if path.suffix in (".glb", ".vrm")]
        return (
            film.facts["credit"],
            models,
            lambda: film.is_current(source, subject_key(source, options), tmp_path / name),
        )

    (tmp_path / "cast").mkdir()
    source.path.write_text(json.dumps(SCORE))
    (tmp_path / "cast/ada.vrm").write_bytes(model("Ann"))
    credit, models, is_current = built("first")
    assert (credit["authors"], models, is_current()) == (["Ann"], [], True)
    assert "forbids redistribution" in credit["withheld"]
    assert "forbids changes" in in_process("perform", "cast.json", "-o", "out", cwd=tmp_path).stdout

    (tmp_path / "rigproof.toml").write_text('[[characters]]\nglob = "cast/ada.vrm"\nowner_allows = true\n')
    assert not is_current()
    credit, models, is_current = built("second")
    assert (credit["withheld"], len(models), is_current()) == ("", 3, True)
    assert all(b"Ann" in data and b"secret" not in data for data in models)
    assert "forbids" not in in_process("perform", "cast.json", "-o", "out", cwd=tmp_path).stdout

    (tmp_path / "cast/ada.rig.json").write_text("{}")
    assert not is_current()
    (tmp_path / "cast/ada.rig.json").unlink()
    watched = _snapshot([source.path], tmp_path / "site")
    (tmp_path / "cast/ada.vrm").write_bytes(model("Beatrice"))
    assert _snapshot([source.path], tmp_path / "site") != watched
    assert not is_current()
