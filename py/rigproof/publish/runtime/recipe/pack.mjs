// node pack.mjs PACKAGES WHEEL OUT: turns the downloads into the folder that a site serves.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [packages, wheel, out] = process.argv.slice(2);
const modules = join(packages, "node_modules");
const recipe = (name) => readFileSync(new URL(name, import.meta.url), "utf8");

function copy(from, to, names) {
  mkdirSync(join(out, to), { recursive: true });
  for (const name of names) copyFileSync(join(modules, from, name), join(out, to, name));
}

copy("pyodide", "pyodide", ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"]);

// PyScript loads its chunks by name. Its editor, its terminal and MicroPython's unzip are never asked for.
const chunks = readdirSync(join(modules, "@pyscript/core/dist"));
const needed = (name) => name.endsWith(".js") && !/^(codemirror_|xterm|zip-)/.test(name);
copy("@pyscript/core/dist", "pyscript", chunks.filter(needed));
copy("@pyscript/core", "pyscript", ["LICENSE"]);

// The model loaders and the springs are files of their own, fetched for a character. They share the one three.js.
const shareThree = {
  name: "share-three",
  setup: (build) => build.onResolve({ filter: /^three$/ }, () => ({ external: true })),
};
const esbuild = createRequire(join(packages, "package.json"))("esbuild");
for (const [folder, name, ...plugins] of [
  ["three", "three.js"],
  ["three", "gltf.js", shareThree],
  ["three", "vrm.js", shareThree],
  ["editor", "jsonc.js"],
  ["editor", "codemirror.js"],
]) {
  await esbuild.build({
    stdin: { contents: recipe(name), resolveDir: packages },
    outfile: join(out, folder, name),
    absWorkingDir: packages,
    bundle: true,
    minify: true,
    format: "esm",
    plugins,
  });
}
copy("three/examples/jsm/libs/draco/gltf", "three/draco", ["draco_decoder.wasm", "draco_wasm_wrapper.js"]);
copy("three/examples/jsm/libs", "three", ["meshopt_decoder.module.js"]); // a worker has no import map for gltf.js
copy("three", "three", ["LICENSE"]);
copyFileSync(join(modules, "@pixiv/three-vrm-springbone", "LICENSE"), join(out, "three", "LICENSE-vrm"));
copy("@codemirror/view", "editor", ["LICENSE"]);
// MkDocs would take a .md for a page.
copyFileSync(join(modules, "jsonc-parser", "LICENSE.md"), join(out, "editor", "LICENSE-jsonc"));
writeFileSync(join(out, "NOTICE.txt"), recipe("NOTICE.txt"));

const { loadPyodide } = await import(pathToFileURL(join(modules, "pyodide/pyodide.mjs")));
const python = await loadPyodide();
python.FS.writeFile("/tmp/numpy.whl", readFileSync(wheel));
python.runPython(recipe("precompile.py"));
writeFileSync(join(out, "pyodide/python_stdlib.zip"), python.FS.readFile("/tmp/python_stdlib.zip"));
writeFileSync(join(out, "numpy.zip"), python.FS.readFile("/tmp/numpy.zip"));
