// Decides what the files that a visitor gives are: another character, or more for the one that is there.

import { companionsOf, isNamedFor, sortOut } from "./companions.js";
import { Source } from "./source.js";

const namesOf = (companions) => companions.map(({ name }) => name);
const lastOfEachKind = (companions) => [...new Map(companions.map((each) => [each.kind, each])).values()];

/**
 * A plan is `{source, edits, targets, adding, motion}`. `adding` are companions that are not among the edits yet, and
 * `motion` is the source of clips to put on it.
 */
export class Intake {
  #last = null; // the plan that was made last, whose source may have been refused for a file that it lacks
  #first = []; // companions that came before there was a character: they are for the next, whatever its name
  #loose = []; // those that came alone later, under another character's name

  /**
   * `plans` to try in turn until one is not refused, and the names of companions that are `unused`. There are no plans
   * for a companion that has to wait. `current` is the plan that is being opened or is on show, if any.
   * `asMotion` says that the files are for their clips, whatever else they hold.
   */
  take(files, isExample, current, asMotion = false) {
    const [companions, others] = sortOut(files);
    const isAlone = others.size === 0;
    const motion = !isAlone && !isExample && current && !current.source.isClip && motionOf(files, others);
    if (motion && (asMotion || motion.isClip)) return { plans: [{ ...current, motion }], unused: [] };
    if (isAlone && !current) {
      this.#first.push(...companions);
      return { plans: [], unused: namesOf(companions) };
    }
    const plan = isAlone
      ? current
      : (completed([current, this.#last], others) ?? this.#begin(files, others, isExample));
    const { file, others: rivals } = plan.source;
    if (isAlone) this.#loose.push(...companions.filter((each) => !isNamedFor(file, each)));
    const given = companionsOf(file, companions, isAlone || rivals === 0);
    const adding = lastOfEachKind([...this.#first, ...(plan.adding ?? []), ...given]);
    const choices = adding.length > 1 ? [adding, ...adding.map((each) => [each])] : [adding];
    if (!isAlone && adding.length > 0) choices.push([]); // a bad sidecar does not keep its character out
    if (!isAlone) this.#last = { ...plan, adding };
    const unused = rivals > 0 && !isAlone ? [] : companions.filter((each) => !given.includes(each));
    return { plans: choices.map((each) => ({ ...plan, adding: each })), unused: namesOf(unused) };
  }

  /** `file` is on show, and the companions that were waiting for it have been used or dropped. */
  settle(file) {
    this.#loose = [...this.#first.splice(0), ...this.#loose].filter((each) => !isNamedFor(file, each));
  }

  #begin(files, others, isExample) {
    const source = new Source(others, isExample);
    const motion = source.clipBeside && new Source(files, false, source.clipBeside);
    return { source, motion, edits: [], adding: this.#loose.filter((each) => isNamedFor(source.file, each)) };
  }
}

const motionOf = (files, others) => new Source(files, false, new Source(others).file);

/** The first of `plans` that lacked some of `files`, with them. */
function completed(plans, files) {
  for (const plan of plans) {
    const source = plan?.source.completedBy(files);
    if (source) return { ...plan, source };
  }
  return null;
}

/** A file that has been opened, as motion for another; or null if it has no clips. */
export function ownMotion({ source, version, seen }) {
  return source.isClip || seen.clips.length > 0 ? new Source(version.files, false, version.options.file) : null;
}

/** A plan that opens a character's motion by itself. */
export function planOfClip({ files, file }) {
  const [companions, others] = sortOut(files);
  return { source: new Source(others, false, file), edits: [], alone: true, adding: companionsOf(file, companions) };
}

/** A plan that puts the clips of the file on show on the one `before`, or else the other way round; or null. */
export function joined(before, now) {
  if (!before || now.motion) return null;
  const [{ source, edits }, own] = [now, ownMotion(now)];
  if (own && !before.source.isClip) return { ...before, motion: own };
  return before.own && !source.isClip ? { source, edits, motion: before.own } : null;
}
