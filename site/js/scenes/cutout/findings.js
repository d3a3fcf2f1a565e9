// Keeps a cutout's list of findings true to where its parts are now.

const WORST_FIRST = ["fail", "warn", "waived", "skipped", "pass"];
const REST_MS = 150; // a drag is not slowed by a list that nobody reads until it stops

const rank = (item) => WORST_FIRST.indexOf(item.querySelector(".status").dataset.status);

export class CutoutFindings {
  #waiting;

  constructor(scene, python) {
    this.python = python;
    this.template = scene.closest(".cutout").querySelector("template").content.firstElementChild;
    this.section = document.querySelector("[data-cutout-findings]");
    this.list = this.section.querySelector("ul");
    this.heading = scene.closest(".cutout-page") && document.querySelector(".heading");
  }

  /** For a drawing that has just been opened. */
  showFor(name) {
    this.section.hidden = false;
    this.section.firstElementChild.textContent = `Findings for ${name}`;
    this.list.replaceChildren();
    this.#refresh();
  }

  partsMoved() {
    clearTimeout(this.#waiting);
    if (!this.section.hidden) this.#waiting = setTimeout(() => this.#refresh(), REST_MS);
  }

  /** Findings from reading the SVG cannot be worked out again from the drawing, so their rows stay. */
  #refresh() {
    const findings = JSON.parse(this.python.findings());
    const kept = [...this.list.children].filter((item) => !findings.some(({ id }) => id === item.dataset.finding));
    const items = [...findings.map((finding) => this.#item(finding)), ...kept];
    this.list.replaceChildren(...items.sort((a, b) => rank(a) - rank(b)));
    if (this.heading) this.#sumUp(items.map((item) => WORST_FIRST[rank(item)]));
  }

  /** The page's badge and tally, as the `heading` macro writes them. `statuses` are worst first. */
  #sumUp(statuses) {
    const worst = statuses.find((status) => status !== "skipped") ?? "skipped";
    Object.assign(this.heading.querySelector(".status"), { textContent: worst }).dataset.status = worst;
    const count = (status) => `${statuses.filter((each) => each === status).length} ${status}`;
    this.heading.querySelector("[data-tally]").textContent = [...new Set(statuses)].map(count).join(", ");
  }

  #item({ id, node, status, message, cure, shown: [measured, limit] }) {
    const item = this.template.cloneNode(true);
    item.dataset.finding = id;
    item.querySelector("h3").textContent = node[0].toUpperCase() + node.slice(1).replaceAll("_", " ");
    item.querySelector(".status").dataset.status = status;
    item.querySelector(".status").textContent = status;
    item.querySelector("p span").textContent = message;
    item.querySelector(".cure").textContent = cure;
    if (measured) {
      item.querySelector(".measure b").textContent = measured;
      item.querySelector(".measure span").textContent = limit;
    } else item.querySelector(".measure").remove();
    return item;
  }
}
