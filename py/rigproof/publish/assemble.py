"""Runs MkDocs in strict mode, on the manual plus the rendered pages, the subjects' files and the runtime."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel

from rigproof.errors import SetupError
from rigproof.formats.review import Review
from rigproof.formats.text import write_json
from rigproof.perform.validation import score_schema
from rigproof.publish.assets import ASSETS, digest, digest_files, files_below
from rigproof.publish.pages import render_pages
from rigproof.publish.reviews import PUBLISHED
from rigproof.publish.runtime.bytecode import with_bytecode
from rigproof.publish.runtime.package_zip import ON_FIRST_USE, in_two_parts, library_zip, package_zip
from rigproof.publish.sources import Notice
from rigproof.publish.subject import Subject

_BIG_DOWNLOADS = ("pyodide/pyodide.asm.wasm", "pyodide/python_stdlib.zip", "pyodide/pyodide-lock.json")


class _Generated(BasePlugin):  # type: ignore[no-untyped-call, type-arg]
    """Adds our files to those that MkDocs found in site/."""

    def __init__(self, contents: Mapping[str, bytes | Path]) -> None:
        self.contents = contents

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        for url, content in self.contents.items():
            if isinstance(content, Path):
                files.append(File.generated(config, url, abs_src_path=str(content), inclusion=InclusionLevel.INCLUDED))
            else:
                files.append(File.generated(config, url, content=content, inclusion=InclusionLevel.INCLUDED))
        return files


def assemble(
    made: Sequence[tuple[Subject, Path]],
    notices: Sequence[Notice],
    review: Review,
    runtime: Path,
    site: Path,
    examples: bool,
    review_file: str = PUBLISHED,
) -> None:
    contents: dict[str, bytes | Path] = {"score.schema.json": _schema_file()}
    extra = {
        "examples": examples,
        "version": digest_files(files_below(ASSETS / "site"), ASSETS),
        **_add_runtime(runtime, contents),
    }
    for subject, folder in made:
        contents |= {subject.url + name: folder / name for name in subject.files}
    if review != Review():
        contents[review_file] = write_json(review.to_json())
    contents |= render_pages(made, notices, review, extra, review_file)
    _run_mkdocs(contents, extra, site)
    if missing := next((url for url in contents if not (site / url).is_file()), None):
        raise SetupError(f"{missing} went missing while the site was being built. Build it again.")


@cache
def _schema_file() -> bytes:
    return write_json(score_schema(), indent=1)


def _add_runtime(runtime: Path, contents: dict[str, bytes | Path]) -> dict[str, Any]:
    """Returns what a page needs to start it. Addresses hold a digest, so a browser never runs stale code."""
    base, package = f"runtime/{runtime.name.removeprefix('runtime-')}/", with_bytecode(package_zip(), runtime)
    package_url, rest_url = (f"runtime/{name}-{digest(package)}.zip" for name in ("rigproof", "rigproof-rest"))
    first, rest = in_two_parts(package)
    contents |= {base + path.relative_to(runtime).as_posix(): path for path in files_below(runtime)}
    contents |= {package_url: first, rest_url: rest}
    sizes = {base + name: (runtime / name).stat().st_size for name in _BIG_DOWNLOADS} | {package_url: len(first)}
    later = {f"{base}numpy.zip": (runtime / "numpy.zip").stat().st_size, rest_url: len(rest)}
    libraries = {}
    for name in ON_FIRST_USE:
        archive = library_zip(name)
        libraries[name] = f"runtime/{name}-{digest(archive)}.zip"
        contents[libraries[name]] = archive
    return {
        "runtime": {"base": base, "package": package_url, "sizes": sizes, "later": later, "libraries": libraries},
        "scripts": [path.relative_to(ASSETS / "site").as_posix() for path in files_below(ASSETS / "site" / "js")],
    }


def _run_mkdocs(contents: Mapping[str, bytes | Path], extra: Mapping[str, Any], site: Path) -> None:
    log, warnings = logging.getLogger("mkdocs"), BufferingHandler(capacity=1000)
    warnings.setLevel(logging.WARNING)
    log.addHandler(warnings)
    try:
        config = load_config(str(ASSETS / "mkdocs.yml"), site_dir=str(site), extra=dict(extra))
        config.plugins["rigproof"] = _Generated(contents)
        build(config)
        for sitemap in site.glob("sitemap.xml*"):  # it is dated, and empty without the site's URL
            sitemap.unlink()
    except MkDocsException as error:
        refusal = SetupError(f"MkDocs refused the site: {error}")
        for record in warnings.buffer:
            refusal.add_note(record.getMessage())
        raise refusal from error
    finally:
        log.removeHandler(warnings)
