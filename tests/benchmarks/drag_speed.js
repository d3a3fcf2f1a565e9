// The page's side of drag_speed.py. It runs before the page's own scripts.

const scenes = {};
const script = (name) => import(new URL(`../js/${name}.js`, location.href).href);
const realNow = performance.now.bind(performance);
let wasm;
let asked = [];
let clockMs;

for (const name of ["instantiate", "instantiateStreaming"]) {
  const instantiate = WebAssembly[name];
  WebAssembly[name] = async (...given) => {
    const made = await instantiate(...given);
    const { exports } = made.instance ?? made;
    if (exports.mallinfo) wasm = { exports, memory: exports.memory ?? given[1].env.memory };
    return made;
  };
}

async function openScene() {
  return (await script("python/python")).startPython(() => {});
}

globalThis.bench = {
  async open(key, score, bookmark, cast = "{}") {
    const { Frame } = await script("scenes/performance/frame");
    const scene = {
      build(json, length) {
        scene.frame = new Frame(JSON.parse(json), length);
        return scene.frame.floats;
      },
    };
    scene.python = (await openScene())("dog", scene, score, bookmark, 0, cast);
    scenes[key] = scene;
  },

  steps(key, drags) {
    const { python, frame } = scenes[key];
    return drags.map((drag) => {
      const began = realNow();
      python.drag(...drag);
      python.tick(1 / 60);
      frame.read();
      return realNow() - began;
    });
  },

  floats: (key) => [...scenes[key].frame.floats],

  /** From now on a frame comes when it is asked for, a sixtieth of a second after the last. */
  takeOverFrames() {
    clockMs = realNow();
    performance.now = () => clockMs;
    globalThis.requestAnimationFrame = (step) => asked.push(step);
    for (const name of ["drawElements", "drawElementsInstanced", "clear"]) {
      WebGL2RenderingContext.prototype[name] = () => {};
    }
  },

  /** Leads the handle that the mouse holds round and round. Returns each frame's milliseconds. */
  async dragRound(steps) {
    const handle = document.querySelector("[data-held]");
    const { left, top, width, height } = handle.closest(".stage").getBoundingClientRect();
    const times = [];
    for (let step = 0; step < steps; step++) {
      const [clientX, clientY] = [left + width * (0.7 + 0.1 * Math.cos(step / 40)), top + height * 0.69];
      const began = realNow();
      clockMs += 1000 / 60;
      handle.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX, clientY }));
      const due = asked;
      if (due.length === 0) throw new Error("the drag did not wake the scene");
      asked = [];
      for (const frame of due) frame(clockMs);
      times.push(realNow() - began);
      if (step % 50 === 0) await new Promise((go) => setTimeout(go)); // as between real frames, finalizers get to run
    }
    return times;
  },

  /** The memory grows only in large steps, so what malloc has handed out is asked for too. */
  pythonHeap() {
    const { exports, memory } = wasm;
    const info = exports.malloc(64);
    exports.mallinfo(info);
    const inUse = new Uint32Array(memory.buffer, info, 10)[7];
    exports.free(info);
    return { "WebAssembly memory": memory.buffer.byteLength, "of that, in use": inUse };
  },
};
