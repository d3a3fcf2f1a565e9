// Takes each [data-scene] from its still picture to a running scene, and says so when that fails.

import { BootError, lastLine, startPython } from "./python.js";

// A scene of kind K is drawn by K-view.js. These kinds only show a file, and need no Python.
const WITHOUT_PYTHON = new Set(["model"]);

function prepare(scene) {
  const button = scene.querySelector('[data-action="start"]');
  const bar = scene.querySelector("progress");
  const notice = scene.querySelector(".notice");
  const kind = scene.dataset.scene;
  let needsReload = false;

  function showProgress(text, share) {
    if (scene.dataset.state !== "loading") return; // Python goes on starting for the page's other scenes
    notice.textContent = text;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
  }

  function fail(error) {
    scene.dataset.state = "failed";
    notice.textContent = lastLine(error);
    button.textContent = "Try again";
  }

  async function start() {
    if (!["idle", "failed"].includes(scene.dataset.state)) return;
    if (needsReload) return location.reload();
    const byKeyboard = button.matches(":focus-visible");
    scene.dataset.state = "loading";
    showProgress("Loading", null);
    try {
      const [view, openScene] = await Promise.all([loadView(), WITHOUT_PYTHON.has(kind) || startPython(showProgress)]);
      await view.connect(openScene);
      scene.dataset.state = "ready";
      notice.textContent = "";
      if (byKeyboard) scene.querySelector("[data-target]")?.focus({ preventScroll: true });
      for (const control of scene.querySelectorAll(".scene-bar :disabled")) control.disabled = false;
    } catch (error) {
      needsReload ||= error instanceof BootError;
      fail(error);
    }
  }

  let view;
  async function loadView() {
    // A browser remembers a module that failed to load until the page is loaded again.
    const { createView } = await import(`./${kind}-view.js`).catch(() => {
      throw new BootError("Could not download the scene’s scripts. Check the connection.");
    });
    view ??= await createView(scene, (error) => {
      needsReload = true;
      fail(error);
    });
    return view;
  }

  scene.querySelector(".curtain").addEventListener("click", start);
  if (scene.dataset.start === "load") start();
}

for (const scene of document.querySelectorAll("[data-scene]")) prepare(scene);
