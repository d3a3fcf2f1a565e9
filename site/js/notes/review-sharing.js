// The buttons that take the project's review out of the browser, and bring others' in.

import { saveFile } from "../page/download.js";
import { address } from "../page/runtime.js";
import { subjectOf } from "./fingerprints.js";
import { importPictures, picturesOf, publishPictures } from "./pictures.js";
import { asCsv, asJson, readReview } from "./review-file.js";
import { store } from "./review-store.js";
import { isAnswer } from "./threads.js";

const panel = document.querySelector("[data-sharing]");
const status = panel.querySelector('[role="status"]');
const picker = panel.querySelector("input");
const button = (action) => panel.querySelector(`[data-action="${action}"]`);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

const said = (entries) => entries.filter((entry) => !entry.deleted);
const sizeOf = (review) => said([...review.notes, ...review.verdicts]).length;
const inWords = new Intl.ListFormat("en-GB");

let undoAdoption = null;

function numbersOf({ notes, verdicts }) {
  const answer = said(notes).filter(isAnswer).length;
  return { note: said(notes).length - answer, answer, verdict: said(verdicts).length };
}

function tally(review) {
  const numbers = Object.entries(numbersOf(review)).filter(([noun, number]) => number || noun !== "answer");
  return inWords.format(numbers.map(([noun, number]) => count(number, noun)));
}

/** As `tally`, without the nouns of which there are none. */
function briefly(review, deletions = 0) {
  const numbers = { ...numbersOf(review), deletion: deletions };
  return inWords.format(Object.entries(numbers).flatMap(([noun, number]) => (number ? count(number, noun) : [])));
}

function countUnsaved() {
  const unsaved = store.unsaved();
  return [unsaved, unsaved.notes.length + unsaved.verdicts.length];
}

function showUnsaved() {
  const [unsaved, number] = countUnsaved();
  const line = panel.querySelector("[data-unsaved]");
  const what = briefly(unsaved, number - sizeOf(unsaved));
  line.dataset.unsaved = number;
  line.textContent = number ? `${what} ${number === 1 ? "is" : "are"} not saved to a file.` : "";
  button("save").classList.toggle("primary", number > 0);
}

function showStrays() {
  for (const [name, review] of Object.entries(store.strays())) {
    const line = panel.querySelector(`[data-strays="${name}"]`);
    line.hidden = sizeOf(review) === 0;
    line.querySelector("span").textContent = briefly(review);
  }
}

function adopt() {
  const { alike } = store.strays();
  undoAdoption = store.adopt(alike);
  status.textContent = `Brought ${briefly(alike)} here.`;
  button("unadopt").hidden = false;
  button("unadopt").focus();
}

function unadopt() {
  undoAdoption();
  status.textContent = "";
  button("unadopt").hidden = true;
  button("adopt").focus();
}

/** The review, what it holds in words, and its pictures. A page comes with what was published about its own subject only. */
async function wholeReview() {
  let extent = "from the whole site";
  if (panel.dataset.published) {
    const response = await fetch(address(panel.dataset.published)).catch(() => null);
    const published = response?.ok && (await response.json().catch(() => null));
    if (published) publishPictures(published);
    if (published) store.publish(published);
    else extent = "without what is published on other pages, which could not be fetched";
  }
  const review = store.latest();
  return [review, `${tally(review)}, ${extent}`, await picturesOf(review)];
}

const fileName = (suffix) => `rigproof-review-${new Date().toISOString().slice(0, 10)}.${suffix}`;

/** Chrome shares no .json file, but shares the same text as .txt, which Import and `build` read too. */
function shareable(text) {
  const forms = [
    ["json", "application/json"],
    ["json.txt", "text/plain"],
  ];
  const files = forms.map(([suffix, type]) => new File([text], fileName(suffix), { type }));
  return files.slice("userAgentData" in navigator ? 1 : 0).find((file) => navigator.canShare?.({ files: [file] }));
}

async function save(suffix, write) {
  const [review, holds, pictures] = await wholeReview();
  saveFile(fileName(suffix), write(review, pictures));
  if (suffix === "json") store.markSaved(review);
  status.textContent = `Saved ${holds}.`;
}

async function share() {
  const [review, holds, pictures] = await wholeReview();
  try {
    await navigator.share({ files: [shareable(asJson(review, pictures))] });
    store.markSaved(review);
    status.textContent = `Shared ${holds}.`;
  } catch (error) {
    if (error.name !== "AbortError") await save("json", asJson);
  }
}

async function importFiles() {
  const files = [...picker.files];
  const sentences = [];
  picker.value = "";
  for (const file of files) {
    try {
      const review = await readReview(file);
      await importPictures(review);
      sentences.push(`${file.name}: ${tally(review)}, ${store.merge(review)} new.`);
      const absent = said([...review.notes, ...review.verdicts]).filter((entry) => !subjectOf(entry)).length;
      if (absent)
        sentences.push(`This site lacks the file for ${absent} of them; they are kept, and saved with the rest.`);
    } catch (error) {
      sentences.push(error.message);
    }
  }
  if (store.atRisk) sentences.push("This browser refuses to store them, so they last only while this page is open.");
  status.textContent = sentences.join(" ");
}

button("share").hidden = !shareable("");
button("share").addEventListener("click", share);
button("save").addEventListener("click", () => save("json", asJson));
button("csv").addEventListener("click", () => save("csv", asCsv));
button("import").addEventListener("click", () => picker.click());
picker.addEventListener("change", importFiles);
button("adopt").addEventListener("click", adopt);
button("unadopt").addEventListener("click", unadopt);
button("unclaimed").addEventListener("click", () =>
  saveFile(`older-${fileName("json")}`, asJson(store.strays().unclaimed)),
);
for (const show of [showUnsaved, showStrays]) {
  store.addEventListener("change", show);
  show();
}
addEventListener("beforeunload", (event) => store.atRisk && countUnsaved()[1] > 0 && event.preventDefault());
status.textContent = "Notes stay in this browser until you save them. The file covers the whole site.";
panel.hidden = false;
