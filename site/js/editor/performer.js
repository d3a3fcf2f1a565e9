// Has the worker perform the draft after each edit, and holds the frames that come back.

import { Refusal, runJob } from "../python/jobs.js";

const NEVER = new AbortController().signal; // the jobs are short, and one that was given up would cost the snapshots

export const job = (name, { files, name: file }, options = {}) =>
  runJob(`editor.jobs.${name}`, files, { file, ...options }, NEVER);

/**
 * A take is `{state, scene, fps, count, frames, end, proof}`. Its frames from `end` on are still the last take's.
 * Fires "take" when another is on show, "frames" as they come, and "done".
 */
export class Performer extends EventTarget {
  take = null; // on show
  good = null; // the last that was performed to its end
  problem = null; // `{message, line}` of the latest text. One that `mayPass`, as a lost connection does, is worth a retry.
  busy = false;
  #working = null; // the take whose frames the worker knows that we have
  #wanted = null;
  #playhead;
  #prepare;

  /** `prepare(answer)` resolves to the scene that an answer describes, ready to be drawn. */
  constructor(playhead, prepare) {
    super();
    [this.#playhead, this.#prepare] = [playhead, prepare];
  }

  /** Of the edits that come while one is under way, only the last is performed. */
  async perform(state) {
    this.#wanted = state;
    if (this.busy) return;
    this.busy = true;
    while (this.#wanted) {
      const wanted = this.#wanted;
      this.#wanted = null;
      this.problem = await this.#performed(wanted).catch((error) => {
        this.#working = null;
        return { message: error.message.replace("checker", "performer"), mayPass: !(error instanceof Refusal) };
      });
    }
    this.busy = false;
    if (this.problem && this.good && this.take !== this.good) this.#show(this.good);
    this.dispatchEvent(new Event("done"));
  }

  /** Resolves to the problem, if there is one. */
  async #performed(state) {
    const before = this.#working;
    let answer = await job("begin", state, { text: state.text, playhead: this.#playhead(), afresh: !before });
    if (answer.problem) return answer.problem;
    const scene = answer.scene ? await this.#prepare(answer) : before.scene;
    const frames = answer.scene ? [] : before.frames.slice(0, answer.count);
    const take = { state, scene, frames, fps: answer.fps, count: answer.count, end: 0, proof: null };
    this.#working = take;
    receive(take, answer);
    this.#show(take);
    while (!this.#wanted && !take.proof) {
      answer = await job(take.end < take.count ? "more" : "prove", state);
      if (answer.problem) {
        this.#working = null;
        return answer.problem;
      }
      if (answer.frames) receive(take, answer);
      else [take.proof, this.good] = [answer, take];
      this.dispatchEvent(new Event("frames"));
    }
    return null;
  }

  #show(take) {
    this.take = take;
    this.dispatchEvent(new Event("take"));
  }
}

export const floatsOf = (bytes) => new Float32Array(bytes.slice().buffer);

function receive(take, { first, end, frames }) {
  const [floats, { length }] = [floatsOf(frames), take.scene];
  for (let frame = first; frame < end; frame++) {
    take.frames[frame] = floats.subarray((frame - first) * length, (frame - first + 1) * length);
  }
  take.end = end;
}
