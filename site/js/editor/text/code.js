// The score's text in CodeMirror. It keeps no history: Undo is the draft's, for typing and dragging alike.

import * as cm from "codemirror";
import { rangeOf } from "../score/text-edits.js";
import { completing } from "./completion.js";

const FROM_DRAFT = cm.Annotation.define();
const COLOURS = cm.HighlightStyle.define([
  { tag: cm.tags.comment, class: "comment" },
  { tag: cm.tags.propertyName, class: "key" },
  { tag: [cm.tags.number, cm.tags.atom, cm.tags.bool], class: "number" },
  { tag: cm.tags.string, class: "string" },
]);

export class Code {
  #editor;
  #view;

  constructor(editor, parent) {
    const { draft } = editor;
    const onUpdate = ({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((each) => each.annotation(FROM_DRAFT))) draft.type(state.doc.toString());
    };
    const extensions = [
      cm.lineNumbers(),
      cm.drawSelection(),
      cm.highlightActiveLine(),
      cm.EditorView.lineWrapping,
      cm.StreamLanguage.define({ ...cm.json, tokenTable: { property: cm.tags.propertyName } }),
      cm.syntaxHighlighting(COLOURS),
      cm.bracketMatching(),
      cm.closeBrackets(),
      cm.indentOnInput(),
      cm.autocompletion({ override: [completing(() => editor.known)], icons: false }),
      cm.keymap.of([{ key: "Tab", run: cm.acceptCompletion }, ...cm.defaultKeymap]),
      cm.EditorView.contentAttributes.of({ "aria-label": "The score’s text", tabindex: "0" }),
      cm.EditorView.updateListener.of(onUpdate),
    ];
    this.#editor = editor;
    this.#view = new cm.EditorView({ doc: draft.state.text, extensions, parent });
    draft.addEventListener("change", ({ detail }) => detail === "typed" || this.#follow(draft.state.text));
    editor.performer.addEventListener("done", () => this.#showProblem());
    editor.addEventListener("show", ({ detail }) => detail === "select" && this.#reveal(editor.selected));
    this.#showProblem();
  }

  goToLine(line) {
    const { doc } = this.#view.state;
    this.#view.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).to }, scrollIntoView: true });
    this.#view.focus();
  }

  /** Only what differs is replaced, so that the cursor and the scrolling stay. */
  #follow(text) {
    const old = this.#view.state.doc.toString();
    let [from, kept] = [0, 0];
    while (from < old.length && old[from] === text[from]) from++;
    while (kept < Math.min(old.length, text.length) - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
    this.#view.dispatch({ changes, annotations: FROM_DRAFT.of(true) });
    if (from + kept > 2) this.#scrollTo(from);
  }

  #reveal(path) {
    const range = path?.length && this.#editor.draft.score && rangeOf(this.#editor.draft.state.text, path);
    if (range) this.#scrollTo(range[0]);
  }

  /** Within the text alone: CodeMirror's own scrolling would move the page too. */
  #scrollTo(offset) {
    const view = this.#view;
    if (view.hasFocus) return;
    view.dispatch({ selection: { anchor: offset } });
    view.scrollDOM.scrollTop = view.lineBlockAt(offset).top - view.scrollDOM.clientHeight / 3;
  }

  #showProblem() {
    const { state } = this.#view;
    const { line, message } = this.#editor.performer.problem ?? {};
    const { from, to, text } = state.doc.line(Math.min(line || 1, state.doc.lines));
    const mark = { from: from + text.length - text.trimStart().length, to, severity: "error", message };
    this.#view.dispatch(cm.setDiagnostics(state, line ? [mark] : []));
  }
}
