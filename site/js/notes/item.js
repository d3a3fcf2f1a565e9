// One note in the list: its words, its old picture beside the new, and its answers.

import { withStorage } from "../page/storage.js";
import { framesInWords } from "./frames.js";
import { pictureOf } from "./pictures.js";
import { pathOf } from "./sketch.js";

const copyOf = (panel, name) => panel.querySelector(`[data-item="${name}"]`).content.firstElementChild.cloneNode(true);
const onPress = (parent, action, act) =>
  parent.querySelector(`[data-action="${action}"]`).addEventListener("click", act);

/** The id that a note had first, which stays through its edits. */
export const lineOf = (note) => note.replaces?.[0] ?? note.id;

/** `note` is from `placedNotes`. `does` has what its buttons do, and `still(frame)`: this cut's picture, if it can. */
export function noteItem(panel, note, does) {
  const item = copyOf(panel, "notes");
  const field = (name) => item.querySelector(`[data-field="${name}"]`);
  const about = [note.clip, note.limb, note.drawing?.length && "drawing", note.critic, note.resolved && "resolved"];
  item.tabIndex = -1;
  if (Number.isInteger(note.first)) item.dataset.first = note.first;
  item.toggleAttribute("data-resolved", Boolean(note.resolved));
  item.toggleAttribute("data-gone", Boolean(note.followed?.gone));
  field("where").hidden = !does.hasFrames || !Number.isInteger(note.first);
  field("where").textContent = framesInWords(note.first, note.last);
  field("where").href = `#frame=${note.first}`;
  field("where").addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    does.go();
  });
  field("about").textContent = about.filter(Boolean).join(" · ");
  field("earlier").hidden = !note.followed;
  field("text").textContent = note.text ?? "";
  field("followed").textContent = whatBecameOf(note);
  field("followed").hidden = !field("followed").textContent;
  if (note.followed) showPictures(panel, item.querySelector(".then-and-now"), note, does.still);
  item.querySelector('[data-action="resolve"]').textContent = note.resolved ? "Reopen" : "Resolve";
  onPress(item, "resolve", does.resolve);
  onPress(item, "edit", does.edit);
  onPress(item, "delete", () => does.remove(note.stored, note.answers));
  item.querySelector(".actions").hidden = false;
  item.querySelector(".answers").append(...note.answers.map((answer) => answerItem(panel, answer, does.remove)));
  offerAnswering(panel, item, note, does.answer);
  return item;
}

function whatBecameOf({ followed, first, stored }) {
  if (followed?.gone) return `Its moment, “${followed.gone.replaceAll("_", " ")}”, is gone from this cut.`;
  if (first === stored.first) return "";
  const { who, around, index } = stored.moment;
  return `It was at frame ${stored.first}, and has followed “${`${who} ${around[index][0]}`.trim().replaceAll("_", " ")}”.`;
}

async function showPictures(panel, place, note, still) {
  const show = (picture, caption, strokes = []) => {
    const figure = copyOf(panel, "still");
    Object.assign(figure.querySelector("img"), { src: picture, alt: `The picture ${caption.toLowerCase()}` });
    figure.querySelector("path").setAttribute("d", pathOf(strokes));
    figure.querySelector("figcaption").textContent = caption;
    place.append(figure);
    place.hidden = false;
  };
  const then = await pictureOf(note.picture);
  if (!then) return;
  show(then, `Then, frame ${note.stored.first}`, note.drawing);
  const now = !note.followed.gone && (await still(note.first));
  if (now) show(now, `Now, frame ${note.first}`);
}

function answerItem(panel, answer, remove) {
  const item = copyOf(panel, "answer");
  item.querySelector('[data-field="answerer"]').textContent = answer.critic ?? "";
  item.querySelector('[data-field="answer"]').textContent = answer.text ?? "";
  item.querySelector("button").hidden = false;
  onPress(item, "delete-answer", () => remove(answer));
  return item;
}

/** An unfinished answer is kept in the tab, since the list is made anew at every change. */
function offerAnswering(panel, item, note, onAnswer) {
  const [key, actions] = [`rigproof-answer ${lineOf(note)}`, item.querySelector(".actions")];
  const keep = (text) =>
    withStorage((kept) => (text ? kept.setItem(key, text) : kept.removeItem(key)), "sessionStorage");

  function open(text) {
    const form = copyOf(panel, "answering");
    const field = Object.assign(form.elements.answer, { value: text });
    const close = () => {
      keep("");
      form.replaceWith(actions);
    };
    field.addEventListener("input", () => keep(field.value));
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    });
    onPress(form, "cancel-answer", () => {
      cancelled = field.value;
      close();
      item.focus();
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!field.value.trim()) return field.focus();
      close();
      onAnswer(field.value.trim());
    });
    actions.replaceWith(form);
    return field;
  }

  let cancelled = ""; // it is there again if Cancel was a slip
  onPress(item, "answer", () => open(cancelled).focus());
  const begun = withStorage((kept) => kept.getItem(key), "sessionStorage");
  if (begun) open(begun);
}
