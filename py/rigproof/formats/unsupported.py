"""Recognises common files that Rigproof cannot read, so that the message can say what they are."""

import posixpath

from rigproof.errors import InputError
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.suffixes import CHARACTER_SUFFIXES

_EXPORT_GLB = "Open it in Blender and use File > Export > glTF 2.0 to save a .glb."
_SIGNATURES: tuple[tuple[tuple[bytes, ...], str, str], ...] = (
    ((b"version https://git-lfs",), "a Git LFS pointer, not the file itself", "Run `git lfs pull` to fetch it."),
    ((b"Kaydara FBX Binary", b"; FBX"), "an FBX file", "Give it a name that ends in .fbx."),
    ((b"BLENDER",), "a Blender project", _EXPORT_GLB),
    ((b"PK\x03\x04",), "a zip archive", "Unpack it and give the files inside."),
    ((b"\x89PNG", b"\xff\xd8\xff"), "a picture", "Give the model, score or drawing that it shows."),
    ((b"<!DOCTYPE html", b"<!doctype html", b"<html"), "a web page", "Download the raw file, not the page about it."),
)
_CLIP_COMMANDS = ("contacts", "lock", "convert", "retarget", "compare")
_COMMANDS: dict[str, tuple[str, tuple[str, ...]]] = {
    ".json": ("a score", ("perform", "mount", "compare")),  # a drawing is JSON too, and may be saved as such
    **dict.fromkeys((".stk", ".svg"), ("a cutout", ("mount",))),
    **dict.fromkeys(CHARACTER_SUFFIXES, ("a character", ("check", "fix", *_CLIP_COMMANDS))),
    ".bvh": ("a BVH clip", _CLIP_COMMANDS),
    ".vrma": ("a VRM animation", _CLIP_COMMANDS),
}


def refuse_other_kind(command: str, file: str) -> None:
    """Raise if `file` is for another command, which is more use than a message that it is damaged."""
    if file.lower().endswith(CONTACTS_SUFFIX):
        raise InputError(file, "this corrects the contacts of a clip", "Give the clip itself, and keep this beside it.")
    kind, commands = _COMMANDS.get(posixpath.splitext(file)[1].lower(), ("", (command,)))
    if command not in commands:
        raise InputError(file, f"`{command}` does not read {kind}", f"Use `rigproof {commands[0]}`.")


def refuse_foreign(data: bytes, file: str) -> None:
    """Raise if `data` is empty or is a kind of file that we know and do not read."""
    if not data or data.isspace():
        raise InputError(file, "the file is empty", "Save or download it again.")
    start = data[:256].removeprefix(b"\xef\xbb\xbf").lstrip()
    for signatures, kind, cure in _SIGNATURES:
        if start.startswith(signatures):
            raise InputError(file, f"this is {kind}", cure)
    if file.lower().endswith(".blend"):  # Blender compresses its files, which hides the signature
        raise InputError(file, "this is a Blender project", _EXPORT_GLB)
