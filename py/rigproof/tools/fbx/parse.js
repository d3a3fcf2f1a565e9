// An FBX file's records as rigproof.formats.fbx.records reads them, alike for binary and text.
import { asWritten, Binary, Refusal, Text } from "./parsers.js";
import { triangulate } from "./polygons.js";

const BINARY_MARK = "Kaydara FBX Binary";
const WORD = 8; // bytes of a float64
const UNWANTED = new Set([
  ...["name", "id", "attrName", "attrType", "propertyList", "singleProperty"], // the parsers' own
  ...[
    "Edges",
    "Layer",
    "LayerElementTangent",
    "LayerElementBinormal",
    "LayerElementSmoothing",
    "NormalsW",
    "PoseNode",
    "KeyVer",
    "Default",
  ],
]);

/** The length of some JSON in eight bytes, the JSON, and the arrays that it points into. It never throws. */
export function parseFbx(data) {
  try {
    const store = new Store();
    return store.packedAfter(recordsOf(data, store));
  } catch (error) {
    return new Store().packedAfter({ refusal: refusalFor(error) });
  }
}

function refusalFor(error) {
  if (error instanceof Refusal) return [error.kind, error.message];
  if (/allocat|out of memory/i.test(error.message)) return ["limit", "it needs more memory than there is"];
  const isOurs = error.constructor === Error && !error.message.startsWith("THREE");
  return ["damaged", isOurs ? `it is damaged (${error.message})` : "it is damaged"];
}

function recordsOf(data, store) {
  const isBinary = new TextDecoder().decode(data.subarray(0, BINARY_MARK.length)) === BINARY_MARK;
  const parser = isBinary ? new Binary() : new Text();
  const tree = parser.parse(isBinary ? data.buffer : new TextDecoder().decode(data));
  if (!tree.Objects || !tree.Connections) throw new Refusal("damaged", "the file is cut short, or holds no scene");
  const { objects, templates } = parser.listing;
  const name = (text) => asWritten(String(text ?? ""));
  return {
    clock: store.plain(tree.FBXHeaderExtension?.OtherFlags ?? {}),
    settings: store.plain(tree.GlobalSettings ?? {}),
    templates: Object.fromEntries([...templates].map(([kind, node]) => [kind, store.plain(node)])),
    objects: objects.map(({ kind, id, name: own, type, node }) => {
      if (node.Vertices?.a && node.PolygonVertexIndex?.a) {
        node.Triangles = { a: triangulate(loaded(node.Vertices), loaded(node.PolygonVertexIndex)) };
      }
      return [name(kind), name(id), name(own), name(type), store.plain(node)];
    }),
    connections: (tree.Connections.connections ?? []).map(([from, to, key]) => [name(from), name(to), name(key)]),
  };
}

function loaded(node) {
  node.a = node.a.load?.() ?? node.a;
  return node.a;
}

class Store {
  #parts = [];
  #words = 0;

  /** A record's values by name, with each array as {at, count} in words, and each file as {at, bytes}. */
  plain(value) {
    if (typeof value === "string") return asWritten(value);
    if (typeof value !== "object" || Array.isArray(value)) return value;
    if (value instanceof ArrayBuffer) return { at: this.#keep(new Uint8Array(value)), bytes: value.byteLength };
    if ("flag" in value && "type2" in value) return this.plain(value.value);
    if (Array.isArray(value.a)) {
      const numbers = new Float64Array(loaded(value));
      value.a = null;
      return { at: this.#keep(new Uint8Array(numbers.buffer)), count: numbers.length };
    }
    const record = Object.create(null);
    for (const key in value) if (!UNWANTED.has(key)) record[key] = this.plain(value[key]);
    return record;
  }

  #keep(bytes) {
    const at = this.#words;
    this.#parts.push([at, bytes]);
    this.#words += Math.ceil(bytes.length / WORD);
    return at;
  }

  packedAfter(records) {
    const json = new TextEncoder().encode(JSON.stringify(records));
    const start = 1 + Math.ceil(json.length / WORD);
    const packed = new Uint8Array((start + this.#words) * WORD);
    new DataView(packed.buffer).setUint32(0, json.length, true);
    packed.set(json, WORD);
    for (const [at, bytes] of this.#parts) packed.set(bytes, (start + at) * WORD);
    return packed;
  }
}
