"""What a film publishes for the editor performs as the film did, and holds nothing private."""

import json

from rigproof.formats.gltf.packing import as_text
from rigproof.jobs.perform import perform
from rigproof.perform.validation import read_score
from rigproof.publish.kinds.film.source import LISTING, SCORE, source_files
from support.scores.casts import folder, made

TEXT = b"""{
  // a secret
  "seconds": 0.3, /* another secret */

  "actors": {"Ada": {"model": "cast/ada.gltf"}},
  "choices": [{"do": "play", "clip": "bow.bvh"},],
}"""
FETCH = folder({"cast/ada.gltf": as_text(made("ada.glb"), "ada.glb"), "cast/ada.rig.json": b"{} // a third secret"})


def published(withheld=frozenset()):
    files = source_files(read_score(TEXT, "a.json"), TEXT, "a.json", FETCH, withheld)
    return files[SCORE], {path: files[f"source/{name}"] for path, name in json.loads(files[LISTING]).items()}


def test_the_published_score_performs_as_its_source_does_without_its_comments():
    text, files = published()
    assert list(files) == ["cast/ada.gltf.glb", "cast/ada.gltf.glb.rig.json", "bow.bvh"]
    assert not any(b"secret" in data for data in (text, *files.values()))
    assert text.startswith(b'{\n  "seconds": 0.3,\n\n  "actors"')
    own, public = (
        perform(read_score(data, "a.json"), fetch=fetch) for data, fetch in ((TEXT, FETCH), (text, files.__getitem__))
    )
    assert own.files["data/contacts.json"] == public.files["data/contacts.json"]


def test_a_withheld_model_is_left_out():
    assert list(published({"cast/ada.gltf"})[1]) == ["bow.bvh"]
