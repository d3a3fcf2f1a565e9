// The buttons that take the whole site's review out of the browser, and bring others' in.

import { asCsv, asJson, KINDS, readReview } from "./review-file.js";
import { store } from "./review-store.js";
import { address } from "./runtime.js";
import { saveFile } from "./saving.js";

const panel = document.querySelector("[data-sharing]");
const status = panel.querySelector('[role="status"]');
const picker = panel.querySelector("input");
const button = (action) => panel.querySelector(`[data-action="${action}"]`);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

let saved = true;

function tally(review) {
  const [notes, verdicts] = KINDS.map((kind) => review[kind].filter((entry) => !entry.deleted).length);
  return `${count(notes, "note")} and ${count(verdicts, "verdict")}`;
}

/** The review, and what it holds in words. A page comes with what was published about its own subject only. */
async function wholeReview() {
  let extent = "from the whole site";
  if (panel.dataset.published) {
    const response = await fetch(address(panel.dataset.published)).catch(() => null);
    const published = response?.ok && (await response.json().catch(() => null));
    if (published) store.publish(published);
    else extent = "without what is published on other pages, which could not be fetched";
  }
  const review = store.latest();
  return [review, `${tally(review)}, ${extent}`];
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
  const [review, holds] = await wholeReview();
  saveFile(fileName(suffix), write(review));
  saved ||= suffix === "json";
  status.textContent = `Saved ${holds}.`;
}

async function share() {
  const [review, holds] = await wholeReview();
  try {
    await navigator.share({ files: [shareable(asJson(review))] });
    saved = true;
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
      sentences.push(`${file.name}: ${tally(review)}, ${store.merge(review)} new.`);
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
store.addEventListener("change", () => {
  saved = false;
});
addEventListener("beforeunload", (event) => store.atRisk && !saved && event.preventDefault());
status.textContent = "Notes stay in this browser until you save them. The file covers the whole site.";
panel.hidden = false;
