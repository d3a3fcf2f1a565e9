"""The worker's jobs for the editor. An edit is `begin`, then `more` until it is done, then `prove`.

Each is short, so the page can drop a performance for a newer edit between any two.
"""

import gc
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from rigproof.browser.editor.session import Session
from rigproof.browser.upload import Upload
from rigproof.errors import InputError
from rigproof.formats.text import decode_text
from rigproof.formats.unsupported import refuse_foreign
from rigproof.maths.vectors import Vec
from rigproof.perform.validation import MAX_SCORE_BYTES, read_score

Answer = dict[str, Any]

_session = Session()


def _or_problem(job: Callable[..., Answer]) -> Callable[..., Answer]:
    """A fault in the score is an answer: the command line's message, with its line where it has one."""

    @wraps(job)
    def answering(upload: Upload, file: str, **options: Any) -> Answer:
        try:
            return job(upload, file, **options)
        except InputError as error:
            line = re.match(r"line (\d+)", error.place) if error.file == file else None
            return {"problem": {"message": str(error), "line": line and int(line[1])}}

    return answering


def text_of(upload: Upload, file: str) -> Answer:
    """A score as it was saved, in any common encoding."""
    if upload.files[file].size > MAX_SCORE_BYTES:
        read_score(bytes(MAX_SCORE_BYTES + 1), file)  # for its refusal
    refuse_foreign(data := upload.read(file), file)
    return {"text": decode_text(data)}


def kind_of(upload: Upload, file: str) -> Answer:
    """What a model that was dropped is for: a "character" to cast, a "clip" to play, or a "prop"."""
    from rigproof.browser.character.gate_jobs import examined  # late: most scores have no cast

    meshes = upload.open(file).gltf().model.meshes
    if not meshes:
        return {"kind": "clip"}
    bends = any(not mesh.rigid and len(mesh.joint_nodes) > 1 for mesh in meshes)
    stands = bends or examined(upload, file, None, None).character.rig.body in ("biped", "quadruped")
    return {"kind": "character" if stands else "prop"}


@_or_problem
def begin(upload: Upload, file: str, text: str, playhead: int, afresh: bool = False) -> Answer:
    """`afresh` says that the page lacks some of what it was sent."""
    score = _session.files.loaded(read_score(text.encode(errors="replace"), file), upload, file)
    gc.disable()  # the collector would walk through the snapshots while the director waits
    try:
        return _session.begin(score, playhead, afresh)
    finally:
        gc.enable()


@_or_problem
def more(upload: Upload, file: str) -> Answer:
    return _session.more()


@_or_problem
def prove(upload: Upload, file: str) -> Answer:
    return _session.prove()


def follow(upload: Upload, file: str, frame: int, target: str, point: Vec, seconds: float) -> Answer:
    return _session.follow(frame, target, point, seconds)


def written(upload: Upload, file: str, path: str) -> Answer:
    """One of the files that `rigproof perform` writes, for the last score that was proved."""
    return {"data": _session.written[path]}
