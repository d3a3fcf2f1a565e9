// Undo, reset, and a link that restores the pose: the buttons of the `history_controls` macro.

import { pack, unpack } from "../page/packing.js";

const MAX_UNDO = 100;
const LINKED = { copied: "A link to this pose is copied.", uncopied: "The page’s address now restores this pose." };
const TYPED_IN = "textarea, [contenteditable], input:not([type=range], [type=checkbox], [type=file])";

/**
 * `save()` gives the pose as a string, `restore(text)` takes it back and throws if it cannot, and `reset()` starts
 * again. Taking hold of a handle is one step; call `remember()` before any other change. A pose in the page's address
 * is restored now and whenever it changes, and is taken out of the address once the scene has moved on from it.
 * Undo and Reset put the readout back to its `defaultValue`, the scene's instruction.
 */
export function keepHistory(scene, { save, restore, reset }) {
  const [undoButton, resetButton, linkButton] = ["undo", "reset", "link"].map((action) =>
    scene.querySelector(`[data-action="${action}"]`),
  );
  const readout = scene.querySelector(".scene-bar output");
  let steps = [];
  let movedOn = false; // since a pose was last linked or followed
  let inUse = false; // it was the last thing on the page to be touched or focused

  function poseInAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    return fields.get("scene") === scene.dataset.scene ? fields.get("pose") : null;
  }

  function moveOn() {
    movedOn = true;
    if (poseInAddress() !== null) history.replaceState(null, "", location.pathname + location.search);
    if (Object.values(LINKED).includes(readout.value)) readout.value = readout.defaultValue;
  }

  /** The mark tells an address that comes back with Back from a link that is followed anew. */
  function markAddress(address) {
    movedOn = false;
    history.replaceState({ poseShown: true }, "", address);
  }

  function keep(list) {
    steps = list.slice(-MAX_UNDO);
    undoButton.ariaDisabled = String(steps.length === 0); // not `disabled`, which would drop the keyboard's focus
  }

  function addStep() {
    const pose = save();
    if (pose !== steps.at(-1)) keep([...steps, pose]);
  }

  function remember() {
    addStep();
    moveOn();
  }

  function undo() {
    const now = save();
    const index = steps.findLastIndex((pose) => pose !== now);
    if (index >= 0) {
      moveOn();
      readout.value = readout.defaultValue;
      restore(steps[index]);
    }
    keep(steps.slice(0, Math.max(index, 0)));
  }

  async function share() {
    const fields = new URLSearchParams({ scene: scene.dataset.scene, pose: await pack(save()) });
    markAddress(`#${fields}`);
    try {
      await navigator.clipboard.writeText(location.href);
      readout.value = LINKED.copied;
    } catch {
      readout.value = LINKED.uncopied;
    }
  }

  async function follow() {
    const packed = poseInAddress();
    if (packed === null) return;
    if (movedOn && history.state?.poseShown) return moveOn();
    markAddress(location.href);
    try {
      const pose = await unpack(packed);
      addStep();
      await restore(pose);
    } catch {
      readout.value = "The pose in this link is damaged, or is of another scene.";
    }
  }

  scene.addEventListener("grab", remember);
  for (const type of ["pointerdown", "focusin"]) {
    const note = ({ target }) => {
      inUse = scene.contains(target);
    };
    document.addEventListener(type, note, { capture: true });
  }
  // On the document, because an orbit leaves the focus on nothing.
  document.addEventListener("keydown", (event) => {
    const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
    if (!isUndo || !(inUse || scene.contains(event.target)) || event.target.closest(TYPED_IN)) return;
    event.preventDefault();
    undo();
  });
  undoButton.addEventListener("click", undo);
  resetButton.addEventListener("click", () => {
    remember();
    readout.value = readout.defaultValue;
    reset();
  });
  keep([]);
  const kept = { remember, moveOn, forget: () => keep([]) };
  if (!linkButton) return kept;
  linkButton.addEventListener("click", share);
  addEventListener("hashchange", follow);
  return { ...kept, linked: follow() };
}
