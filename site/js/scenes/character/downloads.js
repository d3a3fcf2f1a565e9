// The downloads of the character's report.

import { saveFile } from "../../page/download.js";
import { runJob } from "../../python/jobs.js";
import { nameOf, stemOf } from "./companions.js";

const stemIn = ({ options }) => stemOf(nameOf(options.file));

/** `what` is "repaired" or "sidecar". */
export function saveChecked(what, { version, seen }) {
  const { file } = version.options;
  if (what === "repaired") saveFile(nameOf(file), version.files.get(file));
  else saveFile(`${stemIn(version)}.rig.json`, seen.sidecar);
}

export async function savePosed(version, pose, signal) {
  const { file } = version.options;
  const { model } = await runJob("character.pose_jobs.posed", version.files, { file, ...pose }, signal);
  saveFile(`${stemIn(version)}-posed.glb`, model);
}
