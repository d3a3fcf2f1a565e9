"""This package as the browser gets it: the same source files, without the desktop-only modules."""

import io
import re
import zipfile
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.metadata import distribution

from rigproof.publish.assets import PACKAGE, files_below

IN_THE_BROWSER = (
    *("__init__", "browser", "character", "contacts", "cutout", "errors"),
    *("findings", "formats", "jobs", "kinematics", "lazy_imports", "maths", "model", "perform", "retarget", "rig"),
)
# Of `draw`, what describes a set and its shots, which the editor does for each score.
DESCRIBING_A_SET = (
    *("__init__", "camera", "camera_moves", "framing", "lighting", "render_setup", "tiles", "toon/__init__"),
    *("toon/box_shadows", "toon/boxes", "toon/subject", "toon/meshes/__init__", "toon/meshes/figure"),
)
ON_FIRST_USE = ("charset_normalizer", "coloraide", "svgelements")  # pure Python; a page fetches one when it is imported

# What the first scene never imports. It comes after that scene's first solve, with NumPy.
_LATER = re.compile(
    r"rigproof/((character|contacts|cutout|draw|formats/(?!__pycache__)\w+|jobs|perform/proofs|retarget|rig)/"
    r"|perform/cast/(?!__|casting|live|puppet))"
)


def package_zip() -> bytes:
    sources = (path for path in files_below(PACKAGE) if path.suffix == ".py")
    wanted = [path for path in sources if path.relative_to(PACKAGE).with_suffix("").parts[0] in IN_THE_BROWSER]
    wanted += [PACKAGE / "draw" / f"{name}.py" for name in DESCRIBING_A_SET]
    return _zip({f"rigproof/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes() for path in wanted})


@lru_cache(maxsize=1)
def in_two_parts(package: bytes) -> tuple[bytes, bytes]:
    """A zip of what the first scene needs, and a zip of the rest."""
    with zipfile.ZipFile(io.BytesIO(package)) as packed:
        contents = {name: packed.read(name) for name in packed.namelist()}
    later = {name: contents.pop(name) for name in list(contents) if _LATER.match(name)}
    return _zip(contents), _zip(later)


@cache
def library_zip(name: str) -> bytes:
    """One of `ON_FIRST_USE` as it is installed here, with its licence."""
    listed = distribution(name).files or ()
    wanted = (each for each in listed if each.stem == "LICENSE" or (each.parts[0] == name and each.suffix == ".py"))
    return _zip({each.as_posix(): each.read_binary() for each in sorted(wanted)})


def _zip(contents: Mapping[str, bytes]) -> bytes:
    return _packed(tuple(contents.items()))


@lru_cache(maxsize=8)  # a watched site is built again and again from the same code
def _packed(contents: tuple[tuple[str, bytes], ...]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for name, data in contents:
            packed.writestr(
                zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED
            )  # undated, so that the zip is reproducible
    return archive.getvalue()
