// The small pictures of notes' frames. They are kept in IndexedDB, apart from the notes, so that no number of them can
// crowd a note out of its storage. A note names its picture, and is whole without it.

import { address } from "../page/runtime.js";
import { readRecords } from "./review-records.js";

const WIDTH_PX = 280; // about twice its size in the list
const QUALITY = 0.7;
const UNUSED_MS = 24 * 3600 * 1000; // a deleted note can be brought back while its page is open
const PICTURE = /^data:image\/jpeg;base64,[A-Za-z0-9+/=]{1,40000}$/; // anything else could fetch, or run a script

const known = new Map(); // the site's, and this page's own, which may still be promises
const isPicture = (value) => typeof value === "string" && PICTURE.test(value);
const namesIn = ({ notes }) =>
  [...new Set(notes.map(({ picture }) => picture))].filter((name) => typeof name === "string");
const picturesIn = (review) =>
  namesIn(review)
    .map((name) => [name, review.pictures?.[name]])
    .filter(([, each]) => isPicture(each));

const database = new Promise((resolve, reject) => {
  const request = indexedDB.open(`rigproof-pictures ${new URL(address("")).pathname}`);
  request.onupgradeneeded = () => request.result.createObjectStore("pictures").createIndex("time", "time");
  request.onsuccess = () => resolve(request.result);
  request.onerror = reject;
}).catch(() => null);

/** Resolves to the result of the request that `work(store)` returns, or to undefined where the browser refuses. */
async function withPictures(mode, work) {
  const opened = await database;
  return new Promise((resolve, reject) => {
    const transaction = opened.transaction("pictures", mode);
    const request = work(transaction.objectStore("pictures"));
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = reject;
  }).catch(() => undefined);
}

/** Of a video or a canvas. */
export function smallPicture(source) {
  const [width, height] = [source.videoWidth ?? source.width, source.videoHeight ?? source.height];
  const scale = WIDTH_PX / Math.max(width, height, WIDTH_PX);
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  const pen = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
  pen.drawImage(source, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/jpeg", QUALITY);
}

/** `coming` resolves to the picture, or to null. */
export async function keepPicture(name, coming) {
  known.set(name, coming);
  const picture = await coming;
  if (picture) await withPictures("readwrite", (store) => store.put({ picture, time: Date.now() }, name));
  await dropUnused();
}

async function dropUnused() {
  const old = IDBKeyRange.upperBound(Date.now() - UNUSED_MS);
  const names = (await withPictures("readonly", (store) => store.index("time").getAllKeys(old))) ?? [];
  const used = new Set(names.length > 0 ? readRecords().map(([, { entry }]) => entry.picture) : []);
  await withPictures("readwrite", (store) => {
    for (const name of names) if (!used.has(name)) store.delete(name);
  });
}

export function publishPictures(review) {
  for (const [name, picture] of picturesIn(review)) known.set(name, picture);
}

/** A file cannot replace a picture that is already here. */
export async function importPictures(review) {
  const stored = new Set(await withPictures("readonly", (store) => store.getAllKeys()));
  const fresh = picturesIn(review).filter(([name]) => !stored.has(name));
  for (const [name, picture] of fresh) if (!known.has(name)) known.set(name, picture);
  await withPictures("readwrite", (store) => {
    for (const [name, picture] of fresh) store.put({ picture, time: Date.now() }, name);
  });
}

/** Resolves to a data URL, or to null. */
export async function pictureOf(name) {
  if (typeof name !== "string") return null;
  const picture = (await known.get(name)) ?? (await withPictures("readonly", (store) => store.get(name)))?.picture;
  return isPicture(picture) ? picture : null;
}

/** `[name, picture]` for a review's notes, the newest first. */
export async function picturesOf(review) {
  const named = await Promise.all(namesIn(review).map(async (name) => [name, await pictureOf(name)]));
  return named.filter(([, picture]) => picture).reverse();
}
