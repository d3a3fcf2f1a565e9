"""This package as the browser gets it: the same source files, without the desktop's."""

import io
import zipfile

from rigproof.publish.assets import PACKAGE, files_below

DESKTOP_ONLY = ("__main__.py", "_assets", "cli", "decoders.py", "draw", "examples", "files.py", "film", "publish")


def package_zip() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for path in files_below(PACKAGE):
            relative = path.relative_to(PACKAGE)
            if path.suffix == ".py" and relative.parts[0] not in DESKTOP_ONLY:
                entry = zipfile.ZipInfo(f"rigproof/{relative.as_posix()}")  # undated, so that the bytes repeat
                packed.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return archive.getvalue()
