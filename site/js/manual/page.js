// A page of the manual: its search, its list of pages, and its tables on a phone.

const field = document.querySelector("[data-search]");
const status = document.querySelector("[data-search-status]");
const list = document.querySelector("[data-search-hits]");
const contents = document.querySelector("#manual-contents");
const here = new URL(import.meta.url);

let worker;

/** The index is fetched when the field is first used. Queries wait for it in the worker. */
function searcher() {
  if (!worker) {
    worker = new Worker(new URL(`search-worker.js${here.search}`, here));
    worker.onmessage = ({ data }) => data.query === field.value && show(data.hits);
    worker.onerror = () => show(null);
  }
  return worker;
}

function search() {
  if (!field.value.trim()) return show([]);
  if (!list.children.length) status.textContent = "Searching…";
  scrollTo(0, 0); // the field stays in view down the page, and its hits do not
  searcher().postMessage(field.value);
}

/** `hits` is null if the index could not be fetched. The next key then tries again. */
function show(hits) {
  list.replaceChildren(...(hits ?? []).map(item));
  if (!hits) {
    worker?.terminate();
    worker = undefined;
    status.textContent = "The search index could not be fetched. Check the connection.";
  } else if (!field.value.trim()) status.textContent = "";
  else status.textContent = hits.length ? "Best matches" : `Nothing found for “${field.value.trim()}”.`;
}

function item({ address, page, heading, isFirst, text }) {
  const hit = document.querySelector("[data-search-hit]").content.cloneNode(true);
  hit.querySelector("a").href = new URL(`../../${address}`, here);
  hit.querySelector("a").textContent = isFirst ? page : `${page} › ${heading}`;
  hit.querySelector("p").textContent = text;
  return hit;
}

/** On a phone the rows of a wide table are stacked, and each cell then needs its column's name. */
function labelCells(table) {
  const names = [...table.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("td")) cell.dataset.column = names[cell.cellIndex];
}

field.addEventListener("focus", searcher);
field.addEventListener("input", search);
field.addEventListener("keydown", ({ key }) => key === "Enter" && list.querySelector("a")?.click());
list.addEventListener("click", ({ target }) => {
  if (target.closest("a")?.pathname !== location.pathname) return;
  field.value = ""; // a hit on this page loads no new one
  show([]);
});
contents.addEventListener("click", ({ target }) => target.closest("a") && contents.hidePopover());
contents.addEventListener("toggle", () =>
  contents.querySelector("[aria-current]")?.scrollIntoView({ block: "center" }),
);
document.querySelectorAll("article table").forEach(labelCells);

field.value ||= new URLSearchParams(location.search).get("q") ?? "";
search();
