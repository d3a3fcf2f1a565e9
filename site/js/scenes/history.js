// Undo, reset, and a link that restores the pose: the buttons of the `history_controls` macro.

import { pack, unpack } from "../page/packing.js";

const MAX_UNDO = 100;

/**
 * `save()` gives the pose as a string, `restore(text)` takes it back and throws if it cannot, and `reset()` starts
 * again. Taking hold of a handle is one step; call `remember()` before any other change. A pose in the page's address
 * is restored now and whenever it changes.
 */
export function keepHistory(scene, { save, restore, reset }) {
  const [undoButton, resetButton, linkButton] = ["undo", "reset", "link"].map((action) =>
    scene.querySelector(`[data-action="${action}"]`),
  );
  const readout = scene.querySelector(".scene-bar output");
  let steps = [];

  function keep(list) {
    steps = list.slice(-MAX_UNDO);
    undoButton.ariaDisabled = String(steps.length === 0); // not `disabled`, which would drop the keyboard's focus
  }

  function remember() {
    const pose = save();
    if (pose !== steps.at(-1)) keep([...steps, pose]);
  }

  function undo() {
    const now = save();
    const index = steps.findLastIndex((pose) => pose !== now);
    if (index >= 0) restore(steps[index]);
    keep(steps.slice(0, Math.max(index, 0)));
  }

  async function share() {
    const fields = new URLSearchParams({ scene: scene.dataset.scene, pose: await pack(save()) });
    history.replaceState(null, "", `#${fields}`);
    try {
      await navigator.clipboard.writeText(location.href);
      readout.value = "A link to this pose is copied.";
    } catch {
      readout.value = "The page’s address now restores this pose.";
    }
  }

  async function follow() {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (fields.get("scene") !== scene.dataset.scene || !fields.has("pose")) return;
    try {
      const pose = await unpack(fields.get("pose"));
      remember();
      await restore(pose);
    } catch {
      readout.value = "The pose in this link is damaged, or is of another scene.";
    }
  }

  scene.addEventListener("grab", remember);
  scene.addEventListener("keydown", (event) => {
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target.matches("input, textarea")) return;
    event.preventDefault();
    undo();
  });
  undoButton.addEventListener("click", undo);
  resetButton.addEventListener("click", () => {
    remember();
    reset();
  });
  keep([]);
  if (!linkButton) return { remember, forget: () => keep([]) };
  linkButton.addEventListener("click", share);
  addEventListener("hashchange", follow);
  return { remember, forget: () => keep([]), linked: follow() };
}
