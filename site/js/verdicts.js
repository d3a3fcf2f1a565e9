// A subject's verdicts, and the form in which a critic gives one. Each name has one verdict on a subject.

import { store } from "./review-store.js";
import { withStorage } from "./storage.js";

const NAME_KEY = "rigproof-critic";

/** Returns a function that gives the critic's name as it is typed now. */
export function attachVerdicts(panel) {
  const { subject, cut } = panel.dataset;
  const form = panel.querySelector(".judging");
  const name = () => form.elements.critic.value.trim();
  const own = () => store.latest().verdicts.filter((each) => each.subject === subject);

  function item(verdict) {
    const element = panel.querySelector('[data-item="verdicts"]').content.firstElementChild.cloneNode(true);
    const badge = element.querySelector(".status");
    badge.dataset.status = verdict.verdict === "approved" ? "pass" : "fail";
    badge.textContent = verdict.verdict;
    element.querySelector('[data-field="critic"]').textContent = verdict.critic;
    element.querySelector('[data-field="earlier"]').hidden = verdict.cut === cut;
    return element;
  }

  function show() {
    const verdicts = own().filter((each) => !each.deleted);
    panel.querySelector('[data-list="verdicts"]').replaceChildren(...verdicts.map(item));
    const mine = verdicts.findLast((each) => each.critic === name() && each.cut === cut);
    for (const button of form.querySelectorAll("button"))
      button.setAttribute("aria-pressed", button.value === mine?.verdict);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { value, ariaPressed } = event.submitter;
    const older = own().filter((each) => each.critic === name());
    store.add(
      "verdicts",
      { subject, cut, critic: name(), verdict: value, ...(ariaPressed === "true" && { deleted: true }) },
      older,
    );
  });
  // Enter in a form presses its first button, and typing a name must not approve anything.
  form.elements.critic.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  form.elements.critic.addEventListener("input", () => {
    withStorage((kept) => kept.setItem(NAME_KEY, name()));
    show();
  });
  form.elements.critic.value = withStorage((kept) => kept.getItem(NAME_KEY)) ?? "";
  store.addEventListener("change", show);
  form.hidden = false;
  show();
  return name;
}
