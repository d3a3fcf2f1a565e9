// The worker's side of jobs.js, and three.js's decoders as rigproof.browser.worker hands them to the reader.

export const decoders = new Map();

export const read = (file) => new FileReaderSync().readAsArrayBuffer(file);

/** Returns the worker's message handler. */
export function serve(run, install) {
  return async ({ data }) => {
    try {
      const answer = await answerTo(data, run, install);
      const buffers = Object.values(answer)
        .filter(ArrayBuffer.isView)
        .map(({ buffer }) => buffer);
      postMessage(answer, buffers);
    } catch (error) {
      postMessage({ crash: String(error) });
    }
  };
}

async function answerTo(message, run, install) {
  const [json, binary] = run(message.job, message.key, message.files, message.options);
  const answer = { ...JSON.parse(json), ...Object.fromEntries(binary) };
  if (!answer.needs) return answer;
  const [library, load] = [
    message.libraries[answer.needs],
    { draco: loadDraco, meshopt: loadMeshopt, fbx: loadFbx }[answer.needs],
  ];
  if (!library && !load) throw new Error(`No module named ${answer.needs}`);
  try {
    if (load) decoders.set(answer.needs, await load(message.decoders));
    else install(await (await download(library)).arrayBuffer());
  } catch {
    return { unfetched: answer.needs };
  }
  delete message.libraries[answer.needs];
  return answerTo(message, run, install);
}

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

/** Imports a script from its text: a browser never tries an address again once a module has failed to load from it. */
async function importScript(url, ending = "") {
  const source = new Blob([await (await download(url)).text(), ending], { type: "text/javascript" });
  return import(URL.createObjectURL(source));
}

const loadFbx = async (folder) => (await importScript(`${folder}fbx.js`)).parseFbx;

async function loadMeshopt(folder) {
  const { MeshoptDecoder } = await importScript(`${folder}meshopt_decoder.module.js`);
  await MeshoptDecoder.ready;
  return (data, count, stride, mode, filter) => {
    const decoded = new Uint8Array(count * stride);
    MeshoptDecoder.decodeGltfBuffer(decoded, count, stride, data, mode, filter);
    return decoded;
  };
}

async function loadDraco(folder) {
  const [wrapper, wasmBinary] = await Promise.all([
    importScript(`${folder}draco/draco_wasm_wrapper.js`, "\nexport default DracoDecoderModule;"),
    download(`${folder}draco/draco_decoder.wasm`).then((response) => response.arrayBuffer()),
  ]);
  const draco = await wrapper.default({ wasmBinary });
  return (data) => decodeDraco(draco, data);
}

// By Draco's numbers for them.
const DRACO_TYPES = {
  1: Int8Array,
  2: Uint8Array,
  3: Int16Array,
  4: Uint16Array,
  5: Int32Array,
  6: Uint32Array,
  9: Float32Array,
};

/** The triangles, and each attribute as [unique id, width, values]. */
function decodeDraco(draco, data) {
  const [decoder, mesh] = [new draco.Decoder(), new draco.Mesh()];
  const copied = (Type, length, fill) => {
    const pointer = draco._malloc(length * Type.BYTES_PER_ELEMENT);
    fill(length * Type.BYTES_PER_ELEMENT, pointer);
    const values = new Type(draco.HEAPU8.buffer, pointer, length).slice();
    draco._free(pointer);
    return values;
  };
  try {
    if (!decoder.DecodeArrayToMesh(data, data.length, mesh).ok()) throw new Error("not Draco");
    const attributes = Array.from({ length: mesh.num_attributes() }, (_, index) => {
      const attribute = decoder.GetAttribute(mesh, index);
      const [type, width] = [attribute.data_type(), attribute.num_components()];
      const fill = (...place) => decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, type, ...place);
      return [attribute.unique_id(), width, copied(DRACO_TYPES[type], mesh.num_points() * width, fill)];
    });
    const fill = (...place) => decoder.GetTrianglesUInt32Array(mesh, ...place);
    return [copied(Uint32Array, 3 * mesh.num_faces(), fill), attributes];
  } finally {
    draco.destroy(mesh);
    draco.destroy(decoder);
  }
}
