// A clip's 3D view as the review room's screen. Until that is there, and where it cannot be, a still picture stands in.

const TAKES = { original: [0], locked: [1], both: [0, 1] };
const SWITCHES = ["mesh", "trails", "feet"];
const SAME_VIEW = 0.01; // in radians, and as a fraction of the distance

/** Whether a note's drawing made in one view lines up with the picture in the other. */
function isSameView(now, then) {
  if (!now || `${now.takes}` !== `${then.takes}` || now.feet !== Boolean(then.feet)) return false;
  return now.camera.every((part, index) => Math.abs(Math.sin((part - then.camera?.[index]) / 2)) < SAME_VIEW / 2);
}

/** The picture's `data-shown` is the frame that it has drawn. */
export class ClipScreen {
  #room;
  #view = null;
  #starting = null;
  #clip = null; // what the page says of it: its number, its name and its still picture
  #opened = null;
  #broken = false;
  #meshAsked = false;
  #choices = { takes: TAKES.both, mesh: true, trails: true, feet: false };

  constructor(element) {
    this.element = element;
    this.#choices.mesh = !("scenery" in element.dataset);
    this.buttons = [...document.querySelectorAll(".view-options button:not([data-full])")];
    for (const button of this.buttons) button.addEventListener("click", () => this.#press(button.dataset));
  }

  connect(room) {
    this.#room = room;
    room.view = () => this.#view?.stage && { ...this.#choices, camera: this.#view.viewpoint };
    room.setView = (view) => this.#restore(view);
    room.hasView = (view) => isSameView(room.view(), view);
    room.still = async (frame, copy) => {
      const clip = this.#clip;
      await this.#opened;
      return clip === this.#clip ? this.#view?.still(frame, copy) : null;
    };
  }

  /** Before the room loads its timeline. */
  open(clip) {
    const still = this.element.querySelector("img");
    this.#clip = clip;
    Object.assign(still, { src: clip.still, alt: clip.pictured });
    this.element.querySelector(".clip-name")?.replaceChildren(clip.label);
    delete this.element.dataset.shown;
    if (this.element.dataset.motion) this.#opened = this.#load(clip);
    else this.#report(`${clip.pictured} The motion itself is not published.`);
  }

  show(frame) {
    if (this.#broken) this.open(this.#clip);
    this.#view?.show(frame);
  }

  async #load(clip) {
    const { motion, version } = this.element.dataset;
    this.#broken = false;
    this.#report("Loading the motion…");
    try {
      this.#starting ??= this.#start();
      await this.#starting;
    } catch (error) {
      const why = error instanceof TypeError ? "The 3D view could not be loaded. Reload the page." : error.message;
      return this.#report(`${why} ${clip.pictured}`);
    }
    if (clip !== this.#clip) return;
    try {
      this.#view.show(this.#room.frame);
      await this.#view.open((name) => `${motion}${clip.number}/${name}?v=${version}`, "paired" in this.element.dataset);
    } catch (error) {
      this.#broken = clip === this.#clip; // the next seek tries again
      return this.#broken && this.#report(`The motion ${error.message}.`);
    }
    if (clip !== this.#clip) return;
    this.#showChoices();
    this.#loadMesh();
  }

  async #start() {
    const { ClipView } = await import("./view.js");
    const view = new ClipView(this.element, this.#choices, (text) => this.#report(text));
    view.canvas.role = "img";
    view.addEventListener("drawn", ({ detail: { frame, takes } }) => {
      Object.assign(this.element.dataset, { shown: frame, takes: takes.join(" ") });
      this.#report("");
      this.#room.dispatchEvent(new Event("view"));
      view.canvas.ariaLabel = `${this.#clip.label} in 3D, at frame ${frame}`;
    });
    view.addEventListener("stuck", () => delete this.element.dataset.shown);
    this.#view = view;
  }

  /** The mannequin plays meanwhile. */
  async #loadMesh() {
    const { model } = this.element.dataset;
    if (!model || this.#meshAsked) return;
    this.#meshAsked = true;
    try {
      await this.#view.loadMesh(model);
      this.element.dataset.meshed = "";
    } catch (error) {
      this.#meshAsked = false;
      this.#room.say(`Its skeleton is shown, as the mesh ${error.message}.`);
    }
  }

  #press({ takes, show, from, zoom }) {
    if (from) this.#view.lookFrom(from);
    else if (zoom) this.#view.zoom(Number(zoom));
    else this.#choose(takes ? { takes: TAKES[takes] } : { [show]: !this.#choices[show] });
  }

  #choose(choices, camera = this.#view.viewpoint) {
    Object.assign(this.#choices, choices);
    this.#view.viewpoint = camera;
    this.#showChoices();
  }

  /** A note's drawing lines up only in the view that it was made in. The note may come from any file. */
  async #restore(view) {
    await this.#opened;
    if (!this.#view?.stage || view.camera?.length !== 3 || ![...view.camera].every(Number.isFinite)) return;
    const takes = Object.values(TAKES).find((each) => `${each}` === `${view.takes}`) ?? TAKES.both;
    this.#choose({ takes, ...Object.fromEntries(SWITCHES.map((name) => [name, Boolean(view[name])])) }, view.camera);
  }

  #showChoices() {
    for (const button of this.buttons) {
      const { takes, show } = button.dataset;
      button.disabled = false;
      if (takes || show)
        button.setAttribute("aria-pressed", this.#choices[show] ?? this.#choices.takes === TAKES[takes]);
    }
    document.querySelector("[data-squares]").textContent = `squares of ${this.#view.stage.square} m`;
  }

  #report(text) {
    const line = this.element.querySelector(".film-state");
    if (line.textContent !== text) line.textContent = text;
  }
}
