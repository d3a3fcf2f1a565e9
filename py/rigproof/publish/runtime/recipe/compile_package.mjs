// node compile_package.mjs RUNTIME ZIP: adds bytecode to the package's zip, with the runtime's own Python.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, archive] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide/pyodide.mjs")));
const python = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
python.FS.writeFile("/tmp/numpy.zip", readFileSync(join(runtime, "numpy.zip")));
python.FS.writeFile("/tmp/package.zip", readFileSync(archive));
python.runPython(readFileSync(new URL("compile_package.py", import.meta.url), "utf8"));
writeFileSync(archive, python.FS.readFile("/tmp/package.zip"));
