// Keeps drafts in the browser: their texts in localStorage, which is written at once, and their files in IndexedDB.
//
// A draft's `slot` holds its id and what this tab last saw there. A tab that finds something else under its id
// moves to a new id, so two tabs never overwrite each other. Each tab also keeps its own draft, for a reload.

import { address } from "../page/runtime.js";
import { newId, withStorage } from "../page/storage.js";
import { read } from "./score/text-edits.js";

const VERSION = 1;
const OWN = `rigproof draft ${address("")}`; // several sites may share a host
const PREFIX = `${OWN} `;
const filesIds = new WeakMap();

function recordAt(key, kind) {
  const record = withStorage((kept) => JSON.parse(kept.getItem(key)), kind);
  return record?.version === VERSION && typeof record.text === "string" ? record : null;
}

/** The newest first. */
export function drafts() {
  const keys = withStorage((kept) => Object.keys(kept).filter((key) => key.startsWith(PREFIX))) ?? [];
  return keys.flatMap((key) => recordAt(key) ?? []).sort((a, b) => b.time - a.time);
}

export const lastDraft = () => recordAt(OWN, "sessionStorage") ?? drafts()[0];

/** For a score that is being opened: the slot of a draft that is the same and would lose no files, or a new one. */
export function slotFor(name, text, files) {
  const same = drafts().find((each) => each.name === name && each.text === text && (files.size || !each.filesId));
  return { id: same?.id ?? newId(), text, filesId: same?.filesId };
}

export async function stateOf({ id, name, text, filesId }) {
  const entries = filesId ? await inFiles("readonly", (store) => store.get(filesId)).catch(() => null) : null;
  const files = new Map(entries?.map(([path, bytes]) => [path, new Blob([bytes])]));
  if (entries) filesIds.set(files, filesId);
  return { slot: { id, text, filesId }, name, text, files };
}

export function isOverwritten({ id, text, filesId }) {
  const kept = recordAt(PREFIX + id);
  return kept !== null && (kept.text !== text || kept.filesId !== filesId);
}

/** The text is kept before this returns. Rejects if the browser refuses. `listed` is false for an untouched stage. */
export async function keep({ slot, name, text, files }, listed = true) {
  if (isOverwritten(slot)) slot.id = newId();
  if (files.size && !filesIds.has(files)) filesIds.set(files, newId());
  const [filesId, title] = [filesIds.get(files), String(read(text, true)?.title ?? "")];
  const record = JSON.stringify({ version: VERSION, id: slot.id, name, title, text, filesId, time: Date.now() });
  withStorage((kept) => kept.setItem(OWN, record), "sessionStorage");
  if (!listed) return;
  localStorage.setItem(PREFIX + slot.id, record);
  Object.assign(slot, { text, filesId });
  if (filesId) await keepFiles(filesId, files);
}

export async function forget(id) {
  withStorage((kept) => kept.removeItem(PREFIX + id));
  await dropUnusedFiles().catch(() => {});
}

/** As bytes: Safari keeps no Blob in a private window. */
async function keepFiles(id, files) {
  if (await inFiles("readonly", (store) => store.count(id))) return;
  const entries = await Promise.all([...files].map(async ([path, blob]) => [path, await blob.arrayBuffer()]));
  await inFiles("readwrite", (store) => store.put(entries, id));
  await dropUnusedFiles();
}

async function dropUnusedFiles() {
  for (const id of await inFiles("readonly", (store) => store.getAllKeys())) {
    if (!drafts().some(({ filesId }) => filesId === id)) await inFiles("readwrite", (store) => store.delete(id));
  }
}

let opening;

async function inFiles(mode, ask) {
  opening ??= new Promise((resolve, reject) => {
    const request = indexedDB.open(OWN, VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore("files");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const transaction = (await opening).transaction("files", mode);
  const request = ask(transaction.objectStore("files"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}
