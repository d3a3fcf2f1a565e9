// node bundle.mjs PACKAGES OUT: parse.js and the parts of three.js that it uses, as one module.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [packages, outfile] = process.argv.slice(2);
const modules = join(packages, "node_modules");
const ours = (name) => fileURLToPath(new URL(name, import.meta.url));

// FBXLoader keeps its two parsers to itself, and does not check what it has decompressed.
const openLoader = {
  name: "open-loader",
  setup(build) {
    build.onLoad({ filter: /FBXLoader\.js$/ }, ({ path }) => ({
      contents: `${readFileSync(path, "utf8")}\nexport { BinaryParser, TextParser };`,
    }));
    build.onResolve({ filter: /^\.\.\/libs\/fflate/ }, () => ({ path: ours("inflate.js") }));
    build.onResolve({ filter: /^three$/ }, () => ({ path: join(modules, "three/src/Three.js"), sideEffects: false }));
  },
};

await createRequire(join(packages, "package.json"))("esbuild").build({
  entryPoints: [ours("parse.js")],
  outfile,
  absWorkingDir: packages,
  alias: { three: "three" }, // so that it is found among the packages, wherever this folder lies
  bundle: true,
  minify: true,
  format: "esm",
  plugins: [openLoader],
});
