// Answers each query with the manual's best sections. MkDocs publishes both lunr and the sections' text.

importScripts("../../search/lunr.js");

const MAX_HITS = 12;
const MAX_HITS_ON_A_PAGE = 3;
const EXCERPT_LENGTH = 170;
const FIELD_BOOSTS = { page: 4, heading: 6, text: 1 };
const OPTION_OR_SUFFIX = /--[a-z][a-z-]*|\.[a-z][a-z\d]{1,4}\b/g; // "--strict" and ".glb" say more than their words
const WORD = /[\p{L}\p{N}]+/gu;

const manual = fetch(`../../search/search_index.json${location.search}`)
  .then((response) => response.json())
  .then(({ docs }) => indexed(sectionsOf(docs)));

/** A page's own entry repeats all of its sections, so it gives only its title. */
function sectionsOf(entries) {
  const pageOf = ({ location }) => location.split("#")[0];
  const titles = new Map(
    entries.filter((each) => !each.location.includes("#")).map((each) => [each.location, each.title]),
  );
  const sections = entries.filter((each) => each.location.includes("#"));
  return sections.map((each, number) => ({
    number,
    path: pageOf(each),
    address: each.location,
    page: titles.get(pageOf(each)),
    heading: each.title,
    isFirst: pageOf(each) !== pageOf(sections[number - 1] ?? { location: "" }),
    text: each.text.replace(/ ([.,:;])(?= |$)/g, "$1"), // MkDocs puts a space after each link and piece of code
  }));
}

function indexed(sections) {
  const builder = new lunr.Builder();
  builder.tokenizer = (text) => termsOf(text).map((term) => new lunr.Token(term));
  builder.ref("number");
  for (const [field, boost] of Object.entries(FIELD_BOOSTS)) builder.field(field, { boost });
  for (const section of sections) builder.add(section);
  return { sections, index: builder.build() };
}

const stem = (word) => lunr.stemmer(new lunr.Token(word)).toString();

function termsOf(text) {
  const lower = text.toLowerCase();
  const words = (lower.match(WORD) ?? []).filter((word) => lunr.stopWordFilter(word));
  return [...(lower.match(OPTION_OR_SUFFIX) ?? []), ...words.map(stem)];
}

/** Sections with the most of the query's terms come first. Its last word may be unfinished. */
function search({ sections, index }, text) {
  const terms = [...new Set(termsOf(text))];
  const unfinished = text.toLowerCase().match(/[\p{L}\p{N}]{2,}$/u)?.[0];
  const guessed = unfinished && !(stem(unfinished) in index.invertedIndex) ? [`${unfinished}*`] : [];
  if (!terms.length) return [];
  const results = index.query((query) => query.term([...terms, ...guessed], { usePipeline: false }));
  const matched = ({ matchData }) => Object.keys(matchData.metadata);
  const count = (result) => terms.filter((term) => matched(result).some((each) => each.startsWith(term))).length;
  const shown = new Map();
  const hasRoom = ({ path }) => shown.set(path, (shown.get(path) ?? 0) + 1).get(path) <= MAX_HITS_ON_A_PAGE;
  return results
    .sort((a, b) => count(b) - count(a))
    .filter((result) => hasRoom(sections[result.ref]))
    .slice(0, MAX_HITS)
    .map((result) => ({ ...sections[result.ref], text: excerpt(sections[result.ref].text, matched(result)) }));
}

/** Whole words from just before the first that matched. */
function excerpt(text, terms) {
  const words = text.split(/\s+/);
  const found = words.findIndex((word) => termsOf(word).some((term) => terms.includes(term)));
  const rest = words.slice(Math.max(0, found - 6)).join(" ");
  const cut = rest.length > EXCERPT_LENGTH ? `${rest.slice(0, rest.lastIndexOf(" ", EXCERPT_LENGTH))} …` : rest;
  return found > 6 ? `… ${cut}` : cut;
}

self.onmessage = ({ data: query }) =>
  manual.then(
    (loaded) => postMessage({ query, hits: search(loaded, query) }),
    () => postMessage({ query, hits: null }),
  );
