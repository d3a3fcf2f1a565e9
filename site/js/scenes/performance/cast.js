// The characters who play a scene's actors: a film's own cast, or the visitor's guests.

const UNLIT = { lift: 0, side: 0, body: 0, casts: true };

/**
 * `described` is as rigproof.browser.performance.costume gives it, and `bytes()` its .glb. Where there is no mesh to
 * show, `why` says so, and the actor is drawn as its capsules.
 */
export async function dress(described, bytes) {
  if (!described.model) return described;
  try {
    const [{ Costume }, model] = await Promise.all([import("../../three/toon/meshes.js"), bytes()]);
    return { ...described, costume: await Costume.load(described, model) };
  } catch (error) {
    return { ...described, why: `Its model could not be shown: ${error.message}` };
  }
}

/** Every capsule of the scene. Those of an actor with a costume are `hidden`: they only shade the floor. */
export function capsulesOf(set, cast) {
  const props = set.capsules.filter(({ node }) => node < set.actors[0].nodes[0]);
  const actors = set.actors.flatMap(({ name, nodes: [first, end] }) => {
    if (!cast.has(name)) return set.capsules.filter(({ node }) => node >= first && node < end);
    const { capsules, costume } = cast.get(name);
    return capsules.map((each) => ({ ...each, ...UNLIT, node: first + each.node, hidden: Boolean(costume) }));
  });
  return [...props, ...actors];
}

/** For Python. */
export function castingsOf(cast) {
  const actors = [...cast].filter(([, { node }]) => node === undefined); // the others are props and scenery
  return JSON.stringify(Object.fromEntries(actors.map(([name, { casting, guest }]) => [name, { casting, guest }])));
}

/** A sentence for each actor who is not shown as itself. */
export function excuses(cast) {
  return [...cast].filter(([, { why }]) => why).map(([name, { why }]) => `${name} is shown as capsules. ${why}`);
}
