// Ties the draft to what shows it: each edit is performed, and the take is put on the stage and the timeline.

import { shotAt } from "../scenes/performance/framing.js";
import { Draft } from "./draft.js";
import { Panel } from "./panel/panel.js";
import { showProofs } from "./panel/proofs.js";
import { Performer } from "./performer.js";
import { rounded, secondsOf, withCamera, withChoice, without } from "./score/changes.js";
import { listed } from "./score/names.js";
import { newChoice } from "./score/new-entries.js";
import { inWords } from "./score/schema.js";
import { read, valueAt } from "./score/text-edits.js";
import { Drags } from "./stage/drags.js";
import { Pins } from "./stage/pins.js";
import { Stage } from "./stage/stage.js";
import { Blocks } from "./timeline/blocks.js";
import { spansOf } from "./timeline/layout.js";
import { Reel } from "./timeline/reel.js";
import { Replay } from "./timeline/replay.js";

const TYPING_REST_MS = 150; // before what was typed is performed
const PICTURE = { width: 1280, height: 720 }; // a score's, where it does not say

/** Fires "show" when the score or what is selected has changed, and "state" when `state` or `problem` may have. */
export class Editor extends EventTarget {
  draft = new Draft();
  selected = null; // a path into the score
  looksThrough = false;
  #opensAt = null; // the frame, until the first take of a score that was opened
  #waiting = 0;

  constructor(page, say, onCrash) {
    super();
    Object.assign(this, { page, say });
    this.stage = new Stage(page.querySelector(".scene"), onCrash);
    this.reel = new Reel({ show: (frame) => this.showFrame(frame) });
    this.performer = new Performer(
      () => this.#opensAt ?? this.reel.frame,
      (answer) => this.stage.prepare(answer),
    );
    this.blocks = new Blocks(this, page.querySelector("[data-timeline]"));
    this.panel = new Panel(this, page.querySelector(".panel"));
    this.handles = [new Drags(this), new Pins(this)];
    this.replay = new Replay(this);
    this.draft.addEventListener("change", ({ detail }) => this.#changed(detail));
    this.performer.addEventListener("take", () => this.#showTake());
    this.performer.addEventListener("frames", () => this.showFrame());
    this.performer.addEventListener("done", () => this.#done());
    this.reel.addEventListener("say", ({ detail }) => say(detail));
  }

  get state() {
    if (this.performer.busy || this.#waiting || this.replay.path) return this.performer.take ? "performing" : "loading";
    return this.performer.problem ? "broken" : this.performer.take ? "ready" : "loading";
  }

  /** The playhead, in seconds. */
  get now() {
    return secondsOf(this.reel.frame, this.reel.fps);
  }

  /** What names may refer to. */
  get known() {
    return {
      score: this.draft.score,
      files: [...this.draft.state.files.keys()],
      actors: this.stage.scene?.actors ?? [],
    };
  }

  open(state, frame = 0) {
    this.#opensAt = frame;
    this.draft.open(state);
  }

  select(path) {
    this.selected = path;
    this.say("");
    this.#fire("select");
  }

  /** `change(text)` gives the new text, or that and the path to select. Returns whether it was made. */
  edit(change, { fromTimeline = false, placing = false, files } = {}) {
    const { draft, performer } = this;
    const order = (score) => `${listed(score.choices).length} ${listed(score.cameras).length}`;
    try {
      if (!draft.score) throw new Error("The text is not JSON just now. Mend it, or Undo, and try again.");
      if (fromTimeline && order(draft.score) !== order(performer.take.score))
        throw new Error("The timeline is not yet that of the text.");
      const [text, path = this.selected] = [change(draft.state.text)].flat();
      this.selected = path;
      this.say(placing ? "Drag its square to place it." : "");
      draft.edit(text, files);
      return true;
    } catch (error) {
      this.say(error.message);
      return false;
    }
  }

  /** It is then played, and the playhead rests at its end. */
  addChoice(choice, { lastsS = 0, opens = false } = {}) {
    let path;
    const change = (before) => {
      const [text, own] = withChoice(before, choice, lastsS);
      path = own;
      return [text, opens ? own : null];
    };
    if (!this.edit(change)) return;
    this.replay.ask(path);
    this.stage.followed = choice.who;
    this.say(`Added “${inWords(choice.do)}” at ${choice.at} s. ${opens ? "" : "Tap its block to change it."}`);
  }

  /** An action from the schema, with first values for the keys that it needs. */
  tell(who, action) {
    const { chest, heading } = this.stage.frame.actors.find(({ name }) => name === who);
    const ahead = (metres) =>
      [chest.x + metres * Math.sin(heading + 0.3), chest.z + metres * Math.cos(heading + 0.3)].map((each) =>
        rounded(each),
      );
    const [x, z] = ahead(0.35);
    const near = {
      spot: ahead("prop" in action.form.properties ? 0.5 : 1.2),
      point: [x, rounded(0.8 * chest.y), z],
    };
    try {
      this.addChoice(newChoice(action, who, this.now, near, this.known), { opens: true });
    } catch (error) {
      this.say(error.message);
    }
  }

  remove(path) {
    const { fps } = this.reel;
    const change = (text) => {
      const score = read(text);
      const spans = new Map([...this.#spans(score)].map(([entry, span]) => [JSON.stringify(entry), span]));
      return [without(text, path, (entry) => secondsOf(spans.get(JSON.stringify(entry))[0], fps)), null];
    };
    if (this.edit(change)) this.say("Deleted. Undo brings it back.");
  }

  setCamera() {
    const isFirst = !listed(this.draft.score?.cameras).length; // the first runs from the start, whatever it says
    const camera = { at: isFirst ? 0 : this.now, ...this.stage.camera };
    if (!this.edit((text) => [withCamera(text, camera, this.reel.fps)[0], null])) return;
    this.say(camera.at ? `The film cuts to this view at ${camera.at} s.` : "The film opens on this view.");
  }

  lookThrough(looks) {
    this.looksThrough = looks;
    if (looks) this.showFrame();
    else this.stage.lookThrough(null);
    this.dispatchEvent(new Event("state"));
  }

  /** A frame that has not come yet is shown as it last was, or while playing as the latest that has. */
  showFrame(frame = this.reel.frame) {
    const { take } = this.performer;
    if (!take) return;
    const floats = (frame < take.end || !this.reel.rate) && take.frames[frame];
    this.stage.show(take.scene, floats || take.frames[take.end - 1]);
    this.page.dataset.performed = frame < take.end ? frame : "";
    if (this.looksThrough) this.stage.lookThrough(this.shotAt(frame));
  }

  shotAt(frame) {
    const { take, good } = this.performer;
    const { width, height } = { ...PICTURE, ...take.score.picture };
    const shot = shotAt(good?.proof.shots ?? take.scene.set.shots, frame);
    return { ...shot, aspect: width / height };
  }

  #changed(how) {
    const perform = () => {
      this.#waiting = 0;
      this.performer.perform(this.draft.state);
    };
    clearTimeout(this.#waiting);
    if (how === "typed") this.#waiting = setTimeout(perform, TYPING_REST_MS);
    if (how === "open") this.say("");
    if (how === "open") [this.selected, this.#opensAt] = [null, this.#opensAt ?? 0];
    if (how !== "typed") perform();
    this.replay.drop();
    this.#fire(how);
  }

  #fire(how) {
    if (this.selected && this.draft.score && !valueAt(this.draft.score, this.selected)) this.selected = null;
    this.blocks.showSelected(this.selected ?? this.replay.path);
    this.dispatchEvent(new CustomEvent("show", { detail: how }));
    this.dispatchEvent(new Event("state"));
  }

  #spans(score) {
    const { take, good } = this.performer;
    return spansOf(score, take.fps, good?.fps === take.fps ? { score: good.score, spans: good.proof.spans } : null);
  }

  #showTimeline() {
    const { take, good } = this.performer;
    const lanes = good?.state.slot === take.state.slot ? good.proof.lanes : [];
    this.blocks.load(take.score, take, this.#spans(take.score), lanes);
    this.#fire("take");
  }

  #showTake() {
    const { take } = this.performer;
    take.score = read(take.state.text, true);
    const canWait = this.#opensAt === null && take.count === this.reel.end && take.fps === this.reel.fps;
    if (canWait)
      requestAnimationFrame(() => setTimeout(() => this.#showTimeline())); // the stage is drawn first
    else this.#showTimeline();
    this.showFrame();
    if (this.#opensAt !== null && take.state.slot === this.draft.state.slot) this.#arrive();
    this.replay.begin();
  }

  #arrive() {
    this.reel.seek(this.#opensAt);
    this.#opensAt = null;
    this.lookThrough(false);
    this.blocks.lookAtPlayhead();
    this.goHome();
  }

  goHome() {
    const { score } = this.performer.take;
    const camera = listed(score.cameras).findLast(({ at = 0 }, index) => !index || at <= this.now);
    this.stage.goHome(camera?.position && camera.look_at ? { eye: camera.position, target: camera.look_at } : null);
  }

  #done() {
    const { take, problem } = this.performer;
    if (problem) this.replay.drop();
    if (take?.proof) {
      this.#showTimeline();
      showProofs(this.page, take.proof, (frame) => this.reel.visit(frame));
      this.replay.check();
    }
    this.dispatchEvent(new Event("state"));
  }
}
