// The operator page's cards: search, filter, and pictures that wait until they are in view.

import { withStorage } from "./storage.js";

const form = document.querySelector(".sieve");
const { words, only } = form.elements;
const items = [...document.querySelectorAll("[data-is]")];

/** "Épée_01" is found by "epee 01". */
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[_-]/g, " ").toLowerCase();
}

function sift() {
  const wanted = folded(words.value).split(/\s+/).filter(Boolean);
  const marks = only.value.split(" ").filter(Boolean);
  const sifting = wanted.length + marks.length > 0;
  for (const item of items) {
    const marked = marks.length === 0 || marks.some((mark) => item.dataset.is.split(" ").includes(mark));
    const text = folded(`${item.textContent} ${item.dataset.words ?? ""}`);
    item.hidden = !(marked && wanted.every((word) => text.includes(word)));
  }
  for (const shelf of document.querySelectorAll(".shelf")) {
    shelf.hidden = !shelf.querySelector("[data-is]:not([hidden])");
    if (sifting || shelf.querySelector("summary")?.hidden)
      shelf.querySelector("details")?.toggleAttribute("open", sifting);
    shelf.querySelector("summary")?.toggleAttribute("hidden", sifting);
  }
  const shown = items.filter((item) => !item.hidden).length;
  form.querySelector("output").value = sifting ? `${shown} of ${items.length}` : "";
}

function whenInView(elements, act) {
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      act(target);
    }
  });
  for (const element of elements) watcher.observe(element);
}

whenInView(document.querySelectorAll("img[data-picture]"), (image) => {
  image.src = image.dataset.picture;
});
whenInView(document.querySelectorAll(".lines a"), (link) => {
  const src = link.href + link.closest("ul").dataset.picture;
  link.prepend(Object.assign(new Image(), { src, alt: "" }));
});

// The review's modules come with a table of every subject, so they wait until there may be something to count.
function countOwnReview() {
  const hasReview = withStorage(Object.keys)?.some((key) => key.startsWith("rigproof-review "));
  if (hasReview && document.querySelector("#unjudged")) import("./standings.js");
}
for (const type of ["pageshow", "storage"]) addEventListener(type, countOwnReview);
countOwnReview();
whenInView(document.querySelectorAll("#unjudged"), async () => {
  await import("./standings.js");
  await import("../notes/review-sharing.js");
});

document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-only]");
  if (!link) return;
  [only.value, words.value] = [link.dataset.only, ""];
  sift();
});
form.addEventListener("input", sift);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", () => (words.value || only.value) && sift()); // the Back button fills the form in again
form.hidden = items.length < 2;
