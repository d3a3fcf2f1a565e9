// The visitor's files, and what each repair, correction or companion file makes of them. A list of such edits names a
// version.

import { Refusal, runJob } from "../../python/jobs.js";
import { COMPANIONS, isNamedFor, nameOf, stemOf } from "./companions.js";

const SUBJECTS = [/\.(glb|gltf|vrm|fbx)$/i, /\.(bvh|vrma)$/i, /\.blend$/i, /./];

const folded = (path) => nameOf(path).normalize().toLowerCase();
const isRepair = ({ kind }) => kind === "repair";

export class Source {
  #versions = new Map();
  #companions = []; // an edit refers to one by its index
  missing = []; // names of files that it refers to and that were not given
  lockedClips = new Set(); // by name; they stay locked in every version

  /** `files` are without companions, unless it is motion for a character. */
  constructor(files, isExample, file = subjectOf([...files.keys()].sort())) {
    Object.assign(this, { files, file, isExample });
    this.isClip = SUBJECTS[1].test(file);
    this.others = [...files.keys()].filter(
      (path) => path !== file && SUBJECTS.slice(0, 2).some((kind) => kind.test(path)),
    ).length;
  }

  /** The one of its files that is only a clip, if it is a character and came with one. */
  get clipBeside() {
    return this.isClip ? undefined : [...this.files.keys()].sort().find((path) => SUBJECTS[1].test(path));
  }

  /** A source with `files` added, if they are files that it lacked; otherwise null. */
  completedBy(files) {
    const paths = [...files.keys()];
    const isSubject = (path) => SUBJECTS.slice(0, -1).some((kind) => kind.test(path));
    if (!paths.some((path) => this.missing.includes(folded(path))) || paths.some(isSubject)) return null;
    const completed = new Source(new Map([...this.files, ...files]), this.isExample, this.file);
    completed.#companions = this.#companions;
    completed.lockedClips = this.lockedClips;
    return completed;
  }

  /** Whether the other is this one, before or after it was completed. */
  isSameFile(other) {
    return other?.files.get(other.file) === this.files.get(this.file);
  }

  /** A link names the companions that it was made with, and does not hold them. */
  canMake({ kind, name, number }) {
    const companion = this.#companions[number];
    return !(kind in COMPANIONS) || (companion?.kind === kind && companion.name === name);
  }

  /**
   * `edits` with a companion in place of any of its kind. A sidecar is for the file as it was given, and the repairs
   * are then made again with it, or it is for the repaired file. Corrections stay, unless it contradicts them.
   */
  async withCompanion(edits, companion, signal) {
    const { kind, name } = companion;
    const edit = { kind, name, number: this.#companions.push(companion) - 1 };
    if (kind === "contacts" || this.isClip) return [...edits.filter((each) => each.kind !== kind), edit];
    const repaired = edits.findLastIndex(isRepair) + 1;
    const isForRepaired = repaired > 0 && isNamedFor(repairedName(this.file), companion);
    const [first, second] = isForRepaired ? [repaired, 0] : [0, repaired];
    return this.#withSidecarAt(first, edits, edit, signal).catch((error) => {
      if (!(error instanceof Refusal) || first === second) throw error;
      return this.#withSidecarAt(second, edits, edit, signal);
    });
  }

  async #withSidecarAt(place, edits, edit, signal) {
    const before = [...edits.slice(0, place), edit];
    const version = await this.version(before, signal);
    const { roles } = await runOn(version, "sidecar_jobs.own_roles", {}, signal);
    const contradicted = ({ role, node }) => role in roles || (node !== null && Object.values(roles).includes(node));
    const stays = (each) => each.kind !== "sidecar" && !(each.kind === "role" && contradicted(each));
    const replaced = edits.slice(0, place).filter(({ kind }) => kind === "role"); // they were in the repair's sidecar
    return [...before, ...[...replaced, ...edits.slice(place)].filter(stays)];
  }

  /**
   * Its `files`, the `options` for a job on it, the names of its `companions` by kind, and the `changes` of its repairs
   * if it had any.
   */
  async version(edits, signal) {
    const key = JSON.stringify(edits);
    if (!this.#versions.has(key)) {
      const made = edits.length
        ? await this.#edited(await this.version(edits.slice(0, -1), signal), edits.at(-1), signal)
        : { files: this.files, options: { file: this.file }, companions: {}, changes: null };
      this.#versions.set(key, made);
    }
    return this.#versions.get(key);
  }

  async #edited(version, edit, signal) {
    const { kind, height, forward, role, node, name, number } = edit;
    if (kind === "repair") return repaired(version, edit.option, signal);
    if (kind === "wanted") return { ...version, options: { ...version.options, height, forward } };
    if (kind === "role") {
      const { sidecar } = await runOn(version, "gate_jobs.correct", { role, node }, signal);
      return accompanied(version, "sidecar", new Blob([sidecar]));
    }
    const companions = { ...version.companions, [kind]: name };
    return { ...accompanied(version, kind, this.#companions[number].blob), companions };
  }
}

/** Runs a job of rigproof.browser.character. Its refusal names a companion as the visitor does. */
export function runOn({ files, options, companions }, job, more, signal) {
  return runJob(`character.${job}`, files, { ...options, ...more }, signal).catch((error) => {
    for (const [kind, name] of error instanceof Refusal ? Object.entries(companions) : []) {
      error.message = error.message.replaceAll(stemOf(options.file) + COMPANIONS[kind], () => name);
    }
    throw error;
  });
}

function subjectOf(paths) {
  return SUBJECTS.map((kind) => paths.find((path) => kind.test(path))).find(Boolean);
}

function accompanied(version, kind, blob) {
  const path = stemOf(version.options.file) + COMPANIONS[kind];
  return { ...version, files: new Map([...version.files, [path, blob]]) };
}

const repairedName = (file) => `${stemOf(file)}-repaired.${/\.vrm$/i.test(file) ? "vrm" : "glb"}`;

/** The contacts file is dropped: its units and up axis describe the file before the repair. */
async function repaired(version, option, signal) {
  const { files, options, companions } = version;
  const { model, sidecar, changes } = await runOn(version, "gate_jobs.repair", option && { [option]: true }, signal);
  const file = version.changes ? options.file : repairedName(options.file);
  const kept = [...files].filter(([path]) => path !== stemOf(file) + COMPANIONS.contacts);
  const made = {
    files: new Map([...kept, [file, new Blob([model])]]),
    options: { ...options, file },
    companions: companions.sidecar ? { sidecar: companions.sidecar } : {},
    changes: [...(version.changes ?? []), ...changes],
  };
  return accompanied(made, "sidecar", new Blob([sidecar]));
}
