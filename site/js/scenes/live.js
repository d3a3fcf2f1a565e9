// Takes each [data-scene] from its still picture to a running scene, and says so when that fails.
// Its element starts on a "start" event too, and fires "ready".

import { keepPage } from "../page/offline.js";
import { crashedBefore, guarded } from "../python/crash-guard.js";
import { BootError, completePython, fetchRest, lastLine, startPython } from "../python/python.js";

const VIEWS = {
  character: "./character/view.js",
  cutout: "./cutout/view.js",
  dog: "./performance/view.js",
  model: "./model/view.js",
  solvers: "./solvers/view.js",
};
const WITHOUT_PYTHON = new Set(["model"]); // it only shows a file
const WITHOUT_NUMPY = new Set(["dog"]);
const CONTEXT_PATIENCE_MS = 4000;

const crashed = crashedBefore();
let connecting = Promise.resolve();
let firstStart = null; // of a scene that needs no NumPy: no other download or import gets in its way

/** Scenes connect one at a time with a frame between them, so the first is shown before the next one is imported. */
function inTurn(connect) {
  const turn = connecting.then(connect);
  connecting = turn.catch(() => {}).then(() => new Promise((go) => setTimeout(go, 30)));
  return turn;
}

class LiveScene {
  #needsReload = false;
  #view;

  constructor(element) {
    this.element = element;
    this.kind = element.dataset.scene;
    this.button = element.querySelector('[data-action="start"]');
    this.bar = element.querySelector("progress");
    this.notice = element.querySelector(".curtain .notice");
    element.querySelector(".curtain").addEventListener("click", () => this.start());
    element.addEventListener("start", () => this.start());
    this.#watchContext();
  }

  async startUnasked() {
    const linked = new URLSearchParams(location.hash.slice(1)).get("scene") === this.kind;
    const when = linked ? "load" : this.element.dataset.start;
    if (linked) this.element.scrollIntoView({ block: "center" });
    if (when !== "load" && when !== "near") return;
    if (await crashed) return this.#fail("The tab closed while this was starting. It may be short of memory.");
    if (when === "near") await this.#scrolledNear();
    if (this.element.dataset.state === "idle") await this.start();
  }

  async start() {
    const { element, button } = this;
    if (!["idle", "failed"].includes(element.dataset.state)) return;
    if (this.#needsReload) return location.reload();
    const byKeyboard = button.matches(":focus-visible");
    element.dataset.state = "loading";
    this.#showProgress("Loading", null);
    try {
      const opening = guarded(() => this.#open());
      if (WITHOUT_NUMPY.has(this.kind)) firstStart = opening.catch(() => {});
      await opening;
    } catch (error) {
      this.#needsReload ||= error instanceof BootError;
      return this.#fail(error);
    }
    element.dataset.state = "ready";
    this.notice.textContent = "";
    if (byKeyboard) element.querySelector("[data-target]")?.focus({ preventScroll: true });
    for (const control of element.querySelectorAll(".scene-bar :disabled")) control.disabled = false;
    element.dispatchEvent(new Event("ready"));
    if (!WITHOUT_PYTHON.has(this.kind)) fetchRest().then(keepPage, () => {}); // a scene that needs it asks again
  }

  async #open() {
    const python = WITHOUT_PYTHON.has(this.kind) || this.#startPython();
    const [view, openScene] = await Promise.all([this.#loadView(), python]);
    await inTurn(() => {
      this.#needsReload = true; // a view that is half connected cannot be connected again
      return view.connect(openScene);
    });
    this.#needsReload = false;
  }

  async #startPython() {
    const onProgress = (text, fraction) => this.#showProgress(text, fraction);
    const starting = startPython(onProgress);
    if (WITHOUT_NUMPY.has(this.kind)) return starting;
    if (!firstStart) fetchRest().catch(() => {}); // `completePython` tries again, and says why it failed
    const [openScene] = await Promise.all([starting, firstStart]);
    await completePython(onProgress);
    return openScene;
  }

  async #loadView() {
    // A browser remembers a module that failed to load until the page is loaded again.
    const { createView } = await import(VIEWS[this.kind]).catch(() => {
      throw new BootError("Could not download the scene’s scripts. Check the connection.");
    });
    this.#view ??= await createView(this.element, (error) => {
      this.#needsReload = true;
      this.#fail(error);
    });
    return this.#view;
  }

  #scrolledNear() {
    return new Promise((resolve) => {
      const watcher = new IntersectionObserver((entries) => {
        if (!entries.at(-1).isIntersecting) return;
        watcher.disconnect();
        resolve();
      });
      watcher.observe(this.element);
    });
  }

  /** A lost context usually comes back by itself, and the view draws again. Until then the picture is blank. */
  #watchContext() {
    let patience;
    const lost = () => {
      patience = setTimeout(() => {
        this.#needsReload = true;
        this.#fail("The browser took the graphics away, and has not given them back.");
      }, CONTEXT_PATIENCE_MS);
    };
    const restored = () => {
      clearTimeout(patience);
      this.#needsReload = false;
      if (this.element.dataset.state === "failed") this.element.dataset.state = "ready";
    };
    this.element.addEventListener("webglcontextlost", lost, { capture: true });
    this.element.addEventListener("webglcontextrestored", restored, { capture: true });
  }

  #showProgress(text, fraction) {
    if (this.element.dataset.state !== "loading") return; // Python goes on starting for the page's other scenes
    this.notice.textContent = text;
    if (fraction === null) this.bar.removeAttribute("value");
    else this.bar.value = fraction;
  }

  #fail(error) {
    this.element.dataset.state = "failed";
    this.notice.textContent = lastLine(error);
    this.button.textContent = "Try again";
  }
}

for (const element of document.querySelectorAll("[data-scene]")) new LiveScene(element).startUnasked();
