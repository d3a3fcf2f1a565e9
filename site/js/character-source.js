// The visitor's files, and what each repair or correction makes of them. A list of such edits names a version.

import { runJob } from "./jobs.js";

const SUBJECTS = [/\.(glb|gltf|vrm)$/i, /\.bvh$/i, /\.(fbx|blend)$/i, /./];
const COMPANION = /\.(rig|contacts)\.json$/i;

export const nameOf = (path) => path.split("/").pop();
export const stemOf = (path) => path.replace(/\.[^./]*$/, "");
const folded = (path) => nameOf(path).normalize().toLowerCase();

export class Source {
  #versions = new Map();
  missing = []; // names of files that it refers to and that were not given

  constructor(files, isExample, file = subjectOf([...files.keys()].sort())) {
    Object.assign(this, { files, file, isExample });
    this.isClip = SUBJECTS[1].test(file);
    this.others = [...files.keys()].filter(
      (path) => path !== file && SUBJECTS.slice(0, 2).some((kind) => kind.test(path)),
    ).length;
  }

  /** A source with `files` added, if they are its sidecar or files that it lacked; otherwise null. */
  completedBy(files) {
    const belongs = (path) => COMPANION.test(path) || this.missing.includes(folded(path));
    const paths = [...files.keys()];
    if (!paths.some(belongs) || paths.some((path) => SUBJECTS.slice(0, -1).some((kind) => kind.test(path))))
      return null;
    const placed = (path) => (COMPANION.test(path) ? stemOf(this.file) + path.match(COMPANION)[0].toLowerCase() : path);
    const added = [...files].map(([path, blob]) => [placed(path), blob]);
    return new Source(new Map([...this.files, ...added]), this.isExample, this.file);
  }

  /** Its `files`, the `options` for a job on it, and the `changes` of its repairs if it had any. */
  async version(edits, signal) {
    const key = JSON.stringify(edits);
    if (!this.#versions.has(key)) {
      const made = edits.length
        ? await edited(await this.version(edits.slice(0, -1), signal), edits.at(-1), signal)
        : { files: this.files, options: { file: this.file }, changes: null };
      this.#versions.set(key, made);
    }
    return this.#versions.get(key);
  }
}

function subjectOf(paths) {
  return SUBJECTS.map((kind) => paths.find((path) => kind.test(path))).find(Boolean);
}

async function edited(version, edit, signal) {
  const { files, options } = version;
  const sidecarOf = (file, bytes) => [`${stemOf(file)}.rig.json`, new Blob([bytes])];
  if (edit.kind === "wanted")
    return { ...version, options: { ...options, height: edit.height, forward: edit.forward } };
  if (edit.kind === "role") {
    const { role, node } = edit;
    const { sidecar } = await runJob("character.gate_jobs.correct", files, { ...options, role, node }, signal);
    return { ...version, files: new Map([...files, sidecarOf(options.file, sidecar)]) };
  }
  const extra = edit.option ? { [edit.option]: true } : {};
  const { model, sidecar, changes } = await runJob(
    "character.gate_jobs.repair",
    files,
    { ...options, ...extra },
    signal,
  );
  const suffix = /\.vrm$/i.test(options.file) ? "vrm" : "glb";
  const file = version.changes ? options.file : `${stemOf(options.file)}-repaired.${suffix}`;
  return {
    files: new Map([...files, [file, new Blob([model])], sidecarOf(file, sidecar)]),
    options: { ...options, file },
    changes: [...(version.changes ?? []), ...changes],
  };
}
