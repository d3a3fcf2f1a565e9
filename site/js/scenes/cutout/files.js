// A cutout scene's files: a drawing opened from the device, and the downloads.

import { saveFile } from "../../page/download.js";
import { lastLine, withLibraries } from "../../python/python.js";

const MAX_BYTES = 32 * 2 ** 20 + 1; // one over Python's limit, so that the error message comes from Python

const nextFrame = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));

export class CutoutFiles {
  constructor(scene, python, findings) {
    this.scene = scene;
    this.python = python;
    this.root = scene.closest(".cutout");
    this.name = this.root.dataset.file;
    this.readout = scene.querySelector(".scene-bar output");
    this.findings = findings;
    const input = scene.querySelector('input[type="file"]');
    for (const button of scene.querySelectorAll("[data-save]")) {
      button.addEventListener("click", () => this.#save(button.dataset.save));
    }
    input.addEventListener("change", () => this.#openChosen(input));
    this.#openChosen(input); // one may have been chosen while the scene was still a picture
  }

  deliver(bytes, suffix) {
    const stem = this.name.replace(/\.[^.]*$/, "");
    const name = `${stem}${suffix === ".svg" ? "-pose" : ""}${suffix}`; // never the name of the artist's own SVG
    saveFile(name, bytes);
    this.readout.value = `Downloaded ${name}.`;
  }

  #openChosen(input) {
    const [file] = input.files;
    input.value = ""; // so that the same file, saved again, can be chosen again
    if (!file) return;
    this.#attempt(`Reading ${file.name}.`, async () => {
      const bytes = new Uint8Array(await file.slice(0, MAX_BYTES).arrayBuffer());
      return (await withLibraries(() => this.python.open(bytes, file.name))) || this.#showOpened(file.name);
    });
  }

  #showOpened(name) {
    this.name = name;
    this.readout.value = `${name} is open. It stays on this device.`;
    this.findings.showFor(name);
    if (this.root.closest(".cutout-page")) {
      document.querySelector(".heading h1").textContent = name;
      const asBuilt = "[data-as-built], [data-origin], .heading > :not(h1, .status, :has([data-tally]))";
      for (const stale of document.querySelectorAll(asBuilt)) stale.remove();
    }
    this.scene.querySelector('[data-action="link"]').hidden = true; // a link cannot carry the drawing
  }

  #save(suffix) {
    this.#attempt(`Making the ${suffix}.`, () => withLibraries(() => this.python.export(suffix, this.name)));
  }

  /** `work` gives the reason why it could not be done, or nothing. */
  async #attempt(doing, work) {
    const trouble = this.root.querySelector(".trouble");
    trouble.textContent = "";
    this.readout.value = doing;
    await nextFrame();
    trouble.textContent = (await work().catch(lastLine)) ?? "";
    if (trouble.textContent) this.readout.value = "";
  }
}
