// Takes the files that are picked or dropped for "Your character". It loads with the page, long before Python.

import { byName, droppedFiles } from "../../page/given-files.js";

const scene = document.querySelector('[data-scene="character"]');
const input = scene.querySelector('[type="file"]');
const status = scene.querySelector(".progress");
let receive = null;
const waiting = [];
let latest = 0;
let pickingMotion = false;

/**
 * `listener` gets a Map of Blobs by path, whether that is an example, and whether it was picked for its clips; also
 * for those given before now.
 */
export function onFiles(listener) {
  receive = listener;
  for (const given of waiting.splice(0)) receive(...given);
}

const examples = new Map(
  [...scene.querySelectorAll("[data-example]")].map((button) => [button.dataset.example.replace(/\?.*/, ""), button]),
);

async function exampleFiles(name) {
  status.textContent = `Downloading ${name}…`;
  if (receive) scene.dataset.check = "working";
  const response = await fetch(examples.get(name).dataset.example).catch(() => null);
  const file = response?.ok && (await response.blob().catch(() => null));
  if (!file) throw new Error("Could not download the example. Check the connection.");
  return new Map([[name, file]]);
}

/** As if its button had been pressed. Says whether there is one of this name. */
export function giveExample(name) {
  if (examples.has(name)) hand(exampleFiles(name), true);
  return examples.has(name);
}

async function hand(gathering, isExample = false, asMotion = false) {
  const turn = ++latest;
  scene.dispatchEvent(new Event("start"));
  try {
    const files = await gathering;
    if (turn !== latest || !files.size) return;
    if (receive) return receive(files, isExample, asMotion);
    waiting.push([files, isExample]);
    status.textContent = `${[...files.keys()][0]} will be checked as soon as Python has started.`;
  } catch (error) {
    if (turn !== latest) return;
    status.textContent = error.message;
    if (receive) scene.dataset.check = "failed";
  }
}

function takePicked() {
  if (input.files.length) hand(byName(input.files), false, pickingMotion);
  pickingMotion = false;
  input.value = ""; // or the same file, exported again, could not be picked again
}

input.addEventListener("change", takePicked);
input.addEventListener("click", () => {
  pickingMotion = false;
});
scene.querySelector('[data-action="add-clip"]').addEventListener("click", () => {
  input.click();
  pickingMotion = true;
});
takePicked();
for (const [name, button] of examples) button.addEventListener("click", () => giveExample(name));

// A drop that missed the scene would make the browser leave the page, so the whole page takes it.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  scene.toggleAttribute("data-over", !event.target.closest?.('[data-scene="cutout"]'));
});
addEventListener("dragleave", () => scene.toggleAttribute("data-over", false));
addEventListener("drop", (event) => {
  scene.toggleAttribute("data-over", false);
  const { files } = event.dataTransfer;
  if (!files.length || event.defaultPrevented) return;
  event.preventDefault();
  scene.scrollIntoView({ block: "nearest" });
  hand(droppedFiles(event.dataTransfer));
});
