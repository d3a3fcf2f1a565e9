"""This package as the browser gets it: the same source files, without the desktop's."""

import io
import zipfile

from rigproof.publish.assets import PACKAGE, files_below

IN_THE_BROWSER = (
    *("__init__", "browser", "character", "contacts", "cutout", "errors"),
    *("findings", "formats", "jobs", "kinematics", "model", "perform"),
)


def package_zip() -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for path in files_below(PACKAGE):
            relative = path.relative_to(PACKAGE)
            if path.suffix == ".py" and relative.with_suffix("").parts[0] in IN_THE_BROWSER:
                entry = zipfile.ZipInfo(f"rigproof/{relative.as_posix()}")  # undated, so that the bytes repeat
                packed.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return archive.getvalue()
