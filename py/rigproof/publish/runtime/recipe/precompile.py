"""Run by pack.mjs inside Pyodide, because only that Python can write its own bytecode.

A page's start-up is mostly spent compiling. This ships NumPy, and the part of the standard library that a scene
imports, already compiled; the rest of the library stays as source, which is smaller.
"""

import importlib
import importlib.util
import marshal
import re
import sys
import sysconfig
import zipfile
from collections.abc import Callable

IMPORTED_BY_A_SCENE = ("numpy", "numpy.typing", "asyncio", "base64", "dataclasses", "difflib", "html", "json", "random")

# numpy.ma stays: `unique` and `median` import it late.
UNUSED_IN_NUMPY = re.compile(
    r"/tests/|_tests\.|lapack_lite|\.(pyi|pxd|h|c|a|ini|pc)$|/RECORD$"
    r"|^numpy/(f2py|fft|random|polynomial|testing|_pyinstaller|conftest|ma/(testutils|mrecords)|lib/recfunctions)"
)
# Tools for a terminal, a network or other processes, none of which a page has.
UNUSED_IN_PYTHON = re.compile(
    r"(_pyrepl|multiprocessing|unittest|http|xmlrpc|wsgiref|pdb|bdb|doctest|pydoc|pickletools|imaplib|smtplib|ftplib"
    r"|poplib|mailbox|optparse|socketserver|trace|pstats|profile|cProfile|plistlib|modulefinder|pyclbr|compileall)[./]"
)
ONLY_HELP_TEXT = re.compile(r"numpy/_core/_add_newdocs(_scalars)?\.py")
READS_ITS_DOCSTRINGS = ("_pyodide/", "pyodide/")


def repack(source: str, target: str, keep: Callable[[str], object], precompile: Callable[[str], bool]) -> None:
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in sorted(filter(keep, old.namelist())):
            data = b"" if ONLY_HELP_TEXT.fullmatch(name) else old.read(name)
            if name.endswith(".py") and precompile(name):
                level = 1 if name.startswith(READS_ITS_DOCSTRINGS) else 2
                code = compile(data, name, "exec", dont_inherit=True, optimize=level)
                name, data = f"{name}c", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def main() -> None:
    repack("/tmp/numpy.whl", "/tmp/numpy.zip", lambda name: not UNUSED_IN_NUMPY.search(name), lambda _: True)
    with zipfile.ZipFile("/tmp/numpy.zip") as packed:
        packed.extractall(sysconfig.get_path("purelib"))
    importlib.invalidate_caches()
    for name in IMPORTED_BY_A_SCENE:
        importlib.import_module(name)
    library = next(entry for entry in sys.path if entry.endswith(".zip"))
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    repack(
        library,
        "/tmp/python_stdlib.zip",
        lambda name: not UNUSED_IN_PYTHON.match(name),
        lambda name: f"{library}/{name}" in loaded,
    )


if __name__ == "__main__":
    main()
