// Keeps the first page's verdicts and open notes true to what this browser holds. It says what publish/summary.py says
// of the published review alone, in the markup of parts/verdict.html and parts/shelves.html.

import site from "subjects";
import { subjectOf } from "../notes/fingerprints.js";
import { store } from "../notes/review-store.js";
import { openNotesOf } from "../notes/threads.js";
import { address } from "./runtime.js";

const MOST_WORRIED = 2;
const MOST_UNJUDGED = 12;
const STATUSES = { approved: "pass", "needs work": "fail", "earlier cut": "warn" };
const MARKS = { approved: "approved", "needs work": "disliked", "earlier cut": "unjudged", unjudged: "unjudged" };

const part = (selector) => document.querySelector(selector);
const cards = [...document.querySelectorAll("[data-is]")].map(cardOf).filter(({ url }) => url in site.subjects);
let published = null; // resolves to whether the store has the site's own review

function cardOf(element) {
  const [link, [status, ...marks]] = [element.querySelector("a"), element.dataset.is.split(" ")];
  const href = link.getAttribute("href");
  const standing = ["needs work", "approved", "unjudged"].find((each) => marks.includes(MARKS[each]));
  const built = { standing, again: marks.includes("again"), open: Number(element.dataset.open ?? 0) };
  return {
    element,
    href,
    status,
    built,
    url: decodeURIComponent(href),
    title: link.querySelector("h3, b").textContent,
  };
}

/** One "needs work" on this cut overrides any approvals. `again` is for one on an earlier cut, with none since. */
function judge(url, review) {
  const about = (entries) => entries.filter((entry) => entry.subject === url && subjectOf(entry) === url);
  const verdicts = about(review.verdicts).filter(({ deleted }) => !deleted);
  const said = verdicts.filter(({ cut }) => cut === site.subjects[url].cut).map(({ verdict }) => verdict);
  const standing = said.includes("needs work") ? "needs work" : (said[0] ?? (verdicts[0] ? "earlier cut" : "unjudged"));
  const again = standing === "earlier cut" && verdicts.some(({ verdict }) => verdict === "needs work");
  return { standing, again, open: openNotesOf(about(review.notes)).length };
}

/** Without the published review, nothing that it asked for is taken as settled. */
function noBetterThan(built, own) {
  const standing = built.standing === "needs work" || own.standing === "unjudged" ? built.standing : own.standing;
  return { standing, again: built.again || own.again, open: Math.max(built.open, own.open) };
}

const marksOf = ({ standing, open, again }) => [MARKS[standing], open && "noted", again && "again"].filter(Boolean);
const count = (number, one, several = one) => (number ? `${number} ${number === 1 ? one : several}` : "");

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function badges({ standing, open }) {
  const badge = (status, words) => make("span", { class: "status", "data-status": status }, words);
  const verdict = standing in STATUSES ? [badge(STATUSES[standing], standing), " "] : [];
  const notes = open ? [badge("warn", count(open, "open note", "open notes"))] : [];
  return make("span", { class: "standing" }, ...verdict, ...notes);
}

function showOnCard(card) {
  const { element } = card;
  element.dataset.is = [card.status, ...marksOf(card)].join(" ");
  element.querySelector(".standing")?.remove();
  if (element.closest(".lines")) element.querySelector("a").append(badges(card));
  else element.querySelector(".status").after(badges(card));
  part(`[data-featured="${card.href}"] .standing`)?.replaceWith(badges(card));
}

function showVerdict() {
  const marked = (mark) => cards.filter((card) => marksOf(card).includes(mark)).length;
  const open = cards.reduce((sum, card) => sum + card.open, 0);
  const asked = {
    disliked: count(marked("disliked"), "needs work", "need work"),
    noted: count(open, "open note", "open notes"),
    again: count(marked("again"), "to judge again"),
  };
  const rest = { approved: count(marked("approved"), "approved"), unjudged: count(marked("unjudged"), "not judged") };
  const link = ([only, words]) => (words ? [make("a", { href: "#all", "data-only": only }, words), " "] : []);
  part("[data-counts]").replaceChildren(...Object.entries({ ...asked, ...rest }).flatMap(link));

  const headline = part("[data-calm]");
  if (!headline) return;
  const clauses = [...Object.values(asked), headline.dataset.calm].filter(Boolean);
  const words = clauses.length ? ["Nothing fails", ...clauses].join(", ") : "Everything passes";
  document.title = document.title.replace(headline.textContent, words);
  headline.textContent = words;
}

const row = (card, ...children) => make("li", {}, make("a", { href: `${card.href}#notes` }, ...children));

function showWorries() {
  const rank = (card) => (card.standing === "needs work" ? 0 : 1);
  const worried = cards.filter((card) => card.standing === "needs work" || card.open || card.again);
  worried.sort((a, b) => rank(a) - rank(b) || (a.url < b.url ? -1 : 1));
  const rows = worried
    .slice(0, MOST_WORRIED)
    .map((card) => row(card, badges(card), make("span", {}, make("b", {}, card.title))));
  part("[data-worries]").replaceChildren(...rows);
}

function showUnjudged() {
  const unjudged = cards.filter((card) => MARKS[card.standing] === "unjudged");
  const rows = unjudged.slice(0, MOST_UNJUDGED).map((card) => row(card, `${card.title} `, badges(card)));
  const more = unjudged.length - rows.length;
  if (more) rows.push(make("li", {}, make("a", { href: "#all", "data-only": "unjudged" }, `and ${more} more`)));
  part("#unjudged .chips").replaceChildren(...rows);
  part("[data-any] span").textContent =
    `${unjudged.length} of ${cards.length} ${unjudged.length === 1 ? "has" : "have"}`;
  part("[data-any]").hidden = unjudged.length === 0;
  part("[data-none]").hidden = unjudged.length > 0;
}

async function takePublished() {
  const path = part("[data-sharing]").dataset.published;
  if (!path) return true;
  const response = await fetch(address(path)).catch(() => null);
  const review = response?.ok && (await response.json().catch(() => null));
  if (review) store.publish(review);
  return Boolean(review);
}

async function show() {
  const { notes, verdicts } = store.latest();
  if (!published && notes.length + verdicts.length === 0) return; // the page is right as it was built
  published ??= takePublished();
  const isWhole = await published;
  const review = store.latest();
  for (const card of cards) {
    const own = judge(card.url, review);
    showOnCard(Object.assign(card, isWhole ? own : noBetterThan(card.built, own)));
  }
  showVerdict();
  showWorries();
  showUnjudged();
  part(".sieve").dispatchEvent(new Event("input"));
}

store.addEventListener("change", show);
show();
