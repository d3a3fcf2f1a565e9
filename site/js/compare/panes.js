// One cut's picture in a comparison. A pane has `show(frame, rate)`, and its element's `data-shown` is the frame drawn.

import { address } from "../page/runtime.js";
import { FilmScreen } from "../review/film/screen.js";

const LOST_FRAMES = 8; // a video that is farther than this from the playhead is sought, and a nearer one is hurried
const HURRY = 0.12; // of its speed, for each frame that it is behind

/** At a `rate` of 0 it is sought exactly. Otherwise it plays by itself, and its speed is trimmed to keep it in step. */
export class FilmPane {
  #rate = 0;

  constructor(element, cut) {
    const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "none" });
    Object.assign(video, { src: address(cut.video), poster: address(cut.still), ariaLabel: `The film ${cut.title}` });
    element.prepend(video);
    const follow = (frame) => this.#keepUp(frame);
    const ignore = () => {};
    const { first, end, outline } = cut;
    // The screen reports to a playhead of its own film's frames.
    this.playhead = {
      first,
      end,
      fps: outline.fps,
      frame: null,
      picture: element,
      follow,
      seek: ignore,
      play: ignore,
      pause: ignore,
    };
    Object.assign(this, { video, screen: new FilmScreen(video) });
    this.screen.connect(this.playhead);
    this.screen.addEventListener("shown", () => {
      element.dataset.shown = this.screen.shown;
    });
  }

  show(wanted, rate) {
    const { playhead, screen } = this;
    const frame = Math.min(Math.max(wanted, playhead.first), playhead.end - 1);
    const speed = frame === wanted ? rate : 0;
    if (speed === this.#rate && (speed || frame === playhead.frame)) {
      playhead.frame = frame;
      return;
    }
    [playhead.frame, this.#rate] = [frame, speed];
    screen.show(frame);
    if (speed) screen.play(speed);
  }

  #keepUp(shown) {
    const behind = this.playhead.frame - shown;
    if (Math.abs(behind) > LOST_FRAMES)
      this.#rate = null; // the next frame seeks
    else if (this.#rate) this.video.playbackRate = this.#rate * Math.max(1 + HURRY * behind, 0.25);
  }
}

export class ClipPane {
  view = null;
  #frame = 0;

  constructor(element, cut) {
    Object.assign(this, { element, cut });
    element.classList.add("clip-screen");
    element.prepend(Object.assign(new Image(), { src: address(cut.still), alt: `A still picture of ${cut.title}` }));
  }

  show(frame) {
    this.#frame = frame;
    this.view?.show(frame);
  }

  /** Until it has resolved, and where it cannot, the still picture stands in. */
  async open() {
    const { element, cut } = this;
    const report = (text) => element.querySelector(".film-state").replaceChildren(text);
    if (!cut.motion) return report("The motion itself is not published.");
    try {
      const { ClipView } = await import("../review/clip/view.js");
      const view = new ClipView(element, { takes: [0], mesh: true, trails: true, feet: false }, report);
      Object.assign(view.canvas, { role: "img", ariaLabel: `${cut.title} in 3D` });
      view.addEventListener("drawn", ({ detail }) => {
        element.dataset.shown = detail.frame;
        report("");
      });
      await view.open((name) => address(`${cut.motion}${name}?v=${cut.version}`));
      this.view = view;
      view.show(this.#frame);
      if (cut.model) view.loadMesh(address(cut.model)).catch(() => {}); // its skeleton is shown instead
    } catch (error) {
      report(error.message.endsWith(".") ? error.message : `The motion ${error.message}.`);
    }
  }
}

/** Two clips are framed alike, and orbit together. */
export async function openTogether(panes) {
  await Promise.all(panes.map((pane) => pane.open()));
  const views = panes.map(({ view }) => view).filter(Boolean);
  const inLegs = (axis) => Math.max(...views.map(({ stage: { chunks } }) => chunks.room[axis] / chunks.leg));
  const room = [inLegs(0), inLegs(1)];
  let shared = views[0]?.viewpoint;
  for (const view of views) {
    view.stage.chunks.room = room.map((legs) => legs * view.stage.chunks.leg);
    view.viewpoint = shared;
    view.addEventListener("drawn", () => {
      if (view.viewpoint.every((part, index) => Math.abs(Math.sin((part - shared[index]) / 2)) < 1e-5)) return;
      shared = view.viewpoint;
      for (const other of views) if (other !== view) other.viewpoint = shared;
    });
  }
}
