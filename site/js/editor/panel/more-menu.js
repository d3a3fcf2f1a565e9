// The More menu: what can be taken away, and the other scores that can be opened.

import { saveFile } from "../../page/download.js";
import { pack } from "../../page/packing.js";
import { nameOf } from "../../scenes/character/companions.js";
import { emptyStage, ofFilm } from "../opening.js";
import { job } from "../performer.js";
import { drafts, forget, stateOf } from "../shelf.js";
import { button, element, group } from "./elements.js";

const WRITTEN = ["performance.glb", "data/contacts.json"];
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

async function saveWritten({ performer, draft, say }, path) {
  if (performer.busy) await new Promise((go) => performer.addEventListener("done", go, { once: true }));
  if (performer.problem) throw new Error("This score cannot be performed. Mend it, or Undo, first.");
  saveFile(nameOf(path), (await job("written", draft.state, { path })).data);
  say(`${nameOf(path)} is downloaded.`);
}

async function share({ draft, reel, say }, field) {
  const link = `${location.href.split("#")[0]}#score=${await pack(draft.state.text)}&frame=${reel.frame}`;
  const apart = draft.state.files.size ? " It holds no model or clip: send those too." : "";
  Object.assign(field, { value: link, hidden: false }).select();
  const copied = await navigator.clipboard?.writeText(link).then(
    () => true,
    () => false,
  );
  say(`${copied ? "A link to this score is copied." : "Copy the link from the box."}${apart}`);
}

/** `tried(work)` gives a listener that says why `work` failed. */
export function showMoreMenu(editor, films, tried) {
  const opening = (state) =>
    tried(async () => {
      editor.open(await state());
      editor.panel.close();
    });
  const link = element("input", { readOnly: true, hidden: true, ariaLabel: "The link", className: "link" });
  const others = drafts().filter(({ id }) => id !== editor.draft.state.slot.id);
  const rows = others.map((each) => {
    const name = `${each.title || each.name}, ${WHEN.format(each.time)}`;
    const remove = async () => {
      if (!confirm(`Delete the draft “${name}” from this browser?`)) return;
      await forget(each.id);
      showMoreMenu(editor, films, tried);
    };
    return element(
      "li",
      {},
      button(
        name,
        opening(() => stateOf(each)),
        { draft: each.id },
      ),
      Object.assign(button("Delete", remove), { ariaLabel: `Delete ${name}` }),
    );
  });
  editor.panel.showMenu(
    "More",
    group("Take it with you", [
      button(
        "Copy a link",
        tried(() => share(editor, link)),
        { action: "link" },
      ),
      ...WRITTEN.map((path) =>
        button(
          nameOf(path),
          tried(() => saveWritten(editor, path)),
          { written: nameOf(path) },
        ),
      ),
    ]),
    link,
    group("Start from", [
      button("An empty stage", opening(emptyStage), { action: "new" }),
      ...films.map((film) =>
        button(
          film.title,
          opening(() => ofFilm(film)),
          { film: film.name },
        ),
      ),
    ]),
    rows.length &&
      element("div", {}, element("h3", {}, "Your other drafts"), element("ul", { className: "drafts" }, ...rows)),
  );
}
