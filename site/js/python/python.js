// Starts Python once for the page: downloads the runtime with true progress, and lets PyScript boot it.
// The first scene needs no NumPy, so that and the rest of the package are a second download.

import { keepDownloads } from "../page/offline.js";
import { address, runtime } from "../page/runtime.js";

export { address, runtime };

const STALLED_MS = 30_000; // with no byte arriving
const HUNG_MS = 90_000; // from the last byte to a running Python, on a slow phone
const SITE_PACKAGES = "/lib/python3.14/site-packages/*";

/** PyScript boots once for each page load, so only a reload can retry after this. */
export class BootError extends Error {}

const networkFetch = globalThis.fetch.bind(globalThis);
const listeners = new Set();
const arrived = withResolvers(); // the big downloads, as Blobs by address; a failed try leaves it waiting for the next
const opened = withResolvers();
let downloading = null;
let booting = null;
const restListeners = new Set();
let fetchingRest = null;
let installingRest = null;

/** Safari before 17.4 has no Promise.withResolvers. */
function withResolvers() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

/** Called by rigproof.browser.main with the function that opens a scene. */
export function ready(openScene) {
  opened.resolve(openScene);
}

/** Resolves to that function. `onProgress` gets a sentence and a fraction from 0 to 1, or null if that is unknown. */
export async function startPython(onProgress) {
  listeners.add(onProgress);
  downloading ??= download(runtime.sizes, "Python", listeners).then(arrived.resolve, (error) => {
    downloading = null;
    throw error;
  });
  booting ??= boot();
  try {
    return (await Promise.all([booting, downloading]))[0];
  } finally {
    listeners.delete(onProgress);
  }
}

/** Downloads NumPy and the rest of the package, once. Resolves to their Blobs by address. */
export function fetchRest() {
  fetchingRest ??= download(runtime.later, "NumPy", restListeners).then(
    (bodies) => {
      keepDownloads(new Map(bodies));
      return bodies;
    },
    (error) => {
      fetchingRest = null;
      throw error;
    },
  );
  return fetchingRest;
}

/** After `startPython`: installs what `fetchRest` brings. */
export async function completePython(onProgress) {
  restListeners.add(onProgress);
  const bodies = await fetchRest().finally(() => restListeners.delete(onProgress));
  installingRest ??= (async () => {
    for (const body of bodies.values()) await install(await body.arrayBuffer());
    bodies.clear();
  })();
  await installingRest;
}

function tell(audience, text, fraction) {
  for (const listener of audience) listener(text, fraction);
}

/** `sizes` are in bytes, by path. */
async function download(sizes, what, audience) {
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const stop = new AbortController();
  let received = 0;
  let watchdog;
  const advance = (bytes) => {
    received += bytes;
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stop.abort(), STALLED_MS);
    tell(audience, `Loading ${what}, ${Math.round((100 * received) / total)}%`, received / total);
  };
  const one = async ([path, size]) => {
    try {
      const body = await bodyOf(await networkFetch(address(path), { signal: stop.signal }), advance);
      if (body.size !== size) throw new Error("cut short");
      return [address(path), body];
    } catch {
      throw new Error(`Could not download ${path.split("/").pop()}. Check the connection.`);
    }
  };
  advance(0);
  try {
    return new Map(await Promise.all(Object.entries(sizes).map(one)));
  } catch (error) {
    stop.abort();
    throw error;
  } finally {
    clearTimeout(watchdog);
  }
}

async function bodyOf(response, advance) {
  if (!response.ok) throw new Error(response.statusText);
  const chunks = [];
  const reader = response.body.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    chunks.push(read.value);
    advance(read.value.length);
  }
  return new Blob(chunks, { type: response.url.endsWith(".wasm") ? "application/wasm" : "" });
}

/** PyScript's own scripts load while the big files are still arriving. */
async function boot() {
  // Pyodide and PyScript fetch by address. Answering from our own download saves a second transfer wherever the
  // browser's cache is off or too small, and gives the wasm its type on hosts that do not know it.
  const ours = new Set(Object.keys(runtime.sizes).map(address));
  globalThis.fetch = async (request, options) => {
    const url = String(request.url ?? request);
    return ours.has(url) ? new Response((await arrived.promise).get(url)) : networkFetch(request, options);
  };
  const fail = (why) => opened.reject(new BootError(`Python did not start: ${why}`));
  const over = new AbortController();
  arrived.promise.then(() => {
    tell(listeners, "Starting Python", null);
    setTimeout(() => fail("it is taking too long."), HUNG_MS);
  });
  // PyScript has no event for a failed start; it leaves a rejected promise.
  addEventListener("unhandledrejection", ({ reason }) => fail(lastLine(reason)), { signal: over.signal });
  addPythonScript();
  preload(`${runtime.base}pyodide/pyodide.mjs`, `${runtime.base}pyodide/pyodide.asm.mjs`);
  import(address(`${runtime.base}pyscript/core.js`)).catch((error) => fail(lastLine(error)));
  try {
    const openScene = await opened.promise;
    const bodies = await arrived.promise;
    keepDownloads(new Map(bodies));
    bodies.clear();
    return openScene;
  } finally {
    over.abort();
    globalThis.fetch = networkFetch;
  }
}

function preload(...paths) {
  for (const path of paths) {
    document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href: address(path) }));
  }
}

export function lastLine(error) {
  return String(error?.message ?? error)
    .trim()
    .split("\n")
    .pop();
}

/** For PyScript, on the page or in a worker. Unless told which `archives`, it installs them all. */
export function pythonConfig(archives = [runtime.package, ...Object.keys(runtime.later)]) {
  return {
    interpreter: address(`${runtime.base}pyodide/pyodide.mjs`),
    files: Object.fromEntries(archives.map((path) => [address(path), SITE_PACKAGES])),
    plugins: ["codemirror", "donkey", "error", "py-editor", "py-game", "py-terminal"].map((name) => `!${name}`),
  };
}

function addPythonScript() {
  const script = document.createElement("script");
  script.type = "py";
  script.setAttribute(
    "config",
    JSON.stringify({ ...pythonConfig([runtime.package]), js_modules: { main: { [import.meta.url]: "page" } } }),
  );
  script.textContent = "import rigproof.browser.main";
  document.body.append(script);
}

const installed = new Set();

/** Calls into Python. Where that imports a library which most visits never need, it is fetched and `work` run again. */
export async function withLibraries(work) {
  try {
    return work();
  } catch (error) {
    const name = /No module named '(\w+)'/.exec(error.message)?.[1];
    if (!runtime.libraries[name] || installed.has(name)) throw error;
    await installLibrary(name);
    return withLibraries(work);
  }
}

async function installLibrary(name) {
  const response = await fetch(address(runtime.libraries[name])).catch(() => null);
  const archive = response?.ok && (await response.arrayBuffer().catch(() => null));
  if (!archive) throw new Error(`Could not download ${name}. Check the connection.`);
  await install(archive);
  installed.add(name);
}

async function install(archive) {
  (await booting)("library", archive).destroy();
}
