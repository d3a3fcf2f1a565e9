"""Where the pins are, and the folder that keeps what is made from them."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from rigproof.errors import SetupError

PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries site/, templates/, mkdocs.yml and the npm pins inside the package; a checkout has them at its top.
ASSETS = PACKAGE / "_assets" if (PACKAGE / "_assets").is_dir() else PACKAGE.parents[1]


def cache_folder() -> Path:
    return Path(os.environ.get("RIGPROOF_CACHE") or user_cache_path("rigproof", appauthor=False)).resolve()


@contextmanager
def storing(what: str, lock: str) -> Iterator[None]:
    """Inside the `with`, no other process is making the same thing in the cache."""
    from filelock import FileLock

    cache = cache_folder()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{lock}.lock"):
            yield
    except OSError as error:
        cure = "Set RIGPROOF_CACHE to a folder that you can write to."
        raise SetupError(f"{what} cannot be stored in {cache}: {error.strerror}. {cure}") from error


def digest(*parts: bytes | str) -> str:
    """A short hash. Each part's length is included, so that moving a byte from one to the next changes it."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="backslashreplace") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8, "little"))
        hasher.update(data)
    return hasher.hexdigest()[:16]
