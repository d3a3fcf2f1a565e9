"""`source/`: a film's score with the models and clips that it names, for the editor to open."""

import json
import posixpath
from collections.abc import Iterator, Set
from contextlib import suppress

from rigproof.decoders import DECODERS
from rigproof.errors import InputError
from rigproof.formats.companions import CONTACTS_SUFFIX, SIDECAR_SUFFIX
from rigproof.formats.gltf import Fetch
from rigproof.formats.gltf.packing import WHITE_PIXEL
from rigproof.formats.gltf.uris import path_beside
from rigproof.formats.input_file import InputFile
from rigproof.formats.text import decode_text, read_json, write_json
from rigproof.perform.score.score import Score

SCORE, LISTING = "source/score.json", "source/files.json"
_WHOLE = (".glb", ".vrm", ".vrma", ".bvh")  # the other kinds are published as a .glb, which privacy/ can clean


def source_files(score: Score, data: bytes, file: str, fetch: Fetch | None, withheld: Set[str]) -> dict[str, bytes]:
    """By path from the film's folder. The listing gives each file's name there, by its path from the score."""
    text, listing, files = _without_comments(data, file), {}, dict[str, bytes]()
    for written in score.named_files:
        if (path := path_beside(written)[0]) in withheld or fetch is None:
            continue
        public = path if path.lower().endswith(_WHOLE) else f"{path}.glb"
        if public != path:
            for escaped in (False, True):
                text = text.replace(json.dumps(written, ensure_ascii=escaped), json.dumps(public, ensure_ascii=False))
        for suffix, contents in _with_companions(path, fetch):
            name = listing[public + suffix] = f"{len(files)}{suffix or posixpath.splitext(public)[1].lower()}"
            files[f"source/{name}"] = contents
    return {SCORE: text.encode(errors="replace"), LISTING: write_json(listing), **files}


def _without_comments(data: bytes, file: str) -> str:
    """Comments are the author's own, as they are in a sidecar."""
    lines = zip(decode_text(data).split("\n"), read_json(data, file).text.split("\n"), strict=True)
    return "\n".join(bare.rstrip() for whole, bare in lines if bare.strip() or not whole.strip())


def _with_companions(path: str, fetch: Fetch) -> Iterator[tuple[str, bytes]]:
    def beside(reference: str) -> bytes:
        return fetch(posixpath.join(posixpath.dirname(path), reference))

    data = fetch(path)
    yield (
        "",
        data if path.lower().endswith(".bvh") else InputFile(data, path, beside, DECODERS).editor().pack(WHITE_PIXEL),
    )
    for suffix in (SIDECAR_SUFFIX, CONTACTS_SUFFIX):
        for name in (path, posixpath.splitext(path)[0]):
            with suppress(InputError, LookupError):
                yield suffix, _without_comments(fetch(name + suffix), name + suffix).encode(errors="replace")
                break
