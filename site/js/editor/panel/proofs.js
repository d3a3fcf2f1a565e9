// The proofs of the take on show: their sum beside the transport, and each one in a list.

import { element } from "./elements.js";

const badge = (status, word = status) => {
  const made = element("span", { className: "status" }, word);
  made.dataset.status = status;
  return made;
};

function row({ id, title, status, message, cure, frame, measured, shown }, visit) {
  const link = frame !== null && element("a", { href: `#frame=${frame}` }, `Frame\u00a0${frame}`);
  if (link) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      visit(frame);
    });
  }
  const made = element(
    "li",
    {},
    element("h3", {}, title),
    badge(status),
    element("p", {}, `${message} `, link, cure && element("span", { className: "cure" }, cure)),
    measured !== null &&
      element("p", { className: "measure" }, element("b", {}, shown[0]), element("span", {}, shown[1])),
  );
  made.dataset.finding = id;
  return made;
}

export function showProofs(page, { status, findings }, visit) {
  const count = findings.filter((each) => each.status === status).length;
  page.querySelector('[data-action="proofs"]').replaceChildren(badge(status, `${count} ${status}`));
  page.querySelector(".findings").replaceChildren(...findings.map((each) => row(each, visit)));
  page.dataset.verdict = status;
}
