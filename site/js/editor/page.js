// The editor's page: its buttons, its keys and its messages, and the score that it opens with.

import { saveFile } from "../page/download.js";
import { byName, droppedFiles } from "../page/given-files.js";
import { crashedBefore, guarded } from "../python/crash-guard.js";
import { Editor } from "./editor.js";
import { emptyStage, inAddress, takeFiles } from "./opening.js";
import { showAddMenu } from "./panel/add-menu.js";
import { showMoreMenu } from "./panel/more-menu.js";
import { listed } from "./score/names.js";
import { EMPTY_STAGE } from "./score/new-entries.js";
import { loadSchema } from "./score/schema.js";
import { isOverwritten, keep, lastDraft, stateOf } from "./shelf.js";
import { actorAt, propAt } from "./stage/picking.js";
import { attachTransport } from "./timeline/transport.js";

const TAP_PX = 6;
const page = document.querySelector("[data-editor]");
const find = (selector) => page.querySelector(selector);
const action = (name) => find(`[data-action="${name}"]`);
const [says, scene, picker, films] = [
  find(".says"),
  find(".scene"),
  find("[data-open-score]"),
  JSON.parse(page.dataset.films),
];
const hint = says.textContent;

function say(sentence) {
  says.textContent = sentence || hint;
  repeatInPanel();
}

/** On a phone the panel covers the page's own messages. */
function repeatInPanel() {
  const problem = find(".problem p").textContent;
  find(".panel-says").textContent = problem || (says.textContent === hint ? "" : says.textContent);
  find(".panel-says").toggleAttribute("data-problem", Boolean(problem));
}

const tried = (work) => (given) => (async () => work(given))().catch(tell);
const tell = (error) => say(error.message);

function fail(error) {
  [scene.dataset.state, page.dataset.state] = ["failed", "failed"];
  find(".curtain .notice").textContent = error.message;
}

function showState(editor) {
  const { draft, performer, state } = editor;
  const problem = state === "broken" || state === "performing" ? performer.problem : null;
  page.dataset.state = state;
  if (performer.take) page.dataset.choices = listed(performer.take.score.choices).length;
  if (performer.take || state === "broken") scene.dataset.state = "ready";
  action("undo").ariaDisabled = String(!draft.canUndo);
  action("redo").ariaDisabled = String(!draft.canRedo);
  action("through").ariaPressed = String(editor.looksThrough);
  find(".problem").hidden = !problem;
  if (find(".problem p").textContent !== problem?.message) find(".problem p").textContent = problem?.message ?? "";
  action("line").hidden = !problem?.line;
  action("retry").hidden = !problem?.mayPass;
  page.toggleAttribute("data-blank", state === "broken" && performer.take?.state.slot !== draft.state.slot);
  repeatInPanel();
}

function attachText(editor) {
  let code;
  const load = async () => {
    code ??= import("./text/code.js").then(({ Code }) => new Code(editor, find(".code")));
    return code.catch(() => Promise.reject(new Error("Could not download the text editor. Load the page again.")));
  };
  find(".text").addEventListener("toggle", tried(load));
  action("line").onclick = tried(async () => {
    find(".text").open = true;
    (await load()).goToLine(editor.performer.problem.line);
  });
  const isBeside = matchMedia("(min-width: 60rem)").matches;
  editor.performer.addEventListener("take", () => isBeside && find(".text").toggleAttribute("open", true), {
    once: true,
  });
}

function attachStage(editor) {
  const { stage } = editor;
  const { canvas } = stage.viewport;
  let down;
  canvas.addEventListener("pointerdown", (event) => {
    down = event;
  });
  canvas.addEventListener("click", ({ clientX, clientY, offsetX: x, offsetY: y }) => {
    if (!stage.frame || Math.hypot(clientX - down?.clientX, clientY - down?.clientY) > TAP_PX) return;
    const [actor, prop] = [actorAt(stage, { x, y }), propAt(stage, { x, y })];
    if (actor || prop) editor.select(actor ? ["actors", actor] : ["props", prop.name]);
    else editor.panel.close();
  });
  const free = () => {
    stage.followed = null;
    if (editor.looksThrough) editor.lookThrough(false);
  };
  canvas.addEventListener("pointermove", ({ buttons }) => buttons && free());
  canvas.addEventListener("wheel", free, { passive: true });
  action("camera").onclick = () => editor.setCamera();
  action("through").onclick = () => editor.lookThrough(!editor.looksThrough);
  action("home").onclick = () => {
    free();
    editor.goHome();
  };
}

function attachFiles(editor) {
  const take = tried(async (files) => {
    say("Reading…");
    page.dataset.state = "loading";
    await takeFiles(editor, await files).finally(() => showState(editor));
    if (says.textContent === "Reading…") say("");
  });
  const takePicked = () => {
    if (picker.files.length) take(byName(picker.files));
    picker.value = ""; // or the same file, saved again, could not be picked again
  };
  picker.addEventListener("change", takePicked);
  takePicked();
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  const onDrop = (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    take(droppedFiles(event.dataTransfer));
  };
  addEventListener("drop", onDrop, { capture: true });
  find("[data-save-score]").onclick = () => saveFile(editor.draft.state.name, editor.draft.state.text);
}

function attachHistory({ draft }) {
  const going = (way) => (event) => {
    event.preventDefault();
    say("");
    draft[way]();
  };
  for (const way of ["undo", "redo"]) action(way).onclick = going(way);
  addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
    if (key === "z" || key === "y") going(key === "y" || event.shiftKey ? "redo" : "undo")(event);
  });
  const save = async () => {
    const { slot, text } = draft.state;
    const failed = await keep(draft.state, text !== EMPTY_STAGE || slot.text !== text).then(
      () => false,
      () => true,
    );
    find(".unkept").hidden = !failed;
  };
  draft.addEventListener("change", save);
  addEventListener("storage", () => draft.state && isOverwritten(draft.state.slot) && save());
}

/** The address is cleared, so that a reload finds the draft as it has become. */
async function openAddress(editor) {
  const opening = inAddress(films);
  if (/[#&](score|film)=/.test(location.hash)) history.replaceState(null, "", location.pathname + location.search);
  const opened = await opening;
  if (opened) editor.open(...opened);
}

async function start() {
  await loadSchema();
  const editor = new Editor(page, say, fail);
  editor.addEventListener("state", () => showState(editor));
  attachTransport(find("[data-timeline]"), editor.blocks.timeline, editor.reel);
  for (const attach of [attachText, attachStage, attachHistory]) attach(editor);
  action("add").onclick = () => showAddMenu(editor, () => picker.click());
  action("retry").onclick = () => {
    editor.performer.perform(editor.draft.state);
    showState(editor);
  };
  action("more").onclick = () => showMoreMenu(editor, films, tried);
  action("proofs").onclick = () => Object.assign(find(".proofs"), { open: true }).scrollIntoView({ block: "nearest" });
  const performed = new Promise((go) => editor.performer.addEventListener("done", go, { once: true }));
  const refusal = await openAddress(editor).catch((error) => error);
  if (!editor.draft.state) {
    const last = lastDraft();
    const crashed = last && (await crashedBefore());
    editor.open(last && !crashed ? await stateOf(last) : emptyStage());
    if (crashed) say("The tab closed while a score was being opened. Your drafts are under More.");
    if (refusal) tell(refusal);
  }
  addEventListener(
    "hashchange",
    tried(() => openAddress(editor)),
  );
  attachFiles(editor);
  for (const control of page.querySelectorAll(".tools :disabled")) control.disabled = false;
  await guarded(() => performed);
}

action("start").onclick = () => location.reload();
start().catch(fail);
