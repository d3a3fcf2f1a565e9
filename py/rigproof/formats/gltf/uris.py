"""The files that a glTF refers to: embedded, or beside or below it, and never anywhere else."""

import base64
import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote, unquote_to_bytes

from rigproof.errors import InputError
from rigproof.formats.gltf.entry import Entry

Fetch = Callable[[str], bytes]
"""Gives the bytes at a relative path with forward slashes and no `..`, or raises InputError."""

_NO_NAME = "is not a file name"
_KEEP_BESIDE = "Put that file beside this one and refer to it by its name, or export a single .glb."


def load(entry: Entry, fetch: Fetch | None) -> bytes:
    """The bytes that a buffer's or an image's `uri` stands for."""
    uri = entry.text("uri")
    if uri[:5].lower() == "data:":
        return _embedded(entry, uri)
    path = _relative_path(entry, uri)
    if fetch is None:
        raise entry.error(f'it needs the file "{path}", which was not given', "Export a single .glb.", "uri")
    try:
        return fetch(path)
    except InputError as error:
        cause = error.cause if path in error.cause else f'it needs the file "{path}": {error.cause}'
        raise entry.error(cause, error.cure or _KEEP_BESIDE, "uri") from None


def _embedded(entry: Entry, uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    try:
        raw = unquote_to_bytes(payload)
        if not header.lower().endswith(";base64"):
            return raw
        return base64.b64decode(raw.translate(bytes.maketrans(b"-_", b"+/"), b"= \t\r\n") + b"==")
    except ValueError:
        raise entry.error("its embedded data is not valid base64", key="uri") from None


def is_beside(uri: str) -> bool:
    """Whether the URI names a file in the glTF's own folder or below it."""
    return not _problem(_written(uri))


def shortened(reference: str) -> str:
    """A URI for a message, which may be published: an outside one loses its folders, host, password and query."""
    is_address = re.match(r"[a-z][a-z0-9+.-]+://[^/]*", reference := reference.replace("\\", "/"), re.IGNORECASE)
    path = re.split("[?#]", reference[is_address.end() :])[0] if is_address else reference
    name = posixpath.basename(path)
    return f".../{name if '.' in name else ''}"


def path_beside(typed: str) -> tuple[str, str]:
    """A path as a `Fetch` takes it, and ""; or, if it may not be read, a safe form of it for a message, and why."""
    written = typed.replace("\\", "/")
    if problem := _problem(written):
        return (written if problem == _NO_NAME else shortened(written))[:200], problem
    return posixpath.normpath(written), ""


def _relative_path(entry: Entry, uri: str) -> str:
    path, problem = path_beside(_written(uri))
    if problem:
        raise entry.error(f"{path!r} {problem}, and is not read", _KEEP_BESIDE, "uri")
    return path


def _written(uri: str) -> str:
    return unquote(uri).replace("\\", "/").encode(errors="replace").decode()


def _problem(written: str) -> str:
    path = posixpath.normpath(written)
    if re.match(r"(?!file:)[a-z][a-z0-9+.-]+://|//", written, re.IGNORECASE):
        return "is on the network"
    if re.match(r"/|[a-z]:|file:|~/", path, re.IGNORECASE):
        return "is an absolute path"
    if path == ".." or path.startswith("../"):
        return "is above the file's own folder"
    return _NO_NAME if path == "." or len(path) > 1024 or re.search(r"[\x00-\x1f]", path) else ""
