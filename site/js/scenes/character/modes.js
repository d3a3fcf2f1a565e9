// The modes that the character on show has, their buttons and tools, and which of them is on the stage.

const REPORTS = { clips: "clip", motion: "motion" }; // every other mode goes with the character's report

export class Modes {
  all = {};
  awaited = null; // the mode to enter once it is there, unless another is chosen first

  constructor(scene, stage, report) {
    Object.assign(this, { scene, stage, report });
  }

  get showing() {
    return this.scene.dataset.showing;
  }

  /** One that is the only mode needs no `button`. */
  add(name, mode, button = true) {
    this.all[name] = mode;
    this.scene.querySelector(`[data-mode="${name}"]`).hidden = !button;
  }

  drop() {
    for (const mode of Object.values(this.all)) mode.destroy?.();
    for (const button of this.scene.querySelectorAll("[data-mode]")) button.hidden = true;
    this.all = {};
  }

  enter(name) {
    this.awaited = null;
    this.scene.dataset.showing = name;
    for (const button of this.scene.querySelectorAll("[data-mode]"))
      button.ariaPressed = String(button.dataset.mode === name);
    for (const tools of this.scene.querySelectorAll("[data-tools]")) tools.hidden = tools.dataset.tools !== name;
    this.report.turnTo(REPORTS[name] ?? "character");
    if (this.stage.figure) this.stage.enter(this.all[name]);
    else this.all.clips.tell();
    this.stage.readout.defaultValue = this.stage.readout.value; // the mode's instruction, for after Undo and Reset
  }

  /** Where the handles of the pose and of the hold have been dragged to. */
  get targets() {
    return { ...this.all.pose?.dragged, ...this.all.hold?.dragged };
  }

  set targets(targets) {
    for (const mode of [this.all.pose, this.all.hold]) if (mode) mode.dragged = targets;
  }
}
