// The few elements that the editor's panels are made of. Whatever a score says goes in as text.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(label, onclick, data = {}, title = "") {
  const made = element("button", { type: "button", onclick, title }, label);
  Object.assign(made.dataset, data);
  return made;
}

/** A row of buttons under a heading, or nothing if there are none. */
export function group(heading, buttons) {
  return (
    buttons.length &&
    element("div", {}, heading && element("h3", {}, heading), element("div", { className: "actions" }, ...buttons))
  );
}
