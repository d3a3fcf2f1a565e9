"""What PyScript runs in the worker. A job is a function of an `Upload` and options, named as "module.function".

It returns a dictionary. The values that are bytes reach the page as such, and the others as JSON.
"""

import json
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray
from polyscript import js_modules, xworker
from pyodide.ffi import JsException, create_proxy, to_js

from rigproof.browser.library import driver
from rigproof.browser.upload import Given, Upload
from rigproof.errors import InputError, RigproofError
from rigproof.formats.gltf import Decoders
from rigproof.formats.gltf.compression import DAMAGED

host = js_modules.host  # python/job-worker.js


class DecoderNeededError(Exception):
    """The reader cannot wait for a download, so the job is run again once the page has fetched the decoder."""


def run(job: str, key: int, files: Any, options: str) -> Any:
    given = {path: Given(file.size, partial(_read, file)) for path, file in files}
    upload, arguments = Upload(key, given, Decoders(_draco, _meshopt, _fbx)), json.loads(options)
    module, _, function = job.rpartition(".")
    try:
        answer = getattr(import_module(f"rigproof.browser.{module}"), function)(upload, **arguments)
    except DecoderNeededError as error:
        answer = {"needs": str(error)}
    except ModuleNotFoundError as error:  # a library that is fetched on first use
        answer = {"needs": error.name}
    except RigproofError as error:
        answer = {"error": str(error)}
    except MemoryError:
        cure = "Use the command line for it."
        answer = {"error": str(InputError(arguments["file"], "it needs more memory than this browser gives", cure))}
    except Exception as error:
        cause = f"Rigproof stumbled on this file ({type(error).__name__})"
        cure = "That is a fault in Rigproof. Report it with the file."
        answer = {"error": str(InputError(arguments["file"], cause, cure))}
    binary = {name: value for name, value in answer.items() if isinstance(value, bytes)}
    plain = {name: value for name, value in answer.items() if name not in binary}
    return to_js([json.dumps(plain | {"missing": sorted(upload.missing)}), list(binary.items())])


def _read(file: Any) -> bytes:
    try:
        return bytes(host.read(file).to_bytes())
    except JsException:
        raise OSError from None


def _decoder(name: str) -> Any:
    if not host.decoders.has(name):
        raise DecoderNeededError(name)
    return host.decoders.get(name)


def _draco(data: bytes) -> tuple[NDArray[Any], dict[int, NDArray[Any]]]:
    try:
        triangles, attributes = _decoder("draco")(to_js(data)).to_py()
    except JsException:
        raise ValueError(DAMAGED) from None
    by_id = {number: np.asarray(values).reshape(-1, width) for number, width, values in attributes}
    return np.asarray(triangles).reshape(-1, 3), by_id


def _meshopt(data: bytes, count: int, stride: int, mode: str, transform: str) -> bytes:
    try:
        return bytes(_decoder("meshopt")(to_js(data), count, stride, mode, transform).to_bytes())
    except JsException:
        from rigproof.formats.gltf.meshopt import decode_meshopt

        return decode_meshopt(data, count, stride, mode, transform)  # slower, but it says what is wrong


def _fbx(data: bytes) -> bytes:
    return bytes(_decoder("fbx")(to_js(data)).to_bytes())


xworker.onmessage = host.serve(create_proxy(run), create_proxy(driver.install))
