// Which choice or plant of one cut is which of another. rigproof.jobs.compare_matching has the same rule and explains
// it, and a test holds the two to the same answers.

const SAME_TIME_S = 0.045;
const SLACK = 50;
const MAX_TRIALS = 2_000_000;
const [CERTAIN, POSSIBLE, SAME_KEYS, SAME_GAP, SAME_NEIGHBOUR, SAME_TIME] = [1000, 100, 200, 20, 15, 10];

/** `[number in a, number in b]` of each two moments that are the same one, in A's order. */
export function match(a, b) {
  const isFilm = a.kind === "film";
  const paired = new Map();
  const add = (pairs) => {
    for (const [i, j] of pairs) paired.set(i, j);
  };
  add(namesakes(a, b, paired, ({ id }) => id));
  if (isFilm) add(namesakes(a, b, paired, (each) => JSON.stringify([each.who, each.do, each.traits])));
  const others = byActor(b);
  for (const [who, ours] of byActor(a)) {
    const theirs = others.get(who) ?? [];
    add(inOrder(ours, theirs, paired, 0));
    for (const action of new Set(ours.map(({ moment }) => moment.do))) {
      const taken = new Set(paired.values());
      const left = ours.filter(({ moment, number }) => moment.do === action && !paired.has(number));
      const right = theirs.filter(({ moment, number }) => moment.do === action && !taken.has(number));
      add(inOrder(left, right, new Map(), POSSIBLE + (isFilm ? SAME_KEYS / 2 : 1)));
    }
  }
  return [...paired].sort(([one], [other]) => one - other);
}

function namesakes(a, b, paired, nameOf) {
  const found = new Map();
  const taken = [new Set(paired.keys()), new Set(paired.values())];
  for (const [side, { moments }] of [a, b].entries()) {
    for (const [number, moment] of moments.entries()) {
      const name = nameOf(moment);
      if (!name || taken[side].has(number)) continue;
      if (!found.has(name)) found.set(name, [[], []]);
      found.get(name)[side].push(number);
    }
  }
  const alone = [...found.values()].filter((sides) => sides.every(({ length }) => length === 1));
  return alone.map((sides) => sides.flat()).filter(([i, j]) => idsAllow(a.moments[i], b.moments[j]));
}

const idsAllow = (old, now) => ["", now.id].includes(old.id) || (!now.id && `${old.traits}` === `${now.traits}`);

function byActor({ kind, fps, frames, moments }) {
  const placed = new Map(moments.map(({ who }) => [who, []]));
  for (const [number, moment] of moments.entries()) placed.get(moment.who).push({ number, moment });
  const [start, end] = kind === "film" ? [0, frames] : [Number.NaN, Number.NaN];
  for (const own of placed.values()) {
    const at = [start, ...own.map(({ moment }) => moment.first), end].map((frame) => frame / fps);
    const names = ["", ...own.map(({ moment }) => [moment.do, ...moment.traits].join(" ")), ""];
    for (const [n, each] of own.entries()) {
      each.times = [at[n + 1], at[n + 1] - at[n], at[n + 2] - at[n + 1]];
      each.beside = [names[n], names[n + 2]];
    }
  }
  return placed;
}

function inOrder(ours, theirs, known, least) {
  const taken = new Set(known.values());
  const weight = (i, j) => {
    const [old, now] = [ours[i], theirs[j]];
    if (known.has(old.number) || taken.has(now.number)) return known.get(old.number) === now.number ? CERTAIN : 0;
    const own = likeness(old, now);
    return own >= least ? own : 0;
  };
  return heaviestChain(ours.length, theirs.length, weight).map(([i, j]) => [ours[i].number, theirs[j].number]);
}

function likeness(old, now) {
  if (old.moment.do !== now.moment.do || !idsAllow(old.moment, now.moment)) return 0;
  const [ours, theirs] = [old.moment.traits, now.moment.traits];
  const most = Math.max(ours.length, theirs.length);
  const keys = most ? Math.floor((SAME_KEYS * ours.filter((each) => theirs.includes(each)).length) / most) : SAME_KEYS;
  const [at, before, after] = old.times.map((time, n) => Math.abs(time - now.times[n]) < SAME_TIME_S);
  const neighbours = (before && old.beside[0] === now.beside[0]) + (after && old.beside[1] === now.beside[1]);
  return POSSIBLE + keys + SAME_TIME * at + SAME_GAP * (before + after) + SAME_NEIGHBOUR * neighbours;
}

/** The pairs, rising in both numbers, whose weights have the greatest sum. A weight of 0 forbids a pair. */
export function heaviestChain(rows, columns, weight) {
  const best = new Array(columns + 1).fill({ sum: 0 });
  const spare = Math.min(Math.abs(rows - columns), Math.floor(MAX_TRIALS / Math.max(Math.min(rows, columns), 1)));
  const [behind, ahead] = [SLACK + spare * (rows > columns), SLACK + spare * (columns > rows)];
  for (let i = 0; i < Math.min(rows, columns + behind); i++) {
    const low = Math.max(i - behind, 0);
    let before = best[low];
    for (let j = low; j < Math.min(i + ahead + 1, columns); j++) {
      const [above, own] = [best[j + 1], weight(i, j)];
      const chain = above.sum >= best[j].sum ? above : best[j];
      best[j + 1] = own && before.sum + own > chain.sum ? { sum: before.sum + own, pair: [i, j], before } : chain;
      before = above;
    }
  }
  const pairs = [];
  let chain = best.reduce((most, each) => (each.sum > most.sum ? each : most));
  for (; chain.sum; chain = chain.before) pairs.push(chain.pair);
  return pairs.reverse();
}
